package infer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// Reach says whether a field can make the provider touch the controller's
// machine: run a command, use a file or a socket, or take on its identity.
type Reach int

// The degrees of reach.
const (
	NoReach Reach = iota
	// ReachIfLocal depends on the value, as for a certificate given as a path or as text.
	ReachIfLocal
	ReachAlways
)

// Patterns for a field's name, and for its description in lower case.
var (
	fileName = regexp.MustCompile(`(^|_)(file|files|filename|filepath|dir|dirs|directory|folder_path|paths?)$`)
	// apiPath is a path in a URL.
	apiPath      = regexp.MustCompile(`^path$|(^|_)(api|auth|base|context|endpoint|health|login|mount|prefix|request|test|ur[il])_paths?$`)
	commandName  = regexp.MustCompile(`(^|_)(exec|commands?|cmd|binary|executable|interpreter|program|script|(credentials?|external)_(process|helper)|ssh_(opts|options|args|agent)|listener)(_|$)`)
	ambientName  = regexp.MustCompile(`(^|_)(profile|keytab|keyring|kubeconfig|netrc|socket|msi|imds|cli|in_?cluster|from_env|use_env|config_context|(managed|workload)_identity|instance_(principal|profile)|default_credentials|metadata_(service_)?(endpoint|host|url))(_|$)|^context$`)
	cloudLogin   = regexp.MustCompile(`(^|_)(auth|login)_(aws|azure|gcp|oci|kerberos)$|^(aws|azure|gcp|oci)_(\w+_)?(auth|iam|identity)(_|$)`)
	addressName  = regexp.MustCompile(`(^|_)(hosts?|hostname|server|address|addr|endpoints?|ur[il]|proxy|dsn|credentials)$`)
	saysFile     = regexp.MustCompile(`file ?path|file containing|path (to|of) [^.]*(file|director|certificate|key\b)|keytab file`)
	saysOrInline = regexp.MustCompile(`or (the )?(literal|inline|contents?)|(literal|contents?)( value)? or|either (a|the) path`)
	saysAmbient  = regexp.MustCompile(`instance ?principal|resource ?principal|application default credentials`)

	saysLocal   = regexp.MustCompile(`\blocal (path|file|directory|machine|chart)|file (that will be|to be) (created|read|written)|(is|are) written to|(be|want) (to )?upload|as source for|build context`)
	saysRuns    = regexp.MustCompile(`discovered on the path|path to (the )?executable|postrender|(command|program|script) (to|will|should) (be )?(run|execute)d? (locally|on the machine)|external program`)
	saysRemote  = regexp.MustCompile(`\b(remote|server|container|vm|host|bucket|storage|repo(sitory)? root|source root|root directory|relative to|within|gs://|s3://|ur[il])\b`)
	saysEither  = regexp.MustCompile(`remote or local|\bwithin\b`)
	saysPathTo  = regexp.MustCompile(`^(an? |the )?(absolute )?path (to|of) |a path may be used`)
	programName = regexp.MustCompile(`^(binary_path|interpreter|lifecycle_commands)$`)
	localName   = regexp.MustCompile(`^(filename|keyring|zip_file|source_(file|dir)|output_(path|file|dir))$`)
	keyFileName = regexp.MustCompile(`_(ca|cert|key)_file$`)
	inputName   = regexp.MustCompile(`(^|_)(file|filename|file_?path)$`)
)

// SettingReach judges one of the provider's settings, by the path that
// [schema.Type.Walk] gives. What it says of a block holds for all of it.
func SettingReach(path []*schema.Field) Reach {
	f := path[len(path)-1]
	name, description := f.Name, strings.ToLower(f.Description)
	parent := ""
	if len(path) > 1 {
		parent = path[len(path)-2].Name
	}
	switch {
	case !f.Configurable() || strings.HasPrefix(name, "skip_") || strings.HasPrefix(name, "disable_"):
		return NoReach
	case parent == "endpoints" || strings.HasSuffix(name, "_custom_endpoint"):
		// These are named after services, which may be called anything.
		return ReachIfLocal
	case name == "method" && strings.HasSuffix(parent, "login"):
		// It can name a cloud, whose ambient identity then logs in.
		return ReachAlways
	case commandName.MatchString(name), ambientName.MatchString(name), cloudLogin.MatchString(name):
		return ReachAlways
	case fileName.MatchString(name) && !apiPath.MatchString(name) && f.Kind != schema.Number:
		return ReachAlways
	case !holdsText(f):
		return NoReach
	case saysFile.MatchString(description) && saysOrInline.MatchString(description):
		return ReachIfLocal
	case saysAmbient.MatchString(description) && strings.HasPrefix(name, "auth"), saysFile.MatchString(description):
		return ReachAlways
	case addressName.MatchString(name):
		return ReachIfLocal
	default:
		return NoReach
	}
}

// FieldReach judges a field of the resource or data source with the given
// body. Most paths in resources are the backend's, so it asks for more evidence
// than [SettingReach] does.
func FieldReach(body *schema.Type, path []*schema.Field) Reach {
	const deepest = 3
	f := path[len(path)-1]
	if !f.Configurable() || len(path) > deepest {
		return NoReach
	}
	parent, top := body, len(path) == 1
	if !top {
		parent = path[len(path)-2].Innermost()
	}
	if programName.MatchString(f.Name) || f.Innermost().Field("binary_path") != nil {
		return ReachAlways
	}
	// The name is cheaper to test than the description, and rules out nearly all fields.
	if !holdsText(f) || !mayNameFile(f) {
		return NoReach
	}
	description := strings.ToLower(f.Description)
	remote := saysRemote.MatchString(description)
	switch {
	case saysRuns.MatchString(description), saysLocal.MatchString(description) && !saysEither.MatchString(description):
		return ReachAlways
	case remote:
		return NoReach
	case top && localName.MatchString(f.Name) && parent.Field("path") == nil,
		top && keyFileName.MatchString(f.Name) && description != "",
		f.Name == "source" && hasContent(parent):
		return ReachAlways
	case top && inputName.MatchString(f.Name),
		saysPathTo.MatchString(description) && !strings.HasSuffix(f.Name, "path") && (top || strings.HasPrefix(description, "absolute")):
		return ReachIfLocal
	default:
		return NoReach
	}
}

func mayNameFile(f *schema.Field) bool {
	has := func(s string, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
	}
	return has(f.Name, "file", "path", "dir", "source", "context", "command", "program", "script", "keyring", "cert", "bundle", "chart")
}

// hasContent reports whether an object can take a file's content inline, which
// makes a source beside it the path of that file.
func hasContent(t *schema.Type) bool {
	return slices.ContainsFunc([]string{"content", "source_content", "content_base64", "content_md5"}, func(name string) bool {
		f := t.Field(name)
		return f != nil && f.Configurable()
	})
}

func holdsText(f *schema.Field) bool { return f.Innermost().Kind == schema.String }
