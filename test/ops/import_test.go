package ops

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const perSite = 25

// An estate is what OpenTofu has built on three backends, with a controller for each provider.
type estate struct {
	shell
	tofu      *testenv.Tofu
	rigs      []*rig.Rig
	dirs      []string
	namespace string
	// writes returns the calls that changed a backend since OpenTofu finished.
	writes func() []string
}

func newEstate(t *testing.T, sites int) *estate {
	moto, vault, db := testenv.NewMoto(t), testenv.NewVault(t), testenv.NewPostgres(t)
	toMoto, toVault := testenv.NewHTTPProxy(t, moto.URL), testenv.NewHTTPProxy(t, vault.URL)
	east, west, vaultSettings := testenv.AWSSettings(toMoto.URL), testenv.AWSSettings(toMoto.URL), vault.Settings()
	west["region"], vaultSettings["address"], vaultSettings["skip_child_token"] = "us-west-2", toVault.URL, true

	e := &estate{tofu: testenv.NewTofu(t)}
	aliased := maps.Clone(west)
	aliased["alias"] = "west"
	providers := map[string]any{"provider": map[string]any{"aws": []any{east, aliased}, "vault": vaultSettings, "postgresql": db.Settings()}}
	check(t, os.CopyFS(e.tofu.Dir, os.DirFS("testdata/estate")))
	check(t, os.WriteFile(filepath.Join(e.tofu.Dir, "providers.tf.json"), testenv.Must(json.Marshal(providers))(t), 0o600))
	check(t, os.WriteFile(filepath.Join(e.tofu.Dir, "terraform.tfvars"), fmt.Appendf(nil, "sites = %d\n", sites), 0o600))
	testenv.Must(e.tofu.Run("init"))(t)
	// PostgreSQL refuses some concurrent changes to its catalog.
	testenv.Must(e.tofu.Run("apply", "-auto-approve", "-parallelism="+testenv.Sized("10", "4")))(t)

	for _, o := range []rig.Options{
		{Provider: "aws", Config: awsKinds, Settings: east},
		{Provider: "vault", Config: "include: [vault_mount, vault_kv_secret]", Settings: vaultSettings},
		{Provider: "postgresql", Settings: db.Settings()},
		{Provider: "tls"},
		{Provider: "random"},
	} {
		r := rig.New(t, o)
		e.rigs, e.dirs = append(e.rigs, r), append(e.dirs, r.Dir)
	}
	e.rigs[0].Configure("west", west)
	e.shell, e.namespace = newShell(t, e.rigs[0]), e.rigs[0].Namespace

	toMoto.Forget()
	toVault.Forget()
	testenv.Must(db.Query("ALTER SYSTEM SET log_statement = 'mod'"))(t)
	testenv.Must(db.Query("SELECT pg_reload_conf()"))(t)
	testenv.Eventually(t, func() error {
		if _, err := db.Query("COMMENT ON DATABASE postgres IS 'watched'"); err != nil || !strings.Contains(db.Process.Output(), "'watched'") {
			return fmt.Errorf("changes are not logged yet: %w", err)
		}
		return nil
	})
	logged := len(db.Process.Output())
	e.writes = func() []string {
		writes := regexp.MustCompile(`(?m)LOG: +(statement|execute).*$`).FindAllString(db.Process.Output()[logged:], -1)
		for _, c := range slices.Concat(toMoto.Calls(testenv.AWSWrite), toVault.Calls(func(c *testenv.Call) bool { return c.Method != http.MethodGet })) {
			writes = append(writes, c.Method+" "+c.URL.String()+" "+c.AWSAction())
		}
		return writes
	}
	return e
}

func (e *estate) run(code int, command string, args ...string) testenv.Result {
	e.t.Helper()
	return e.ramjet(code, slices.Concat(strings.Fields(command), e.dirs, args)...)
}

func (e *estate) noChanges(tofu *testenv.Tofu) {
	e.t.Helper()
	if result, err := tofu.Run("plan", "-detailed-exitcode"); err != nil {
		e.t.Errorf("tofu plan: %v\n%s", err, result.Stdout)
	}
}

