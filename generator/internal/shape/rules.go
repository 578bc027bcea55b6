package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

// The API server refuses a CRD whose rules might cost too much, and costs an
// unbounded list as the million items that fit in a request. Estimates here err
// high. What gets no rule is still checked by the provider, at reconcile time.
const (
	ruleBudget = 9_900_000
	crdBudget  = 95_000_000
	// baseCost covers the clauses over managementPolicies and valuesFrom.
	baseCost       = 10_000
	unboundedItems = 1 << 20
	// compareCost is that of comparing two unbounded values.
	compareCost = 400_000
	// maxNestedRules bounds the time that the API server spends compiling one CRD.
	maxNestedRules = 24
)

// writes holds if the policies allow a create or an update. Four distinct
// policies always include one, and indexing them costs little, where "in" is costed as unbounded.
const writes = "[0, 1, 2, 3].exists(i, i < size(self.managementPolicies) && self.managementPolicies[i] in ['*', 'Create', 'Update'])"

const replaceable = "has(self.lifecycle) && has(self.lifecycle.replacement) && self.lifecycle.replacement == 'Allow'"

var celReserved = strings.Fields("true false null in as break const continue else for function if import let loop package namespace return var void while")

// A ruleSet collects the rules of one spec within the budget.
type ruleSet struct {
	rules      []Rule
	cost       int
	dataSource bool
}

func specRules(body *schema.Type, dataSource bool) []Rule {
	var paths [][]*schema.Field
	body.Walk(func(path []*schema.Field) bool {
		f := path[len(path)-1]
		if !f.InSpec() || !visibleToCEL(f) {
			return false
		}
		if f.Required || f.Hints != nil {
			paths = append(paths, slices.Clone(path))
		}
		return isBlockLike(f)
	})
	slices.SortStableFunc(paths, func(a, b []*schema.Field) int { return len(a) - len(b) })

	s := ruleSet{dataSource: dataSource}
	nested := 0
	for _, path := range paths {
		f := path[len(path)-1]
		if f.Required && (len(path) == 1 || nested < maxNestedRules) && s.require(path) && len(path) > 1 {
			nested++
		}
		if f.Hints != nil && !slices.ContainsFunc(path[:len(path)-1], model.IsList) {
			s.forbidChange(path)
			s.forbidConflicts(body, path)
		}
	}
	return s.rules
}

// visibleToCEL reports whether a rule can name f. It cannot name a property
// that starts with a digit, or one without a type.
func visibleToCEL(f *schema.Field) bool {
	inner := f.Innermost().Kind
	return property(f)[0] > '9' && (f.Secret() || inner != schema.Dynamic && inner != schema.Tuple)
}

// isBlockLike reports whether f is a typed object or a list of them.
func isBlockLike(f *schema.Field) bool {
	return !f.Secret() && !f.Opaque && (f.Kind == schema.Object || f.Kind.Sequence() && f.Elem.Kind == schema.Object)
}

// property returns the name by which the spec sets f.
func property(f *schema.Field) string {
	if f.Secret() {
		return f.SecretRef
	}
	return f.JSON
}

func member(object, name string) string {
	if slices.Contains(celReserved, name) {
		return object + ".__" + name + "__"
	}
	return object + "." + name
}

func (s *ruleSet) add(cost int, message string, alternatives ...string) bool {
	cost += baseCost
	rule := Rule{Rule: strings.Join(alternatives, " || "), Message: message}
	if cost > ruleBudget || s.cost+cost > crdBudget || slices.Contains(s.rules, rule) {
		return false
	}
	s.rules, s.cost = append(s.rules, rule), s.cost+cost
	return true
}

// require adds the rule for a required field, and reports whether it fits.
func (s *ruleSet) require(path []*schema.Field) bool {
	top := path[0]
	present, cost := presence("self.forProvider", 2, path)
	alternatives := []string{present}
	if !s.dataSource {
		// A nested field may come from initProvider, so a block there waives the rule.
		initial, _ := presence("self.initProvider", 2, path[:1])
		alternatives = append(alternatives, "has(self.initProvider) && ("+initial+")")
	}
	filled := fmt.Sprintf("v.toField.startsWith('%s')", top.JSON)
	if top.Kind.Scalar() && !top.Listed {
		filled = fmt.Sprintf("v.toField == '%s'", top.JSON)
	}
	alternatives = append(alternatives, "has(self.valuesFrom) && self.valuesFrom.exists(v, "+filled+")")
	if !s.dataSource {
		alternatives = append(alternatives, "!"+writes)
	}
	return s.add(cost, display(path)+" is a required parameter", alternatives...)
}

