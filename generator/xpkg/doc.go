// Package xpkg builds Crossplane packages from a generated project, without Docker.
//
// An image has up to five layers: certificates and accounts, the controller,
// the Terraform plugin, the member's descriptors, and package.yaml. The first
// three are compressed once and shared by the whole family. Nothing in an image
// depends on the time, the user or the project's path.
package xpkg
