package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

// restore replaces an object as a restore from a backup would: with a new UID and no status. The controller must be stopped.
func restore(o *rig.Object) {
	was := o.Get()
	o.Patch("metadata: {finalizers: null}").Delete().AwaitGone()
	var annotations []string
	for key, text := range was.GetAnnotations() {
		annotations = append(annotations, key, text)
	}
	o.Create(was.Field("spec"), annotations...)
}

func TestRestartAndRestoreKeepOneVPC(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	objects := []*rig.Object{a.createVPC("with-state"), a.createVPC("without-state")}
	check := func() {
		for _, o := range objects {
			staysReady(t, o.Ready())
			equal(t, "the VPCs of "+o.Name, a.vpcs(o.Name), []string{o.Get().ExternalName()})
		}
		equal(t, "the creates", a.count("CreateVpc", ""), len(objects))
	}
	check()
	a.proxy.Hook(testenv.Before, testenv.AWSWrite, func(c *testenv.Call) { t.Errorf("a write after the create: %s", c.Body) })
	a.Restart()
	check()

	a.Kill()
	objects[1].LoseState()
	for _, o := range objects {
		restore(o)
	}
	a.Start()
	check()
}

func TestKillDuringAWSCreates(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	roleHeld, releaseRole := a.proxy.Hold(testenv.After, testenv.AWSAction("CreateRole"))
	vpcHeld, releaseVPC := a.proxy.Hold(testenv.After, testenv.AWSAction("CreateVpc"))
	role := a.Create("aws_iam_role", "role", fmt.Sprintf("forProvider: {name: %s, assumeRolePolicy: '%s'}", a.unique("role"), trustPolicy))
	vpc := a.createVPC("vpc")
	awaitHeld(t, roleHeld)
	awaitHeld(t, vpcHeld)
	a.Kill()
	releaseRole()
	releaseVPC()
	a.Start()

	equal(t, "the role's external name", role.Ready().Get().ExternalName(), a.unique("role"))
	vpc.AwaitCondition(xpv2.TypeSynced, "CreateInterrupted", externalName)
	vpc.Poll()
	made := a.vpcs("vpc")
	equal(t, "the number of VPCs", len(made), 1)
	// This is what the condition asks for.
	staysReady(t, vpc.Annotate(externalName, made[0]).Ready())
	equal(t, "the creates", []int{a.count("CreateRole", ""), a.count("CreateVpc", "")}, []int{1, 1})
}

// muteFirstCreate relays to PostgreSQL, but withholds the reply to the commit of the first new role.
func muteFirstCreate(t *testing.T, server *testenv.Postgres) (port int) {
	t.Helper()
	listener := testenv.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	var used atomic.Bool
	relay := func(client net.Conn) {
		defer client.Close()
		backend, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Address.String())
		if err != nil {
			return
		}
		defer backend.Close()
		var creating, muted atomic.Bool
		go func() {
			_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
				if muted.Load() {
					return len(reply), nil
				}
				return client.Write(reply)
			}), backend)
		}()
		_, _ = io.Copy(writerFunc(func(request []byte) (int, error) {
			creating.CompareAndSwap(false, bytes.Contains(request, []byte("CREATE ROLE")))
			if creating.Load() && bytes.Contains(request, []byte("COMMIT")) && !used.Swap(true) {
				muted.Store(true)
			}
			return backend.Write(request)
		}), client)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

func TestKillAfterARoleIsWritten(t *testing.T) {
	t.Parallel()
	settings := postgres(t).Settings()
	settings["port"] = muteFirstCreate(t, postgres(t))
	r := rig.New(t, rig.Options{Provider: "postgresql", Settings: settings})
	own, foreign := r.Namespace+"_own", r.Namespace+"_foreign"
	oid := func(role string) []string { return query(t, "SELECT oid FROM pg_roles WHERE rolname = $1", role) }
	query(t, "CREATE ROLE "+foreign+" CONNECTION LIMIT 9")
	clash := r.Create("postgresql_role", "clash", "forProvider: {name: "+foreign+", connectionLimit: 1}")
	clash.AwaitCondition(xpv2.TypeSynced, "AlreadyExists", foreign)

	r.PutSecret("password", map[string]string{"value": "the-password"})
	role := r.Create("postgresql_role", "own", "forProvider: {name: "+own+", login: true, passwordSecretRef: {name: password, key: value}}")
	until(t, "the role", func() bool { return oid(own) != nil })
	made := oid(own)
	equal(t, "the external name before the kill", role.Get().ExternalName(), "")
	r.Restart()

	equal(t, "the external name", role.Ready().Get().ExternalName(), own)
	equal(t, "the role", oid(own), made)
	equal(t, "logging in", postgres(t).Login(own, "the-password"), nil)
	equal(t, "the reason for the clash", clash.Poll().Condition(xpv2.TypeSynced).Reason, "AlreadyExists")
	clash.Delete().AwaitGone()
	equal(t, "the other role's limit", query(t, "SELECT rolconnlimit FROM pg_roles WHERE rolname = $1", foreign), []string{"9"})
}

