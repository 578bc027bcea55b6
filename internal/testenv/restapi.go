package testenv

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"sync"
)

// RESTPath is the collection that a [RESTAPI] serves: a restapi_object's path.
const RESTPath = "/objects"

// An Object is a JSON object in a [RESTAPI]. Its numbers are [json.Number]s.
type Object = map[string]any

// A RESTAPI stores JSON objects for restapi_object. It gives each an "id" of
// its own choosing, so a create that is repeated leaves two objects.
type RESTAPI struct {
	*HTTPServer

	mu        sync.Mutex
	objects   map[string]Object
	lastID    int
	normalize func(Object)
}

// StartRESTAPI starts an empty API.
func StartRESTAPI() (*RESTAPI, error) {
	a := &RESTAPI{objects: map[string]Object{}, normalize: func(Object) {}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+RESTPath, a.list)
	mux.HandleFunc("POST "+RESTPath, a.create)
	mux.HandleFunc(RESTPath+"/{id}", a.access)
	var err error
	if a.HTTPServer, err = startHTTPServer(mux); err != nil {
		return nil, err
	}
	return a, nil
}

// Settings returns the restapi provider's settings for this API, by Terraform name.
func (a *RESTAPI) Settings() map[string]any {
	return map[string]any{"uri": a.URL, "write_returns_object": true}
}

// Objects returns the stored objects by id. The caller must not change them.
func (a *RESTAPI) Objects() map[string]Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.objects)
}

// Set stores an object behind the provider's back. Nil removes it.
func (a *RESTAPI) Set(id string, object Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if object == nil {
		delete(a.objects, id)
		return
	}
	a.store(id, maps.Clone(object))
}

// Normalize has the API change each object before it stores it.
func (a *RESTAPI) Normalize(change func(Object)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.normalize = change
}

func (a *RESTAPI) store(id string, object Object) {
	object["id"] = id
	a.normalize(object)
	a.objects[id] = object
}

func (a *RESTAPI) list(w http.ResponseWriter, _ *http.Request) {
	objects := []Object{}
	for _, object := range a.Objects() {
		objects = append(objects, object)
	}
	writeJSON(w, objects)
}

func (a *RESTAPI) create(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lastID++
	a.write(w, r, "object-"+strconv.Itoa(a.lastID))
}

func (a *RESTAPI) access(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := r.PathValue("id")
	switch {
	case a.objects[id] == nil:
		http.NotFound(w, r)
	case r.Method == http.MethodGet:
		writeJSON(w, a.objects[id])
	case r.Method == http.MethodPut:
		a.write(w, r, id)
	case r.Method == http.MethodDelete:
		delete(a.objects, id)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (a *RESTAPI) write(w http.ResponseWriter, r *http.Request, id string) {
	var object Object
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil || object == nil {
		http.Error(w, "the body is not a JSON object", http.StatusBadRequest)
		return
	}
	a.store(id, object)
	writeJSON(w, object)
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
