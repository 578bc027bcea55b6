package configs

import (
	"context"
	"strings"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

// Deleting a namespace removes a ProviderConfig's credentials at once, though its
// resources need them to be deleted. A spare copy of the settings outlives them.
const spareKey = "settings.msgpack"

func spareOwner(config kube.Ref) state.Owner {
	return state.Owner{Ref: config, Kind: object.ConfigKind}
}

func (r *Registry) keepSpare(ctx context.Context, e *entry, settings *manifest.Settings) error {
	if e.ref.Namespace == "" || !usesSecret(e) {
		return nil
	}
	want := spareOwner(e.ref).NewSecret(r.Descriptor.Name, "", map[string][]byte{spareKey: settings.Settings})
	have, err := e.upkeep.Secret(ctx, want.Namespace, want.Name)
	if err == nil {
		_, err = e.upkeep.WriteSecret(ctx, have, want)
	}
	return err
}

func usesSecret(e *entry) bool {
	e.reading.Lock()
	defer e.reading.Unlock()
	c := e.resolved.Object
	return c != nil && (c.Spec.Credentials != nil || strings.Contains(string(c.Spec.Config), "SecretRef"))
}

func (r *Registry) removeSpare(ctx context.Context, e *entry) error {
	if e.ref.Namespace == "" {
		return nil
	}
	at := spareOwner(e.ref).Secret("")
	spare, err := e.upkeep.Secret(ctx, at.Namespace, at.Name)
	if spare == nil {
		return err
	}
	return state.Remove(ctx, r.Client, spare)
}

// Spare returns the last good settings of a namespaced configuration that is being deleted, or nil.
func (r *Registry) Spare(ctx context.Context, view *lookup.View, ref kube.Ref) *manifest.Settings {
	if ref.Namespace == "" {
		return nil
	}
	at := spareOwner(ref).Secret("")
	config, _ := view.Config(ctx, ref)
	spare, _ := view.Secret(ctx, at.Namespace, at.Name)
	if config == nil || spare == nil || config.DeletionTimestamp == nil && spare.DeletionTimestamp == nil {
		return nil
	}
	// The caller reports why the configuration itself is unusable.
	settings, _ := manifest.Builder{Descriptor: r.Descriptor}.Spare(ref, spare.Data[spareKey])
	return settings
}
