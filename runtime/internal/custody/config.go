package custody

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/minimal"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// A File is one file of a Terraform module.
type File struct {
	Name    string
	Mode    fs.FileMode
	Content []byte
}

// A module is Terraform configuration being written.
type module struct {
	providers, resources, variables, values *hclwrite.File
	requirements                            *hclwrite.Body
	// configured has the provider blocks by name and alias, and declared the variables.
	configured map[string]*manifest.Settings
	declared   map[string]bool
	items      map[kube.Ref]*exported
	reducer    minimal.Reducer
}

func configure(ctx context.Context, in *inspector, items []*exported) ([]File, error) {
	m := &module{
		providers: hclwrite.NewFile(), resources: hclwrite.NewFile(), variables: hclwrite.NewFile(), values: hclwrite.NewFile(),
		configured: map[string]*manifest.Settings{}, declared: map[string]bool{}, items: map[kube.Ref]*exported{},
	}
	versions := hclwrite.NewFile()
	m.requirements = versions.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	for _, it := range items {
		var err error
		if it.assessment, err = in.inspect(ctx, it.Managed); err == nil {
			err = in.Configure(ctx, it.Managed, it.assessment)
		}
		if err == nil {
			err = m.provider(it, it.assessment.Settings)
		}
		if err != nil {
			return nil, blame(it.Managed, err)
		}
		m.items[it.Owner().Ref] = it
	}
	for _, it := range items {
		if err := m.resource(ctx, it); err != nil {
			return nil, blame(it.Managed, err)
		}
	}
	files := []File{
		{"versions.tf", document.Public, versions.Bytes()},
		{"providers.tf", document.Public, m.providers.Bytes()},
		{"main.tf", document.Public, m.resources.Bytes()},
	}
	if len(m.declared) > 0 {
		files = append(files, File{"variables.tf", document.Public, m.variables.Bytes()}, File{"secrets.auto.tfvars", document.Private, m.values.Bytes()})
	}
	return files, nil
}

func appendBlock(file *hclwrite.File, kind string, labels ...string) *hclwrite.Body {
	block := file.Body().AppendNewBlock(kind, labels)
	file.Body().AppendNewline()
	return block.Body()
}

func (m *module) provider(user *exported, settings *manifest.Settings) error {
	d, alias := user.Kind.Project.Descriptor, aliasOf(user.Object)
	name := strings.TrimSuffix(d.Name+"_"+alias, "_")
	if earlier := m.configured[name]; earlier != nil {
		if !slices.Equal(earlier.Settings, settings.Settings) {
			return errors.New("its ProviderConfig has the name of another with other settings: export the two scopes apart")
		}
		return nil
	}
	m.configured[name] = settings
	requirement := map[string]cty.Value{"source": cty.StringVal(user.source)}
	if d.Version != "" {
		requirement["version"] = cty.StringVal(d.Version)
	}
	m.requirements.SetAttributeValue(d.Name, cty.ObjectVal(requirement))

	body := appendBlock(m.providers, "provider", d.Name)
	if alias != "" {
		body.SetAttributeValue("alias", cty.StringVal(alias))
	}
	v, err := msgpack.Unmarshal(settings.Settings, d.Config.Cty())
	if err != nil {
		return err
	}
	w := writer{module: m, owner: name, secret: func(_ value.Path, v cty.Value) bool {
		text, _ := value.Text(v)
		return settings.Secrets.Redact(text) != text
	}}
	w.body(body, nil, d.Config, v)
	return nil
}

func (m *module) resource(ctx context.Context, it *exported) error {
	a := it.assessment
	t := a.Resource.Type
	d, err := a.Desired(ctx)
	if err != nil {
		return err
	}
	// A spec that has never been enforced need not describe the resource.
	config := cty.UnknownAsNull(a.Config(d))
	if a.File.Origin != "" || !a.Policy.ShouldUpdate() {
		config = m.reducer.Reduce(ctx, a.Resource, a.Current.Value).Config
	} else if f := t.Body.Field("id"); f != nil && f.Computed {
		config = value.With(config, map[string]cty.Value{f.Name: cty.NullVal(config.GetAttr(f.Name).Type())})
	}

	body := appendBlock(m.resources, "resource", it.address.Type, it.address.Name)
	if alias := aliasOf(it.Object); alias != "" {
		body.SetAttributeRaw("provider", traversal(it.Kind.Project.Descriptor.Name, alias))
	}
	private := manifest.PrivatePaths(t.Body, it.Object)
	w := writer{module: m, owner: it.address.Type + "_" + it.address.Name, references: m.references(it)}
	w.secret = func(path value.Path, _ cty.Value) bool { return slices.ContainsFunc(private, path.HasPrefix) }
	w.body(body, nil, t.Body, config)

	var ignored []hclwrite.Tokens
	for _, path := range d.Ignored {
		if f := t.Body.Field(path[0]); f.InSpec() {
			ignored = append(ignored, ignoredPath(t.Body, path))
		}
	}
	if ignored != nil {
		body.AppendNewBlock("lifecycle", nil).Body().SetAttributeRaw("ignore_changes", hclwrite.TokensForTuple(ignored))
	}
	return nil
}

func traversal(root string, names ...string) hclwrite.Tokens {
	steps := hcl.Traversal{hcl.TraverseRoot{Name: root}}
	for _, name := range names {
		steps = append(steps, hcl.TraverseAttr{Name: name})
	}
	return hclwrite.TokensForTraversal(steps)
}

