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

// An output is matched more strictly than a setting: most keys and tokens there are public, or guard against concurrent edits.
var (
	secretOutput = regexp.MustCompile(`(^|_)(password|passphrase|secret|connection_string|(secret|secret_access|private|api)_key)$|` +
		`^token$|(^|_)(access|activation|api|auth|bearer|identity|refresh|security|session)_token$`)
	protectedOutput = regexp.MustCompile(`(^|_)(encrypted|hashed)_`)
)

// SecretOutput reports whether f is a value that the provider makes and whose name says that it is a credential.
func SecretOutput(f *schema.Field) bool {
	return !f.Configurable() && f.Innermost().Kind == schema.String && secretOutput.MatchString(f.Name) && !protectedOutput.MatchString(f.Name)
}
