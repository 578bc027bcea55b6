package conversion

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// Path is where CRDs expect the webhook.
	Path = "/convert"
	// maxReview holds a whole list, which the API server sends at once.
	maxReview = 256 << 20
)

// A review is a ConversionReview of apiextensions.k8s.io/v1.
type review struct {
	metav1.TypeMeta `json:",inline"`
	Request         *request  `json:"request,omitempty"`
	Response        *response `json:"response,omitempty"`
}

type request struct {
	UID               string            `json:"uid"`
	DesiredAPIVersion string            `json:"desiredAPIVersion"`
	Objects           []json.RawMessage `json:"objects"`
}

type response struct {
	UID              string            `json:"uid"`
	ConvertedObjects []json.RawMessage `json:"convertedObjects"`
	Result           metav1.Status     `json:"result"`
}

type handler map[k8sschema.GroupKind]*catalog.Kind

// Handler returns the conversion webhook for a catalog's kinds, in both scopes.
func Handler(c *catalog.Catalog) http.Handler {
	kinds := handler{}
	for _, kind := range c.Kinds {
		for _, scope := range schema.Scopes() {
			kinds[k8sschema.GroupKind{Group: c.Descriptor.APIGroup(scope, kind.Group), Kind: kind.Kind}] = kind
		}
	}
	mux := http.NewServeMux()
	mux.Handle("POST "+Path, kinds)
	return mux
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in review
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReview)).Decode(&in); err != nil || in.Request == nil {
		http.Error(w, fmt.Sprintf("a ConversionReview of at most %d MiB is needed", maxReview>>20), http.StatusBadRequest)
		return
	}
	out := &response{UID: in.Request.UID, ConvertedObjects: in.Request.Objects, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for i, data := range in.Request.Objects {
		var err error
		if out.ConvertedObjects[i], err = h.convert(data, in.Request.DesiredAPIVersion); err != nil {
			out.ConvertedObjects, out.Result = nil, metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
			break
		}
	}
	w.Header().Set("Content-Type", "application/json")
	// An error here means that the API server has gone.
	_ = json.NewEncoder(w).Encode(review{TypeMeta: in.TypeMeta, Response: out})
}

func (h handler) convert(data []byte, desired string) ([]byte, error) {
	obj, err := value.ParseObject(data)
	if err != nil {
		return nil, err
	}
	text := func(from map[string]any, name string) string { text, _ := from[name].(string); return text }
	from := k8sschema.FromAPIVersionAndKind(text(obj, "apiVersion"), text(obj, "kind"))
	kind := h[from.GroupKind()]
	to, sameGroup := strings.CutPrefix(desired, from.Group+"/")
	if kind == nil || !sameGroup {
		return nil, fmt.Errorf("this provider cannot convert %s to %s", from.GroupKind(), desired)
	}
	t, err := kind.Type()
	if err == nil {
		err = Convert(t.Kind, obj, from.Version, to)
	}
	if err != nil {
		metadata := child(obj, "metadata")
		return nil, fmt.Errorf("cannot convert %s %s to %s: %w", from.Kind, path.Join(text(metadata, "namespace"), text(metadata, "name")), to, err)
	}
	obj["apiVersion"] = desired
	return json.Marshal(obj)
}
