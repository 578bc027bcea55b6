package docs

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
)

// Limits that keep an example from growing as it is evaluated.
const (
	maxCalls        = 4
	maxExponent     = 128
	maxConstantSize = 512
)

// functions are the pure ones that examples commonly use. None reads a file.
var functions = map[string]function.Function{
	"jsonencode": stdlib.JSONEncodeFunc,
	"concat":     stdlib.ConcatFunc,
	"merge":      stdlib.MergeFunc,
	"lower":      stdlib.LowerFunc,
	"upper":      stdlib.UpperFunc,
	"chomp":      stdlib.ChompFunc,
	"trimspace":  stdlib.TrimSpaceFunc,
}

// An evaluator turns the expressions of one example into plain values.
type evaluator struct {
	// constants holds var.NAME and local.NAME where they are literals.
	constants map[string]cty.Value
}

func newEvaluator(file *hclsyntax.Body) evaluator {
	e := evaluator{constants: map[string]cty.Value{}}
	define := func(name string, a *hclsyntax.Attribute) {
		if a == nil || len(a.Expr.Variables()) > 0 || a.SrcRange.End.Byte-a.SrcRange.Start.Byte > maxConstantSize || !cheap(a.Expr) {
			return
		}
		if v, diags := a.Expr.Value(nil); !diags.HasErrors() {
			e.constants[name] = v
		}
	}
	for _, b := range file.Blocks {
		switch {
		case b.Type == "variable" && len(b.Labels) == 1:
			define("var."+b.Labels[0], b.Body.Attributes["default"])
		case b.Type == "locals":
			for name, a := range b.Body.Attributes {
				define("local."+name, a)
			}
		}
	}
	return e
}

func (e evaluator) body(b *hclsyntax.Body) map[string]any {
	values := map[string]any{}
	for name, a := range b.Attributes {
		if v := e.value(a.Expr); v != nil {
			values[name] = v
		}
	}
	for _, nested := range b.Blocks {
		items, _ := values[nested.Type].([]any)
		values[nested.Type] = append(items, e.body(nested.Body))
	}
	return values
}

// value returns nil for an expression that means nothing outside Terraform.
func (e evaluator) value(expr hclsyntax.Expression) any {
	switch x := expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return e.value(x.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		if link, ok := linkOf(steps(x.Traversal)); ok {
			return link
		}
	case *hclsyntax.TupleConsExpr:
		items := []any{}
		for _, item := range x.Exprs {
			if v := e.value(item); v != nil {
				items = append(items, v)
			}
		}
		return items
	case *hclsyntax.ObjectConsExpr:
		members := map[string]any{}
		for _, item := range x.Items {
			if key, ok := e.value(item.KeyExpr).(string); ok {
				if v := e.value(item.ValueExpr); v != nil {
					members[key] = v
				}
			}
		}
		return members
	}
	if !cheap(expr) {
		return nil
	}
	v, diags := expr.Value(&hcl.EvalContext{Functions: functions, Variables: e.scope(expr.Variables())})
	if diags.HasErrors() {
		return nil
	}
	return plainValue(v)
}

// steps returns the names in a traversal, without indexes.
func steps(t hcl.Traversal) []string {
	names := []string{t.RootName()}
	for _, step := range t[1:] {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			names = append(names, attr.Name)
		}
	}
	return names
}

func linkOf(names []string) (Link, bool) {
	dataSource := names[0] == "data"
	if dataSource {
		names = names[1:]
	}
	if len(names) < 3 || slices.Contains([]string{"var", "local", "module", "each", "count", "path"}, names[0]) {
		return Link{}, false
	}
	return Link{Address{naming.Key{Resource: names[0], DataSource: dataSource}, names[1]}, strings.Join(names[2:], ".")}, true
}

// scope gives each variable its constant value, or else a placeholder,
// so that a policy with one unknown name in it survives.
func (e evaluator) scope(variables []hcl.Traversal) map[string]cty.Value {
	paths := make([][]string, len(variables))
	for i, t := range variables {
		paths[i] = steps(t)
	}
	return e.members(paths, 0)
}

func (e evaluator) members(paths [][]string, depth int) map[string]cty.Value {
	groups := map[string][][]string{}
	for _, p := range paths {
		if len(p) > depth {
			groups[p[depth]] = append(groups[p[depth]], p)
		}
	}
	members := make(map[string]cty.Value, len(groups))
	for name, group := range groups {
		first := group[0]
		switch constant, ok := e.constants[first[0]+"."+name]; {
		case ok && depth == 1:
			members[name] = constant
		case len(first) == depth+1:
			members[name] = cty.StringVal(placeholder(strings.Join(first, ".")))
		default:
			members[name] = cty.ObjectVal(e.members(group, depth+1))
		}
	}
	return members
}

// cheap reports whether expr's value is about as large as its text.
func cheap(expr hclsyntax.Expression) bool {
	ok, calls := true, 0
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics { // The callback reports nothing.
		switch x := n.(type) {
		case *hclsyntax.ForExpr:
			ok = false
		case *hclsyntax.FunctionCallExpr:
			calls++
		case *hclsyntax.BinaryOpExpr:
			// Arithmetic converts strings, which can spell any exponent.
			ok = ok && isNumber(x.LHS) && isNumber(x.RHS)
		case *hclsyntax.UnaryOpExpr:
			ok = ok && isNumber(x.Val)
		case *hclsyntax.LiteralValueExpr:
			if x.Val.Type() == cty.Number && x.Val.IsKnown() {
				exponent := x.Val.AsBigFloat().MantExp(nil)
				ok = ok && max(exponent, -exponent) <= maxExponent
			}
		}
		return nil
	})
	return ok && calls <= maxCalls
}

func isNumber(expr hclsyntax.Expression) bool {
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.Type() == cty.Number
}

func plainValue(v cty.Value) any {
	switch t := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number && !v.AsBigFloat().IsInf():
		return json.Number(v.AsBigFloat().Text('f', -1))
	case t.IsObjectType() || t.IsMapType():
		members := map[string]any{}
		for name, member := range v.AsValueMap() {
			if value := plainValue(member); value != nil {
				members[name] = value
			}
		}
		return members
	case v.CanIterateElements():
		items := []any{}
		for _, item := range v.AsValueSlice() {
			if value := plainValue(item); value != nil {
				items = append(items, value)
			}
		}
		return items
	default:
		return nil
	}
}
