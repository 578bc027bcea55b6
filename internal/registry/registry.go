package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/internal/plugincache"
)

// A registry speaks the provider registry protocol.
type registry struct {
	web     *web
	host    string
	service *resource
}

func (r *registry) String() string { return "the registry " + r.host }

// discover finds the host's provider service.
func (r *registry) discover(ctx context.Context) (resource, error) {
	if r.service != nil {
		return *r.service, nil
	}
	var services struct {
		Providers string `json:"providers.v1"`
	}
	doc := resource{url: &url.URL{Scheme: "https", Host: r.host, Path: "/.well-known/terraform.json"}, tokenHost: r.host}
	from, err := r.web.decode(ctx, doc, &services)
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(doc.url) {
		doc.url.Scheme = "http"
		from, err = r.web.decode(ctx, doc, &services)
	}
	if errors.Is(err, errNotFound) || err == nil && services.Providers == "" {
		return resource{}, fmt.Errorf("the host is not a provider registry: %s does not list providers.v1", doc)
	}
	if err != nil {
		return resource{}, err
	}
	service, err := from.follow(services.Providers)
	if err != nil {
		return resource{}, err
	}
	// The token is for the host's services, wherever it runs them.
	service.tokenHost = r.host
	r.service = &service
	return service, nil
}

func (r *registry) versions(ctx context.Context, source Source) ([]string, error) {
	service, err := r.discover(ctx)
	if err != nil {
		return nil, err
	}
	var doc struct {
		Versions []struct {
			Version string `json:"version"`
		} `json:"versions"`
	}
	if _, err := r.web.decode(ctx, service.join(source.Namespace, source.Type, "versions"), &doc); err != nil {
		return nil, err
	}
	var versions []string
	for _, v := range doc.Versions {
		versions = append(versions, v.Version)
	}
	return versions, nil
}

// download is the registry's description of one package.
type download struct {
	Protocols    []string `json:"protocols"`
	Filename     string   `json:"filename"`
	URL          string   `json:"download_url"`
	Sum          string   `json:"shasum"`
	SumsURL      string   `json:"shasums_url"`
	SignatureURL string   `json:"shasums_signature_url"`
	SigningKeys  struct {
		GPG []signingKey `json:"gpg_public_keys"`
	} `json:"signing_keys"`
}

func (r *registry) locate(ctx context.Context, source Source, version, platform string) (*offer, error) {
	service, err := r.discover(ctx)
	if err != nil {
		return nil, err
	}
	var d download
	goos, arch, _ := strings.Cut(platform, "_")
	from, err := r.web.decode(ctx, service.join(source.Namespace, source.Type, version, "download", goos, arch), &d)
	if err != nil {
		return nil, err
	}
	if len(d.Protocols) > 0 && !slices.ContainsFunc(d.Protocols, spoken) {
		return nil, fmt.Errorf("it speaks plugin protocol %q, and Ramjet needs 5 or 6", list(d.Protocols))
	}
	archive, err := from.follow(d.URL)
	if err != nil {
		return nil, err
	}
	sums, trust, err := r.signedSums(ctx, from, &d)
	if err != nil {
		return nil, err
	}
	if sum, ok := sums[d.Filename]; !ok || !strings.EqualFold(sum, d.Sum) {
		return nil, fmt.Errorf("the release's list of checksums does not have %q with the checksum %q", d.Filename, d.Sum)
	}

	o := &offer{remote: &archive, hashes: Hashes{}, trust: trust}
	prefix := strings.TrimSuffix(d.Filename, platform+".zip")
	for name, sum := range sums {
		if rest, ok := strings.CutPrefix(name, prefix); ok && strings.HasSuffix(rest, ".zip") {
			o.hashes.add(strings.TrimSuffix(rest, ".zip"), archiveScheme+sum)
		}
	}
	o.hashes.add(platform, archiveScheme+sums[d.Filename])
	return o, nil
}

func spoken(protocol string) bool {
	major, _, _ := strings.Cut(protocol, ".")
	return major == "5" || major == "6"
}

// signedSums returns the release's checksums by file name, and what vouches for them.
func (r *registry) signedSums(ctx context.Context, from resource, d *download) (sums map[string]string, trust string, err error) {
	read := func(link string) ([]byte, error) {
		target, err := from.follow(link)
		if err != nil {
			return nil, err
		}
		data, _, err := r.web.document(ctx, target)
		return data, err
	}
	document, err := read(d.SumsURL)
	if err != nil {
		return nil, "", err
	}
	if len(d.SigningKeys.GPG) == 0 {
		// OpenTofu's registry lists many providers whose authors never gave it a key.
		if r.host != plugincache.DefaultHost {
			return nil, "", errors.New("the release is not signed: the registry lists no key for it")
		}
		return parseSums(document), "checksum verified; not signed, as the registry has no key for it", nil
	}
	signature, err := read(d.SignatureURL)
	if err != nil {
		return nil, "", err
	}
	if trust, err = verifySignature(document, signature, d.SigningKeys.GPG); err != nil {
		return nil, "", err
	}
	return parseSums(document), trust, nil
}
