package lock

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/diff"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomObject(r *rand.Rand, depth int) *schema.Type {
	var fields []*schema.Field
	var last *schema.Type
	for _, name := range []string{"id", "thing_id", "thing_id_ref", "a_1", "a1", "a.b", "a b", "%", "null", "größe", "thing_ids", "x", "y", "z"} {
		if r.IntN(3) == 0 {
			continue
		}
		t := &schema.Type{Kind: pick(r, schema.String, schema.String, schema.Number, schema.Bool, schema.Dynamic, schema.Tuple)}
		if depth > 0 && r.IntN(4) == 0 {
			if last == nil || r.IntN(2) == 0 {
				last = randomObject(r, depth-1)
			}
			t = last.Clone()
		}
		for range r.IntN(3) {
			t = &schema.Type{Kind: pick(r, schema.List, schema.Set, schema.Map), Elem: t}
		}
		access := r.IntN(3)
		f := &schema.Field{
			Name: name, Type: *t, Required: access == 0, Optional: access == 1, Computed: access == 2,
			Sensitive: r.IntN(8) == 0, WriteOnly: r.IntN(12) == 0, Deprecated: r.IntN(8) == 0,
		}
		if t.Kind.Sequence() {
			f.MinItems, f.MaxItems = r.IntN(2), r.IntN(3)
		}
		fields = append(fields, f)
	}
	return schema.ObjectOf(fields...)
}

// TestRoundTrip checks that a lock pins all of an API: built again from it, the API is the same.
func TestRoundTrip(t *testing.T) {
	shared := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		p := &schema.Provider{Config: randomObject(r, 1), Resources: map[string]*schema.Resource{
			"acme_thing": {Body: randomObject(r, 1)}, "acme_other": {Body: randomObject(r, 3)},
		}}
		in := model.Input{Provider: p, Config: &config.Config{Provider: config.Provider{Name: "acme"}, SingleBlocks: pick(r, "object", "list")}}
		encode := func() (*model.API, string) {
			api, err := model.Build(in)
			if err != nil {
				t.Fatal(err)
			}
			return api, string((&Lock{Provider: Provider{Version: "1.0", Schema: Digest(p)}, API: api}).Encode())
		}
		_, first := encode()
		l, err := Decode([]byte(first))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		in.Published = l.API
		api, second := encode()
		if changes := diff.Compare(l.API, api, p); first != second || first != string(l.Encode()) || len(changes) > 0 {
			t.Fatalf("seed %d: changes %+v\n%s%s", seed, changes, cmp.Diff(first, second), cmp.Diff(first, string(l.Encode())))
		}
		shared += strings.Count(first, " like=")
	}
	if shared == 0 {
		t.Error("no case had a repeated block")
	}
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("../../../providers/postgresql/ramjet.lock")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDamage(t *testing.T) {
	good := sample(t)
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	var bomb strings.Builder
	bomb.WriteString("settings:\n  b00: b object\n  b00.x: x bool\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&bomb, "  b%02d: b object\n  b%02[1]d.x: x object like=b%02d\n  b%02[1]d.y: y object like=b%02[2]d\n", i, i-1)
	}
	for _, c := range [][2]string{
		{"", "empty or cut short"},
		{strings.Split(good, "  postgresql_role:")[0], "empty or cut short"},
		{edit("kinds:\n", "kinds:\n<<<<<<< HEAD\n"), "merge conflict"},
		{edit("format: 1", "format: 2"), "use a newer ramjet"},
		{edit("kind: Role", "kind: ../Role"), `"../Role" is not a kind`},
		{edit("host: host string", "host: ho`st string"), "is not the name of a property"},
		{edit("host: host string", "host: host text"), "text is not a type"},
		{edit("  postgresql_role:", "  postgresql_grant:"), "appears twice"},
		{"format: 1\ngroup: a.b\n" + bomb.String() + lastLine, "too many"},
	} {
		if _, err := Decode([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got the error %v, want one with %q", err, c[1])
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample(f))
	f.Add(`format: 1
group: a.b
kinds:
  a_b:
    kind: B
    plural: bs
    version: v2
    fields: {a: a list(object) single max=1, a.b: b integer ref=r selector=s to=a_b.c configured=name, c: c object like=a}
    alsoServed: {v1: {renamed: {x: a}, fields: {x: x string}}}
` + lastLine)
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Decode([]byte(text))
		if err != nil || l.API == nil {
			return
		}
		diff.Compare(l.API, l.API, &schema.Provider{})
		l.Encode()
	})
}
