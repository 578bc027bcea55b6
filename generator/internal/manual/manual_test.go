package manual

import (
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/schema"
)

var descriptor = &schema.Descriptor{Name: "p", Root: "p.io", NamespacedRoot: "p.m.io"}

func textOf(name, description string) *schema.Field {
	return &schema.Field{Name: name, API: schema.API{JSON: name}, Optional: true, Description: description, Type: schema.Type{Kind: schema.String}}
}

func block(name string, fields ...*schema.Field) *schema.Field {
	return &schema.Field{Name: name, API: schema.API{JSON: name}, Optional: true, Type: schema.Type{Kind: schema.List, Elem: schema.ObjectOf(fields...)}}
}

func pageOf(fields ...*schema.Field) string {
	names := schema.Names{Resource: "p_mq_queue", Group: "mq", Version: "v1", Kind: "Queue"}
	return string(Kind(descriptor, &schema.Kind{Names: names, Schema: &schema.Resource{Body: schema.ObjectOf(fields...)}}))
}

func TestKind(t *testing.T) {
	key, password, arn := textOf("key", "Encrypts `a|b`."), textOf("password", ""), textOf("arn", "<b>*Its*</b> ARN.")
	key.Required, key.Reference = true, &schema.Reference{Ref: "keyRef", Selector: "keySelector", Targets: []schema.Target{
		{Names: schema.Names{Group: "kms", Kind: "Key"}, Path: "arn"},
	}}
	password.Sensitive, password.SecretRef = true, "passwordSecretRef"
	arn.Optional, arn.Computed = false, true
	page := pageOf(key, password, arn, block("allow", textOf("host", "")), block("deny", textOf("host", "")))
	for _, want := range []string{
		"| namespaced | `mq.p.m.io/v1` | [queue.yaml](../../../examples/namespaced/mq/queue.yaml) |\n",
		"| `key` | string | required | Encrypts `a\\|b`. `keyRef` or `keySelector` takes the `arn` of [Key](../kms/key.md). |\n",
		"| `passwordSecretRef` | Secret key | optional |",
		"| `arn` | string | status | \\<b\\>\\*Its\\*\\</b\\> ARN. |\n",
		"| `deny` | list of [object](#allow) | optional |",
		"\n## allow\n",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q:\n%s", want, page)
		}
	}
}

func TestRecursiveSchemaHasASmallPage(t *testing.T) {
	const depth = 10
	fields := []*schema.Field{textOf("leaf", "")}
	for range depth {
		fields = []*schema.Field{block("and", fields...), block("or", fields...)}
	}
	if got := strings.Count(pageOf(fields...), "\n## "); got != depth+1 {
		t.Errorf("got %d tables, want %d", got, depth+1)
	}
}

func FuzzDescriptionStaysInItsCell(f *testing.F) {
	for _, seed := range []string{"a|b", "a\n# b", "`a\\|b`", "``", "1. a", `\`} {
		f.Add(seed)
	}
	cells := func(page string) int {
		return strings.Count(strings.NewReplacer(`\\`, "", `\|`, "").Replace(page), "|")
	}
	plain := pageOf(textOf("a", "plain"))
	f.Fuzz(func(t *testing.T, description string) {
		if page := pageOf(textOf("a", description)); cells(page) != cells(plain) || strings.Count(page, "\n") != strings.Count(plain, "\n") {
			t.Errorf("the table is broken:\n%s", page)
		}
	})
}
