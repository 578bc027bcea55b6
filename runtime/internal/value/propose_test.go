package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestPropose(t *testing.T) {
	for name, c := range map[string]struct{ prior, config, want string }{
		"computed values stay":  {`{"id":"i","zone":"z","name":"n"}`, `{}`, `{"id":"i","zone":"z"}`},
		"configuration wins":    {`{"zone":"z","tags":{"a":"1"}}`, `{"zone":"y","tags":{"b":"2"}}`, `{"zone":"y","tags":{"b":"2"}}`},
		"unknown stays unknown": {`{"zone":"z","rule":[{}]}`, `{"zone":"?","rule":"?"}`, `{"zone":"?","rule":"?"}`},
		"a removed block goes":  {`{"rule":[{"rule_id":"a"}]}`, `{}`, `{}`},
		"lists pair by index": {
			`{"rule":[{"from_port":1,"rule_id":"a"}]}`, `{"rule":[{"from_port":2},{"from_port":1}]}`,
			`{"rule":[{"from_port":2,"rule_id":"a"},{"from_port":1}]}`,
		},
		"maps pair by key": {
			`{"routes":{"a":{"rule_id":"a"},"b":{"rule_id":"b"}}}`, `{"routes":{"b":{},"c":{}}}`,
			`{"routes":{"b":{"rule_id":"b"},"c":{}}}`,
		},
		"sets pair by what is not computed": {
			`{"ingress":[{"from_port":1,"rule_id":"a"},{"from_port":2,"rule_id":"b"}]}`, `{"ingress":[{"from_port":2},{"from_port":3}]}`,
			`{"ingress":[{"from_port":2,"rule_id":"b"},{"from_port":3}]}`,
		},
		"a group keeps computed values":      {`{"options":{"from_port":1,"rule_id":"a"}}`, `{}`, `{"options":{"rule_id":"a"}}`},
		"a computed nested attribute stays":  {`{"health":{"rule_id":"a"}}`, `{}`, `{"health":{"rule_id":"a"}}`},
		"a configured nested attribute goes": {`{"health":{"from_port":1,"rule_id":"a"}}`, `{}`, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			expectState(t, Propose(server, stateOf(t, c.prior), stateOf(t, c.config)), c.want)
		})
	}
}

func TestNormalize(t *testing.T) {
	v := stateOf(t, `{"key_wo":"k","password":"p","groups":[]}`)
	nulls := map[string]cty.Value{}
	for _, block := range []string{"rule", "ingress", "options"} {
		nulls[block] = cty.NullVal(v.GetAttr(block).Type())
	}
	expectState(t, Normalize(server, With(v, nulls)), `{"password":"p","groups":[]}`)
}

func TestKeep(t *testing.T) {
	const twoRules = `[{"from_port":1},{"from_port":2}]`
	for name, c := range map[string]struct{ path, prior, config, want string }{
		"a scalar":                  {"size", `{"size":1,"name":"a"}`, `{"size":2,"name":"b"}`, `{"size":1,"name":"b"}`},
		"not what is read-only":     {"id", `{"id":"i"}`, `{}`, `{}`},
		"not what is computed":      {"zone", `{"zone":"z"}`, `{}`, `{}`},
		"not what is write-only":    {"key_wo", `{}`, `{"key_wo":"k"}`, `{"key_wo":"k"}`},
		"a key that was added":      {"tags.a", `{"tags":{"a":"1","b":"1"}}`, `{}`, `{"tags":{"a":"1"}}`},
		"a key that was removed":    {"tags.a", `{}`, `{"tags":{"a":"1"}}`, `{}`},
		"one element":               {"rule.1.from_port", `{"rule":` + twoRules + `}`, `{"rule":[{},{}]}`, `{"rule":[{},{"from_port":2}]}`},
		"every element":             {"rule.*.from_port", `{"rule":` + twoRules + `}`, `{"rule":[{},{},{}]}`, `{"rule":[{"from_port":1},{"from_port":2},{}]}`},
		"a whole set":               {"ingress", `{"ingress":` + twoRules + `}`, `{}`, `{"ingress":` + twoRules + `}`},
		"the lone element of a set": {"ingress.0.from_port", `{"ingress":[{"from_port":1}]}`, `{"ingress":[{"from_port":5}]}`, `{"ingress":[{"from_port":1}]}`},
		"no other element of a set": {"ingress.0.from_port", `{"ingress":` + twoRules + `}`, `{"ingress":[{"from_port":5}]}`, `{"ingress":[{"from_port":5}]}`},
		"inside a dynamic value":    {"anything.a.0", `{"anything":{"a":["x"]}}`, `{"anything":{"a":[1,2]}}`, `{"anything":{"a":["x",2]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			expectState(t, Keep(server, stateOf(t, c.config), stateOf(t, c.prior), pathOf(c.path)), c.want)
		})
	}
}

func TestOverlay(t *testing.T) {
	base := `{"id":"i","name":"a","tags":{"a":"1"},"rule":[{"rule_id":"r"}],"ingress":[{"rule_id":"s"}],"routes":{"k":{"rule_id":"m"}}}`
	top := `{"name":"b","tags":{"b":"2"},"rule":[{"token":"t"}],"routes":{"k":{"token":"u"}}}`
	expectState(t, Overlay(server, stateOf(t, base), stateOf(t, top)),
		`{"id":"i","name":"b","tags":{"b":"2"},"rule":[{"rule_id":"r","token":"t"}],"ingress":[{"rule_id":"s"}],"routes":{"k":{"rule_id":"m","token":"u"}}}`)
}

func TestMissing(t *testing.T) {
	for config, want := range map[string]string{
		`{}`: "",
		`{"rule":[{"from_port":"?"},{}],"ingress":"?"}`: "rule.1.from_port",
		`{"options":{"token":"t"},"routes":{"k":{}}}`:   "options.from_port routes.k.from_port",
	} {
		expect(t, dotted(Missing(server, stateOf(t, config))...), want)
	}
}

func TestDiff(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"order in a set":        {`{"groups":["a","b"]}`, `{"groups":["b","a"]}`, ""},
		"empty against unset":   {`{}`, `{"groups":[]}`, "groups"},
		"the last digit":        {`{"size":9007199254740993}`, `{"size":9007199254740992}`, "size"},
		"unknown":               {`{"id":"i"}`, `{"id":"?"}`, "id"},
		"keys":                  {`{"tags":{"a":"1","b":"1"}}`, `{"tags":{"b":"1","c":"1"}}`, "tags.a tags.c"},
		"not a secret's keys":   {`{"data":{"a":"1"}}`, `{"data":{"a":"2"}}`, "data"},
		"paired elements":       {`{"rule":[{},{"from_port":1}]}`, `{"rule":[{},{"from_port":2}]}`, "rule.1.from_port"},
		"lists of two lengths":  {`{"rule":[{}]}`, `{"rule":[{},{}]}`, "rule"},
		"a lone set element":    {`{"ingress":[{"from_port":1}]}`, `{"ingress":[{"from_port":2}]}`, "ingress.0.from_port"},
		"inside dynamic values": {`{"anything":{"a":[1,"x"]}}`, `{"anything":{"a":[1,2]}}`, "anything.a.1"},
	} {
		t.Run(name, func(t *testing.T) {
			var paths []Path
			for _, change := range Diff(server, stateOf(t, c.before), stateOf(t, c.after)) {
				paths = append(paths, change.Path)
			}
			expect(t, dotted(paths...), c.want)
		})
	}
}
