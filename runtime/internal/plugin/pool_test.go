package plugin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/schema"
)

// A rig is a pool of real plugins, with an API for them to call.
type rig struct {
	*Pool
	t      *testing.T
	api    *testenv.RESTAPI
	schema *schema.Provider
	// launches counts the plugins started, and peak the most that ran at once.
	launches, peak atomic.Int32
}

var roomy = Limits{Instances: 4, Idle: time.Hour, Age: time.Hour}

func newRig(t *testing.T, limits Limits) *rig { return newRigFor(t, "restapi", limits) }

func newRigFor(t *testing.T, provider string, limits Limits) *rig {
	t.Parallel()
	b := binaryOf(t, provider)
	r := &rig{t: t, api: testenv.NewRESTAPI(t), schema: schemaOf(t, b)}
	var mu sync.Mutex
	var pids []int
	r.Pool = NewPool(func(ctx context.Context, isolated bool) (Conn, error) {
		conn, err := b.Launch(ctx, isolated)
		if err != nil {
			return nil, err
		}
		mu.Lock()
		defer mu.Unlock()
		pids = append(pids, pidOf(conn))
		r.launches.Add(1)
		r.peak.Store(max(r.peak.Load(), countAlive(pids)))
		return conn, nil
	}, limits, logr.Discard())
	r.checkInterval, r.pingTimeout = 20*time.Millisecond, time.Minute
	t.Cleanup(func() {
		if r.Close(); countAlive(pids) > 0 {
			t.Error("a plugin outlives its pool")
		}
	})
	return r
}

func pidOf(conn Conn) int { return conn.(*process).cmd.Process.Pid }

// alive does not count a process that has ended and that nobody has waited for.
func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func countAlive(pids []int) (n int32) {
	for _, pid := range pids {
		if alive(pid) {
			n++
		}
	}
	return n
}

func awaitExit(t *testing.T, pid int) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if alive(pid) {
			return errors.New("the plugin is still running")
		}
		return nil
	})
}

func pidIn(t *testing.T, file string) (pid int) {
	testenv.Eventually(t, func() error {
		text, _ := os.ReadFile(file)
		_, err := fmt.Sscanf(string(text), "%d\n", &pid)
		return err
	})
	return pid
}

func (r *rig) encode(t *schema.Type, data map[string]any) []byte {
	v := testenv.Must(value.Decoder{View: value.Terraform}.Decode(t, t.Cty(), data))(r.t)
	return testenv.Must(msgpack.Marshal(v, t.Cty()))(r.t)
}

// config returns settings that send the account in a header.
func (r *rig) config(owner, account string) Config {
	settings := map[string]any{"uri": r.api.URL, "write_returns_object": true, "headers": map[string]any{"Account": account}}
	return Config{Owner: owner, Settings: r.encode(r.schema.Config, settings)}
}

func (r *rig) acquire(config Config) (*Lease, int) {
	r.t.Helper()
	lease := testenv.Must(r.Acquire(r.t.Context(), config))(r.t)
	return lease, pidOf(lease.in.conn)
}

// create starts to create an object that holds text, and sends the outcome.
func (r *rig) create(lease *Lease, text string) <-chan error {
	return r.apply(lease, "restapi_object", map[string]any{"path": testenv.RESTPath, "data": `{"text":"` + text + `"}`})
}

func (r *rig) apply(lease *Lease, resource string, arguments map[string]any) <-chan error {
	body := r.schema.Resources[resource].Body
	config := &wire.DynamicValue{Msgpack: r.encode(body, arguments)}
	null := &wire.DynamicValue{Msgpack: testenv.Must(msgpack.Marshal(cty.NullVal(body.Cty()), body.Cty()))(r.t)}
	done := make(chan error, 1)
	go func() {
		req := &wire.ApplyResourceChange_Request{TypeName: resource, PriorState: null, PlannedState: config, Config: config}
		done <- Do(r.t.Context(), lease, ApplyChange, req, &wire.ApplyResourceChange_Response{})
	}()
	return done
}

