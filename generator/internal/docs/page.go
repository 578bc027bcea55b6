package docs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
)

// A Page is what the docs say of one resource type or data source.
type Page struct {
	key     naming.Key
	summary string
	// entries holds the page's bullets by the field that they name.
	entries map[string][]*entry
	// blocks holds the squashed names of the blocks that have bullets of their own.
	blocks map[string]bool
	// Examples are those that declare the type, in the page's order.
	Examples []Example
}

// An entry is a bullet that describes a field.
type entry struct {
	name string
	// owners are the names that the text above gives the field's block, as
	// dotted paths or run-together words. There are none at the top level.
	owners []string
	indent int
	lines  []string
}

var (
	bullet   = regexp.MustCompile("^[*+-]\\s+(?:<a [^>]*>(?:</a>)?)?[*\\[]*`([\\w.#*\\[\\]]+)`[*\\]]*(?:\\(#[^)]*\\))?(?:</a>)?\\s*[-–—:]?\\s*(.*)")
	codeName = regexp.MustCompile("(?:`|\\*\\*)([\\w.]+)(?:`|\\*\\*)")
	// intro is a line such as "The `rule` block supports:".
	intro = regexp.MustCompile(`(?i)\b(supports?|contains?|exports?|takes?|accepts?|has|have|following|blocks?)\b.*:\W*$|\b(supports|exports) the following`)
	// topHeading starts a list of top-level fields, and neutralHeading continues any list.
	topHeading     = regexp.MustCompile(`(?i)^((arguments?|attributes?)( (and|&) attributes?)? reference|schema|common arguments)`)
	neutralHeading = regexp.MustCompile(`(?i)^(required|optional|read-only|arguments?|attributes?)\W*$`)
	headingNoise   = regexp.MustCompile(`(?i)\b(nested schema for|nested|configuration blocks?|blocks?|arguments?|attributes?|reference|fields|object|the)\b|<[^>]*>|[^\w.]`)
)

// A scanner reads a page line by line.
type scanner struct {
	page   *Page
	owners []string
	// open holds the bullets that enclose the current line, outermost first.
	open []*entry
	// continues says that an unindented line still belongs to the last bullet.
	continues bool
	// inFields says that the lists of fields have begun.
	inFields bool
	summary  []string
	// summaryDone says that the first paragraph has ended.
	summaryDone bool
	firstErr    error
}

// Parse reads the page of a type. With an error, the page holds the rest.
func Parse(key naming.Key, markdown string) (*Page, error) {
	s := scanner{page: &Page{key: key, entries: map[string][]*entry{}, blocks: map[string]bool{}}}
	lines := strings.Split(strings.ReplaceAll(markdown, "\r\n", "\n"), "\n")
	for i := frontMatter(lines); i < len(lines); i++ {
		language, fenced := strings.CutPrefix(strings.TrimSpace(lines[i]), "```")
		if !fenced || strings.Contains(language, "```") {
			s.line(lines[i])
			continue
		}
		start := i + 1
		for i++; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), "```"); {
			i++
		}
		s.code(strings.Join(lines[start:i], "\n"), start+1)
	}
	s.page.summary = plainText(s.summary)
	switch {
	case len(s.page.Examples) > 0:
		return s.page, nil
	case len(s.page.entries) == 0:
		return s.page, cmp.Or(s.firstErr, errors.New("the page has no fields and no example"))
	default:
		return s.page, s.firstErr
	}
}

// frontMatter returns the number of lines in the header, which is optional.
func frontMatter(lines []string) int {
	if strings.TrimSpace(lines[0]) == "---" {
		for i := 1; i < len(lines); i++ {
			if strings.TrimSpace(lines[i]) == "---" {
				return i + 1
			}
		}
	}
	return 0
}

func (s *scanner) code(source string, line int) {
	s.continues = false
	if !strings.Contains(source, `"`+s.page.key.Resource+`"`) {
		return
	}
	example, err := parseExample(source, line)
	if err != nil && s.firstErr == nil {
		s.firstErr = fmt.Errorf("the example is left out: %w", err)
	}
	if example.Find(s.page.key) != nil {
		s.page.Examples = append(s.page.Examples, example)
	}
}

func (s *scanner) line(raw string) {
	line := strings.TrimSpace(raw)
	margin, _, _ := strings.Cut(raw, line)
	indent := len(strings.ReplaceAll(margin, "\t", "    "))
	var field []string
	if s.inFields && line != "" && strings.ContainsAny(line[:1], "*+-") {
		field = bullet.FindStringSubmatch(line)
	}
	switch {
	case line == "":
		s.continues, s.summaryDone = false, len(s.summary) > 0
	case line[0] == '#':
		s.heading(line)
	case !s.inFields:
		if !s.summaryDone && (len(s.summary) > 0 || isProse(line)) {
			s.summary = append(s.summary, line)
		}
	case field != nil:
		s.field(field[1], field[2], indent)
	case s.continues && (indent > 0 || !strings.HasSuffix(line, ":")):
		last := s.open[len(s.open)-1]
		last.lines = append(last.lines, line)
	case indent == 0 && intro.MatchString(line):
		s.introduce(line)
	}
}

// isProse tells a sentence from a callout, a list or markup.
func isProse(line string) bool { return !strings.ContainsAny(line[:1], "~-!<>*|[") }

func (s *scanner) heading(line string) {
	title := strings.TrimSpace(strings.TrimLeft(line, "#"))
	s.open, s.continues = nil, false
	switch {
	case topHeading.MatchString(title):
		s.inFields, s.owners = true, nil
	case neutralHeading.MatchString(title):
		s.inFields = true
	case s.inFields:
		if s.owners = namesIn(title); s.owners == nil {
			s.owners = []string{headingNoise.ReplaceAllString(title, "")}
		}
	case strings.HasPrefix(line, "##"):
		s.summaryDone = true
	}
}

func (s *scanner) introduce(line string) {
	s.open, s.continues = nil, false
	if names := namesIn(line); names != nil {
		s.owners = names
	} else if strings.HasPrefix(line, "In addition to") {
		s.owners = nil
	}
}

// namesIn returns the names that a line sets in code or bold.
func namesIn(line string) []string {
	var names []string
	for _, m := range codeName.FindAllStringSubmatch(line, maxOwners) {
		names = append(names, m[1])
	}
	return names
}

// maxOwners and maxEntries bound the work of matching one field.
const (
	maxOwners  = 8
	maxEntries = 256
)

func (s *scanner) field(name, text string, indent int) {
	// Some pages indent the bullets of one list by a stray space.
	for len(s.open) > 0 && s.open[len(s.open)-1].indent+1 >= indent {
		s.open = s.open[:len(s.open)-1]
	}
	e := &entry{name: name, owners: s.owners, indent: indent, lines: []string{text}}
	if len(s.open) > 0 {
		e.owners = []string{s.open[len(s.open)-1].name}
	}
	// An attribute is sometimes given by its path, such as rule.0.id.
	if steps := strings.FieldsFunc(name, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }); len(steps) > 1 {
		e.name, e.owners = steps[len(steps)-1], nil
		for _, step := range steps[:len(steps)-1] {
			if step[0] > '9' {
				e.owners = []string{step}
			}
		}
	}
	for _, owner := range e.owners {
		s.page.blocks[blockName(owner)] = true
	}
	if len(s.page.entries[e.name]) < maxEntries {
		s.page.entries[e.name] = append(s.page.entries[e.name], e)
	}
	s.open, s.continues = append(s.open, e), true
}
