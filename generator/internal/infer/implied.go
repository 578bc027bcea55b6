package infer

import (
	"slices"
	"strings"
)

// implied finds the kind of a mention that does not end with a kind's name.
func (c *Catalog) implied(m *mention) []*kind {
	if m.suffix == "" {
		return nil
	}
	for _, guess := range []func(*mention) *kind{c.container, c.abbreviated, c.leader} {
		if k := guess(m); k != nil && c.fits(m, k) {
			return []*kind{k}
		}
	}
	return nil
}

// container reads a policy's resource_arn as what it is the policy of, unless
// another field names that.
func (c *Catalog) container(m *mention) *kind {
	if !m.vague() || m.nested || !m.field.Required || !globalIdentifiers[m.suffix] {
		return nil
	}
	for n := len(m.source.words) - 1; n > 0; n-- {
		if kinds := c.byName[strings.Join(m.source.words[:n], "")]; len(kinds) > 0 {
			k := kinds[0]
			for i := range k.spelled {
				if m.source.body.Field(strings.Join(k.spelled[i:], "_")+"_"+m.suffix) != nil {
					return nil
				}
			}
			return k
		}
	}
	return nil
}

// abbreviated matches initials either way: nsg_ids with network_security_group,
// and load_balancer_arn with lb.
func (c *Catalog) abbreviated(m *mention) *kind {
	n := len(m.subject)
	if n == 0 || m.suffix == "name" {
		return nil
	}
	if kinds := c.byInitials[m.subject[n-1]]; len(kinds) == 1 && kinds[0].use > 0 {
		return kinds[0]
	}
	if kinds := c.byName[initials(m.subject[max(0, n-2):])]; n > 1 && len(kinds) == 1 {
		return kinds[0]
	}
	return nil
}

// leader reads lambda_arn as the best-known kind of that service.
func (c *Catalog) leader(m *mention) *kind {
	if n := len(m.subject); n > 0 && globalIdentifiers[m.suffix] && !everyday[m.subject[n-1]] {
		return c.leaders[m.subject[n-1]]
	}
	return nil
}

// exporter finds the one kind nearby that computes an identifier with the
// field's own name, as an address does its allocation_id.
func (c *Catalog) exporter(m *mention) []Target {
	if m.suffix == "" || m.suffix == "name" || m.borrowed || m.vague() || len(m.subject) == 1 && everyday[m.subject[0]] {
		return nil
	}
	attribute := strings.TrimSuffix(m.field.Name, "s")
	kinds := slices.DeleteFunc(slices.Clone(c.byOutput[attribute]), func(k *kind) bool {
		return k == m.source || k.service != m.source.service && k.fame < famous
	})
	if len(kinds) != 1 {
		return nil
	}
	return []Target{{kinds[0].name, attribute}}
}
