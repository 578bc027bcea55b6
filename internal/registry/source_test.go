package registry

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseRequirement(t *testing.T) {
	for in, want := range map[string]Requirement{
		"aws":                           {Source: Source{"", "hashicorp", "aws"}},
		"HashiCorp/AWS@latest":          {Source: Source{"", "hashicorp", "aws"}},
		"hashicorp/aws@ >= 5, < 7":      {Source{"", "hashicorp", "aws"}, ">= 5, < 7"},
		"Example.com:443/a/b-c@v1.2.3":  {Source{"example.com", "a", "b-c"}, "v1.2.3"},
		"localhost:8443/acme/demo@~> 1": {Source{"localhost:8443", "acme", "demo"}, "~> 1"},
	} {
		got, err := ParseRequirement(in)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", in, err, diff)
		}
	}
	for _, in := range []string{"", "a/b/c/d", "a//b", "../a/b", "-/aws", "a/b@", "a/b@^1.2", "a/b@1.x", "a/terraform-provider-b", "https://example.com/a/b"} {
		if got, err := ParseRequirement(in); err == nil {
			t.Errorf("%q was read as %+v", in, got)
		}
	}
}

func TestNewest(t *testing.T) {
	versions := []string{"1.9.0", "1.10.0", "1.10.2", "2.0.0", "2.1.0", "3.0.0-beta1", "3.0.0-beta2", "../9"}
	for constraint, want := range map[string]string{
		"":                 "2.1.0",
		">= 2":             "2.1.0",
		"v1.9.0":           "1.9.0",
		"2":                "2.0.0",
		"~> 1":             "1.10.2",
		"~> 1.9":           "1.10.2",
		"~> 1.9.0":         "1.9.0",
		"~> 1, != 1.10.2":  "1.10.0",
		"!= 2.1.0":         "2.0.0",
		"3.0.0-beta1":      "3.0.0-beta1",
		"!= 3.0.0-beta1":   "2.1.0",
		"3.0.0-beta1, < 2": "",
		"> 2.1.0":          "",
	} {
		if got, err := (Requirement{Constraint: constraint}).newest(versions); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", constraint, got, err, want)
		}
	}
}

func FuzzParseRequirement(f *testing.F) {
	for _, seed := range []string{"aws", "a/b@~> 1", "example.com:8443/a/b@>= 1, < 2.0.0-rc1", "../a/b", "./a/b", "。。/a/b", "\xff0", "。", "。。/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		r, err := ParseRequirement(in)
		if err != nil {
			return
		}
		address := r.Source.String()
		if !filepath.IsLocal(address) || filepath.Clean(address) != address {
			t.Fatalf("%q is not safe as a path", address)
		}
		if again, err := ParseSource(address); err != nil || again != r.Source {
			t.Fatalf("%q reads back as %+v, %v", address, again, err)
		}
	})
}
