package infer

import (
	"regexp"

	"github.com/ramjet-io/ramjet/schema"
)

// credentialPath matches the end of a name, so that token_name and the endpoint of secretsmanager are left out.
var credentialPath = regexp.MustCompile(`(^|[._])(key|key_(string|material)|secret|token|password|passphrase|credentials|headers|headers?\.value|dsn|connection_string)$|login\.parameters$`)

// Credential reports whether the provider's setting at a dotted path may hold a secret. Many providers flag none.
func Credential(path string, f *schema.Field) bool {
	return f.Innermost().Kind == schema.String && credentialPath.MatchString(path)
}
