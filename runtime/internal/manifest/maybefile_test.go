package manifest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

func TestMaybeFileIsRefusedOnlyForAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "bundle.zip")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	body := schema.ObjectOf(&schema.Field{Name: "bundle", API: schema.API{JSON: "bundle", MaybeFile: true}, Optional: true, Type: schema.Type{Kind: schema.String}})
	for v, refused := range map[cty.Value]bool{
		cty.StringVal(file): true, cty.StringVal("../bundle.zip"): true, cty.StringVal("stable/nginx"): false, cty.NullVal(cty.String): false,
		cty.StringVal(".."): true, cty.StringVal("oci://../../bundle.zip"): true, cty.StringVal("oci://charts.example/a/../b"): false,
	} {
		if err := RefuseClusterOnly(body, cty.ObjectVal(map[string]cty.Value{"bundle": v}), "spec.forProvider"); (err != nil) != refused {
			t.Errorf("%#v: got the error %v", v, err)
		}
	}
}
