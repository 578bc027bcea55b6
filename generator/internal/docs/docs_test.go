package docs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

var queueKey = naming.Key{Resource: "p_queue"}

func queue() *schema.Resource {
	text := func(name string) *schema.Field {
		return &schema.Field{Name: name, Optional: true, Type: schema.Type{Kind: schema.String}}
	}
	block := func(name string, fields ...*schema.Field) *schema.Field {
		return &schema.Field{Name: name, Form: schema.Block, Optional: true, Type: schema.Type{Kind: schema.List, Elem: schema.ObjectOf(fields...)}}
	}
	own := text("zone")
	own.Description = "From the schema."
	return &schema.Resource{Body: schema.ObjectOf(
		text("name"), text("key_id"), text("arn"), own,
		block("retry", text("name"), text("limit")), block("alarm", text("name"), text("limit")),
	)}
}

func describedBy(p *Page) map[string]string {
	r := queue()
	p.Describe(r)
	got := map[string]string{"": r.Description}
	r.Body.Walk(func(path []*schema.Field) bool {
		got[schema.PathOf(path)] = path[len(path)-1].Description
		return true
	})
	return got
}

// markdown lets test pages use ' for the backquote.
func markdown(s string) string { return strings.ReplaceAll(s, "'", "`") }

const header = "---\nsubcategory: Queues\n---\n"

var (
	introduction = markdown(`
# p_queue

~> A callout is no summary.

Manages a
[queue](https://example.com).

## Example Usage

'''hcl
resource "p_key" "main" {}

resource "p_queue" "jobs" {
  name   = "jobs"
  key_id = p_key.main.arn
}
'''
`)
	// layouts holds the same facts in the ways that providers write them.
	layouts = map[string]string{
		"sentences": `
## Argument Reference

* 'name' - (Required, Forces new resource) Names the
  queue.
* 'zone' - (Optional) From the page.
* 'retry' - (Optional) When to retry. See below.

The 'retry' block supports:

* 'name' - (Optional) Names the retry.
* 'limit' - (Optional) Most retries.

The 'alarm' block supports:

* 'name' - (Optional) Names the alarm.

## Attribute Reference

* 'arn' - The ARN.
`,
		"headings": `
## Arguments Reference

- 'name' - (Required) Names the queue.
- 'retry' - (Optional) When to retry.

### Retry Configuration Block

- 'name' - Names the retry.
- 'limit' - Most retries.

### Alarms

- 'name' - Names the alarm.

## Attributes Reference

- 'arn' - The ARN.
`,
		"indented": `
## Argument Reference

* 'name' - (Required) Names the queue.
* 'retry' - (Optional) When to retry.
    * 'name' - Names the retry.
    * 'limit' - Most retries.
* 'alarm'
	* 'name' - Names the alarm.
* 'arn' - The ARN.
`,
		"tfplugindocs": `
## Schema

### Required

- 'name' (String) Names the queue.

### Optional

- 'retry' (Block List) When to retry. (see [below for nested schema](#nestedblock--retry))

### Read-Only

- 'arn' (String) The ARN.

<a id="nestedblock--retry"></a>
### Nested Schema for 'retry'

Optional:

- 'limit' (Number) Most retries.
- 'name' (String) Names the retry.

### Nested Schema for 'alarm'

- 'name' (String) Names the alarm.
`,
	}
	wantDescriptions = map[string]string{
		"": "Manages a queue.", "name": "Names the queue.", "zone": "From the schema.", "arn": "The ARN.", "key_id": "",
		"retry": "When to retry.", "retry.name": "Names the retry.", "retry.limit": "Most retries.",
		"alarm": "", "alarm.name": "Names the alarm.", "alarm.limit": "",
	}
)