// hold starts a create that the API does not answer until release is called.
func (r *rig) hold(lease *Lease) (done <-chan error, release func()) {
	held, release := r.api.Hold(testenv.Before, testenv.Method(http.MethodPost))
	done = r.create(lease, "held")
	select {
	case <-held:
	case err := <-done:
		r.t.Fatalf("the create did not reach the API: %v", err)
	}
	return done, release
}

func (r *rig) expectSuccessor(config Config, old int) {
	r.t.Helper()
	lease, pid := r.acquire(config)
	defer lease.Release()
	if err := <-r.create(lease, "next"); err != nil || pid == old {
		r.t.Errorf("the successor of %d is %d, and got %v", old, pid, err)
	}
}

func TestEachConfigurationHasItsOwnPlugin(t *testing.T) {
	r := newRig(t, roomy)
	first, a := r.acquire(r.config("a", "one"))
	twin, b := r.acquire(r.config("b", "one"))
	_, c := r.acquire(r.config("c", "two"))
	tenant := r.config("d", "one")
	tenant.Tenant = "team"
	if _, d := r.acquire(tenant); a != b || a == c || a == d {
		t.Fatalf("the plugins are %d, %d, %d and %d", a, b, c, d)
	}
	first.Release()
	twin.Release()

	// The plugin goes with the last owner of its settings.
	r.acquire(r.config("a", "two"))
	again, pid := r.acquire(r.config("b", "one"))
	if again.Release(); pid != a {
		t.Error("one owner's change replaced the other's plugin")
	}
	r.Forget("b")
	awaitExit(t, a)
}