// ignoredPath spells as much of a path as ignore_changes can take.
func ignoredPath(t *schema.Type, path value.Path) hclwrite.Tokens {
	var steps hcl.Traversal
	for _, step := range path.UpToSet(t) {
		index, err := strconv.Atoi(step)
		switch {
		case step == value.Wildcard:
			return hclwrite.TokensForTraversal(steps)
		case steps == nil:
			steps = append(steps, hcl.TraverseRoot{Name: step})
		case t.Kind == schema.Object:
			steps = append(steps, hcl.TraverseAttr{Name: step})
		case t.Kind != schema.Map && err == nil:
			steps = append(steps, hcl.TraverseIndex{Key: cty.NumberIntVal(int64(index))})
		default:
			steps = append(steps, hcl.TraverseIndex{Key: cty.StringVal(step)})
		}
		t, _ = value.Step(t, step)
	}
	return hclwrite.TokensForTraversal(steps)
}

type referring struct {
	field *schema.Field
	text  string
}

// references returns an expression for each value that the spec takes from another exported resource.
func (m *module) references(it *exported) map[referring]hclwrite.Tokens {
	found := map[referring]hclwrite.Tokens{}
	spec, _ := value.ParseObject(it.Object.Spec.ForProvider)
	// The visit never fails.
	_ = manifest.EachField(it.assessment.Resource.Body, spec, func(f *schema.Field, parent map[string]any) error {
		if f.Reference == nil {
			return nil
		}
		refs, many := parent[f.Reference.Ref].([]any)
		if !many {
			refs = []any{parent[f.Reference.Ref]}
		}
		for _, ref := range refs {
			entries, _ := ref.(map[string]any)
			for _, target := range f.Reference.Targets {
				if kind := it.Kind.Project.Resource(target.Resource); kind != nil && entries != nil {
					m.items[kind.Owner(it.Object.Namespace, fmt.Sprint(entries["name"])).Ref].offer(f, target, found)
				}
			}
		}
		return nil
	})
	return found
}

// offer adds the expression for the value that a reference to the item takes, if it is a top-level attribute.
func (it *exported) offer(f *schema.Field, target schema.Target, to map[referring]hclwrite.Tokens) {
	if it == nil {
		return
	}
	t := it.assessment.Resource.Type
	candidates := []string{"id", t.ExternalName.Field}
	if target.Path != "" {
		candidates = []string{target.Path}
	}
	for _, name := range candidates {
		if source := value.FieldNamed(t.Body, name); source != nil && !source.Secret() {
			if text, _ := value.Text(it.assessment.Current.Value.GetAttr(source.Name)); text != "" {
				to[referring{f, text}] = traversal(it.address.Type, it.address.Name, source.Name)
			}
		}
	}
}

// A writer turns one block's value into HCL.
type writer struct {
	*module
	// owner starts the names of its variables.
	owner string
	// secret says which values are secret although the schema does not.
	secret     func(value.Path, cty.Value) bool
	references map[referring]hclwrite.Tokens
}

func (w writer) body(out *hclwrite.Body, at value.Path, t *schema.Type, v cty.Value) {
	for _, f := range t.Fields {
		if x := v.GetAttr(f.Name); !f.IsBlock() && !x.IsNull() && f.Configurable() {
			out.SetAttributeRaw(f.Name, w.expression(at.Child(f.Name), f, &f.Type, x))
		}
	}
	for _, f := range t.Fields {
		switch x := v.GetAttr(f.Name); {
		case !f.IsBlock() || x.IsNull():
		case f.Elem == nil:
			w.body(out.AppendNewBlock(f.Name, nil).Body(), at.Child(f.Name), &f.Type, x)
		default:
			value.Elements(x, func(key string, elem cty.Value) {
				var labels []string
				if f.Kind == schema.Map {
					labels = []string{key}
				}
				w.body(out.AppendNewBlock(f.Name, labels).Body(), at.Child(f.Name).Child(key), f.Elem, elem)
			})
		}
	}
}

// expression spells a value of type t, which is that of the field f or lies within it.
func (w writer) expression(at value.Path, f *schema.Field, t *schema.Type, v cty.Value) hclwrite.Tokens {
	text, scalar := value.Text(v)
	switch {
	case v.IsNull():
		return hclwrite.TokensForValue(v)
	case f.Secret() || w.secret(at, v):
		return w.variable(at, v)
	case scalar && w.references[referring{f, text}] != nil:
		return w.references[referring{f, text}]
	case t.Kind.Sequence():
		var items []hclwrite.Tokens
		value.Elements(v, func(key string, elem cty.Value) { items = append(items, w.expression(at.Child(key), f, t.Elem, elem)) })
		return hclwrite.TokensForTuple(items)
	case t.Kind == schema.Map || t.Kind == schema.Object:
		var entries []hclwrite.ObjectAttrTokens
		value.Elements(v, func(key string, elem cty.Value) {
			inner, member := value.Step(t, key)
			if member == nil {
				member = f
			} else if elem.IsNull() && f.Form == schema.NestedAttribute {
				return
			}
			entries = append(entries, hclwrite.ObjectAttrTokens{Name: hclwrite.TokensForValue(cty.StringVal(key)), Value: w.expression(at.Child(key), member, inner, elem)})
		})
		return hclwrite.TokensForObject(entries)
	default:
		return hclwrite.TokensForValue(v)
	}
}

func (w writer) variable(at value.Path, v cty.Value) hclwrite.Tokens {
	name := identifier(w.owner + "_" + strings.Join(at, "_"))
	for w.declared[name] {
		name += "_"
	}
	w.declared[name] = true
	appendBlock(w.variables, "variable", name).SetAttributeValue("sensitive", cty.True)
	w.values.Body().SetAttributeValue(name, v)
	return traversal("var", name)
}
