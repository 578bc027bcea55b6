package infer

import (
	"github.com/ramjet-io/ramjet/schema"
)

var (
	// identifiers are the words that end the name of a field that identifies something.
	identifiers = set(`id identifier name arn crn urn ocid uid uuid url uri link email accessor`)
	// globalIdentifiers are unique across services, which is what they are used for.
	globalIdentifiers = set(`arn crn urn ocid`)
	// placeholders stand for a thing that the enclosing block names.
	placeholders = set(`resource target destination source`)
	// everyday words end the names of many fields that refer to nothing.
	everyday = set(`access account action address app attribute client config condition connection data destination domain email
		endpoint event field file filter format group host identity image index key label link location log manager method metric
		mode model name namespace object org owner parameter path permission plan policy port profile property provider query record
		region resource route rule schedule schema scope service setting source stage state status table tag target task
		template tenant token type user value variable version zone`)
	// literals are words for values that are written out, even where a kind is named so.
	literals = set(`annotation event label location member permission region tag`)
	// fillers end the name of a block without changing what it is about.
	fillers = set(`config setting option parameter property detail info specification spec
		reference ref destination source target output input action`)
)

// A mention is a field's name read as "the SUFFIX of a SUBJECT".
type mention struct {
	source *kind
	field  *schema.Field
	// subject is empty for a top-level field such as arn.
	subject []string
	// suffix is one of the identifiers, or empty for a bare name such as bucket.
	suffix string
	// blocks holds the other words of the blocks nearest to the field.
	blocks []string
	nested bool
	// borrowed says that the subject is the enclosing block's name.
	borrowed bool

	hints     hint
	hintsRead bool
}

// contextBlocks is how many enclosing blocks say what a field is about.
const contextBlocks = 2

// readable reports whether a reference can take f's value.
func readable(f *schema.Field) bool {
	return !f.Secret() && (f.Kind == schema.String || f.Kind == schema.Number)
}

// referable reports whether f can take its value from a reference.
func referable(f *schema.Field) bool {
	t := &f.Type
	if t.Kind.Sequence() {
		t = t.Elem
	}
	return f.Configurable() && !f.Secret() && (t.Kind == schema.String || t.Kind == schema.Number)
}

// eachMention visits the fields of body that could be references.
func eachMention(source *kind, body *schema.Type, visit func([]*schema.Field, *mention)) {
	body.Walk(func(path []*schema.Field) bool {
		f := path[len(path)-1]
		if referable(f) && (len(path) > 1 || f.Name != "id") {
			if m := readMention(source, path); m != nil {
				visit(path, m)
			}
		}
		return f.Configurable() && !f.Secret() && !f.Opaque && f.Name != "timeouts" && len(path) < maxDepth
	})
}

// maxDepth keeps inference out of the depths of recursive schemas, which hold
// most of a cloud's fields and only repeat what stands above them.
const maxDepth = 8

func readMention(source *kind, path []*schema.Field) *mention {
	f := path[len(path)-1]
	words := fieldWords(f.Name)
	if n := len(words); n > 1 && words[n-1] == "list" && f.Kind.Sequence() {
		words = words[:n-1]
	}
	m := &mention{source: source, field: f, subject: words, nested: len(path) > 1}
	switch last := words[len(words)-1]; {
	case last == "link" && len(words) > 1 && words[len(words)-2] == "self":
		m.subject, m.suffix = words[:len(words)-2], "link"
	case identifiers[last] && last != "link":
		m.subject, m.suffix = words[:len(words)-1], last
	case f.Name == "username" && !m.nested:
		m.subject, m.suffix = []string{"user"}, "name"
	case literals[last]:
		return nil
	}
	// A bare number is a count or a size.
	if f.Innermost().Kind == schema.Number && m.suffix != "id" {
		return nil
	}
	blocks := path[:len(path)-1]
	if m.nested && m.vague() {
		m.subject, m.borrowed = fieldWords(blocks[len(blocks)-1].Name), true
		for len(m.subject) > 1 && fillers[m.subject[len(m.subject)-1]] {
			m.subject = m.subject[:len(m.subject)-1]
		}
		blocks = blocks[:len(blocks)-1]
	}
	for _, block := range blocks[max(0, len(blocks)-contextBlocks):] {
		m.blocks = append(m.blocks, fieldWords(block.Name)...)
	}
	return m
}

// vague reports whether the field's name leaves open what it identifies.
func (m *mention) vague() bool {
	return len(m.subject) == 0 || len(m.subject) == 1 && placeholders[m.subject[0]] && globalIdentifiers[m.suffix]
}
