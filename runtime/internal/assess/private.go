package assess

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

// hidden returns the secret inputs that status must not repeat.
func (a *Assessment) hidden() *value.Secrets {
	var inputs value.Secrets
	if a.desired != nil {
		inputs = a.desired.Secrets
	}
	inputs.AddAll(a.Settings.Secrets)
	return new(inputs.Without(a.Object.Name + string(a.Object.Spec.ForProvider)))
}

// noteSecrets adds the secrets in a state, which may be older than those that the object now refers to.
func (a *Assessment) noteSecrets(v cty.Value) {
	a.Secrets.AddFrom(a.Resource.Body, v)
	for _, path := range manifest.PrivatePaths(a.Resource.Body, a.Object) {
		value.Leaves(path.Get(v), a.Secrets.Add)
	}
}

// echoes adds to the known places those at which v repeats a secret input, or a string
// from one that is JSON. They stay hidden, since they may keep a secret after its Secret has changed.
func (a *Assessment) echoes(v cty.Value, known [][]string) [][]string {
	if a.desired == nil || a.desired.Secrets.Empty() {
		return known
	}
	public := a.Object.Name + string(a.Object.Spec.ForProvider)
	whole := a.desired.Secrets.Without(public)
	// A secret document may well name the resource or its region.
	public += a.Resource.ID(v)
	value.Leaves(a.Settings.Public, func(text string) { public += text })
	parts := new(whole.Parts()).Without(public)
	body := a.Resource.Body
	value.VisitStrings(value.WithoutSecrets(body, v), func(path value.Path, text string) {
		path = path.UpToSet(body)
		if (whole.Echoed(text) || parts.Quoted(text)) && !slices.ContainsFunc(known, func(p []string) bool { return path.HasPrefix(p) }) {
			known = append(slices.Clip(known), path)
		}
	})
	return known
}

// privatePaths returns the places that hold secrets although the schema does not say so.
func (a *Assessment) privatePaths() []value.Path {
	paths := manifest.PrivatePaths(a.Resource.Body, a.Object)
	if a.File != nil {
		for _, path := range a.File.Echoes {
			paths = append(paths, path)
		}
	}
	return paths
}
