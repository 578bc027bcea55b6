package generator_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/ramjet-io/ramjet/generator"
)

// describe returns each change as its class, its reason and its field.
func describe(r *generator.Report) string {
	var lines []string
	for _, c := range r.Changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Class, " ", c.Reason, " ", strings.TrimPrefix(c.Field, "spec.forProvider."))))
	}
	return strings.Join(lines, "; ")
}

// suggested returns the config that a report prints for each way to settle.
func suggested(t *testing.T, r *generator.Report) map[string]string {
	t.Helper()
	var doc struct {
		Settle []struct{ Way, Config string }
	}
	must(t, json.Unmarshal(r.JSON(), &doc))
	ways := map[string]string{}
	for _, s := range doc.Settle {
		ways[s.Way] = s.Config
	}
	return ways
}

// TestChanges checks the class of each change, and that every config which the report prints really settles it.
func TestChanges(t *testing.T) {
	const block, thing = "b list(object) block", "acme_thing:; id string computed;"
	for _, c := range []struct{ old, next, want, ways string }{
		{"a string", "a string", "", ""},
		{"", "a string", "additive added a", ""},
		{"", "acme_other:", "additive added", ""},
		{"", block + "; b.x string required", "additive added b", ""},
		{"a string required", "a string", "additive relaxed a", ""},
		{"a string readOnly", "a string", "additive relaxed a", ""},
		{"a string", "a dynamic", "additive relaxed a", ""},
		{"a set(string)", "a list(string)", "additive mapped a", ""},
		{"a string sensitive", "a string", "", ""},
		{"b object; b.x string", block + " max=1; b.x string", "additive mapped b", ""},
		{block + " max=1; b.x string", "b object; b.x string", "additive mapped b", ""},
		{"a string", "a string deprecated", "deprecating deprecated a", ""},
		{"acme_other:", "acme_other: deprecated", "deprecating deprecated", ""},

		{"acme_other:", "", "breaking removed", "accept"},
		{"a string", "", "breaking removed a", "accept version"},
		{"a string readOnly", "", "breaking removed status.atProvider.a", "accept version"},
		{"size number", "size_gb number", "breaking removed size; additive added sizeGb", "accept map version"},
		{block + "; b.old_key string required", block + "; b.label string required", "breaking removed b.oldKey; breaking required b.label", "accept map version"},
		{"tag string", "tags list(string); z bool", "breaking removed tag; additive added tags; additive added z", "accept map version"},
		{"sdb string", "odb string; z string", "breaking removed sdb; additive added odb; additive added z", "accept version"},
		{"env_name string; env_name_prefix string", "name string; name_prefix string",
			"breaking removed envName; breaking removed envNamePrefix; additive added name; additive added namePrefix", "accept map version"},
		{"a string", "a number", "breaking type a", "accept map version"},
		{"a map(bool)", "a map(string)", "breaking type a", "accept map version"},
		{"a number", "a number integer", "breaking type a", "accept version"},
		{"a list(string)", "a set(string)", "breaking type a", "accept version"},
		{"a dynamic", "a string", "breaking type a", "accept version"},
		{"a string", "a list(number)", "breaking nesting a", "accept map version"},
		{"a list(string)", "a map(string)", "breaking nesting a", "accept version"},
		{"a string sensitive", "a list(string) sensitive", "breaking nesting aSecretRef", "accept map version"},
		{block + " max=1; b.x string", block + "; b.x string", "breaking nesting b", "accept map version"},
		{block + "; b.x string", "b object; b.x string", "breaking nesting b", "accept map version"},
		{block + "; b.x string", block + " max=1; b.x string", "breaking limit b", "accept version"},
		{block + " min=1 required; b.x string", block + " min=2 required; b.x string", "breaking limit b", "accept version"},
		{"a string", "a string required", "breaking required a", "accept version"},
		{block + "; b.x string", block + "; b.x string; b.y bool required", "breaking required b.y", "accept version"},
		{"a string", "a string readOnly", "breaking readOnly a", "accept version"},
		{"a string", "a string sensitive", "breaking sensitive a", "accept"},
		{"a string", "a string writeOnly", "breaking sensitive a", "accept"},
		{"a string readOnly", "a string readOnly sensitive", "breaking sensitive status.atProvider.a", "accept"},
		{"settings:; a string", "settings:; a bool", "breaking type spec.config.a", "accept map"},
		{"vault_id string; acme_vault:; id string computed", "vault_id string", "breaking reference vaultId; breaking removed", "accept"},
	} {
		t.Run(c.old+" to "+c.next, func(t *testing.T) {
			t.Parallel()
			bump := func(config string) (*project, map[string]string, *generator.Result, error) {
				p := newProject(t, thing+c.old, "")
				p.generate()
				p.schema = parseSchema(thing + c.next)
				p.configure(config)
				before := p.files()
				result, err := p.try()
				return p, before, result, err
			}
			p, before, result, err := bump("")
			if breaks := c.ways != ""; errors.Is(err, generator.ErrBreaking) != breaks || result == nil {
				t.Fatalf("got the error %v", err)
			}
			if got := describe(result.Report); got != c.want {
				t.Errorf("got the changes %q, want %q", got, c.want)
			}
			if diff := cmp.Diff(before, p.files()); err != nil && diff != "" {
				t.Errorf("the refused bump changed the project:\n%s", diff)
			}
			ways := suggested(t, result.Report)
			for way := range strings.FieldsSeq(c.ways) {
				p, _, _, err := bump(ways[way])
				if err != nil {
					t.Fatalf("%q does not settle it: %v", ways[way], err)
				}
				if again := p.generate(); len(again.Written) > 0 || len(again.Report.Changes) > 0 {
					t.Errorf("after %q, another run writes %v and finds %s", ways[way], again.Written, describe(again.Report))
				}
				delete(ways, way)
			}
			if len(ways) > 0 {
				t.Errorf("the report also prints %v", ways)
			}
		})
	}
}

