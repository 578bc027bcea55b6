package ops

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

type tofuPlan struct {
	Changes []struct {
		Type   string
		Change struct {
			Actions       []string
			Before, After any
			Unknown       any `json:"after_unknown"`
		}
	} `json:"resource_changes"`
}

// differences returns the manifest paths at which OpenTofu's plan changes a value, with none of the runtime's code.
func differences(at string, t *schema.Type, single bool, before, after, unknown any) (paths []string) {
	if unknown != true && !strings.Contains(fmt.Sprint(unknown), "true") && reflect.DeepEqual(before, after) {
		return nil
	}
	old, wasMap := before.(map[string]any)
	now, isMap := after.(map[string]any)
	oldItems, _ := before.([]any)
	items, _ := after.([]any)
	open, _ := unknown.(map[string]any)
	elem := t.Elem
	if t.Kind == schema.Dynamic {
		elem = t
	}
	switch {
	case t.Kind == schema.Object && isMap && (wasMap || at == ""):
		for _, f := range t.Fields {
			list, isList := now[f.Name].([]any)
			below := differences(at+"."+f.JSON, &f.Type, f.Single, old[f.Name], now[f.Name], open[f.Name])
			if f.IsBlock() && old[f.Name] == nil && isList && len(list) == 0 {
				continue
			}
			if f.Secret() && below != nil {
				below = []string{at + "." + f.JSON}
			}
			paths = append(paths, below...)
		}
	case elem != nil && wasMap && isMap:
		keys := maps.Clone(old)
		maps.Copy(keys, now)
		for key := range keys {
			paths = append(paths, differences(at+"."+key, elem, false, old[key], now[key], open[key])...)
		}
	case elem != nil && len(items) > 0 && len(items) == len(oldItems) && (t.Kind != schema.Set || len(items) == 1 && elem.Kind == schema.Object):
		openItems, _ := unknown.([]any)
		openItems = append(openItems, make([]any, len(items))...)
		for i := range items {
			step := fmt.Sprint(".", i)
			if single {
				step = ""
			}
			paths = append(paths, differences(at+step, elem, false, oldItems[i], items[i], openItems[i])...)
		}
	default:
		return []string{at}
	}
	return paths
}

var plainPath = strings.NewReplacer("spec.forProvider", "", "status.atProvider", "", "SecretRef", "", "[", ".", "]", "")

// compare checks that both plans name the same action and the same fields for each resource, and returns how many fields that is.
func compare(t *testing.T, r *rig.Rig, theirs tofuPlan, ours plan, nameOf func(resource string) string) (fields int) {
	t.Helper()
	type outcome struct {
		Action string
		Fields []string
	}
	want, got := map[string]outcome{}, map[string]outcome{}
	for _, rc := range theirs.Changes {
		c := rc.Change
		paths := differences("", r.Kind(rc.Type).Schema.Body, false, c.Before, c.After, c.Unknown)
		slices.Sort(paths)
		want[nameOf(rc.Type)] = outcome{strings.ReplaceAll(strings.Join(c.Actions, ","), "delete,create", "replace"), paths}
		fields += len(paths)
	}
	for _, resource := range ours.Resources {
		var paths []string
		for _, change := range resource.Changes {
			paths = append(paths, plainPath.Replace(change.Field))
		}
		slices.Sort(paths)
		got[resource.Name] = outcome{resource.Action, paths}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-OpenTofu +Ramjet:\n%s", diff)
	}
	return fields
}

func planWithTofu(t *testing.T, tofu *testenv.Tofu, config testenv.TofuConfig) tofuPlan {
	t.Helper()
	check(t, tofu.Init(config))
	testenv.Must(tofu.Run("plan", "-out=plan"))(t)
	return decode[tofuPlan](t, testenv.Must(tofu.Run("show", "-json", "plan"))(t).Stdout)
}

