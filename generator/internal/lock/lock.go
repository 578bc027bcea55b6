// Package lock reads and writes ramjet.lock, which pins a provider's release
// and the API that was published for it.
//
// The file is YAML with one line per field, so that a change to the API is a
// change to that line. It holds enough to rebuild the published [model.API],
// descriptions aside, after the schema that it came from is gone.
package lock

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// File is the lock's name within a project.
	File = "ramjet.lock"
	// Format is the version of the file's layout.
	Format = 1
	// MaxSize is the size of the largest lock that is read.
	MaxSize = 64 << 20
)

// A Lock is the content of ramjet.lock.
type Lock struct {
	Provider Provider
	// API is nil until the first one is generated.
	API *model.API
}

// Provider is the upstream release.
type Provider struct {
	Source  string `yaml:"source"`
	Version string `yaml:"version"`
	// Hashes holds the plugin's checksums by platform, such as linux_amd64.
	Hashes map[string][]string `yaml:"hashes"`
	// Schema is the [Digest] of the release's schema.
	Schema string `yaml:"schema"`
}

// Digest identifies all of a schema that can break an API.
func Digest(p *schema.Provider) string {
	h := sha256.New()
	buf := appendDigest(nil, p.Config)
	h.Write(buf)
	for i, all := range []map[string]*schema.Resource{p.Resources, p.DataSources} {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			buf = appendDigest(fmt.Appendf(buf[:0], "%d%q", i, name), all[name].Body)
			h.Write(buf)
		}
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

func appendDigest(out []byte, t *schema.Type) []byte {
	out = append(append(out, t.Kind...), '(')
	if t.Elem != nil {
		out = appendDigest(out, t.Elem)
	}
	for _, f := range t.Fields {
		out = append(append(out, f.Name...), 0)
		for _, flag := range [...]bool{f.Required, f.Optional, f.Secret(), model.IsInteger(f)} {
			out = strconv.AppendBool(out, flag)
		}
		out = strconv.AppendInt(append(strconv.AppendInt(out, int64(f.MinItems), 10), '-'), int64(f.MaxItems), 10)
		out = appendDigest(out, &f.Type)
	}
	return append(out, ')')
}
