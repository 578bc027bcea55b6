package crd

import (
	"fmt"

	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

// MaxSize is the size of the largest CRD file. It leaves room under 1 MiB for what the API server adds.
const MaxSize = 1_000_000

// Bounds on the bytes of YAML that the parts of a kind take.
const (
	leastPerField    = 150
	mostPerField     = 1000
	mostPerLevel     = 200
	mostPerRule      = 1000
	mostPerReference = 40_000
	mostPerVersion   = 60_000
)

// Fit makes the deepest blocks of a kind [schema.API.Opaque], as far as it must
// for the kind's CRDs to stay within [MaxSize]. It renders them into scratch.
func Fit(d *schema.Descriptor, k *schema.Kind, scratch *[]byte) error {
	bodies := []*schema.Type{k.Schema.Body}
	for _, v := range k.Versions {
		bodies = append(bodies, v.Body)
	}
	perLevel, most := measure(bodies)
	if most <= MaxSize {
		return nil
	}
	// Rendering all of a recursive schema takes long, so start at a depth that might fit.
	depth := 1
	for fields := perLevel[0]; depth < len(perLevel) && (fields+perLevel[depth])*leastPerField <= MaxSize; depth++ {
		fields += perLevel[depth]
	}
	for ; depth > 0; depth-- {
		cut(bodies, depth)
		if fits(d, k, scratch) {
			return nil
		}
	}
	return fmt.Errorf("%s: its top-level fields alone make a CRD larger than %d bytes; omit some, or exclude the type", k.Resource, MaxSize)
}

// measure counts the published fields at each level, and bounds the size of their CRD.
func measure(bodies []*schema.Type) (perLevel []int, most int) {
	perLevel = []int{0}
	for _, body := range bodies {
		most += mostPerVersion
		body.Walk(func(path []*schema.Field) bool {
			f := path[len(path)-1]
			if f.JSON == "" {
				return false
			}
			if len(path) > len(perLevel) {
				perLevel = append(perLevel, 0)
			}
			perLevel[len(path)-1]++
			most += mostPerField + mostPerLevel*len(path) + 6*(len(f.Description)+len(f.JSON))
			if f.Required || f.Hints != nil {
				most += mostPerRule
			}
			if f.Reference != nil || f.SecretRef != "" {
				most += mostPerReference
			}
			return !f.Secret()
		})
	}
	return perLevel, most
}

// cut makes the blocks at one depth opaque, and those just below no longer.
func cut(bodies []*schema.Type, depth int) {
	for _, body := range bodies {
		body.Walk(func(path []*schema.Field) bool {
			f := path[len(path)-1]
			f.Opaque = len(path) == depth && len(f.Innermost().Fields) > 0 && !f.Secret()
			return len(path) <= depth
		})
	}
}

func fits(d *schema.Descriptor, k *schema.Kind, scratch *[]byte) bool {
	for _, scope := range schema.Scopes() {
		if *scratch = Append((*scratch)[:0], d.Name, shape.Managed(d, k, scope)); len(*scratch) > MaxSize {
			return false
		}
	}
	return true
}
