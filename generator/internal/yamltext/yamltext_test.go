package yamltext

import (
	"strings"
	"testing"

	yaml12 "go.yaml.in/yaml/v3"
	yaml11 "sigs.k8s.io/yaml"
)

func FuzzScalar(f *testing.F) {
	for _, s := range []string{"", "a", "No", "y", "null", "1e3", "0x1", "a: b", "a:", "a #b", " a", "a ", "-", "<<", "~", "a\nb", "\x00\x7f\u0085\u2028\ufeff\xff", "é😀", `"'\`, "[a]", "`a`", "{"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		text, want := []byte("k: "+Scalar(s)+"\n"), strings.ToValidUTF8(s, "\uFFFD")
		var older, newer map[string]any
		if err := yaml11.Unmarshal(text, &older); err != nil || older["k"] != want {
			t.Errorf("YAML 1.1 reads %s as %q, with the error %v", text, older["k"], err)
		}
		if err := yaml12.Unmarshal(text, &newer); err != nil || newer["k"] != want {
			t.Errorf("YAML 1.2 reads %s as %q, with the error %v", text, newer["k"], err)
		}
	})
}
