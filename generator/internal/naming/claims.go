package naming

import (
	"fmt"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// claims records who holds each name of each group.
type claims map[claim]Key

type claim struct {
	group, name string
	// path tells the names in URLs (plurals and singulars) from those of types.
	path bool
}

// goSuffixes make the names of the Go types that every kind has.
var goSuffixes = []string{"", "List", "Spec", "Status", "Parameters", "InitParameters", "Observation"}

// reserved holds the kinds that Crossplane treats specially in any group, and
// the identifiers of a generated package.
var reserved = wordSet(`providerconfig providerconfigs providerconfiglist providerconfigspec providerconfigstatus
	clusterproviderconfig clusterproviderconfigs clusterproviderconfiglist
	providerconfigusage providerconfigusages providerconfigusagelist clusterproviderconfigusage
	crdgroup crdversion crdgroupversion schemegroupversion schemebuilder addtoscheme ramjetkinds ramjetdescriptor`)

// take claims all of n's names for key, or none of them.
func (c claims) take(key Key, n schema.Names) error {
	singular := strings.ToLower(n.Kind)
	wanted := []claim{{n.Group, singular, true}, {n.Group, n.Plural, true}}
	for _, suffix := range goSuffixes {
		wanted = append(wanted, claim{n.Group, singular + strings.ToLower(suffix), false})
	}
	for _, w := range wanted {
		if reserved[w.name] {
			return fmt.Errorf("%s: the name %s is reserved: choose another kind or plural", key, w.name)
		}
		if holder, ok := c[w]; ok && holder != key {
			return fmt.Errorf("%s and %s both need the name %s in %s: give one another group, kind or plural", holder, key, w.name, describeGroup(n.Group))
		}
	}
	for _, w := range wanted {
		c[w] = key
	}
	return nil
}

func describeGroup(group string) string {
	if group == "" {
		return "the root group"
	}
	return "group " + group
}
