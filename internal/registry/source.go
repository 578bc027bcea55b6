package registry

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/ramjet-io/ramjet/internal/plugincache"
)

const terraformHost = "registry.terraform.io"

// A Source is a provider's address.
type Source struct {
	// Host is empty if the address names none.
	Host      string
	Namespace string
	Type      string
}

// ParseSource reads [[HOST/]NAMESPACE/]TYPE. As in Terraform, the namespace defaults to hashicorp.
func ParseSource(s string) (Source, error) {
	if !utf8.ValidString(s) {
		return Source{}, fmt.Errorf("%q is not a provider address", s)
	}
	full := s
	if !strings.Contains(s, "/") {
		full = "hashicorp/" + s
	}
	addr, err := tfaddr.ParseProviderSource(full)
	if err != nil {
		return Source{}, fmt.Errorf("%q is not a provider address such as hashicorp/aws or HOST/NAMESPACE/TYPE: %w", s, err)
	}
	if addr.IsLegacy() {
		return Source{}, fmt.Errorf("%q has no namespace: write it as NAMESPACE/%s", s, addr.Type)
	}
	source := Source{Namespace: addr.Namespace, Type: addr.Type}
	// Both become folders of the cache, and normalizing turns other characters into dots.
	if strings.Contains(source.Namespace+source.Type, ".") {
		return Source{}, fmt.Errorf("%q has a dot in its namespace or type", s)
	}
	if strings.Count(full, "/") == 2 {
		source.Host = addr.Hostname.String()
		// The host becomes a folder of the cache.
		if name, _, _ := strings.Cut(source.Host, ":"); strings.Trim(name, ".") == "" {
			return Source{}, fmt.Errorf("%q has no valid host", s)
		}
	}
	return source, nil
}

func (s Source) String() string {
	if s.Host == "" {
		return s.Namespace + "/" + s.Type
	}
	return svchost.Hostname(s.Host).ForDisplay() + "/" + s.Namespace + "/" + s.Type
}

// hosts returns the hosts that s may be filed under; the first is its registry.
// Most mirrors were filled by the Terraform CLI, which has another default.
func (s Source) hosts() []string {
	if s.Host == "" {
		return []string{plugincache.DefaultHost, terraformHost}
	}
	return []string{s.Host}
}

// archiveName is the file name of a release in registries and packed mirrors.
func (s Source) archiveName(version, platform string) string {
	return "terraform-provider-" + s.Type + "_" + version + "_" + platform + ".zip"
}

// A Requirement is a provider and the versions of it that will do.
type Requirement struct {
	Source Source
	// Constraint is in Terraform's syntax. Empty means the newest release.
	Constraint string
}

// ParseRequirement reads SOURCE[@CONSTRAINT].
func ParseRequirement(s string) (Requirement, error) {
	address, constraint, found := strings.Cut(strings.TrimSpace(s), "@")
	source, err := ParseSource(address)
	if err != nil {
		return Requirement{}, err
	}
	r := Requirement{Source: source, Constraint: strings.TrimSpace(constraint)}
	if found && r.Constraint == "" {
		return Requirement{}, fmt.Errorf("%q has no version after the @", s)
	}
	if r.Constraint == "latest" {
		r.Constraint = ""
	}
	if _, err := r.constraints(); err != nil {
		return Requirement{}, err
	}
	return r, nil
}

// Terraform reads "~> 6" as "~> 6.0", and go-version as ">= 6".
var majorOnly = regexp.MustCompile(`(~>\s*v?\d+)\s*(,|$)`)

func (r Requirement) constraints() (version.Constraints, error) {
	if r.Constraint == "" {
		return nil, nil
	}
	parsed, err := version.NewConstraint(majorOnly.ReplaceAllString(r.Constraint, "$1.0$2"))
	if err != nil {
		return nil, fmt.Errorf(`%q is not a version or a constraint such as 6.46.0, "~> 6.0" or ">= 5, < 7"`, r.Constraint)
	}
	return parsed, nil
}

// Allows reports whether v meets the constraint. A prerelease must be named exactly.
func (r Requirement) Allows(v string) bool {
	constraints, err := r.constraints()
	if err != nil {
		return false
	}
	parsed, err := parseVersion(v)
	if err != nil {
		return false
	}
	if parsed.Prerelease() != "" {
		exact, err := version.NewSemver(strings.TrimLeft(r.Constraint, "= "))
		return err == nil && exact.Equal(parsed)
	}
	return constraints.Check(parsed)
}

// newest returns the highest of the versions that r allows.
func (r Requirement) newest(versions []string) (string, error) {
	if _, err := r.constraints(); err != nil {
		return "", err
	}
	var sorted []*version.Version
	for _, v := range versions {
		if parsed, err := parseVersion(v); err == nil {
			sorted = append(sorted, parsed)
		}
	}
	if len(sorted) == 0 {
		return "", errors.New("it has no versions")
	}
	slices.SortFunc(sorted, func(a, b *version.Version) int { return b.Compare(a) })
	var names []string
	for _, v := range slices.CompactFunc(sorted, (*version.Version).Equal) {
		if r.Allows(v.Original()) {
			return v.Original(), nil
		}
		names = append(names, v.Original())
	}
	newest := strings.Join(names[:min(len(names), 5)], ", ")
	if r.Constraint == "" {
		return "", fmt.Errorf("it has only prereleases, so name one after an @: %s", newest)
	}
	return "", fmt.Errorf("no version matches %q; the newest are %s", r.Constraint, newest)
}

// IsVersion reports whether s is one version, and not a constraint.
func IsVersion(s string) bool {
	_, err := parseVersion(s)
	return err == nil
}

// parseVersion also makes sure that v is safe in a path and a URL.
func parseVersion(v string) (*version.Version, error) {
	parsed, err := version.NewSemver(v)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version", v)
	}
	return parsed, nil
}

var platformName = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)
