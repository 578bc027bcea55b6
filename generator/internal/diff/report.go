package diff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Report is the changes from one release to another.
type Report struct {
	Provider string `json:"provider"`
	// From and To are the upstream versions, where known.
	From    string   `json:"from,omitempty"`
	To      string   `json:"to,omitempty"`
	Changes []Change `json:"changes"`
}

// Blocking counts the breaking changes that the config does not settle.
func (r *Report) Blocking() int { return len(r.only((*Change).Blocks)) }

func (r *Report) only(keep func(*Change) bool) []*Change {
	var kept []*Change
	for i := range r.Changes {
		if keep(&r.Changes[i]) {
			kept = append(kept, &r.Changes[i])
		}
	}
	return kept
}

// A section is the changes of one class. Breaks are split by whether they are settled.
type section struct {
	title   string
	changes []*Change
}

func (r *Report) sections() []section {
	class := func(class Class) []*Change {
		return r.only(func(c *Change) bool { return c.Class == class && !c.Blocks() })
	}
	all := []section{
		{"Breaking", r.only((*Change).Blocks)}, {"Breaking, settled", class(Breaking)},
		{"Deprecating", class(Deprecating)}, {"Additive", class(Additive)},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.changes) == 0 })
}

func (r *Report) headline() string {
	title := r.Provider
	if r.From != r.To {
		title += fmt.Sprintf(" %s to %s", cmp.Or(r.From, "(unknown version)"), cmp.Or(r.To, "(unknown version)"))
	} else if r.To != "" {
		title += " " + r.To
	}
	var counts []string
	for _, s := range r.sections() {
		counts = append(counts, fmt.Sprint(len(s.changes), " ", strings.Replace(strings.ToLower(s.title), ",", " but", 1)))
	}
	return title + ": " + cmp.Or(strings.Join(counts, ", "), "no change to the API")
}

// maxRepeats is how often one change is listed for a block that recurs within a kind.
const maxRepeats = 3

// repeats groups the changes that differ only in the parents of their field.
func repeats(changes []*Change) [][]*Change {
	var groups [][]*Change
	index := map[[3]string]int{}
	for _, c := range changes {
		key := [3]string{c.Resource, leaf(c.Attribute), c.Message}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], c)
	}
	return groups
}

func leaf(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

var settlementNotes = map[Settlement]string{
	ByConfig: " (as ramjet.yaml asks)", ByAccept: " (accepted)", ByVersion: " (the earlier version is still served)",
}

// each visits the lines of a section.
func (s section) each(visit func(c *Change, message string)) {
	for _, group := range repeats(s.changes) {
		more := ""
		if len(group) > maxRepeats {
			group, more = group[:1], fmt.Sprintf(", here and in %d other blocks", len(group)-1)
		}
		for _, c := range group {
			visit(c, c.Message+more+settlementNotes[c.SettledBy])
		}
	}
}

// Text returns the report for a terminal, with what matters most at the end.
func (r *Report) Text() []byte {
	var out bytes.Buffer
	for _, s := range slices.Backward(r.sections()) {
		fmt.Fprintf(&out, "%s:\n", s.title)
		s.each(func(c *Change, message string) { fmt.Fprintf(&out, "  %s\n", c.line(message)) })
		out.WriteByte('\n')
	}
	for _, w := range r.ways() {
		fmt.Fprintf(&out, "# %s\n%s\n", w.Advice, w.Config)
	}
	fmt.Fprintln(&out, r.headline())
	return out.Bytes()
}

func (c *Change) line(message string) string {
	return strings.TrimSpace(c.Kind+"."+c.Group+" "+c.Field) + ": " + message
}

// Breaks returns a line for each breaking change.
func (r *Report) Breaks() []string {
	var lines []string
	section{changes: r.only(func(c *Change) bool { return c.Class == Breaking })}.each(func(c *Change, message string) {
		lines = append(lines, c.line(message))
	})
	return lines
}

// maxMarkdown keeps the report within GitHub's 65,536 characters for a pull request.
const maxMarkdown = 60_000

var markdownText = strings.NewReplacer("|", `\|`, "<", "&lt;", "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "@", "&#64;", "\n", " ", `\`, `\\`)

// Markdown returns the report as the body of a pull request.
func (r *Report) Markdown() []byte {
	const rest = "`ramjet upgrade --dry-run` prints"
	var out bytes.Buffer
	fmt.Fprintf(&out, "## %s\n", markdownText.Replace(r.headline()))
	sections := r.sections()
	for i, s := range sections {
		fmt.Fprintf(&out, "\n### %s\n\n| Kind | Field | Change |\n|---|---|---|\n", s.title)
		limit, omitted := maxMarkdown-2000*(len(sections)-1-i), 0
		s.each(func(c *Change, message string) {
			if out.Len() > limit {
				omitted++
				return
			}
			field := ""
			if c.Field != "" {
				field = "`" + c.Field + "`"
			}
			fmt.Fprintf(&out, "| `%s.%s` | %s | %s |\n", c.Kind, c.Group, field, markdownText.Replace(message))
		})
		if omitted > 0 {
			fmt.Fprintf(&out, "\n%s the other %d.\n", rest, omitted)
		}
		if !s.changes[0].Blocks() {
			continue
		}
		for _, w := range r.ways() {
			if out.Len()+len(w.Config) > limit {
				fmt.Fprintf(&out, "\n%s %s it.\n", w.Advice, rest)
			} else {
				fmt.Fprintf(&out, "\n%s\n\n```yaml\n%s```\n", w.Advice, w.Config)
			}
		}
	}
	return out.Bytes()
}

// JSON returns the report with every change.
func (r *Report) JSON() []byte {
	type change struct {
		ID string `json:"id"`
		*Change
	}
	changes := make([]change, len(r.Changes))
	for i := range changes {
		changes[i] = change{r.Changes[i].ID(), &r.Changes[i]}
	}
	// Strings and numbers always encode.
	data, _ := json.MarshalIndent(struct {
		*Report
		Unsettled int      `json:"unsettled"`
		Changes   []change `json:"changes"`
		Settle    []way    `json:"settle,omitempty"`
	}{r, r.Blocking(), changes, r.ways()}, "", "  ")
	return append(data, '\n')
}
