// Package ops tests import, discover, plan and state as users run them, against
// real backends and OpenTofu. `make test-ops` runs them at full size.
package ops
