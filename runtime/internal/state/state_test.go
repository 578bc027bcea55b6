package state

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

func fileWith(text string) *File {
	return &File{
		Format: Format, Resource: "a_b", ProviderVersion: "1.2.3", ExternalName: "name", Tainted: true, Origin: Adopted,
		Keep: [][]string{{"tags", "a"}}, WriteOnly: map[string]string{"key_wo": "digest"},
		Instance: Instance{
			SchemaVersion: 2, Private: []byte{0, 0xff}, Identity: json.RawMessage(`{"id":"i"}`), IdentityVersion: 1,
			Attributes: json.RawMessage(`{"big":123456789012345678901234567890,"none":null,"text":"` + text + `"}`),
		},
	}
}

func TestFilesRoundTrip(t *testing.T) {
	for key, want := range map[string]*File{plainKey: fileWith("small"), compressedKey: fileWith(strings.Repeat("large", 1<<18))} {
		secret, err := want.Encode()
		if err != nil || len(secret) != 1 || secret[key] == nil {
			t.Fatalf("%s: got %d keys, %v", key, len(secret), err)
		}
		got, err := Decode(secret, "a_b")
		if err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: the file changed, or %v", key, err)
		}
	}
}

func TestStateTooLargeForASecretIsRefused(t *testing.T) {
	noise := make([]byte, maxStored+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	if _, err := fileWith(base64.StdEncoding.EncodeToString(noise)).Encode(); err == nil || !strings.Contains(err.Error(), "a Secret holds") {
		t.Errorf("got %v", err)
	}
}

func compressed(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestDecodeRefuses(t *testing.T) {
	whole := compressed([]byte(`{"format":1,"resource":"a_b"}`))
	for name, c := range map[string]struct{ key, data, want string }{
		"no file":            {"other", "hunter2", "no readable state.json"},
		"no JSON":            {plainKey, `{"format":1,"attributes":hunter2}`, "does not hold a state file"},
		"no format":          {plainKey, `{"resource":"a_b"}`, "does not hold a state file"},
		"a newer format":     {plainKey, `{"format":2,"resource":["hunter2"]}`, "from a newer Ramjet"},
		"another type":       {plainKey, `{"format":1,"resource":"a_c"}`, "holds a a_c, not a a_b"},
		"a truncated stream": {compressedKey, string(whole[:len(whole)-4]), "unexpected EOF"},
	} {
		_, err := Decode(map[string][]byte{c.key: []byte(c.data)}, "a_b")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	secret, _ := fileWith("text").Encode()
	f.Add(secret[plainKey], false)
	f.Add(compressed(secret[plainKey]), true)
	f.Fuzz(func(t *testing.T, data []byte, packed bool) {
		key := plainKey
		if packed {
			key = compressedKey
		}
		file, err := Decode(map[string][]byte{key: data}, "a_b")
		if err != nil {
			return
		}
		secret, err := file.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Decode(secret, "a_b"); err != nil || again.Exists() != file.Exists() || again.ExternalName != file.ExternalName {
			t.Errorf("got %+v, %v; want %+v", again, err, file)
		}
	})
}

func owner(group, version, namespace, name string) Owner {
	return Owner{Kind: "Role", Ref: kube.Ref{Resource: kube.Resource{Group: group, Version: version, Resource: "roles"}, Namespace: namespace, Name: name}}
}

// A change to the name would orphan all existing state.
func TestSecretName(t *testing.T) {
	for _, version := range []string{"v1alpha1", "v1"} {
		if got := owner("a.io", version, "team", "app").Secret("home").String(); got != "team/ramjet-role-app-96b4ab7b0f546b3b" {
			t.Errorf("got %s", got)
		}
	}
	if got := owner("a.io", "v1", "", "app").Secret("home").Namespace; got != "home" {
		t.Errorf("a cluster-scoped owner's Secret is in %q", got)
	}
}

func TestSecretNamesAreValidAndDistinct(t *testing.T) {
	long := strings.Repeat("a.", 126)
	seen := map[string]bool{}
	for _, o := range []Owner{owner("a.io", "v1", "n", "x"), owner("b.io", "v1", "n", "x"), owner("a.io", "v1", "n", long+"a"), owner("a.io", "v1", "n", long+"b")} {
		secret := o.NewSecret("provider", "home", nil)
		if problems := validation.IsDNS1123Subdomain(secret.Name); problems != nil || seen[secret.Name] {
			t.Errorf("%s is taken, or %v", secret.Name, problems)
		}
		seen[secret.Name] = true
		if got, ok := OwnerOf(secret); !ok || got != o.Ref {
			t.Errorf("the owner is %v, want %v", got, o.Ref)
		}
	}
}
