package naming

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/ramjet-io/ramjet/schema"
)

// Style is a way to choose default groups and kinds.
type Style string

// The styles.
const (
	// Auto is Flat for a small provider and Services for a large one.
	Auto Style = ""
	// Flat puts every kind in the root group.
	Flat Style = "flat"
	// Services makes a group per service. Resources of no service stay in the root group.
	Services Style = "services"
	// Upjet makes the word after the provider's name the group.
	Upjet Style = "upjet"
)

const (
	// LargeProvider is the number of resources from which [Auto] means [Services].
	LargeProvider = 150
	// MaxKind leaves room for "List" in the 63 characters that Kubernetes allows.
	MaxKind = 59
	// DefaultVersion is the API version of a kind that sets none.
	DefaultVersion = "v1alpha1"

	maxLabel = 63
	// dataSourceSuffix keeps a data source apart from the resource of the same name.
	dataSourceSuffix = "Lookup"
)

// A Key identifies a resource type or a data source.
type Key struct {
	Resource   string
	DataSource bool
}

func (k Key) String() string {
	if k.DataSource {
		return "data." + k.Resource
	}
	return k.Resource
}

// A Choice holds the names that the config or the lock has settled. The rest take defaults.
type Choice struct {
	// Group points at the empty string for the root group.
	Group                 *string
	Version, Kind, Plural string
}

// A Request asks for the names of all of a provider's types.
type Request struct {
	Style Style
	// Resources and DataSources list every type, selected or not, in any order.
	Resources, DataSources []string
	Chosen                 map[Key]Choice
}

// Assign names every type. A default gives way to a chosen name, and of two
// defaults that collide the longer type's changes. It fails only where chosen
// names collide; it does not check their syntax.
func Assign(req Request) (map[Key]schema.Names, error) {
	split := req.splitter()
	var all []proposal
	for _, r := range req.Resources {
		all = append(all, req.propose(Key{Resource: r}, split))
	}
	for _, d := range req.DataSources {
		all = append(all, req.propose(Key{Resource: d, DataSource: true}, split))
	}
	slices.SortFunc(all, func(a, b proposal) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(len(a.Resource), len(b.Resource)), cmp.Compare(a.Key.String(), b.Key.String()))
	})

	names := make(map[Key]schema.Names, len(all))
	taken := claims{}
	var displaced []proposal
	var errs []error
	for _, p := range all {
		n := p.names(p.kind)
		switch err := taken.take(p.Key, n); {
		case err == nil:
			names[p.Key] = n
		case p.choice.Kind != "":
			errs = append(errs, err)
		default:
			displaced = append(displaced, p)
		}
	}
	// Second choices come last, so that none takes another type's first.
	for _, p := range displaced {
		var err error
		for _, kind := range p.alternatives() {
			names[p.Key] = p.names(kind)
			if err = taken.take(p.Key, names[p.Key]); err == nil {
				break
			}
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return names, nil
}

// A splitter divides a type's name into its group and the words of its kind.
type splitter func(resource string) (group string, kind []string)

func (req Request) splitter() splitter {
	switch req.style() {
	case Upjet:
		return func(resource string) (string, []string) {
			words := Words(resource)
			if len(words) == 1 {
				provider, _, _ := strings.Cut(strings.ToLower(resource), "_")
				return notLowerAlnum.ReplaceAllString(provider, ""), words
			}
			return words[0], words[1:]
		}
	case Services:
		services := FindServices(req.Resources)
		return func(resource string) (string, []string) {
			words := Words(resource)
			n := services.Words(resource)
			group := strings.Join(words[:n], "")
			if n == len(words) {
				return group, words
			}
			return group, words[n:]
		}
	default:
		return func(resource string) (string, []string) { return "", Words(resource) }
	}
}

// style settles [Auto]. A provider that has grown large stays flat if its locked names are.
func (req Request) style() Style {
	if req.Style != Auto {
		return req.Style
	}
	flat := 0
	for _, c := range req.Chosen {
		if c.Group != nil && *c.Group == "" {
			flat++
		}
	}
	if len(req.Resources) < LargeProvider || 2*flat > len(req.Resources) {
		return Flat
	}
	return Services
}

// A proposal is a type's names before collisions are settled.
type proposal struct {
	Key
	choice      Choice
	group, kind string
}

func (req Request) propose(key Key, split splitter) proposal {
	group, words := split(key.Resource)
	p := proposal{Key: key, choice: req.Chosen[key], group: usableGroup(group)}
	if p.choice.Group != nil {
		p.group = *p.choice.Group
	}
	// A kind cannot start with a digit, and in the root group it has to say everything.
	if words[0][0] <= '9' || p.group == "" {
		words = Words(key.Resource)
	}
	p.kind = cmp.Or(p.choice.Kind, p.fit(Go(strings.Join(words, "_"))))
	return p
}

func usableGroup(group string) string {
	switch {
	case len(group) > maxLabel:
		suffix := digest(group)
		return group[:maxLabel-len(suffix)] + suffix
	case SpecialFolder(group):
		return group + "api"
	default:
		return group
	}
}

// rank orders claims: chosen kinds, chosen plurals, resources, data sources.
func (p proposal) rank() int {
	switch {
	case p.choice.Kind != "":
		return 0
	case p.choice.Plural != "":
		return 1
	case !p.DataSource:
		return 2
	default:
		return 3
	}
}

func (p proposal) names(kind string) schema.Names {
	return schema.Names{
		Resource: p.Resource, DataSource: p.DataSource, Group: p.group, Kind: kind,
		Version: cmp.Or(p.choice.Version, DefaultVersion),
		Plural:  cmp.Or(p.choice.Plural, Plural(kind)),
	}
}

// alternatives lists the kinds to try when the default is taken, best first.
func (p proposal) alternatives() []string {
	base := p.kind
	if p.DataSource {
		base = strings.TrimSuffix(base, dataSourceSuffix)
	}
	var kinds []string
	if one := flect.Singularize(base); one != base && strings.HasSuffix(base, "s") {
		kinds = append(kinds, p.fit(one+"Set"))
	}
	full := Go(strings.Join(Words(p.Resource), "_"))
	return append(kinds, p.fit(full), p.fit(base+"Resource"), p.fit(base+"X"+digest(p.Key.String())))
}

// fit finishes a default kind. One that is too long keeps its end, which is
// what tells it from its siblings.
func (p proposal) fit(kind string) string {
	if p.DataSource {
		kind += dataSourceSuffix
	}
	for len(kind) > MaxKind {
		next := strings.IndexFunc(kind[1:], func(r rune) bool { return r >= 'A' && r <= 'Z' })
		if next < 0 || len(kind)-next < MaxKind/2 {
			suffix := digest(p.Key.String())
			return kind[:MaxKind-len(suffix)] + suffix
		}
		kind = kind[1+next:]
	}
	return kind
}
