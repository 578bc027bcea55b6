package sdkv2

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/schema"
)

// A shop makes providers of one resource, shop_cart, whose operations first call its hooks.
type shop struct {
	create, read func(context.Context)
	schemas      atomic.Int32
}

func (s *shop) provider() *sdk.Provider {
	operation := func(hook func(context.Context)) func(context.Context, *sdk.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, d *sdk.ResourceData, account any) diag.Diagnostics {
			if hook != nil {
				hook(ctx)
			}
			if d.Id() == "" {
				d.SetId(d.Get("name").(string))
			}
			identity, err := d.Identity()
			return diag.FromErr(errors.Join(err, ctx.Err(), identity.Set("name", d.Id()), d.Set("name", d.Id()), d.Set("account", account), d.Set("receipt", nil)))
		}
	}
	return &sdk.Provider{
		Schema: map[string]*sdk.Schema{"account": {Type: sdk.TypeString, Required: true}},
		ConfigureContextFunc: func(_ context.Context, d *sdk.ResourceData) (any, diag.Diagnostics) {
			return d.Get("account"), nil
		},
		ResourcesMap: map[string]*sdk.Resource{"shop_cart": {
			SchemaFunc:    func() map[string]*sdk.Schema { s.schemas.Add(1); return cartSchema() },
			SchemaVersion: 1,
			StateUpgraders: []sdk.StateUpgrader{{
				Type: (&sdk.Resource{}).CoreConfigSchema().ImpliedType(),
				Upgrade: func(_ context.Context, old map[string]any, _ any) (map[string]any, error) {
					return map[string]any{"id": old["id"], "name": old["title"]}, nil
				},
			}},
			Identity: &sdk.ResourceIdentity{SchemaFunc: func() map[string]*sdk.Schema {
				return map[string]*sdk.Schema{"name": {Type: sdk.TypeString, RequiredForImport: true}}
			}},
			CreateContext: operation(s.create), ReadContext: operation(s.read), UpdateContext: operation(nil), DeleteContext: sdk.NoopContext,
			Importer: &sdk.ResourceImporter{StateContext: sdk.ImportStatePassthroughContext},
		}},
		DataSourcesMap: map[string]*sdk.Resource{"shop_stock": {
			Schema: map[string]*sdk.Schema{"left": {Type: sdk.TypeInt, Computed: true}},
			ReadContext: func(_ context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
				d.SetId("stock")
				return diag.FromErr(d.Set("left", 7))
			},
		}},
	}
}

func cartSchema() map[string]*sdk.Schema {
	object := func(name string, s *sdk.Schema) *sdk.Resource {
		return &sdk.Resource{Schema: map[string]*sdk.Schema{name: s}}
	}
	return map[string]*sdk.Schema{
		"name":    {Type: sdk.TypeString, Required: true, ForceNew: true},
		"account": {Type: sdk.TypeString, Computed: true},
		"size":    {Type: sdk.TypeInt, Optional: true, Default: 3},
		"weight":  {Type: sdk.TypeFloat, Optional: true, ConflictsWith: []string{"ports"}},
		"ports":   {Type: sdk.TypeSet, Optional: true, Elem: &sdk.Schema{Type: sdk.TypeInt}},
		"region":  {Type: sdk.TypeString, Optional: true, DefaultFunc: sdk.EnvDefaultFunc("PATH", nil), Sensitive: true},
		"zone":    {Type: sdk.TypeString, Optional: true, ForceNew: true, StateFunc: func(v any) string { return strings.ToLower(v.(string)) }},
		"item":    {Type: sdk.TypeList, Optional: true, MaxItems: 1, Elem: object("code", &sdk.Schema{Type: sdk.TypeString, Optional: true, ForceNew: true})},
		"receipt": {Type: sdk.TypeList, Computed: true, Elem: object("card", &sdk.Schema{Type: sdk.TypeString, Computed: true, Sensitive: true})},
	}
}

func schemaOf(t testing.TB) *schema.Provider {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := WriteSchema(file, "acme/shop", new(shop).provider()); err != nil {
		t.Fatal(err)
	}
	return testenv.Must(schema.ParseJSON(testenv.Must(os.ReadFile(file))(t), "shop"))(t)
}

// A bench is a pool of linked providers.
type bench struct {
	testing.TB
	schema *schema.Provider
	pool   *plugin.Pool
}

