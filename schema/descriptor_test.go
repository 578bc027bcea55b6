package schema

import (
	"strings"
	"testing"
)

func kindWith(fields string) string {
	return `{"schema":{"body":{"type":"object","fields":[` + fields + `]}}}`
}

var badKinds = map[string]string{
	`{}`:                                    "has no schema",
	`{"schema":{"body":{"type":"string"}}}`: "not an object",
	`{"schema":{"body":{"type":"object"},"identity":{}}}`:     "not an object",
	`{"schema":{"body":{"type":"object"}},"versions":[null]}`: "a version is null",
	kindWith(`null`): "fields are missing",
	kindWith(`{"name":"b","type":"bool"},{"name":"a","type":"bool"}`): "out of order",
	kindWith(`{"name":"a","type":"list"}`):                            "field a: a type is missing",
	kindWith(`{"name":"a","type":"text"}`):                            `field a: unknown type "text"`,
	kindWith(`{"name":"a","type":"bool","elem":{"type":"bool"}}`):     "parts of another type",
	kindWith(`{"name":"a","type":"bool","form":"group"}`):             "holds no object",
	kindWith(`{"name":"a","type":"bool","single":true}`):              "its one element",
	kindWith(`{"name":"a","type":"bool","reference":{}}`):             "no target",
}

func TestDecodeKindRefuses(t *testing.T) {
	for descriptor, want := range badKinds {
		_, err := DecodeKind([]byte(descriptor))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), "run ramjet generate") {
			t.Errorf("%s: got %v, want %s", descriptor, err, want)
		}
	}
}

func TestDecodeDescriptor(t *testing.T) {
	d, err := DecodeDescriptor([]byte(`{"format":1,"root":"a.io","namespacedRoot":"a.m.io","config":{"type":"object"}}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := d.APIGroup(Cluster, "") + " " + d.APIGroup(Namespaced, "ec2"); got != "a.io ec2.a.m.io" {
		t.Errorf("the groups are %s", got)
	}
	for _, bad := range []string{`{"format":2,"config":{"type":"object"}}`, `{"format":1}`, `{"format":1,"config":{"type":"list"}}`} {
		if _, err := DecodeDescriptor([]byte(bad)); err == nil || !strings.Contains(err.Error(), "run ramjet generate") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func FuzzDecodeDescriptors(f *testing.F) {
	f.Add(`{"format":1,"config":{"type":"object"}}`)
	f.Add(kindWith(`{"name":"a","type":"tuple","elems":[{"type":"set","elem":{"type":"object"}}]}`))
	for descriptor := range badKinds {
		f.Add(descriptor)
	}
	f.Fuzz(func(t *testing.T, descriptor string) {
		var body *Type
		if k, err := DecodeKind([]byte(descriptor)); err == nil {
			body = k.Schema.Body
		} else if d, err := DecodeDescriptor([]byte(descriptor)); err == nil {
			body = d.Config
		} else {
			return
		}
		ty := body.Clone().Cty()
		for _, field := range body.Fields {
			if body.Field(field.Name) != field || !ty.HasAttribute(field.Name) {
				t.Errorf("the field %q cannot be found", field.Name)
			}
		}
	})
}
