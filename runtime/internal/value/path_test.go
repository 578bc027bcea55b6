package value

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

var pathCases = []struct{ text, path, name string }{
	{"rule[1].fromPort", "rule.1.from_port", "rule[1].fromPort"},
	{"rule[*].from_port", "rule.*.from_port", "rule[*].fromPort"},
	{"listener.fromPort", "listener.0.from_port", "listener.fromPort"},
	{"listener[0].fromPort", "listener.0.from_port", "listener.fromPort"},
	{"alias[0]", "alias", "alias[0]"},
	{"tags[example.org/team]", "tags.example.org/team", "tags[example.org/team]"},
	{"anything.a[2]", "anything.a.2", "anything.a[2]"},
	{"dataSecretRef.key", "data.key", "dataSecretRef"},
}

func resolve(text string) (Path, error) {
	steps, err := SplitPath(text)
	if err != nil {
		return nil, err
	}
	return Resolve(server, steps)
}

func TestPathsResolveAndSpell(t *testing.T) {
	for _, c := range pathCases {
		path, err := resolve(c.text)
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		expect(t, dotted(path), c.path)
		expect(t, path.Name(server), c.name)
	}
}

func TestBadPaths(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "empty",
		"rule[0":                        "unterminated",
		"nothing":                       "there is no field nothing",
		"rule.fromPort":                 "an index such as [0] is needed",
		"name.first":                    "follows a string",
		strings.Repeat("a.", 200) + "a": "too long",
	} {
		if _, err := resolve(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestPathsInValues(t *testing.T) {
	const state = `{"rule":[{"from_port":1}],"health":"?"}`
	v := stateOf(t, state)
	seven := func(cty.Value) cty.Value { return cty.NumberIntVal(7) }
	expectState(t, pathOf("rule.0.from_port").Replace(v, seven), `{"rule":[{"from_port":7}],"health":"?"}`)
	expectState(t, pathOf("rule.1.from_port").Replace(v, seven), state)
	expect(t, pathOf("rule.-1").Get(v).IsNull(), true)
	expect(t, pathOf("health.token").Get(v).IsKnown(), false)
	expect(t, dotted(pathOf("ingress.0.token").UpToSet(server)), "ingress")
	for path, want := range map[string]string{"rule.0.from_port": "", "rule.0.token": "rule.0.token", "ingress.0.token": "ingress", "tags.a": "tags"} {
		unset, _ := pathOf(path).Unset(server, v)
		expect(t, dotted(unset), want)
	}
}

func FuzzPath(f *testing.F) {
	for _, c := range pathCases {
		f.Add(c.text)
	}
	prior := stateOf(f, `{"rule":[{"from_port":1}],"listener":[{}],"tags":{"a":"1"},"anything":{"a":[1]},"pair":["a",1],"mixed":[1],"routes":{"a":{}}}`)
	config := stateOf(f, `{"rule":[{},{}],"ingress":[{}],"anything":{"a":["b"]},"pair":["b",2],"mixed":["a","b"],"health":"?"}`)
	f.Fuzz(func(t *testing.T, text string) {
		path, err := resolve(text)
		if err != nil {
			return
		}
		if path.Name(server) == "" {
			t.Error("the path has no name")
		}
		path.Unset(server, config)
		Encoder{}.At(server, path, path.Get(prior))
		if errs := Keep(server, config, prior, path).Type().TestConformance(server.Cty()); errs != nil {
			t.Errorf("keeping the path changes the type: %v", errs)
		}
	})
}
