package schema

import (
	"slices"
	"strings"
)

// A Version is an earlier API version that a kind's CRD still serves. Objects
// are stored and reconciled in [Names.Version]; the conversion webhook converts
// between that and each Version by walking the two bodies side by side.
//
// Body describes spec.forProvider, spec.initProvider and status.atProvider as
// [Kind.Schema] does for the stored version. All else is the same in every version.
//
// Two fields are counterparts if their parents are and [Version.Counterpart]
// gives the one's Terraform name for the other. Between counterparts these may differ:
//   - the property names: [API.JSON], [API.SecretRef], [Reference.Ref] and [Reference.Selector];
//   - one value against a list of them, by [Type.Kind], [API.Single] and [API.Listed];
//   - the kind of scalar, by [Type.Kind] and [API.As];
//   - whether the field is in the spec or the status at all, or has a reference.
//
// A field that is secret in the stored version is secret in every Version.
// What the other side cannot hold (a field with no counterpart, a second item,
// text that is no number) is for the webhook to carry, so that a round trip
// loses nothing.
type Version struct {
	// Name is the API version, such as v1alpha1.
	Name string `json:"name"`
	// Body is the resource as this version published it, with the Terraform
	// names and types of that time and each field's API filled in.
	Body *Type `json:"body"`
	// Renamed maps the dotted Terraform path of a field in Body to the Terraform
	// name that it has now. A field never moves to another parent.
	Renamed map[string]string `json:"renamed,omitempty"`
}

// Serves reports whether the kind has an API version, such as v1alpha1.
func (k *Kind) Serves(version string) bool {
	return version == k.Version || slices.ContainsFunc(k.Versions, func(v *Version) bool { return v.Name == version })
}

// Counterpart returns the Terraform name, in the stored version, of the field
// at a dotted path of v.Body. The stored version may have no such field.
func (v *Version) Counterpart(fieldPath string) string {
	if name, ok := v.Renamed[fieldPath]; ok {
		return name
	}
	return fieldPath[strings.LastIndexByte(fieldPath, '.')+1:]
}