// document returns a whole manifest for an object, from one that lacks its type and name.
func document(t *testing.T, o *rig.Object, manifest string) string {
	whole := decode[map[string]any](t, manifest)
	whole["apiVersion"], whole["kind"], whole["metadata"] = o.APIVersion, o.Kind, map[string]string{"name": o.Name, "namespace": o.Namespace}
	return string(testenv.Must(json.Marshal(whole))(t)) + "\n"
}

// importChangesNothing checks that the manifests made from OpenTofu's state describe its resources.
func importChangesNothing(sh shell, r *rig.Rig, tofu *testenv.Tofu) {
	sh.t.Helper()
	imported := sh.ramjet(0, "import", r.Dir, "--state", tofu.StateFile(), "--manage", "-n", "imported", "--out", "imported.yaml")
	lacks(sh.t, imported.Stderr, "warning")
	if result, err := testenv.Run(sh.command("plan", r.Dir, "-f", "imported.yaml")); err != nil {
		sh.t.Errorf("%v\n%s", err, result.Stdout)
	}
}

func TestPlanAgreesWithOpenTofu(t *testing.T) {
	t.Parallel()
	for _, provider := range testenv.Sized([]string{"postgresql"}, edits.Providers()) {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			theirs, ours := edits.Load(t, provider, "tofu"), edits.Load(t, provider, "ramjet")
			r := rig.New(t, rig.Options{Provider: provider, Config: ours.Include()})
			backend := edits.Start(t, r.Cluster, theirs, ours)
			r.Configure("default", backend.Settings)
			sh, tofu := newShell(t, r), testenv.NewTofu(t)
			nameOf := func(resource string) string { return edits.Sequence{Resource: resource}.Name() }
			// The last step again shows what each says when nothing is edited.
			for _, step := range append(edits.Steps(), edits.Remove) {
				file := ""
				objects := map[*rig.Object]string{}
				for _, q := range ours.Sequences {
					o, manifest := r.Object(schema.Namespaced, q.Resource, q.Name()), q.Manifest(r, step)
					file, objects[o] = file+document(t, o, manifest), manifest
				}
				result, _ := testenv.Run(sh.command("plan", r.Dir, "-f", sh.write("step.json", file), "-o", "json"))
				if result.ExitCode == 1 {
					t.Fatalf("%s: %s", step, result.Stderr)
				}
				planned := decode[plan](t, result.Stdout)
				fields := compare(t, r, planWithTofu(t, tofu, theirs.Tofu(t, backend.Settings, step)), planned, nameOf)
				t.Logf("%s: %+v, %d fields", step, planned.Summary, fields)
				if changes := planned.Summary.NoChange < len(objects); changes != (result.ExitCode == 2) {
					t.Errorf("%s: exit %d", step, result.ExitCode)
				}

				testenv.Must(tofu.Run("apply", "-parallelism=1", "plan"))(t)
				importChangesNothing(sh, r, tofu)
				for o, manifest := range objects {
					o.Replace(manifest)
				}
				for o := range objects {
					o.Await("the step "+string(step), func(s rig.Snapshot) bool {
						// Where the provider never sees its own change, OpenTofu plans it again too.
						synced := s.Condition(xpv2.TypeSynced)
						return s.IsReady() || synced.Reason == "UpdateNotConverging" && synced.ObservedGeneration == s.GetGeneration()
					})
				}
			}
		})
	}
}

func TestPlanOfAReplacement(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random"})
	sh, tofu := newShell(t, r), testenv.NewTofu(t)
	config := func(length int) testenv.TofuConfig {
		return testenv.TofuConfig{Provider: "random", Resources: map[string]map[string]any{"random_password": {"p": map[string]any{"length": length}}}}
	}
	check(t, tofu.Apply(config(20)))
	o := r.Create("random_password", "p", "{forProvider: {length: 20}, writeConnectionSecretToRef: {name: p}}").Ready()

	file := sh.write("p.json", document(t, o, `{"spec": {"forProvider": {"length": 21}}}`))
	ours := decode[plan](t, sh.ramjet(2, "plan", r.Dir, "-f", file, "-o", "json").Stdout)
	compare(t, r, planWithTofu(t, tofu, config(21)), ours, func(string) string { return "p" })
	text := sh.ramjet(2, "plan", r.Dir, "-f", file, "--color", "always").Stdout
	contains(t, text, "\x1b[31m-/+ Password", "spec.forProvider.length: 20 -> 21 (forces replacement)", "refused: changing spec.forProvider.length")
	lacks(t, text, r.Secret("p")["attribute.result"])
}

