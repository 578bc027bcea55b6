package docs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
)

const (
	// maxExample is several times the largest real example.
	maxExample = 64 << 10
	// maxOpeners bounds the parser's recursion, which takes 10 KB of stack a level.
	maxOpeners = 2000
)

// opener matches the characters at which the parser may go a level deeper.
var opener = regexp.MustCompile(`[\[({!?*-]`)

// leftover is a placeholder of the acceptance tests from which some providers make their examples.
var leftover = regexp.MustCompile(`-?%\{\w+_\w+\}`)

// An Example is the resources and data sources of one piece of HCL.
type Example []Block

// An Address names a block of an example.
type Address struct {
	naming.Key
	Name string
}

// A Block is one resource or data source of an example.
type Block struct {
	Address
	// Values holds strings, bools, [json.Number]s, [Link]s, and []any and
	// map[string]any of those, under Terraform names. Nested blocks are lists of maps.
	Values map[string]any
}

// A Link is a value that is just an attribute of another block.
type Link struct {
	Address
	// Attribute is a dotted Terraform path, without indexes.
	Attribute string
}

// Placeholder returns the text that stands for the value where it cannot be referred to.
func (l Link) Placeholder() string {
	return placeholder(l.Key.String() + "." + l.Name + "." + l.Attribute)
}

func placeholder(expression string) string { return "REPLACE(" + expression + ")" }

// Find returns the example's first block of a type, or nil.
func (e Example) Find(key naming.Key) *Block {
	if i := slices.IndexFunc(e, func(b Block) bool { return b.Key == key }); i >= 0 {
		return &e[i]
	}
	return nil
}

func parseExample(source string, line int) (Example, error) {
	if len(source) > maxExample {
		return nil, fmt.Errorf("line %d: it is larger than %d KiB", line, maxExample>>10)
	}
	if len(source) > maxOpeners && len(opener.FindAllStringIndex(source, maxOpeners)) == maxOpeners {
		return nil, fmt.Errorf("line %d: it has more than %d brackets and operators", line, maxOpeners)
	}
	file, diags := hclsyntax.ParseConfig([]byte(leftover.ReplaceAllString(source, "")+"\n"), "", hcl.Pos{Line: line, Column: 1})
	body, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		if len(diags) > 0 && diags[0].Subject != nil {
			return nil, fmt.Errorf("line %d: %s", diags[0].Subject.Start.Line, diags[0].Summary)
		}
		return nil, fmt.Errorf("line %d: it is not HCL", line)
	}
	e := newEvaluator(body)
	var example Example
	for _, b := range body.Blocks {
		if (b.Type == "resource" || b.Type == "data") && len(b.Labels) == 2 {
			key := naming.Key{Resource: b.Labels[0], DataSource: b.Type == "data"}
			example = append(example, Block{Address{key, b.Labels[1]}, e.body(b.Body)})
		}
	}
	return example, nil
}

// References returns the links that the page's examples make from its type to resources.
func (p *Page) References() infer.References {
	refs := infer.References{}
	var collect func(path string, value any)
	collect = func(path string, value any) {
		switch v := value.(type) {
		case Link:
			if target := (infer.Target{Resource: v.Resource, Attribute: v.Attribute}); !v.DataSource && !slices.Contains(refs[path[1:]], target) {
				refs[path[1:]] = append(refs[path[1:]], target)
			}
		case []any:
			for _, item := range v {
				collect(path, item)
			}
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(v)) {
				collect(path+"."+name, v[name])
			}
		}
	}
	for _, example := range p.Examples {
		for _, b := range example {
			if b.Key == p.key {
				collect("", b.Values)
			}
		}
	}
	return refs
}
