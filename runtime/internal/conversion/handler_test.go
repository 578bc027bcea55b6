package conversion

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/schema"
)

func bucketHandler(t testing.TB) http.Handler {
	d := schema.Descriptor{Format: schema.DescriptorFormat, Root: "a.io", NamespacedRoot: "a.m.io", Config: schema.ObjectOf(), Kinds: []schema.Names{bucket.Names}}
	return Handler(testenv.Must(catalog.New([]byte(text(d)), func(string) *catalog.Source {
		return &catalog.Source{Read: func() ([]byte, error) { return []byte(text(bucket)), nil }}
	}))(t))
}

func post(h http.Handler, desired string, objects ...string) *httptest.ResponseRecorder {
	body := fmt.Sprintf(`{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{"uid":"u","desiredAPIVersion":%q,"objects":[%s]}}`,
		desired, strings.Join(objects, ","))
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodPost, Path, strings.NewReader(body)))
	return w
}

func bucketIn(apiVersion, parameters string) string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":"Bucket","metadata":{"namespace":"n","name":"b"},"spec":{"forProvider":%s}}`, apiVersion, parameters)
}

func TestHandler(t *testing.T) {
	h := bucketHandler(t)
	for _, group := range []string{"a.io", "a.m.io"} {
		want := bucketIn(group+"/v2", `{"displayName":"t"}`)
		expect(t, parse(t, post(h, group+"/v2", bucketIn(group+"/v1", `{"title":"t"}`), want).Body.String()), parse(t,
			`{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview",
			  "response":{"uid":"u","result":{"metadata":{},"status":"Success"},"convertedObjects":[`+want+`,`+want+`]}}`))
	}
	for want, w := range map[string]*httptest.ResponseRecorder{
		"cannot convert Bucket n/b to v9: this provider has no version v9": post(h, "a.io/v9", bucketIn("a.io/v1", `{}`)),
		"cannot convert Bucket.b.io to b.io/v2":                            post(h, "b.io/v2", bucketIn("b.io/v1", `{}`)),
		"not a JSON object":                                                post(h, "a.io/v2", `[]`),
		"a ConversionReview of at most":                                    post(h, "a.io/v2", `{`),
	} {
		if got := w.Body.String(); !strings.Contains(got, want) || strings.Contains(got, "Success") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCertificatesAreReadAgain(t *testing.T) {
	dir := t.TempDir()
	if _, err := LoadCertificates(dir); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v for an empty folder", err)
	}
	issue := func(host string) []byte {
		chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
		if err != nil || os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600) != nil || os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600) != nil {
			t.Fatal("cannot write the certificate", err)
		}
		return chain
	}
	first := issue("first")
	c := testenv.Must(LoadCertificates(dir))(t)
	issue("second")
	pair := testenv.Must(c.TLS.GetCertificate(&tls.ClientHelloInfo{}))(t)
	if err := testenv.Must(x509.ParseCertificate(pair.Certificate[0]))(t).VerifyHostname("second"); err != nil || !bytes.Equal(c.Authority, first) {
		t.Errorf("the certificate is stale, or the authority is not the first: %v", err)
	}
}

func BenchmarkListOf1000(b *testing.B) {
	h, objects := bucketHandler(b), make([]string, 1000)
	for i := range objects {
		objects[i] = bucketIn("a.io/v2", `{"displayName":"t","added":"a","size":1,"versioning":{"active":true},"rule":[{"id":"a","days":1},{"id":"b"}]}`)
	}
	for b.Loop() {
		if w := post(h, "a.io/v1", objects...); !strings.Contains(w.Body.String(), "Success") {
			b.Fatal(w.Body)
		}
	}
}
