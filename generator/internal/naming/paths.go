package naming

import (
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

var (
	// specialFolder matches what the go command or Windows treats specially, and
	// the version folders that stand beside the groups.
	specialFolder = regexp.MustCompile(`^(internal|vendor|testdata|con|prn|aux|nul|(com|lpt)\d|v\d+((alpha|beta)\d+)?)$`)
	notLowerAlnum = regexp.MustCompile(`[^a-z0-9]+`)
)

// SpecialFolder reports whether a group cannot be used as the name of a folder
// of Go packages. No default group is such a name.
func SpecialFolder(group string) bool { return specialFolder.MatchString(group) }

// Package returns a Go package name for a short API group.
func Package(group string) string {
	name := notLowerAlnum.ReplaceAllString(strings.ToLower(group), "")
	if !token.IsIdentifier(name) || name == "main" || name == "init" || types.Universe.Lookup(name) != nil {
		return "group" + name
	}
	return name
}

// GoFile returns the name of the generated file that plays a role, such as
// "types", for a kind. The role comes last so that a kind named Test or Linux
// does not turn into a build constraint.
func GoFile(kind, role string) string {
	return "zz_" + strings.ToLower(kind) + "_" + role + ".go"
}
