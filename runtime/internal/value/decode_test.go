package value

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/schema"
)

// specDecoder takes a Secret reference for the Secret's own text.
var specDecoder = Decoder{Secret: func(_ *schema.Field, ref any) (any, error) {
	if text, ok := ref.(string); ok {
		return Raw(strings.ReplaceAll(text, "BINARY", "\xff")), nil
	}
	return Resolved{ref}, nil
}}

var decodeCases = map[string]struct{ spec, want string }{
	"empty is not unset":       {`{"name":"","groups":[],"tags":{}}`, `{"name":"","groups":[],"tags":{}}`},
	"null is unset":            {`{"name":null,"rule":null}`, `{}`},
	"sets drop repeats":        {`{"groups":["b","a","b"]}`, `{"groups":["a","b"]}`},
	"exponent":                 {`{"size":1.5e3}`, `{"size":1500}`},
	"mapped scalars":           {`{"port":"80","code":7}`, `{"port":80,"code":"7"}`},
	"mapped shapes":            {`{"alias":["a"],"listener":{"fromPort":1}}`, `{"alias":"a","listener":[{"from_port":1}]}`},
	"an empty list of one":     {`{"alias":[]}`, `{}`},
	"references are skipped":   {`{"vpcId":"v","vpcIdRef":{},"vpcIdSelector":{}}`, `{"vpc_id":"v"}`},
	"dynamic elements unify":   {`{"mixed":["a",1]}`, `{"mixed":["a","1"]}`},
	"a secret keeps its space": {`{"passwordSecretRef":" p\n"}`, `{"password":" p\n"}`},
	"a secret number":          {`{"pinSecretRef":"1234\n"}`, `{"pin":1234}`},
	"a secret as JSON":         {`{"loginsSecretRef":"[{\"userName\":\"u\"}]"}`, `{"logins":[{"user_name":"u"}]}`},
	"secrets in elements": {
		`{"rule":[{"tokenSecretRef":"one"},{"tokenSecretRef":"two"}]}`,
		`{"rule":[{"token":"one"},{"token":"two"}]}`,
	},
}

func TestDecode(t *testing.T) {
	for name, c := range decodeCases {
		t.Run(name, func(t *testing.T) {
			got, err := specDecoder.Decode(server, server.Cty(), parse(t, c.spec))
			if err != nil {
				t.Fatal(err)
			}
			expectState(t, got, c.want)
		})
	}
}

func TestDecodeNamesTheFieldAndNeverTheValue(t *testing.T) {
	for spec, want := range map[string]string{
		`{"size":"hunter2"}`:                    "size: a finite number of sensible size is needed",
		`{"size":1e999999999}`:                  "size: a finite number of sensible size is needed",
		`{"size":"Inf"}`:                        "size: a finite number of sensible size is needed",
		`{"enabled":"hunter2"}`:                 "enabled: true or false is needed",
		`{"rule":[{},{"fromPort":[]}]}`:         "rule[1].fromPort: a number is needed, not a list",
		`{"tags":{"a.b":{}}}`:                   "tags[a.b]: a string is needed, not an object",
		`{"rule":[{"from_port":1}]}`:            "rule[0].from_port: unknown field; did you mean fromPort?",
		`{"id":"hunter2"}`:                      "id: unknown field",
		`{"legacy":"hunter2"}`:                  "legacy: unknown field",
		`{"password":"hunter2"}`:                "password: the value is secret: use passwordSecretRef",
		`{"passwordSecretRef":"BINARY"}`:        "passwordSecretRef: the value is binary, and Terraform takes only UTF-8 text: store it encoded",
		`{"loginsSecretRef":"hunter2"}`:         "loginsSecretRef: invalid JSON at byte 1",
		`{"alias":["a","b"]}`:                   "alias: at most one item is allowed",
		`{"pair":["a"]}`:                        "pair: exactly 2 items are needed",
		`{"mixed":["a",{"b":1}]}`:               "mixed: its elements must all have the same type",
		`{"listener":[{},{}]}`:                  "listener: at most 1 items are allowed",
		`{"anything":` + nestedLists(200) + `}`: "anything" + strings.Repeat("[0]", 129) + ": nested more than 128 levels deep",
	} {
		if _, err := specDecoder.Decode(server, server.Cty(), parse(t, spec)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", spec, err, want)
		}
	}
}

func nestedLists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestEncode(t *testing.T) {
	const state = `{"id":"i","legacy":"l","code":"no number","password":"p","key_wo":"k","name":"?","size":1e400,
		"groups":["a",null],"pair":[null,1],"anything":{"a":null},"listener":[{"from_port":1,"token":"t"}]}`
	const shared = `"groups":["a"],"pair":[null,1],"anything":{"a":null},"rule":[],"ingress":[],"options":{}`
	byName := func(f *schema.Field, _ cty.Value) any { return f.Name }
	for want, encoder := range map[string]Encoder{
		`"id":"i","listener":{"fromPort":1}`: {View: Status},
		`"listener":{"fromPort":1}`:          {View: Status, Hide: func(text string) bool { return text == "i" }},
		`"passwordSecretRef":"password","keyWoSecretRef":"key_wo","listener":{"fromPort":1,"tokenSecretRef":"token"}`: {Secret: byName},
		`"id":"i","password":"p","keyWo":"k","listener":{"fromPort":1,"token":"t"}`:                                   {View: Whole},
	} {
		expect[any](t, encoder.Object(server, stateOf(t, state)), parse(t, "{"+want+","+shared+"}"))
	}
}

func TestEncodeAt(t *testing.T) {
	v := stateOf(t, `{"port":80,"data":{"k":"v"},"rule":[{"from_port":1,"token":"t"}]}`)
	for path, want := range map[string]string{"port": `"80"`, "rule.0": `{"fromPort":1}`, "rule.0.token": "null", "data.k": "null", "nothing": "null"} {
		expect(t, Encoder{View: Status}.At(server, pathOf(path), pathOf(path).Get(v)), parse(t, want))
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range decodeCases {
		f.Add(c.spec)
	}
	ty := server.Cty()
	f.Fuzz(func(t *testing.T, text string) {
		data, err := ParseObject([]byte(text))
		if err != nil {
			return
		}
		v, err := specDecoder.Decode(server, ty, data)
		if err != nil {
			return
		}
		if _, err := msgpack.Marshal(Propose(server, v, v), ty); err != nil {
			t.Errorf("the value does not fit its type: %v", err)
		}
		if _, err := json.Marshal(Encoder{View: Status}.Object(server, v)); err != nil {
			t.Errorf("the status is not JSON: %v", err)
		}
	})
}
