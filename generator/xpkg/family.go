package xpkg

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/suggest"
	"github.com/ramjet-io/ramjet/schema"
)

// A member is one package: the whole provider, a family's config package, or one of its services.
type member struct {
	name  string
	kinds []schema.Names
	// family is the name of the family's config package, and empty for a single package.
	family string
}

// ownsConfigs reports whether m has the ProviderConfig kinds.
func (m member) ownsConfigs() bool { return m.family == "" || m.family == m.name }

func (m member) groups() []string {
	groups := map[string]bool{}
	for _, kind := range m.kinds {
		groups[kind.GroupName()] = true
	}
	return slices.Sorted(maps.Keys(groups))
}

// flags returns the controller's flags that confine it to m.
func (m member) flags() []string {
	if m.family == "" {
		return nil
	}
	return []string{"--groups=" + strings.Join(m.groups(), ","), fmt.Sprint("--provider-configs=", m.ownsConfigs())}
}

// members splits a provider as its descriptor says, with the config package
// first. If groups are given, it leaves out the services that hold none of them.
func members(d *schema.Descriptor, groups []string) ([]member, error) {
	services := map[string][]schema.Names{}
	var known []string
	for _, kind := range d.Kinds {
		services[kind.Package] = append(services[kind.Package], kind)
		known = append(known, kind.GroupName())
	}
	if _, single := services[""]; single || len(services) == 0 {
		if len(groups) > 0 {
			return nil, fmt.Errorf("cannot choose groups, as provider-%s is a single package: set package.family in ramjet.yaml to split it", d.Name)
		}
		return []member{{name: "provider-" + d.Name, kinds: d.Kinds}}, nil
	}
	for _, group := range groups {
		if !slices.Contains(known, group) {
			return nil, fmt.Errorf("the provider has no group %q%s", group, suggest.Hint(group, slices.Values(known)))
		}
	}
	family := "provider-family-" + d.Name
	all := []member{{name: family, family: family}}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		m := member{name: name, kinds: services[name], family: family}
		if len(groups) == 0 || slices.ContainsFunc(m.groups(), func(g string) bool { return slices.Contains(groups, g) }) {
			all = append(all, m)
		}
	}
	return all, nil
}
