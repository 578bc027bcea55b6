// Package hooks holds this provider's own Go code. Regenerating leaves it alone.
package hooks

import "github.com/ramjet-io/ramjet/runtime"

// Customize runs before the controllers start, in a compiled provider only:
// ramjet run and the stock controller do not call it.
//
// Set p.Credentials to change the settings of every ProviderConfig. A kind's
// hooks are fields of its variable under the reconcilers folder:
// ConnectionDetails, ExternalName and ImportID.
func Customize(p *runtime.Provider) {}
