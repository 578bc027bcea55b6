// Package infer works out what a provider's schema leaves unsaid: which fields
// refer to other resources, and which reach into the controller's machine.
//
// It knows English and the habits of Terraform providers, and nothing about
// any one provider.
package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// A Catalog is a provider's resources, indexed as targets of references. It
// covers all of them, so that what it infers never depends on the selection.
// It is safe for concurrent use.
type Catalog struct {
	kinds map[string]*kind
	// byTail finds kinds by the last words of their names, run together.
	byTail map[string][]tail
	// byName finds them by all of those words, byInitials by those after the
	// service, and byOutput by their computed attributes.
	byName, byInitials, byOutput map[string][]*kind
	services                     *naming.ServiceFinder
	// leaders holds the best-known kind of each service.
	leaders map[string]*kind
	// shortIDs says that an attribute such as dataset_id is what other
	// resources mean by a dataset's ID, and not some second identifier.
	shortIDs bool
	// ubiquitous holds the attributes that much of the provider has.
	ubiquitous map[string]bool
}

// A kind is a resource type seen as a phrase.
type kind struct {
	name string
	body *schema.Type
	// spelled leaves out the provider and a final version, and words holds its stems.
	spelled, words []string
	version        string
	// service is the first serviceWords words, run together.
	service      string
	serviceWords int
	// fame grows with the number of other services that spell out the kind's
	// name, and use with the number of resources that plainly refer to it.
	fame, use float64
	// byARN says that other services mostly ask for the kind's ARN, and byPath
	// that its name is commonly given in full.
	byARN, byPath bool
}

// A tail is a kind's last words.
type tail struct {
	kind  *kind
	words int
}

// minInitials is the fewest words whose initials stand for them, as in nsg_ids.
const minInitials = 3

// NewCatalog indexes a provider's resources.
func NewCatalog(resources map[string]*schema.Resource) *Catalog {
	names := slices.Sorted(maps.Keys(resources))
	c := &Catalog{
		kinds:      make(map[string]*kind, len(names)),
		byTail:     map[string][]tail{},
		byName:     map[string][]*kind{},
		byInitials: map[string][]*kind{},
		byOutput:   map[string][]*kind{},
		services:   naming.FindServices(names),
		ubiquitous: map[string]bool{},
		leaders:    map[string]*kind{},
	}
	ordered := make([]*kind, len(names))
	for i, name := range names {
		k := c.newKind(name, resources[name].Body)
		c.kinds[name], ordered[i] = k, k
		for n := 1; n <= len(k.words); n++ {
			c.byTail[k.tail(n)] = append(c.byTail[k.tail(n)], tail{k, n})
		}
		if own := k.words[k.serviceWords:]; len(own) >= minInitials {
			c.byInitials[initials(own)] = append(c.byInitials[initials(own)], k)
		}
		for _, f := range k.body.Fields {
			if !f.Configurable() && k.has(f.Name) {
				c.byOutput[f.Name] = append(c.byOutput[f.Name], k)
			}
		}
		whole := k.tail(len(k.words))
		c.byName[whole] = append(c.byName[whole], k)
	}
	c.learnAttributes(ordered)
	c.learnMentions(ordered)
	return c
}

func (c *Catalog) newKind(name string, body *schema.Type) *kind {
	words := naming.Words(name)
	k := &kind{name: name, body: body, serviceWords: c.services.Words(name)}
	if last := words[len(words)-1]; len(words) > 1 && isVersion(last) {
		words, k.version = words[:len(words)-1], last
	}
	k.spelled, k.words = words, stems(words)
	k.serviceWords = min(k.serviceWords, len(k.words))
	k.service = strings.Join(k.words[:k.serviceWords], "")
	return k
}

// tail returns k's last n words, run together.
func (k *kind) tail(n int) string { return strings.Join(k.words[len(k.words)-n:], "") }

// contains reports whether other is named after k, as a bucket's policy is after the bucket.
func (k *kind) contains(other *kind) bool {
	return len(other.words) > len(k.words) && slices.Equal(k.words, other.words[:len(k.words)])
}