const (
	oldBucket = "acme_bucket:; id string computed; acl string; size string; token string; versioning list(object) block max=1; versioning.on bool"
	newBucket = "acme_bucket:; id string computed; acl_name string; size number; token string sensitive; versioning list(object) block; versioning.on bool"
	bucketCRD = "acme.crossplane.io_buckets.yaml"
)

func bumpedBucket(t *testing.T, config string) *project {
	p := newProject(t, oldBucket, "")
	p.generate()
	p.schema = parseSchema(newBucket)
	p.configure("accept: acme_bucket.token\n" + config)
	p.generate()
	return p
}

var publishedBucket = map[string]string{
	"spec.forProvider.acl": "string", "spec.forProvider.aclName": "", "spec.forProvider.size": "string", "spec.forProvider.versioning": "object",
	"status.atProvider.token": "", "spec.forProvider.token": "", "spec.forProvider.tokenSecretRef": "object",
}

func TestMappingKeepsThePublishedForm(t *testing.T) {
	p := bumpedBucket(t, "resources: {acme_bucket: {fields: {acl_name: {renamedFrom: acl}, size: {type: string}, versioning: {shape: object}}}}")
	crd := p.crd(bucketCRD)
	if len(crd.Spec.Versions) != 1 || crd.Spec.Conversion != nil {
		t.Errorf("got %d versions and the conversion %v", len(crd.Spec.Versions), crd.Spec.Conversion)
	}
	checkTypes(t, crd.Spec.Versions[0], publishedBucket)
	if f := p.kind("zz_bucket.kind.json").Schema.Body.Field("acl_name"); f.JSON != "acl" {
		t.Errorf("the runtime reads acl_name from %s", f.JSON)
	}
}

func TestNewVersion(t *testing.T) {
	p := bumpedBucket(t, "resources: {acme_bucket: {version: v1alpha2, alsoServe: v1alpha1, fields: {acl_name: {renamedFrom: acl}}}}")
	spec := p.crd(bucketCRD).Spec
	if len(spec.Versions) != 2 || spec.Versions[0].Storage || !spec.Versions[1].Storage || spec.Conversion.Strategy != extv1.WebhookConverter {
		t.Fatalf("got %d versions and the conversion %v", len(spec.Versions), spec.Conversion)
	}
	checkTypes(t, spec.Versions[0], publishedBucket)
	checkTypes(t, spec.Versions[1], map[string]string{
		"spec.forProvider.acl": "", "spec.forProvider.aclName": "string", "spec.forProvider.size": "number", "spec.forProvider.versioning": "array",
	})

	// A second rename reaches the first version too.
	p.schema = parseSchema(strings.Replace(newBucket, "acl_name", "policy", 1))
	p.configure("resources: {acme_bucket: {version: v1alpha3, alsoServe: [v1alpha1, v1alpha2], fields: {policy: {renamedFrom: acl_name}}}}")
	p.generate()
	versions := p.kind("zz_bucket.kind.json").Versions
	if len(versions) != 2 || versions[0].Counterpart("acl") != "policy" || versions[1].Counterpart("acl_name") != "policy" {
		t.Errorf("the table of versions is %+v, %+v", versions[0], versions[1])
	}

	p.configure("resources: {acme_bucket: {version: v1alpha3}}")
	if breaks := p.generate().Report.Breaks(); len(breaks) != 2 || !strings.Contains(breaks[0], "must be migrated") {
		t.Errorf("dropping two versions reports %q", breaks)
	}
}