type stateFile struct {
	Version   int `json:"version"`
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key        any `json:"index_key"`
			Attributes map[string]any
		}
	}
}

// secretsIn returns the keys and passwords in a state, by address.
func secretsIn(t *testing.T, state string) map[string]string {
	secrets := map[string]string{}
	for _, r := range decode[stateFile](t, state).Resources {
		for _, in := range r.Instances {
			for _, name := range []string{"result", "password", "secret", "private_key_pem", "base64"} {
				if text, _ := in.Attributes[name].(string); text != "" {
					secrets[fmt.Sprint(r.Module, ".", r.Type, ".", r.Name, in.Key, ".", name)] = text
				}
			}
		}
	}
	return secrets
}

func TestFromTerraformAndBack(t *testing.T) {
	t.Parallel()
	sites := testenv.Sized(1, 8)
	e := newEstate(t, sites)
	original := testenv.Must(e.tofu.Run("state", "pull"))(t).Stdout
	secrets := secretsIn(t, original)

	pipe := e.command(slices.Concat([]string{"import"}, e.dirs, []string{"--state", "-", "--manage", "-n", e.namespace, "--secrets-out", "secrets.yaml"})...)
	pipe.Stdin = strings.NewReader(original)
	imported := testenv.Must(testenv.Run(pipe))(t)
	t.Log(imported.Stderr)
	e.write("resources.yaml", imported.Stdout)
	contains(t, imported.Stderr, "skipped module.site[0].data.aws_iam_policy_document.assume: a data source", "provider aws: default, west")
	lacks(t, imported.Stderr, "warning")
	if mode := testenv.Must(os.Stat(e.path("secrets.yaml")))(t).Mode(); mode != 0o600 {
		t.Errorf("the Secrets have mode %s", mode)
	}
	manifests := parse(t, imported.Stdout)
	if len(manifests) != sites*perSite {
		t.Fatalf("%d manifests, want %d", len(manifests), sites*perSite)
	}
	for _, secret := range secrets {
		lacks(t, imported.Stdout+imported.Stderr, secret)
	}
	for _, c := range []struct{ kind, name, path, want string }{
		{"Subnet", "site-0-network-private-a", "spec.forProvider",
			`{"availabilityZone":"us-east-1a","cidrBlock":"10.0.1.0/24","region":"us-east-1","vpcIdRef":{"name":"site-0-network-main"}}`},
		{"Subnet", "site-0-network-private-a", "spec.lifecycle.timeouts.delete", "45m0s"},
		{"VPC", "site-0-network-main", "spec.forProvider.enableDnsSupport", "false"},
		{"SecurityGroup", "site-0-network-web", "spec.initProvider.ingress[0].protocol", "tcp"},
		{"Parameter", "site-0-token", "spec.providerConfigRef.name", "west"},
		{"User", "site-0-ci", "spec.valuesFrom[0].toField", "tags[example.org/token]"},
		{"Password", "site-0-token", "spec.forProvider", `{"length":24,"special":false}`},
	} {
		if got := find(t, manifests, c.kind, c.name).Field(c.path); got != c.want {
			t.Errorf("%s %s: %s is %s, want %s", c.kind, c.name, c.path, got, c.want)
		}
	}

	objects := handles(t, manifests, e.rigs...)
	preview := e.run(0, "plan", "-f", "secrets.yaml", "-f", "resources.yaml")
	lacks(t, preview.Stdout, "note:")
	e.kubectl("apply", "-f", "secrets.yaml", "-f", "resources.yaml")
	settle(t, objects)
	// This loads the state as the controller wrote it, which has identities that OpenTofu's lacks.
	e.run(0, "plan", "-f", "resources.yaml")
	if writes := e.writes(); len(writes) > 0 {
		t.Errorf("taking over wrote to the backends: %q", writes)
	}
	token := secrets["module.site[0].random_password.token<nil>.result"]
	if got := e.rigs[0].Secret("site-0-token.random-password.connection")["attribute.result"]; got != token || token == "" {
		t.Errorf("the connection Secret has %q, want %q", got, token)
	}
	shown := e.run(0, "state show", "-n", e.namespace, "aws_iam_user", "random_password", "aws_iam_access_key", "postgresql_role", "vault_kv_secret").Stdout
	live := e.kubectl("get", "-f", "resources.yaml", "-o", "yaml")
	contains(t, shown, `result: "(sensitive)"`, `example.org/token: "(sensitive)"`, "name: site0-ci")
	for _, secret := range secrets {
		lacks(t, shown+live, secret)
	}

	// Back into the configuration that it came from.
	exported := e.run(0, "state export").Stdout
	if diff := cmp.Diff(secrets, secretsIn(t, exported)); diff != "" {
		t.Errorf("keys and passwords changed:\n%s", diff)
	}
	check(t, os.WriteFile(e.tofu.StateFile(), []byte(exported), 0o600))
	e.noChanges(e.tofu)

	// And into one that is written for it.
	fresh := testenv.NewTofu(t)
	e.run(0, "state export", "--config", fresh.Dir, "--out", fresh.StateFile())
	config := string(testenv.Must(os.ReadFile(filepath.Join(fresh.Dir, "main.tf")))(t))
	contains(t, config, "= aws_vpc.site-0-network-main.id", "= aws.west")
	for _, secret := range secrets {
		lacks(t, config, secret)
	}
	lacks(t, string(testenv.Must(os.ReadFile(filepath.Join(fresh.Dir, "providers.tf")))(t)), "moto-secret-key")
	testenv.Must(fresh.Run("init"))(t)
	e.noChanges(fresh)

	e.run(0, "state rm", "--all", "-n", e.namespace)
	for _, o := range objects {
		o.AwaitGone()
	}
	if writes := e.writes(); len(writes) > 0 {
		t.Errorf("leaving wrote to the backends: %q", writes)
	}

	for _, size := range testenv.Sized([]int{500}, []int{10_000, 100_000}) {
		t.Run(strconv.Itoa(size), func(t *testing.T) { importMany(t, e, original, size) })
	}
}

