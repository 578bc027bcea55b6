package document

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/ramjet-io/ramjet/runtime/internal/schematest"
)

// roundTrip checks that kubectl's decoder and one for YAML 1.2 both read text back, as a key and as a value.
func roundTrip(t interface{ Fatalf(string, ...any) }, text string) {
	type object struct {
		Spec map[string][]string
	}
	want := object{map[string][]string{text: {text}}}
	encoded, err := Encode(map[string]any{"apiVersion": "v1", "kind": "A", "spec": map[string]any{text: []any{text}}})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	var old, modern object
	objects, err := Parse("file", append(encoded, encoded...))
	if err != nil || len(objects) != 2 || json.Unmarshal(objects[0].JSON, &old) != nil || yaml.Unmarshal(encoded, &modern) != nil || !cmp.Equal(old, want) || !cmp.Equal(modern, want) {
		t.Fatalf("%q as\n%s\ncame back as %q and %q, %v", text, encoded, old, modern, err)
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{"", "yes", "N", "~", "1e3", "0o17", "1:30", "2001-01-01", "=", "a: b", "a #b", "a\n---\nb\n", "\n a", "a \nb", "a\n\n", "a\n\tb", "a\r\n", "\u0085", "${x}"} {
		roundTrip(t, text)
	}
	schematest.Check(t, 2000, func(t *rapid.T) {
		roundTrip(t, schematest.Pick(t, schematest.Text(t), rapid.StringOf(rapid.RuneFrom([]rune("an \n\t-:#|'\"\\1.é\u2028"))).Draw(t, "text")))
	})
}

func TestParse(t *testing.T) {
	const a = `{"apiVersion": "v1", "kind": "A"}`
	for text, want := range map[string]int{
		"# only a comment\n": 0,
		"---\r\napiVersion: v1\r\nkind: A\r\n---\r\n# nothing\r\n---\r\n" + a: 2,
		a + "\n" + a: 2,
		`{"apiVersion": "v1", "kind": "List", "items": [` + a + "," + a + "]}": 2,
	} {
		if objects, err := Parse("file", []byte(text)); err != nil || len(objects) != want {
			t.Errorf("%q: %d objects, %v", text, len(objects), err)
		}
	}
	for text, want := range map[string]string{
		"apiVersion: v1\nkind: A\n---\nkind: B":                 "file, document 2: it is not a Kubernetes object",
		"apiVersion: v1\nkind: A\nmetadata: {labels: {a: no}}":  "metadata.labels has the wrong type",
		"apiVersion: v1\rkind: A\r---\rapiVersion: v1\rkind: B": "carriage return",
		"a: [": "file, document 1",
	} {
		if _, err := Parse("file", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSaveTightensAnExistingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secrets.yaml")
	for _, mode := range []os.FileMode{Public, Private} {
		if err := Save(path, mode, []byte("a"), []byte("b")); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode() != mode || info.Size() != 2 {
			t.Errorf("got %v, %v, want mode %s", info, err, mode)
		}
	}
}