func TestConfigMayBreakButSaysSo(t *testing.T) {
	p := newProject(t, network, "")
	p.generate()
	p.configure("exclude: acme_network\nresources: {acme_server: {kind: Host, fields: {note: {name: text}, key: {sensitive: true}, port: {omit: true}, disk: {shape: list}}}}")
	want := "breaking removed; breaking renamed; breaking nesting disk; breaking sensitive key; breaking reference networkId; breaking renamed note; breaking removed port"
	if got := describe(p.generate().Report); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOverrideDoesNotHideALaterBreak(t *testing.T) {
	p := newProject(t, "acme_thing:; a string", "resources: {acme_thing: {fields: {a: {shape: list}}}}")
	p.generate()
	p.schema = parseSchema("acme_thing:; a map(string)")
	if _, err := p.try(); !errors.Is(err, generator.ErrBreaking) {
		t.Errorf("got the error %v", err)
	}
}

func TestSpentAcceptanceIsReported(t *testing.T) {
	p := bumpedBucket(t, "resources: {acme_bucket: {version: v1, alsoServe: v1alpha1}}")
	if w := p.generate().Warnings; len(w) != 1 || !strings.Contains(w[0], "ramjet.yaml:2: acme_bucket.token accepts no pending change") {
		t.Errorf("got the warnings %q", w)
	}
}

func TestASetThatTurnsOptionalStillTakesRepeats(t *testing.T) {
	p := newProject(t, "acme_rule:; id string readOnly; hosts set(string) required", "")
	p.generate()
	p.schema = parseSchema("acme_rule:; id string readOnly; hosts set(string); paths set(string)")
	p.generate()
	version := p.crd("acme.m.crossplane.io_rules.yaml").Spec.Versions[0]
	if hosts, paths := property(version, "spec.forProvider.hosts"), property(version, "spec.forProvider.paths"); hosts.XListType != nil || paths.XListType == nil {
		t.Errorf("the list types are %v for the published set and %v for the new one", hosts.XListType, paths.XListType)
	}
}

func TestLockKeepsTheHashesOfTheSameRelease(t *testing.T) {
	p := newProject(t, network, "")
	for _, c := range []struct {
		version string
		loaded  map[string][]string
		want    string
	}{
		{"1", map[string][]string{"linux": {"a"}}, "map[linux:[a]]"},
		{"1", map[string][]string{"darwin": {"b"}}, "map[darwin:[b] linux:[a]]"},
		{"1", map[string][]string{"linux": {"c", "a"}}, "map[darwin:[b] linux:[a c]]"},
		{"1", map[string][]string{"linux": {"rebuilt"}}, "map[linux:[rebuilt]]"},
		{"2", map[string][]string{"darwin": {"d"}}, "map[darwin:[d]]"},
	} {
		opts := p.options()
		opts.Load = func(_ context.Context, req generator.Request) (*generator.Upstream, error) {
			req.Provider.Version = c.version
			return &generator.Upstream{Schema: p.schema, Provider: req.Provider, Hashes: c.loaded}, nil
		}
		_, err := generator.Upgrade(t.Context(), opts, func(old generator.Provider) (generator.Provider, error) { return old, nil }, false)
		must(t, err)
		req, err := generator.Open(t.Context(), p.dir)
		if got := fmt.Sprint(req.Locked.Hashes); err != nil || got != c.want || req.Provider.Version != c.version {
			t.Fatalf("after loading %v the lock has %s and the config %+v, with the error %v; want %s", c.loaded, got, req.Provider, err, c.want)
		}
	}
}

func TestReportOfManyBreaks(t *testing.T) {
	var old, next strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&old, "a_rather_long_name_%d string;", i)
	}
	for i := range 100 {
		fmt.Fprintf(&old, "b%d object; b%[1]d.gone bool; b%[1]d.x bool;", i)
		fmt.Fprintf(&next, "b%d object; b%[1]d.x bool;", i)
	}
	p := newProject(t, "acme_thing:;"+old.String(), "")
	p.generate()
	p.schema = parseSchema("acme_thing:;" + next.String())
	result, _ := p.try()
	if n := len(result.Report.Markdown()); n > 65536 {
		t.Errorf("the pull request has %d characters", n)
	}
	if text := string(result.Report.Text()); !strings.Contains(text, "here and in 99 other blocks") || !strings.HasSuffix(text, "acme: 1600 breaking\n") {
		t.Errorf("the report ends with %s", text[len(text)-200:])
	}
	accept := suggested(t, result.Report)["accept"]
	if !slices.Contains(strings.Split(accept, "\n"), "- acme_thing.*.gone:removed") {
		t.Error("no pattern accepts the repeated break")
	}
	p.configure(accept)
	p.generate()
}