func TestDescribe(t *testing.T) {
	for name, fields := range layouts {
		t.Run(name, func(t *testing.T) {
			page, err := Parse(queueKey, header+introduction+markdown(fields))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(wantDescriptions, describedBy(page)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(infer.References{"key_id": {{Resource: "p_key", Attribute: "arn"}}}, page.References()); diff != "" {
				t.Errorf("references (-want +got):\n%s", diff)
			}
		})
	}
}

func TestFolder(t *testing.T) {
	page := introduction + markdown(layouts["sentences"])
	powerShell := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(header + page)) {
		powerShell = append(powerShell, byte(unit), byte(unit>>8))
	}
	for file, content := range map[string]string{
		"resources/queue.md":                 page,
		"docs/resources/p_queue.md":          "\ufeff" + strings.ReplaceAll(header+page, "\n", "\r\n"),
		"website/docs/r/queue.html.markdown": string(powerShell),
	} {
		t.Run(file, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, file)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			types := map[string]*schema.Resource{"p_queue": queue()}
			folder, err := Open(dir, &schema.Provider{Resources: types, DataSources: types})
			if err != nil {
				t.Fatal(err)
			}
			got, err := folder.Read(queueKey)
			if err != nil || got == nil {
				t.Fatalf("got page %v and error %v", got, err)
			}
			if diff := cmp.Diff(wantDescriptions, describedBy(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if got, err := folder.Read(naming.Key{Resource: "p_queue", DataSource: true}); got != nil || err != nil {
				t.Errorf("the data source has no page, but got %v and error %v", got, err)
			}
		})
	}
}

func exampleWith(expression string) string {
	return markdown(`'''
variable "size" { default = 3 }
locals { team = "ops" }
resource "p_queue" "q" {
  name = `) + expression + "\n}\n```\n"
}

func TestExampleValues(t *testing.T) {
	link := Link{Address{naming.Key{Resource: "p_key"}, "k"}, "id"}
	for expression, want := range map[string]any{
		`12345678901234567890`:            json.Number("12345678901234567890"),
		`"q-%{random_suffix}"`:            "q",
		`var.size`:                        json.Number("3"),
		`"${local.team}-${var.stage}"`:    "ops-REPLACE(var.stage)",
		`"${p_key.k.id}"`:                 link,
		`[p_key.k[0].id, true]`:           []any{link, true},
		`{ a = "b" }`:                     map[string]any{"a": "b"},
		`jsonencode({ k = p_key.k.arn })`: `{"k":"REPLACE(p_key.k.arn)"}`,
		`file("secret.txt")`:              nil,
		`[for x in [1, 2] : x]`:           nil,
		`1e999999999`:                     nil,
		`"1e999999999" + 1`:               nil,
		`null`:                            nil,
	} {
		page, err := Parse(queueKey, exampleWith(expression))
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if diff := cmp.Diff(want, page.Examples[0].Find(queueKey).Values["name"]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", expression, diff)
		}
	}
}

func TestBrokenExampleKeepsTheDescriptions(t *testing.T) {
	for _, expression := range []string{`"unclosed`, strings.Repeat("[", 60_000), strings.Repeat("1+", maxExample) + "1"} {
		page, err := Parse(queueKey, exampleWith(expression)+markdown(layouts["sentences"]))
		if err == nil || !strings.Contains(err.Error(), "line ") {
			t.Errorf("%.20s: got error %v, want one with a line", expression, err)
		}
		if got := describedBy(page)["retry.limit"]; got != "Most retries." {
			t.Errorf("%.20s: got description %q", expression, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, fields := range layouts {
		f.Add(header + introduction + markdown(fields))
	}
	f.Add("---")
	f.Add(exampleWith(`merge({ a = var.size.x }, { b = upper(var.a.b), c = var.a })`))
	f.Fuzz(func(t *testing.T, source string) {
		page, _ := Parse(queueKey, source)
		page.References()
		for path, description := range describedBy(page) {
			if len(description) > maxDescription || !utf8.ValidString(description) || strings.Contains(description, "\n") {
				t.Errorf("%s has the description %q", path, description)
			}
		}
	})
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{`"${a.b.c}-${a.b}"`, `concat([1], [var.size])`, `true ? 1 : "a"`, `"%{if true}a%{endif}"`, `a.b[*].c`, `-1 / 0`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		example, _ := parseExample("resource \"p_queue\" \"q\" {\n name = "+expression+"\n}", 1)
		data, err := json.Marshal(example)
		if err != nil || len(data) > 1000*(len(expression)+1) {
			t.Errorf("got %d bytes and error %v", len(data), err)
		}
	})
}
