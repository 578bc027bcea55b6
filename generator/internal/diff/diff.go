// Package diff compares a published API with the next one, as manifests see
// them, and says how each break can be settled.
package diff

import (
	"fmt"
	"slices"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// Class says what a change means for existing manifests.
type Class string

// The classes.
const (
	Additive    Class = "additive"
	Deprecating Class = "deprecating"
	Breaking    Class = "breaking"
)

// Reason says what changed.
type Reason string

// The reasons.
const (
	Added      Reason = "added"
	Deprecated Reason = "deprecated"
	// Relaxed is a field that takes more than it did.
	Relaxed Reason = "relaxed"
	// Mapped is a field that changed upstream and keeps its published form.
	Mapped    Reason = "mapped"
	Removed   Reason = "removed"
	Renamed   Reason = "renamed"
	Retyped   Reason = "type"
	Nesting   Reason = "nesting"
	Required  Reason = "required"
	ReadOnly  Reason = "readOnly"
	Sensitive Reason = "sensitive"
	Limit     Reason = "limit"
	Reference Reason = "reference"
)

// Settlement says why a breaking change may go in.
type Settlement string

// The settlements.
const (
	Unsettled Settlement = ""
	// ByConfig marks a break that the config asks for, such as a new kind name.
	ByConfig  Settlement = "config"
	ByAccept  Settlement = "accept"
	ByVersion Settlement = "version"
)

// settingsOwner stands for the ProviderConfig kinds where others have a Terraform type.
const settingsOwner = "providerConfig"

// A Change is one difference between two APIs.
type Change struct {
	Class  Class  `json:"class"`
	Reason Reason `json:"reason"`
	// Group is the cluster-scoped API group.
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// Field is the path in a manifest, and empty for a change to the kind.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Resource and Attribute are the Terraform type and the dotted Terraform path.
	Resource  string     `json:"resource"`
	Attribute string     `json:"attribute,omitempty"`
	SettledBy Settlement `json:"settledBy,omitempty"`
	// Mapping is the override that would keep the published form, if there is one.
	Mapping *Mapping `json:"mapping,omitempty"`

	// served lists the kind's published versions, the stored one first, where a new one would settle the break.
	served []string
}

// A Mapping is an entry under a resource's fields in the config.
type Mapping struct {
	Attribute   string `json:"attribute"`
	RenamedFrom string `json:"renamedFrom,omitempty"`
	Shape       string `json:"shape,omitempty"`
	Type        string `json:"type,omitempty"`
}

func (c *Change) subject() string {
	if c.Attribute == "" {
		return c.Resource
	}
	return c.Resource + "." + c.Attribute
}

// ID names the change in the config's accept list.
func (c *Change) ID() string { return c.subject() + ":" + string(c.Reason) }

// Blocks reports whether the change keeps the new API from being published.
func (c *Change) Blocks() bool { return c.Class == Breaking && c.SettledBy == Unsettled }

// Compare lists the changes from old to next, whose upstream schema is p.
func Compare(old, next *model.API, p *schema.Provider) []Change {
	c := &comparison{old: old, next: next, upstream: p, oldKinds: old.ByKey(), nextKinds: next.ByKey()}
	c.base = Change{Group: old.Descriptor.Root, Kind: "ProviderConfig", Resource: settingsOwner}
	if was, now := old.Descriptor, next.Descriptor; was.Root != now.Root || was.NamespacedRoot != now.NamespacedRoot {
		c.breaks(place{}, Renamed, true, "every kind moves from %s and %s to %s and %s", was.Root, was.NamespacedRoot, now.Root, now.NamespacedRoot)
	}
	c.object(place{spec: "spec.config"}, old.Descriptor.Config, next.Descriptor.Config)
	for _, k := range old.Kinds {
		c.start(old, k)
		if key := model.KeyOf(k.Names); c.nextKinds[key] != nil {
			c.kind(k, c.nextKinds[key])
		} else {
			c.breaks(place{}, Removed, model.Upstream(p, key) != nil, "the kind is removed")
		}
	}
	for _, k := range next.Kinds {
		if c.oldKinds[model.KeyOf(k.Names)] == nil {
			c.start(next, k)
			c.add(place{}, Additive, Added, "new kind")
		}
	}
	return c.changes
}

// Accept settles the breaks that the config's list names, and returns the entries that name none.
func Accept(changes []Change, accepted []config.Text) (unused []config.Text) {
	exact := map[string]bool{}
	var patterns []config.Text
	for _, a := range accepted {
		if exact[a.Value] = true; a.IsPattern() {
			patterns = append(patterns, a)
		}
	}
	used := map[string]bool{}
	for i := range changes {
		c := &changes[i]
		if !c.Blocks() {
			continue
		}
		for _, name := range []string{c.ID(), c.subject()} {
			if exact[name] {
				c.SettledBy, used[name] = ByAccept, true
			}
			for _, p := range patterns {
				if p.Matches(name) {
					c.SettledBy, used[p.Value] = ByAccept, true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(accepted), func(a config.Text) bool { return used[a.Value] })
}

type comparison struct {
	old, next           *model.API
	oldKinds, nextKinds map[naming.Key]*schema.Kind
	upstream            *schema.Provider
	changes             []Change
	// base is what the changes of the current kind have in common.
	base Change
	// versioned says that the current kind's published version lives on beside a new one.
	versioned bool
}

func (c *comparison) start(api *model.API, k *schema.Kind) {
	c.base = Change{Group: api.Descriptor.APIGroup(schema.Cluster, k.Group), Kind: k.Kind, Resource: model.KeyOf(k.Names).String()}
	c.versioned = false
}

func (c *comparison) add(at place, class Class, reason Reason, format string, args ...any) *Change {
	change := c.base
	change.Class, change.Reason, change.Message = class, reason, fmt.Sprintf(format, args...)
	change.Field, change.Attribute = at.field(), at.attribute
	c.changes = append(c.changes, change)
	return &c.changes[len(c.changes)-1]
}

// breaks adds a breaking change. Chosen says that the config asks for it.
func (c *comparison) breaks(at place, reason Reason, chosen bool, format string, args ...any) *Change {
	change := c.add(at, Breaking, reason, format, args...)
	// No version may go on showing a secret, and none can keep a reference without its target.
	if reason == Sensitive || reason == Reference || at.attribute == "" {
		change.served = nil
	}
	switch {
	case c.versioned && change.served != nil:
		change.SettledBy = ByVersion
	case chosen:
		change.SettledBy = ByConfig
	}
	return change
}

func versionsOf(k *schema.Kind) []string {
	names := []string{k.Version}
	for _, v := range k.Versions {
		names = append(names, v.Name)
	}
	return names
}

func (c *comparison) kind(old, next *schema.Kind) {
	if old.Group != next.Group || old.Kind != next.Kind || old.Plural != next.Plural {
		c.breaks(place{}, Renamed, true, "the kind is now %s (%s.%s)", next.Kind, next.Plural, c.next.Descriptor.APIGroup(schema.Cluster, next.Group))
	}
	if old.ExternalName != next.ExternalName {
		c.breaks(place{}, Retyped, true, "the external name follows another rule")
	}
	was, now := versionsOf(old), versionsOf(next)
	for _, v := range was {
		if !slices.Contains(now, v) {
			c.breaks(place{}, Removed, true, "version %s is no longer served, so objects stored in it must be migrated first", v)
		}
	}
	if !slices.Contains(was, next.Version) {
		c.add(place{}, Additive, Added, "new version %s", next.Version)
	}
	if next.Schema.Deprecated && !old.Schema.Deprecated {
		c.add(place{}, Deprecating, Deprecated, "the kind is deprecated")
	}
	c.base.served, c.versioned = was, slices.Contains(now[1:], old.Version)
	c.object(place{spec: "spec.forProvider", status: "status.atProvider"}, old.Schema.Body, next.Schema.Body)
}
