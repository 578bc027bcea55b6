// Package edits holds one sequence of edits for each of many resource types, as
// Terraform arguments and as manifests, so that Ramjet and OpenTofu can be given the same work.
//
// Names in a backend begin with an owner, such as "tofu", so that both can share one server.
package edits

import (
	"bytes"
	"embed"
	"encoding/json"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// placeholder stands for the owner in the sequences' files.
const placeholder = "OWNER"

//go:embed *.yaml
var files embed.FS

// Providers lists the providers that have sequences.
func Providers() []string { return []string{"aws", "vault", "postgresql", "kubernetes"} }

// A Step is one edit to the optional arguments of a resource.
type Step string

// The steps.
const (
	// Set creates the resource.
	Set    Step = "set"
	Change Step = "change"
	// Empty gives "", [], {}, 0 or false wherever the provider takes that.
	Empty Step = "empty"
	// Refill is Set again, so that there is something to remove.
	Refill Step = "refill"
	Remove Step = "remove"
)

// Steps lists the steps in order. None needs a replacement.
func Steps() []Step { return []Step{Set, Change, Empty, Refill, Remove} }

// A Sequence is the edits to one resource.
type Sequence struct {
	// Resource is the Terraform type.
	Resource string `json:"resource"`
	// Reads ask the backend about the resource, in the form that its [Backend] takes.
	Reads []string `json:"reads"`
	// Base holds the arguments that every step has. The others are merge patches to it.
	Base   json.RawMessage `json:"base"`
	Set    json.RawMessage `json:"set"`
	Change json.RawMessage `json:"change"`
	Empty  json.RawMessage `json:"empty"`
}

// A Suite is the sequences of one provider, for one owner.
type Suite struct {
	Provider, Owner string `json:"-"`
	// Prepare holds the requests that make what the resources need beforehand.
	Prepare []string `json:"prepare"`
	// Volatile names the properties of replies that differ between any two resources.
	Volatile  []string   `json:"volatile"`
	Sequences []Sequence `json:"sequences"`
}

// Load returns a provider's suite. The owner is a word in lower case that occurs in no reply by chance.
func Load(t testing.TB, provider, owner string) *Suite {
	t.Helper()
	text := testenv.Must(files.ReadFile(provider + ".yaml"))(t)
	s := &Suite{}
	if err := yaml.UnmarshalStrict(bytes.ReplaceAll(text, []byte(placeholder), []byte(owner)), s); err != nil {
		t.Fatalf("%s.yaml: %v", provider, err)
	}
	s.Provider, s.Owner = provider, owner
	return s
}

// Include returns the line of ramjet.yaml that selects the suite's resource types.
func (s *Suite) Include() string {
	var types []string
	for _, q := range s.Sequences {
		types = append(types, q.Resource)
	}
	return "include: [" + strings.Join(types, ", ") + "]"
}

// Name returns the name of the sequence's resource, in a configuration and in a cluster.
func (q Sequence) Name() string { return strings.ReplaceAll(q.Resource, "_", "-") }

// Arguments returns the resource's arguments after a step, by Terraform name.
func (q Sequence) Arguments(t testing.TB, step Step) (arguments map[string]any) {
	t.Helper()
	patch := map[Step][]byte{Set: q.Set, Change: q.Change, Empty: q.Empty, Refill: q.Set, Remove: []byte("{}")}[step]
	if err := json.Unmarshal(testenv.Must(jsonpatch.MergePatch(q.Base, patch))(t), &arguments); err != nil {
		t.Fatal(err)
	}
	return arguments
}

// Tofu returns the configuration of all resources after a step.
func (s *Suite) Tofu(t testing.TB, settings map[string]any, step Step) testenv.TofuConfig {
	t.Helper()
	config := testenv.TofuConfig{Provider: s.Provider, Settings: settings, Resources: map[string]map[string]any{}}
	for _, q := range s.Sequences {
		config.Resources[q.Resource] = map[string]any{q.Name(): q.Arguments(t, step)}
	}
	return config
}