func TestPlanFollowsReferencesAndWritesNothing(t *testing.T) {
	t.Parallel()
	db := testenv.NewPostgres(t)
	r := rig.New(t, rig.Options{Provider: "postgresql", Settings: db.Settings()})
	random := rig.New(t, rig.Options{Provider: "random", Stopped: true})
	sh := newShell(t, r)
	owner, tables := r.Object(schema.Namespaced, "postgresql_role", "owner"), r.Object(schema.Namespaced, "postgresql_schema", "tables")
	password := random.Object(schema.Namespaced, "random_password", "owner")
	password.Namespace = r.Namespace
	manifests := func(role string) string {
		return sh.write("all.json", document(t, tables, `{"spec": {"forProvider": {"name": "tables"}, "valuesFrom": [{"toField": "owner",
			"resourceFieldRef": {"apiVersion": "`+owner.APIVersion+`", "kind": "Role", "name": "owner", "fieldPath": "status.atProvider.id"}}]}}`)+
			document(t, owner, `{"spec": {"forProvider": {"name": "owner", "passwordSecretRef": {"name": "made", "key": "attribute.result"}`+role+`}}}`))
	}
	generated := sh.write("password.json", document(t, password, `{"spec": {"forProvider": {"length": 20}, "writeConnectionSecretToRef": {"name": "made"}}}`))

	r.Kill()
	writes := len(r.Writes())
	text := sh.ramjet(2, "plan", r.Dir, random.Dir, "-f", manifests(""), "-f", generated).Stdout
	contains(t, text, "+ spec.forProvider.owner: (known after apply)", "+ spec.forProvider.passwordSecretRef: (known after apply)", "3 to create")
	lacks(t, text, "\x1b[")
	if roles := testenv.Must(db.Query("SELECT rolname FROM pg_roles WHERE rolname = 'owner'"))(t); len(roles) > 0 || len(r.Writes()) > writes {
		t.Errorf("the plan wrote: roles %v, requests %v", roles, r.Writes()[writes:])
	}
	contains(t, sh.ramjet(1, "plan", r.Dir, "-f", manifests("")).Stderr, "Secret "+r.Namespace+"/made does not exist")

	r.Start()
	r.PutSecret("made", map[string]string{"attribute.result": "first-marker"})
	sh.kubectl("apply", "-f", manifests(`, "connectionLimit": 3`))
	settle(t, []*rig.Object{owner, tables})
	contains(t, sh.ramjet(0, "plan", r.Dir, "-f", "all.json").Stdout, "2 unchanged")

	// A field that leaves the manifest, a Secret that comes with it, and drift.
	r.Kill()
	testenv.Must(db.Query("ALTER ROLE owner CREATEDB"))(t)
	secret := sh.write("secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: made}, stringData: {attribute.result: second-marker}}")
	text = sh.ramjet(2, "plan", r.Dir, "-n", r.Namespace, "-f", manifests(""), "-f", secret).Stdout
	contains(t, text, "connectionLimit: 3 -> -1", "createDatabase: true -> false", "passwordSecretRef: (sensitive) -> (sensitive)", "1 to update, 0 to replace, 1 unchanged")
	lacks(t, text, "-marker")

	contains(t, sh.ramjet(1, "plan", r.Dir, "-f", manifests(`, "connection_limit": 3`)).Stderr, "all.json, document 2", "did you mean connectionLimit")
}
