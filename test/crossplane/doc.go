// Package crossplane checks Ramjet's packages with Crossplane's own parser,
// linter and CLI, and with the reference OCI registry. It is a module of its
// own to keep their many dependencies out of Ramjet's. `make test-crossplane` runs it.
package crossplane