func TestKillAfterAMountIsWritten(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewHTTPProxy(t, vault(t).URL)
	r := vaultRig(t, map[string]any{"address": proxy.URL, "token": vault(t).Token})
	own, foreign := r.Namespace+"-own", r.Namespace+"-foreign"
	accessor := func(path string) string { return vaultSays(t, vault(t), "read", "-field=accessor", "sys/mounts/"+path) }
	vaultSays(t, vault(t), "secrets", "enable", "-path="+foreign, "kv")
	theirs := accessor(foreign)
	held, release := proxy.Hold(testenv.After, allOf(posts, mentions("sys/mounts/"+own)))
	clash := r.Create("vault_mount", "clash", "forProvider: {type: kv, path: "+foreign+"}")
	awaitFailure(clash, "already")
	mount := r.Create("vault_mount", "own", "forProvider: {type: kv, path: "+own+"}")
	awaitHeld(t, held)
	made := accessor(own)
	r.Kill()
	release()
	r.Start()

	equal(t, "the mount", mount.Ready().Get().Field("status.atProvider.accessor"), made)
	equal(t, "the external name of the clash", clash.Poll().ExternalName(), "")
	clash.Delete().AwaitGone()
	equal(t, "the other mount", accessor(foreign), theirs)
}

func TestRestartsNeverEmptyABucket(t *testing.T) {
	t.Parallel()
	a := newAccount(t, "--poll=1s")
	seeded, fresh := a.unique("seeded"), a.unique("fresh")
	a.s3(http.MethodPut, "/"+seeded, "")
	a.s3(http.MethodPut, "/"+seeded+"/precious", "data")
	a.proxy.Hook(testenv.After, testenv.AWSRead, func(*testenv.Call) { time.Sleep(50 * time.Millisecond) })
	// With replacement allowed, nothing but a right plan stands between the bucket and its end.
	const spec = "{forProvider: {bucket: %s, forceDestroy: true}, lifecycle: {replacement: Allow}}"
	objects := []*rig.Object{
		a.Object(namespaced, "aws_s3_bucket", "seeded").Create(fmt.Sprintf(spec, seeded), externalName, seeded),
		a.Create("aws_s3_bucket", "fresh", fmt.Sprintf(spec, fresh)),
	}
	until(t, "the new bucket", func() bool { return strings.Contains(a.s3(http.MethodGet, "/", ""), fresh) })
	a.s3(http.MethodPut, "/"+fresh+"/precious", "data")
	// The kills fall in the create, in the recovery from it, and in a poll.
	for _, reads := range []int{3, 12, 90} {
		from := a.proxy.Count(gets)
		until(t, "more reads", func() bool {
			for _, o := range objects {
				o.Annotate("crossplane.io/reconcile-requested-at", time.Now().String())
			}
			return a.proxy.Count(gets) >= from+reads
		})
		a.Restart()
	}
	for _, o := range objects {
		o.Ready().Poll()
		equal(t, "the data in "+o.Name, a.s3(http.MethodGet, "/"+a.unique(o.Name)+"/precious", ""), "data")
	}
	equal(t, "the deletes", a.proxy.Count(testenv.Method(http.MethodDelete))+a.proxy.Count(mentions("?delete")), 0)
}

func TestOneTimeSecretsSurviveARestart(t *testing.T) {
	t.Parallel()
	simple := func(provider, parameters string) func(*testing.T) (*rig.Rig, string) {
		return func(t *testing.T) (*rig.Rig, string) { return rig.New(t, rig.Options{Provider: provider}), parameters }
	}
	for _, c := range []struct {
		resource, attribute string
		prepare             func(*testing.T) (r *rig.Rig, parameters string)
	}{
		{"random_password", "result", simple("random", "{length: 24}")},
		{"tls_private_key", "private_key_pem", simple("tls", "{algorithm: ED25519}")},
		{"aws_iam_access_key", "secret", func(t *testing.T) (*rig.Rig, string) {
			a := newAccount(t)
			a.call("iam", "CreateUser", "UserName", a.unique("user"))
			return a.Rig, "{user: " + a.unique("user") + "}"
		}},
		{"vault_approle_auth_backend_role_secret_id", "secret_id", func(t *testing.T) (*rig.Rig, string) {
			r := vaultRig(t, vault(t).Settings())
			vaultSays(t, vault(t), "auth", "enable", "-path="+r.Namespace, "approle")
			vaultSays(t, vault(t), "write", "auth/"+r.Namespace+"/role/app", "token_policies=default")
			return r, "{backend: " + r.Namespace + ", roleName: app}"
		}},
	} {
		t.Run(c.resource, func(t *testing.T) {
			t.Parallel()
			r, parameters := c.prepare(t)
			early := r.Create(c.resource, "early", "{writeConnectionSecretToRef: {name: early}, forProvider: "+parameters+"}").Ready()
			late := r.Create(c.resource, "late", "forProvider: "+parameters).Ready()
			// The first read may add to what the create returned.
			early.Poll()
			published, kept := r.Secret("early"), stateAttribute(t, late, c.attribute)
			if len(published["attribute."+c.attribute]) < 20 || len(kept) < 20 {
				t.Fatalf("the secrets are %q and %q", published, kept)
			}

			r.Restart()
			staysReady(t, early)
			equal(t, "the connection Secret", r.Secret("early"), published)
			late.Patch("spec: {writeConnectionSecretToRef: {name: late}}").Ready()
			equal(t, "the secret that was published late", r.Secret("late")["attribute."+c.attribute], kept)
		})
	}
}

func stateAttribute(t *testing.T, o *rig.Object, name string) string {
	t.Helper()
	var file struct{ Attributes map[string]any }
	if err := json.Unmarshal(o.State().Data["state.json"], &file); err != nil {
		t.Fatal(err)
	}
	text, _ := file.Attributes[name].(string)
	return text
}
