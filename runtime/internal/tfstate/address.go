package tfstate

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// An Address names an instance, as in module.net.aws_subnet.private["a"].
type Address struct {
	Module, Mode, Type, Name string
	// Key is nil, an int for count, or a string for for_each.
	Key any
}

// Address returns the address of one of the resource's instances.
func (r *Resource) Address(in *Instance) (Address, error) {
	a := Address{Module: r.Module, Mode: r.Mode, Type: r.Type, Name: r.Name}
	if in.IndexKey == nil || string(in.IndexKey) == "null" {
		return a, nil
	}
	var text string
	if index, err := strconv.Atoi(string(in.IndexKey)); err == nil && index >= 0 {
		a.Key = index
	} else if json.Unmarshal(in.IndexKey, &text) == nil {
		a.Key = text
	} else {
		return a, errors.New("index_key is neither a whole number nor a string")
	}
	return a, nil
}

func (a Address) String() string {
	text := a.Type + "." + a.Name + keyText(a.Key)
	if a.Mode != Managed {
		text = a.Mode + "." + text
	}
	if a.Module == "" {
		return text
	}
	return a.Module + "." + text
}

func keyText(key any) string {
	switch key := key.(type) {
	case int:
		return "[" + strconv.Itoa(key) + "]"
	case string:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(key)).Bytes()) + "]"
	default:
		return ""
	}
}

var keyStep = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// Block returns the address without any key, as dependencies spell it.
func (a Address) Block() string {
	a.Module, a.Key = keyStep.ReplaceAllString(a.Module, ""), nil
	return a.String()
}

var moduleStep = regexp.MustCompile(`module\.([^.\[]+)(?:\[(\d+)\]|\["((?:[^"\\]|\\.)*)"\])?`)

// Words returns the names and keys in the address, without its type.
func (a Address) Words() []string {
	var words []string
	for _, m := range moduleStep.FindAllStringSubmatch(a.Module, -1) {
		if words = append(words, m[1]); m[2]+m[3] != "" {
			words = append(words, m[2]+m[3])
		}
	}
	if a.Name != "" {
		words = append(words, a.Name)
	}
	if a.Key != nil {
		words = append(words, fmt.Sprint(a.Key))
	}
	return words
}

// ParseAddress reads the address of a managed resource's instance.
func ParseAddress(text string) (Address, error) {
	invalid := fmt.Errorf("%q is not the address of a resource, such as module.net.aws_vpc.main", text)
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return Address{}, invalid
	}
	type part struct {
		name string
		key  any
	}
	parts := []part{{name: traversal.RootName()}}
	for _, step := range traversal[1:] {
		last := &parts[len(parts)-1]
		switch step := step.(type) {
		case hcl.TraverseAttr:
			parts = append(parts, part{name: step.Name})
		case hcl.TraverseIndex:
			if len(parts)%2 != 0 || last.key != nil {
				return Address{}, invalid
			}
			if step.Key.Type() == cty.String {
				last.key = step.Key.AsString()
			} else if index, err := strconv.Atoi(step.Key.AsBigFloat().Text('f', -1)); err == nil {
				last.key = index
			} else {
				return Address{}, invalid
			}
		}
	}
	var modules []string
	for ; len(parts) > 2 && parts[0].name == "module"; parts = parts[2:] {
		modules = append(modules, "module."+parts[1].name+keyText(parts[1].key))
	}
	if len(parts) != 2 || parts[0].name == "module" {
		return Address{}, invalid
	}
	return Address{Module: strings.Join(modules, "."), Mode: Managed, Type: parts[0].name, Name: parts[1].name, Key: parts[1].key}, nil
}

// A Provider is the address of a provider's configuration.
type Provider struct {
	// Source is the registry address, or before Terraform 0.13 the bare name.
	Source string
	// Words tell the configuration from the root module's default one: its module, alias and key.
	Words []string
}

var providerAddress = regexp.MustCompile(`^((?:module\.[^.\[]+\.)*)provider(?:\["([^"]+)"\]|\.([^.\[]+))(?:\.([^.\[]+))?(?:\["?(.*?)"?\])?$`)

// ParseProvider reads an address such as provider["registry.opentofu.org/hashicorp/aws"].west.
func ParseProvider(text string) (Provider, error) {
	m := providerAddress.FindStringSubmatch(text)
	if m == nil {
		return Provider{}, fmt.Errorf("%q is not the address of a provider", text)
	}
	p := Provider{Source: m[2] + m[3], Words: Address{Module: m[1]}.Words()}
	for _, word := range m[4:] {
		if word != "" {
			p.Words = append(p.Words, word)
		}
	}
	return p, nil
}

// ProviderAddress returns the address of a configuration in the root module. Alias may be empty.
func ProviderAddress(source, alias string) string {
	return strings.TrimSuffix("provider["+strconv.Quote(source)+"]."+alias, ".")
}

// PerInstance reports whether a provider's address has a key, which a state holds on instances and not on their resource.
func PerInstance(provider string) bool {
	m := providerAddress.FindStringSubmatch(provider)
	return m != nil && m[4] != "" && strings.HasSuffix(provider, "]")
}