func newBench(t testing.TB, newProvider func() *sdk.Provider) bench {
	pool := plugin.NewPool(Link(newProvider).Launch, plugin.Limits{Instances: 4, Idle: time.Hour, Age: time.Hour}, logr.Discard())
	t.Cleanup(pool.Close)
	return bench{t, schemaOf(t), pool}
}

func (b bench) value(t *schema.Type, text string) cty.Value {
	return testenv.Must(value.Decoder{View: value.Terraform}.Decode(t, t.Cty(), testenv.Must(value.ParseJSON([]byte(text)))(b)))(b)
}

func (b bench) acquire(account string) (*plugin.Lease, error) {
	settings := b.value(b.schema.Config, `{"account":"`+account+`"}`)
	return b.pool.Acquire(b.Context(), plugin.Config{Owner: account, Settings: testenv.Must(msgpack.Marshal(settings, settings.Type()))(b)})
}

func (b bench) resource(name string, s *schema.Resource, account string) lifecycle.Resource {
	descriptor := testenv.Must(json.Marshal(schema.Kind{Names: schema.Names{Resource: name}, Schema: s}))(b)
	return lifecycle.Resource{Type: testenv.Must(lifecycle.NewType(descriptor, lifecycle.Hooks{}))(b), Provider: testenv.Must(b.acquire(account))(b)}
}

func (b bench) carts(account string) lifecycle.Resource {
	return b.resource("shop_cart", b.schema.Resources["shop_cart"], account)
}

func (b bench) plan(r lifecycle.Resource, prior *lifecycle.Object, config string) *lifecycle.Plan {
	return testenv.Must(r.Plan(b.Context(), prior, b.value(r.Body, config)))(b)
}

func (b bench) create(r lifecycle.Resource) *lifecycle.Object {
	return testenv.Must(r.Apply(b.Context(), b.plan(r, nil, `{"name":"mine"}`)))(b)
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func text(obj *lifecycle.Object, attribute string) string {
	text, _ := value.Text(obj.Value.GetAttr(attribute))
	return text
}

func TestLifecycle(t *testing.T) {
	s, ctx := new(shop), t.Context()
	b := newBench(t, s.provider)
	carts, others := b.carts("one"), b.carts("two")
	expectError(t, carts.Validate(ctx, b.value(carts.Body, `{"name":"a","weight":1,"ports":[1]}`)), "weight: Conflicting configuration arguments")

	cart := b.create(carts)
	expect(t, []string{text(cart, "account"), text(cart, "size"), text(b.create(others), "account")}, []string{"one", "3", "two"})
	stored := testenv.Must(carts.Store(cart))(t)
	expect(t, string(stored.Identity), `{"name":"mine"}`)
	cart = testenv.Must(carts.Read(ctx, testenv.Must(carts.Load(ctx, stored))(t)))(t)
	expect(t, b.plan(carts, cart, `{"name":"mine"}`).Action, lifecycle.NoChange)
	expect(t, b.plan(carts, cart, `{"name":"mine","item":{"code":"x"}}`).Action, lifecycle.Replace)
	cart = testenv.Must(carts.Apply(ctx, b.plan(carts, cart, `{"name":"mine","size":5}`)))(t)
	expect(t, text(cart, "size"), "5")
	if left, err := carts.Destroy(ctx, cart); left != nil || err != nil {
		t.Errorf("destroying left %v, %v", left, err)
	}

	expect(t, text(testenv.Must(carts.Load(ctx, state.Instance{Attributes: []byte(`{"id":"i","title":"old"}`)}))(t), "name"), "old")
	var imported wire.ImportResourceState_Response
	if err := plugin.Do(ctx, carts.Provider, plugin.ImportState, &wire.ImportResourceState_Request{TypeName: "shop_cart", Id: "theirs"}, &imported); err != nil {
		t.Fatal(err)
	}
	expect(t, text(testenv.Must(carts.ObjectOf(imported.GetImportedResources()[0].GetState(), nil, nil))(t), "id"), "theirs")
	stock := b.resource("shop_stock", b.schema.DataSources["shop_stock"], "one")
	expect(t, text(testenv.Must(stock.ReadData(ctx, b.value(stock.Body, `{}`)))(t), "left"), "7")
	expect(t, s.schemas.Load(), 2)
}

func TestAPanicLosesTheCallAndRetiresTheInstance(t *testing.T) {
	var none map[string]int
	s := &shop{create: func(context.Context) { none["key"]++ }}
	b := newBench(t, s.provider)
	carts := b.carts("one")
	_, err := carts.Apply(t.Context(), b.plan(carts, nil, `{"name":"mine"}`))
	if expectError(t, err, "the provider panicked at sdkv2_test.go:"); !errors.As(err, new(*plugin.LostError)) {
		t.Error("the call counts as refused, so a create would be tried again")
	}
	s.create = nil
	expect(t, text(b.create(b.carts("one")), "id"), "mine")
}

func TestAHangingReadIsAbandoned(t *testing.T) {
	b := newBench(t, (&shop{read: func(context.Context) { <-t.Context().Done() }}).provider)
	carts := b.carts("one")
	cart := b.create(carts)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := carts.Read(ctx, cart)
	expectError(t, err, "the provider did not answer")
}

func TestAChangeIsAwaitedAfterItsTimeIsUp(t *testing.T) {
	for name, interrupt := range map[string]func(*plugin.Lease, context.CancelFunc){
		"cancelled":   func(_ *plugin.Lease, cancel context.CancelFunc) { cancel() },
		"interrupted": func(lease *plugin.Lease, _ context.CancelFunc) { lease.Interrupt() },
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var carts lifecycle.Resource
			b := newBench(t, (&shop{create: func(ctx context.Context) {
				interrupt(carts.Provider.(*plugin.Lease), cancel)
				<-ctx.Done()
				time.Sleep(20 * time.Millisecond)
			}}).provider)
			carts = b.carts("one")
			if cart, err := carts.Apply(ctx, b.plan(carts, nil, `{"name":"mine"}`)); cart == nil || !lifecycle.Refused(err) {
				t.Errorf("got %v, %v; want what was made, and the provider's error", cart, err)
			}
		})
	}
}

