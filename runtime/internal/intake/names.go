package intake

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// maxName lets a name serve as a label's value too.
const maxName = 63

// slug returns text as lower-case words of letters and digits, joined by dashes.
func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
}

// A claim is the wish of one resource for a name.
type claim struct {
	// group is the set within which names are unique, and key what tells the resource from all others in it.
	group, key string
	label      string
	// ambiguous says that many other labels have the same slug.
	ambiguous bool
}

// assignNames returns a valid name for each claim. A name depends on the claim alone,
// unless two labels have one slug: then each gets a hash of its key, except a
// sole one whose label is that slug already.
func assignNames(claims []claim) []string {
	names := make([]string, len(claims))
	type place struct{ group, name string }
	wanted, exact := map[place]int{}, map[place]int{}
	for i, c := range claims {
		if names[i] = slug(c.label); c.ambiguous || names[i] == "" || len(names[i]) > maxName {
			names[i] = hashed(names[i], c.key)
		}
		at := place{c.group, names[i]}
		if wanted[at]++; names[i] == c.label {
			exact[at]++
		}
	}
	for i, c := range claims {
		at := place{c.group, names[i]}
		for key := c.key; wanted[at] > 1 && (at.name != c.label || exact[at] > 1); key += "+" {
			if name := hashed(at.name, key); wanted[place{c.group, name}] == 0 {
				names[i], wanted[place{c.group, name}] = name, 1
				break
			}
		}
	}
	return names
}

func hashed(name, key string) string {
	sum := sha256.Sum256([]byte(key))
	suffix := "-" + hex.EncodeToString(sum[:4])
	return strings.TrimPrefix(strings.TrimRight(name[:min(len(name), maxName-len(suffix))], "-")+suffix, "-")
}
