package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	svchost "github.com/hashicorp/terraform-svchost"
)

// A networkMirror speaks the provider network mirror protocol.
type networkMirror struct {
	web  *web
	base resource
}

func newNetworkMirror(w *web, address string) (*networkMirror, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("the mirror is not a valid URL")
	}
	if u.User != nil {
		return nil, fmt.Errorf("the mirror's URL holds a user name, which is not sent: %s", tokenHint(u.Host))
	}
	if err := checkScheme(u); err != nil {
		return nil, err
	}
	base := resource{url: u, tokenHost: u.Host}
	if host, err := svchost.ForComparison(u.Host); err == nil {
		base.tokenHost = host.String()
	}
	if u.Path == "" {
		u.Path = "/"
	}
	return &networkMirror{web: w, base: base}, nil
}

func (m *networkMirror) String() string { return "the mirror " + m.base.String() }

// absent reports whether err may only mean that the file is under another host.
// Buckets answer 403 for a file that they lack.
func absent(err error) bool {
	_, denied := errors.AsType[deniedError](err)
	return denied || errors.Is(err, errNotFound)
}

func (m *networkMirror) versions(ctx context.Context, source Source) ([]string, error) {
	var index struct {
		// Decoding adds to the map, so it gathers the versions under every host.
		Versions map[string]struct{} `json:"versions"`
	}
	var missing error
	for _, host := range source.hosts() {
		_, err := m.web.decode(ctx, m.base.join(host, source.Namespace, source.Type, "index.json"), &index)
		if err != nil && !absent(err) {
			return nil, err
		}
		missing = errors.Join(missing, err)
	}
	if len(index.Versions) == 0 {
		return nil, missing
	}
	return slices.Sorted(maps.Keys(index.Versions)), nil
}

func (m *networkMirror) locate(ctx context.Context, source Source, version, platform string) (*offer, error) {
	var missing error
	for _, host := range source.hosts() {
		var doc struct {
			Archives map[string]struct {
				URL    string   `json:"url"`
				Hashes []string `json:"hashes"`
			} `json:"archives"`
		}
		from, err := m.web.decode(ctx, m.base.join(host, source.Namespace, source.Type, version+".json"), &doc)
		if absent(err) {
			missing = errors.Join(missing, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		listed, ok := doc.Archives[platform]
		if !ok {
			missing = errors.Join(missing, fmt.Errorf("%s has it only for %q", from, list(slices.Sorted(maps.Keys(doc.Archives)))))
			continue
		}
		archive, err := from.follow(listed.URL)
		if err != nil {
			return nil, err
		}
		o := &offer{remote: &archive, hashes: Hashes{}, trust: "the mirror lists no checksum"}
		for name, a := range doc.Archives {
			o.hashes.add(name, a.Hashes...)
		}
		if len(o.hashes[platform]) > 0 {
			o.trust = "checksum verified"
		}
		return o, nil
	}
	return nil, missing
}