func TestLinkRefusesFaultyConstructors(t *testing.T) {
	only := new(shop).provider()
	for want, newProvider := range map[string]func() *sdk.Provider{
		"returned no provider":    func() *sdk.Provider { return nil },
		"panicked":                func() *sdk.Provider { panic("no luck") },
		"the same provider twice": func() *sdk.Provider { return only },
	} {
		b := newBench(t, newProvider)
		_, _ = b.acquire("one")
		_, err := b.acquire("two")
		expectError(t, err, want)
	}
}

func TestWriteSchemaHasHints(t *testing.T) {
	p := schemaOf(t)
	cart := p.Resources["shop_cart"]
	hints := map[string]schema.Hints{}
	cart.Body.Walk(func(path []*schema.Field) bool {
		if h := path[len(path)-1].Hints; h != nil {
			hints[schema.PathOf(path)] = *h
		}
		return true
	})
	expect(t, hints, map[string]schema.Hints{
		"name":         {ForceNew: true},
		"size":         {Integer: true, Default: json.RawMessage("3")},
		"weight":       {ConflictsWith: []string{"ports"}},
		"ports":        {Integer: true},
		"item.code":    {ForceNew: true},
		"receipt.card": {Sensitive: true},
	})
	if !cart.Body.Find("receipt.card").Secret() || cart.Version != 1 || cart.Identity == nil || cart.Body.Field("item").MaxItems != 1 {
		t.Errorf("the resource is %+v", cart)
	}
	expect(t, p.DataSources["shop_stock"].Body.Field("left").Hints, &schema.Hints{Integer: true})
}

func TestWriteSchemaRefusesAnInvalidProvider(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	expectError(t, WriteSchema(file, "acme/shop", &sdk.Provider{Schema: map[string]*sdk.Schema{"untyped": {}}}), "untyped")
	if _, err := os.Stat(file); err == nil {
		t.Error("a file was written")
	}
}

func BenchmarkPoll(t *testing.B) {
	b := newBench(t, new(shop).provider)
	carts := b.carts("one")
	cart, config := b.create(carts), b.value(carts.Body, `{"name":"mine"}`)
	for t.Loop() {
		cart = testenv.Must(carts.Read(t.Context(), cart))(t)
		testenv.Must(carts.Plan(t.Context(), cart, config))(t)
	}
}
