// Package schema is the read-only model of a Terraform provider's schema, and
// of the descriptors that the generator writes and the runtime reads.
//
// One recursive [Type] covers blocks, nested attributes and plain attribute
// types. A descriptor is the same tree with each field's [API] filled in, so
// the runtime holds no naming rules of its own.
package schema