// importMany imports a state made of renamed copies of a real one.
func importMany(t *testing.T, e *estate, original string, size int) {
	var site []string
	for _, r := range decode[struct{ Resources []json.RawMessage }](t, original).Resources {
		if strings.Contains(string(r), `"module.site[0]`) {
			site = append(site, string(r))
		}
	}
	template := regexp.MustCompile(`\b((vpc|subnet|sgr?)-[0-9a-f]+|site0)`).ReplaceAllString(strings.Join(site, ",\n"), "${1}x<N>")
	template = strings.ReplaceAll(template, "module.site[0]", "module.site[<N>]")
	file := testenv.Must(os.Create(e.path("large.tfstate")))(t)
	fmt.Fprint(file, `{"version": 4, "resources": [`)
	for i := range size / perSite {
		fmt.Fprint(file, ","[:min(i, 1)], strings.ReplaceAll(template, "<N>", strconv.Itoa(i)))
	}
	fmt.Fprint(file, "]}")
	check(t, file.Close())

	e.t = t
	result := e.run(0, "import", "--state", "large.tfstate", "--secrets-out", "large.yaml")
	t.Logf("%d resources, %d MB of state: %s, %s of CPU, %d MB at the peak",
		size, testenv.Must(os.Stat(file.Name()))(t).Size()>>20, result.Wall, result.CPU, result.PeakMemory>>20)
	if n := strings.Count(result.Stdout, "\nkind: "); n != size {
		t.Errorf("%d manifests, want %d", n, size)
	}
	last := size/perSite - 1
	if n := strings.Count(result.Stdout, fmt.Sprintf("vpcIdRef:\n      name: site-%d-network-main\n", last)); n != 3 {
		t.Errorf("%d references to the last VPC, want 3", n)
	}
	// In a small run the peak is that of the aws plugin, or of this test.
	if limit := int64(size) * 50_000; size >= 10_000 && result.PeakMemory > limit {
		t.Errorf("it took %d MB, more than %d", result.PeakMemory>>20, limit>>20)
	}
}

