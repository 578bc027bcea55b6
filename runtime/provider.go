// Package runtime runs a generated provider: it drives the Terraform plugin and
// reconciles every kind with one reconciler.
package runtime

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
)

// A Provider is a generated provider, ready to run.
type Provider struct {
	// Descriptor is the content of the provider's descriptor file.
	Descriptor string
	// Kinds are the kinds that this binary reconciles.
	Kinds []Reconciler
	// OmitConfigs leaves the ProviderConfig kinds to another member of the family.
	OmitConfigs bool
	// Credentials, if set, may change a ProviderConfig's settings before the plugin gets them.
	Credentials CredentialsHook
}

// ProviderConfig is what a [CredentialsHook] sees.
type ProviderConfig struct {
	Kind, Name string
	// Namespace is empty for cluster-wide configs. A hook must not lend the
	// controller's own identity to a config that has one.
	Namespace string
	// Settings are the provider's settings by Terraform name, as JSON values.
	Settings map[string]any
}

// A CredentialsHook changes config.Settings in place. It runs on every
// reconcile, so it should cache slow lookups. What it adds is kept out of logs.
type CredentialsHook func(ctx context.Context, config *ProviderConfig) error

// A Reconciler is a kind bound to the shared reconciler; see [Bind].
type Reconciler interface {
	binding() *binding
}

type binding struct {
	resource   string
	descriptor string
}

// A Kind binds a descriptor to the shared reconciler, and takes the kind's
// hooks. O is the Go type of its status.atProvider.
type Kind[O any] struct {
	bound binding
}

// Bind returns the reconciler for a kind. Name is the kind's descriptor file,
// relative to the reconcilers folder, and descriptor its content, which is
// decoded on first use.
func Bind[O any](name, descriptor string) *Kind[O] {
	return &Kind[O]{bound: binding{resource: name, descriptor: descriptor}}
}

func (k *Kind[O]) binding() *binding { return &k.bound }

var _, _, _ = json.Marshal, fmt.Sprint, cty.String

// Main runs the provider with the command line's flags, and exits.
func Main(p Provider) { panic("not yet") }