// presence returns the test that object, whose expression costs reach, sets the
// last field of path wherever it has that field's parent, and the test's cost.
func presence(object string, reach int, path []*schema.Field) (string, int) {
	f := path[0]
	inner := member(object, property(f))
	if len(path) == 1 {
		tests := []string{"has(" + inner + ")"}
		if r := f.Reference; r != nil {
			tests = append(tests, "has("+member(object, r.Ref)+")", "has("+member(object, r.Selector)+")")
		}
		return strings.Join(tests, " || "), len(tests) * (reach + 1)
	}
	own := 2*reach + 4
	if !model.IsList(f) {
		test, cost := presence(inner, reach+1, path[1:])
		return "!has(" + inner + ") || " + test, own + cost
	}
	items := unboundedItems
	if f.Listed {
		items = 1
	} else if f.MaxItems > 0 {
		items = min(f.MaxItems, items)
	}
	const loopCost = 3
	test, cost := presence("x", 1, path[1:])
	return fmt.Sprintf("!has(%s) || %s.all(x, %s)", inner, inner, test), min(own+items*(loopCost+cost), ruleBudget)
}

func display(path []*schema.Field) string {
	var out strings.Builder
	out.WriteString("spec.forProvider")
	for i, f := range path {
		out.WriteString("." + property(f))
		if i < len(path)-1 && model.IsList(f) {
			out.WriteString("[*]")
		}
	}
	return out.String()
}

// access returns the test that spec sets the field at a path without lists, and the field's expression.
func access(spec string, path []*schema.Field) (isSet, value string) {
	value = spec + ".forProvider"
	tests := make([]string, len(path))
	for i, f := range path {
		value = member(value, property(f))
		tests[i] = "has(" + value + ")"
	}
	return strings.Join(tests, " && "), value
}

// forbidChange keeps a ForceNew value from changing. Setting or unsetting it is
// left to the plan, because late initialisation and references set fields too.
func (s *ruleSet) forbidChange(path []*schema.Field) {
	f := path[len(path)-1]
	if !f.Hints.ForceNew || s.dataSource || f.Secret() || !f.Innermost().Kind.Scalar() {
		return
	}
	isSet, value := access("self", path)
	wasSet, old := access("oldSelf", path)
	s.add(compareCost, display(path)+" is immutable unless spec.lifecycle.replacement is Allow",
		"!("+isSet+" && "+wasSet+")", value+" == "+old, replaceable)
}

func (s *ruleSet) forbidConflicts(body *schema.Type, path []*schema.Field) {
	for _, dotted := range path[len(path)-1].Hints.ConflictsWith {
		other := resolve(body, dotted)
		if other == nil || slices.Equal(path, other) {
			continue
		}
		// Both fields usually name each other, and get one rule.
		a, b := path, other
		if display(b) < display(a) {
			a, b = b, a
		}
		first, _ := access("self", a)
		second, _ := access("self", b)
		s.add(0, display(a)+" conflicts with "+display(b), "!("+first+" && "+second+")")
	}
}

// resolve returns the fields along an SDK path such as network.0.cidr, or nil if a rule cannot reach its end.
func resolve(body *schema.Type, dotted string) []*schema.Field {
	var path []*schema.Field
	for name := range strings.SplitSeq(dotted, ".") {
		if name == "0" {
			continue
		}
		if n := len(path); n > 0 && (model.IsList(path[n-1]) || !isBlockLike(path[n-1])) {
			return nil
		}
		f := body.Innermost().Field(name)
		if f == nil || !f.InSpec() || !visibleToCEL(f) {
			return nil
		}
		path, body = append(path, f), &f.Type
	}
	return path
}
