// Package state is the file that records one external resource, and the Secret that holds it.
// docs/state.md specifies the format.
package state

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	// Format is the version of the state file.
	Format = 1

	plainKey      = "state.json"
	compressedKey = "state.json.gz"
	// compressAbove keeps ordinary state readable with kubectl, and large state within a Secret's limit.
	compressAbove = 64 << 10
	maxStored     = 1 << 20
	maxExpanded   = 64 << 20
)

// An Instance is a resource as its provider returned it.
type Instance struct {
	SchemaVersion int64 `json:"schemaVersion"`
	// Attributes are in the encoding of a Terraform state file. There are none once the resource is destroyed.
	Attributes      json.RawMessage `json:"attributes,omitempty"`
	Private         []byte          `json:"private,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	IdentityVersion int64           `json:"identitySchemaVersion,omitempty"`
}

// Origin says how state came about, until it has been squared with the spec.
type Origin string

// The origins of state that a create did not return.
const (
	// Adopted state is of a resource that Ramjet did not create.
	Adopted Origin = "adopted"
	// Rebuilt state replaces one that was lost or never written.
	Rebuilt Origin = "rebuilt"
)

// A File is the state of one managed resource.
type File struct {
	Format int `json:"format"`
	// Resource is the Terraform type.
	Resource        string `json:"resource"`
	ProviderVersion string `json:"providerVersion,omitempty"`
	ExternalName    string `json:"externalName"`
	Instance
	// Tainted says that the create failed part of the way.
	Tainted bool   `json:"tainted,omitempty"`
	Origin  Origin `json:"origin,omitempty"`
	// Attempt identifies the create that made the resource.
	Attempt string `json:"attempt,omitempty"`
	// Renaming holds the id and the names that the resource has if an update that was begun has renamed it.
	Renaming map[string]string `json:"renaming,omitempty"`
	// Keep lists adopted values that the spec cannot hold. They are left alone while it leaves them unset.
	Keep [][]string `json:"keep,omitempty"`
	// Echoes lists the places where the provider has repeated a secret input. Status leaves them out.
	Echoes [][]string `json:"echoes,omitempty"`
	// WriteOnly maps the path of each write-only value to a keyed digest of what was last applied.
	WriteOnly map[string]string `json:"writeOnly,omitempty"`
}

// Exists reports whether the file records a resource, and not that it was destroyed.
func (f *File) Exists() bool { return f != nil && f.Attributes != nil }

// Encode returns the data of the Secret that holds f.
func (f *File) Encode() (map[string][]byte, error) {
	versioned := *f
	versioned.Format = Format
	data, err := json.Marshal(versioned)
	if err != nil {
		return nil, err
	}
	if len(data) <= compressAbove {
		return map[string][]byte{plainKey: data}, nil
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	if packed.Len() > maxStored || len(data) > maxExpanded {
		return nil, fmt.Errorf("the state takes %d bytes compressed, and a Secret holds %d", packed.Len(), maxStored)
	}
	return map[string][]byte{compressedKey: packed.Bytes()}, nil
}

// Decode reads the data of a state Secret for a Terraform type.
func Decode(secret map[string][]byte, resource string) (*File, error) {
	data, ok := secret[plainKey]
	if !ok {
		r, err := gzip.NewReader(bytes.NewReader(secret[compressedKey]))
		if err != nil {
			return nil, fmt.Errorf("it has no readable %s or %s", plainKey, compressedKey)
		}
		if data, err = io.ReadAll(io.LimitReader(r, maxExpanded)); err != nil {
			return nil, fmt.Errorf("%s: %w", compressedKey, err)
		}
	}
	var f File
	// The decoder's error may quote the state.
	err := json.Unmarshal(data, &f)
	switch {
	case f.Format > Format:
		return nil, fmt.Errorf("it has format %d, from a newer Ramjet; this one reads up to %d", f.Format, Format)
	case err != nil || f.Format < 1:
		return nil, errors.New("it does not hold a state file")
	case f.Resource != resource:
		return nil, fmt.Errorf("it holds a %s, not a %s", f.Resource, resource)
	}
	return &f, nil
}
