package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/yamltext"
)

// A way settles some of a report's breaks.
type way struct {
	Name   string `json:"way"`
	Advice string `json:"advice"`
	// Config is YAML to merge into ramjet.yaml.
	Config string `json:"config"`
}

// ways returns the config for each way that settles anything, best first.
func (r *Report) ways() []way {
	blocking := r.only((*Change).Blocks)
	all := []way{
		{"map", "To keep the published form, which needs no webhook, merge this into ramjet.yaml:", mappings(blocking)},
		{"version", "To serve the old form beside a new API version, merge this:", newVersions(blocking)},
		{"accept", "To let breaks through, add their lines:", acceptances(blocking)},
	}
	return slices.DeleteFunc(all, func(w way) bool { return w.Config == "" })
}

// An overrides prints entries of the config. Those of one section and type must come together.
type overrides struct {
	strings.Builder
	section, owner string
}

// open starts the entry of a type unless it is the current one. It returns the entry's indent, and whether it is new.
func (o *overrides) open(owner string) (indent string, fresh bool) {
	key, _ := model.ParseKey(owner)
	section, indent := "resources", "    "
	if key.DataSource {
		section = "dataSources"
	} else if owner == settingsOwner {
		section, indent = settingsOwner, "  "
	}
	if section != o.section {
		fmt.Fprintf(o, "%s:\n", section)
	}
	if fresh = owner != o.owner; fresh && owner != settingsOwner {
		fmt.Fprintf(o, "  %s:\n", yamltext.Scalar(key.Resource))
	}
	o.section, o.owner = section, owner
	return indent, fresh
}

func mappings(changes []*Change) string {
	var o overrides
	seen := map[[2]string]bool{}
	for _, c := range changes {
		m := c.Mapping
		if m == nil || seen[[2]string{c.Resource, m.Attribute}] {
			continue
		}
		seen[[2]string{c.Resource, m.Attribute}] = true
		indent, fresh := o.open(c.Resource)
		if fresh {
			fmt.Fprintf(&o, "%sfields:\n", indent)
		}
		fmt.Fprintf(&o, "%s  %s:\n", indent, yamltext.Scalar(m.Attribute))
		for _, s := range [][2]string{{"renamedFrom", m.RenamedFrom}, {"shape", m.Shape}, {"type", m.Type}} {
			if s[1] != "" {
				fmt.Fprintf(&o, "%s    %s: %s\n", indent, s[0], yamltext.Scalar(s[1]))
			}
		}
	}
	return o.String()
}

func newVersions(changes []*Change) string {
	var o overrides
	for _, c := range changes {
		if c.served == nil {
			continue
		}
		if indent, fresh := o.open(c.Resource); fresh {
			fmt.Fprintf(&o, "%sversion: %s\n%[1]salsoServe: [%[3]s]\n", indent, nextVersion(c.served), strings.Join(c.served, ", "))
		}
	}
	return o.String()
}

// nextVersion counts up from the first of the served versions to one that is free.
func nextVersion(served []string) string {
	stem := strings.TrimRight(served[0], "0123456789")
	n, _ := strconv.Atoi(served[0][len(stem):]) // The lock admits only well-formed versions.
	for slices.Contains(served, stem+strconv.Itoa(n)) {
		n++
	}
	return stem + strconv.Itoa(n)
}

func acceptances(changes []*Change) string {
	var out strings.Builder
	for _, group := range repeats(changes) {
		if out.Len() == 0 {
			out.WriteString("accept:\n")
		}
		nested := 0
		for _, c := range group {
			if len(group) > maxRepeats && strings.Contains(c.Attribute, ".") {
				nested++
			} else {
				fmt.Fprintf(&out, "- %s\n", yamltext.Scalar(c.ID()))
			}
		}
		if c := group[0]; nested > 0 {
			fmt.Fprintf(&out, "- %s\n", yamltext.Scalar(c.Resource+".*."+leaf(c.Attribute)+":"+string(c.Reason)))
		}
	}
	return out.String()
}
