// Package ops tests import, discover, plan and state as users run them, against
// real backends and OpenTofu. RAMJET_LONG=1, which `make test-ops` sets, runs them at full size.
package ops