func TestImportFromAnOlderProvider(t *testing.T) {
	t.Parallel()
	tofu := testenv.NewTofu(t)
	check(t, tofu.Apply(testenv.TofuConfig{Provider: "random", Version: "3.1.0", Resources: map[string]map[string]any{
		"random_password": {"old": map[string]any{"length": 20, "number": false}},
		"random_string":   {"old": map[string]any{"length": 8}, "failed": map[string]any{"length": 8}},
	}}))
	testenv.Must(tofu.Run("taint", "random_string.failed"))(t)
	r := rig.New(t, rig.Options{Provider: "random"})
	sh := newShell(t, r)
	scope := []string{"--cluster-scoped", "--provider-namespace", r.Namespace}

	// Observed first and then managed, as docs/guides/from-terraform.md has it.
	command := append([]string{"import", r.Dir, "--state", tofu.StateFile()}, scope...)
	imported := sh.ramjet(0, command...)
	contains(t, imported.Stderr, "skipped random_string.failed: tainted")
	objects := handles(t, parse(t, imported.Stdout), r)
	sh.kubectl("apply", "-f", sh.write("all.yaml", imported.Stdout))
	settle(t, objects)
	managed := sh.write("managed.yaml", sh.ramjet(0, append(command, "--manage", "--secrets-out", os.DevNull)...).Stdout)
	sh.ramjet(0, "plan", r.Dir, "-f", managed, "--provider-namespace", r.Namespace)
	sh.kubectl("apply", "-f", managed)
	settle(t, objects)
	if got := objects[0].Get().Field("spec.managementPolicies"); got != `["*"]` {
		t.Errorf("the policies are %s", got)
	}

	want := secretsIn(t, string(testenv.Must(os.ReadFile(tofu.StateFile()))(t)))
	merged := sh.ramjet(0, append([]string{"state", "export", r.Dir, "--merge", tofu.StateFile()}, scope...)...).Stdout
	if diff := cmp.Diff(want, secretsIn(t, merged)); diff != "" || len(want) != 3 {
		t.Errorf("of %d values these changed:\n%s", len(want), diff)
	}
	contains(t, merged, `"bcrypt_hash"`, `"status": "tainted"`)
	contains(t, sh.ramjet(1, "state", "export", r.Dir, "--out", tofu.StateFile()).Stderr, "--merge")
}

func TestImportRefusesWhatIsNoState(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random", Stopped: true})
	sh, tofu := newShell(t, r), testenv.NewTofu(t)
	check(t, os.WriteFile(filepath.Join(tofu.Dir, "encryption.tf"), []byte(`terraform {
		encryption {
			key_provider "pbkdf2" "key" {
				passphrase = "a passphrase for this test"
				iterations = 200000
			}
			method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
			state { method = method.aes_gcm.method }
		}
	}`), 0o600))
	check(t, tofu.Apply(testenv.TofuConfig{Provider: "random", Resources: map[string]map[string]any{"random_password": {"p": map[string]any{"length": 20}}}}))
	contains(t, sh.ramjet(1, "import", r.Dir, "--state", tofu.StateFile()).Stderr, "encrypted", "tofu state pull")

	// What the message says to do works.
	state := testenv.Must(tofu.Run("state", "pull"))(t).Stdout
	observed := parse(t, sh.ramjet(0, "import", r.Dir, "--state", sh.write("pulled", state)).Stdout)
	if got := observed[0].Field("spec.managementPolicies"); got != `["Observe"]` {
		t.Errorf("the policies are %s without --manage", got)
	}

	for broken, want := range map[string]string{
		state[:len(state)/2]:            "truncated",
		`{"version": 3, "modules": []}`: "version 3",
		regexp.MustCompile(`"length": ?20`).ReplaceAllString(state, `"length": "hunter2"`):           "random_password.p: its attribute length",
		regexp.MustCompile(`"schema_version": ?\d+`).ReplaceAllString(state, `"schema_version": 99`): "ramjet upgrade",
	} {
		result := sh.ramjet(1, "import", r.Dir, "--state", sh.write("broken.tfstate", broken), "--secrets-out", "never.yaml")
		contains(t, result.Stderr, "broken.tfstate", want)
		lacks(t, result.Stderr, "hunter2")
		if _, err := os.Stat(sh.path("never.yaml")); err == nil || result.Stdout != "" {
			t.Errorf("%s: there is output", want)
		}
	}
}