func TestThePoolKeepsItsBoundAndNeverMixesAccounts(t *testing.T) {
	r := newRig(t, Limits{Instances: 2, Idle: time.Hour, Age: time.Hour})
	var workers sync.WaitGroup
	for i := range 20 {
		account := fmt.Sprint("account-", i%5)
		workers.Go(func() {
			lease, err := r.Acquire(t.Context(), r.config(account, account))
			if err == nil {
				defer lease.Release()
				err = <-r.create(lease, account)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	calls := r.api.Calls(testenv.Method(http.MethodPost))
	for _, call := range calls {
		if account := call.Header.Get("Account"); account == "" || !strings.Contains(string(call.Body), account) {
			t.Errorf("%s was sent as %q", call.Body, account)
		}
	}
	if len(calls) != 20 || r.peak.Load() > 2 {
		t.Errorf("%d creates, by up to %d plugins at once", len(calls), r.peak.Load())
	}
}

func TestAFullPoolSaysSo(t *testing.T) {
	r := newRig(t, Limits{Instances: 1, Idle: time.Hour, Age: time.Hour})
	_, pid := r.acquire(r.config("a", "one"))
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := r.Acquire(ctx, r.config("b", "two")); err == nil || !strings.Contains(err.Error(), "--max-plugins") || !alive(pid) {
		t.Errorf("got %v; the busy plugin is alive: %t", err, alive(pid))
	}
}

func TestAPluginThatIsAlwaysInUseStarvesNoOther(t *testing.T) {
	r := newRig(t, Limits{Instances: 1, Idle: time.Hour, Age: time.Hour})
	r.patience = 50 * time.Millisecond
	busy := r.config("a", "one")
	lease, _ := r.acquire(busy)
	served := make(chan error, 1)
	go func() {
		other, err := r.Acquire(t.Context(), r.config("b", "two"))
		if served <- err; err == nil {
			other.Release()
		}
	}()
	// Each lease is taken before the last one ends, for as long as the pool grants that.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		next, err := r.Acquire(ctx, busy)
		cancel()
		if lease.Release(); err != nil {
			break
		}
		if lease = next; time.Now().After(deadline) {
			t.Fatal("the other configuration never gets its turn")
		}
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestACrashLosesTheCallAndNothingElse(t *testing.T) {
	r := newRig(t, roomy)
	config := r.config("a", "one")
	lease, pid := r.acquire(config)
	done, release := r.hold(lease)
	_ = syscall.Kill(pid, syscall.SIGKILL)
	if err := <-done; !errors.As(err, new(*LostError)) {
		t.Errorf("got %v, want a lost call", err)
	}
	release()
	lease.Release()
	r.expectSuccessor(config, pid)
}

func TestAFrozenPluginIsKilled(t *testing.T) {
	r := newRig(t, roomy)
	r.pingTimeout = 2 * time.Second
	config := r.config("a", "one")
	lease, pid := r.acquire(config)
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	if err := <-r.create(lease, "frozen"); !errors.As(err, new(*LostError)) {
		t.Errorf("got %v, want a lost call", err)
	}
	awaitExit(t, pid)
	r.expectSuccessor(config, pid)
}

func TestAnIdlePluginEnds(t *testing.T) {
	r := newRig(t, Limits{Instances: 1, Idle: time.Millisecond, Age: time.Hour})
	lease, pid := r.acquire(r.config("a", "one"))
	time.Sleep(5 * r.checkInterval)
	if err := <-r.create(lease, "in use"); err != nil {
		t.Errorf("a plugin on lease counts as idle: %v", err)
	}
	lease.Release()
	awaitExit(t, pid)
}

func TestRecyclingCutsNoOperationShort(t *testing.T) {
	r := newRig(t, Limits{Instances: 4, Idle: time.Hour, Age: time.Millisecond})
	config := r.config("a", "one")
	lease, old := r.acquire(config)
	done, release := r.hold(lease)
	testenv.Eventually(t, func() error {
		next, pid := r.acquire(config)
		if next.Release(); pid == old {
			return errors.New("the old plugin is still lent")
		}
		return nil
	})
	release()
	if err := <-done; err != nil || len(r.api.Objects()) != 1 {
		t.Errorf("got %v and %d objects", err, len(r.api.Objects()))
	}
	lease.Release()
	awaitExit(t, old)
}

func TestAnInterruptWaitsForTheOtherOperations(t *testing.T) {
	r := newRigFor(t, "time", roomy)
	config := Config{Owner: "a", Settings: r.encode(r.schema.Config, map[string]any{})}
	overdue, _ := r.acquire(config)
	other, _ := r.acquire(config)
	stuck := r.apply(overdue, "time_sleep", map[string]any{"create_duration": "1h"})
	done := r.apply(other, "time_sleep", map[string]any{"create_duration": "1s"})
	time.Sleep(5 * r.checkInterval)
	overdue.Interrupt()
	if err := <-done; err != nil {
		t.Errorf("the other operation was cut short: %v", err)
	}
	other.Release()
	if err := <-stuck; !errors.As(err, new(DiagnosticErrors)) {
		t.Errorf("got %v, want the provider's own answer", err)
	}
}

func TestBadSettingsStartOnePlugin(t *testing.T) {
	r := newRig(t, roomy)
	r.failureMemory = time.Hour
	config := Config{Owner: "a", Settings: r.encode(r.schema.Config, map[string]any{})}
	for range 20 {
		if _, err := r.Acquire(t.Context(), config); !errors.As(err, new(DiagnosticErrors)) {
			t.Fatalf("got %v, want the provider's complaint", err)
		}
	}
	if n := r.launches.Load(); n != 1 {
		t.Errorf("%d plugins were started", n)
	}
}

func TestAClosedPoolLendsNothing(t *testing.T) {
	r := newRig(t, roomy)
	r.acquire(r.config("a", "one"))
	r.Close()
	if _, err := r.Acquire(t.Context(), r.config("a", "one")); !errors.Is(err, ErrClosed) || r.Size() != 0 {
		t.Errorf("got %v with %d plugins", err, r.Size())
	}
}
