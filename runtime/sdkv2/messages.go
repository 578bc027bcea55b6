package sdkv2

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// These convert the parts of messages on their way in to the SDK and out of it.

func valueIn(v *wire.DynamicValue) *tfprotov5.DynamicValue {
	return &tfprotov5.DynamicValue{MsgPack: v.GetMsgpack(), JSON: v.GetJson()}
}

func valueOut(v *tfprotov5.DynamicValue) *wire.DynamicValue {
	if v == nil {
		return nil
	}
	return &wire.DynamicValue{Msgpack: v.MsgPack, Json: v.JSON}
}

func rawIn(raw *wire.RawState) *tfprotov5.RawState {
	return &tfprotov5.RawState{JSON: raw.GetJson(), Flatmap: raw.GetFlatmap()}
}

func identityIn(identity *wire.ResourceIdentityData) *tfprotov5.ResourceIdentityData {
	if identity.GetIdentityData() == nil {
		return nil
	}
	return &tfprotov5.ResourceIdentityData{IdentityData: valueIn(identity.GetIdentityData())}
}

func identityOut(identity *tfprotov5.ResourceIdentityData) *wire.ResourceIdentityData {
	if identity == nil {
		return nil
	}
	return &wire.ResourceIdentityData{IdentityData: valueOut(identity.IdentityData)}
}

func diagnosticsOut(diagnostics []*tfprotov5.Diagnostic) []*wire.Diagnostic {
	var out []*wire.Diagnostic
	for _, d := range diagnostics {
		out = append(out, &wire.Diagnostic{
			Severity: wire.Diagnostic_Severity(d.Severity), Attribute: pathOut(d.Attribute),
			Summary: strings.ToValidUTF8(d.Summary, "\uFFFD"), Detail: strings.ToValidUTF8(d.Detail, "\uFFFD"),
		})
	}
	return out
}

// pathOut ends a path at an element of a set, which the protocol cannot name.
func pathOut(path *tftypes.AttributePath) *wire.AttributePath {
	out := &wire.AttributePath{}
	for _, step := range path.Steps() {
		var next wire.AttributePath_Step
		switch step := step.(type) {
		case tftypes.AttributeName:
			next.Selector = &wire.AttributePath_Step_AttributeName{AttributeName: string(step)}
		case tftypes.ElementKeyString:
			next.Selector = &wire.AttributePath_Step_ElementKeyString{ElementKeyString: string(step)}
		case tftypes.ElementKeyInt:
			next.Selector = &wire.AttributePath_Step_ElementKeyInt{ElementKeyInt: int64(step)}
		default:
			return out
		}
		out.Steps = append(out.Steps, &next)
	}
	return out
}
