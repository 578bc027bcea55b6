package workspace

import (
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

// Settings returns the settings of the configuration that an object in a namespace, or in none, means by ref.
func (w *Workspace) Settings(ctx context.Context, p *Project, namespace string, ref *object.NamedRef) (*manifest.Settings, error) {
	at, err := object.ConfigRef(p.Descriptor, namespace, ref)
	if err != nil {
		return nil, err
	}
	read, _ := w.settings.LoadOrStore(at, sync.OnceValues(func() (*manifest.Settings, error) {
		settings, _, err := manifest.Builder{Descriptor: p.Descriptor, Sources: w}.Settings(ctx, at, nil)
		if err != nil {
			return nil, fmt.Errorf("%s.%s %s: %w", object.KindOfConfig(at), at.Group, at, err)
		}
		return settings, nil
	}))
	return read.(func() (*manifest.Settings, error))()
}

// Acquire lends the project's plugin, configured with settings.
func (p *Project) Acquire(ctx context.Context, settings *manifest.Settings) (*plugin.Lease, error) {
	lease, err := p.pool.Acquire(ctx, settings.Config)
	if err != nil {
		return nil, errors.New(settings.Secrets.Redact(err.Error()))
	}
	return lease, nil
}

// StateRef returns where an object's state is kept.
func (w *Workspace) StateRef(m Managed) kube.Ref { return m.Owner().Secret(w.Home) }

// State returns an object's state and the Secret that holds it, or nils.
func (w *Workspace) State(ctx context.Context, m Managed) (*state.File, *corev1.Secret, error) {
	at := w.StateRef(m)
	secret, err := w.Secret(ctx, at.Namespace, at.Name)
	var file *state.File
	if secret != nil && err == nil {
		file, err = state.Decode(secret.Data, m.Kind.Resource)
	}
	if err != nil {
		return nil, secret, fmt.Errorf("the state Secret %s cannot be used: %w", at, err)
	}
	return file, secret, nil
}

// Assess sets up a look at an object as its controller would take it, with no settings or plugin yet.
func (w *Workspace) Assess(ctx context.Context, m Managed, sources manifest.Sources) (*assess.Assessment, error) {
	a := &assess.Assessment{
		Builder: manifest.Builder{Descriptor: m.Kind.Project.Descriptor, Sources: sources, Preview: true},
		Object:  m.Object, Policy: m.Object.Policy(true), Settings: &manifest.Settings{}, Memo: &assess.Memo{},
	}
	var err error
	if a.Resource.Type, err = m.Kind.Type(); err == nil && !m.Kind.DataSource {
		a.Stored, _, err = w.State(ctx, m)
	}
	return a, err
}

// Configure gives an assessment its object's settings.
func (w *Workspace) Configure(ctx context.Context, m Managed, a *assess.Assessment) error {
	settings, err := w.Settings(ctx, m.Kind.Project, m.Object.Namespace, m.Object.Spec.ProviderConfigRef)
	if err == nil {
		a.Settings = settings
	}
	return err
}

// Observe configures an assessment, has it read the external resource, and runs then while
// it has the plugin. The error that it returns holds no secret.
func (w *Workspace) Observe(ctx context.Context, m Managed, a *assess.Assessment, then func() error) error {
	if err := w.Configure(ctx, m, a); err != nil {
		return err
	}
	lease, err := m.Kind.Project.Acquire(ctx, a.Settings)
	if err != nil {
		return err
	}
	defer lease.Release()
	a.Resource.Provider = lease
	// Its error matters only later, but its secrets must be known before the provider can quote them.
	_, _ = a.Desired(ctx)
	if err = a.Observe(ctx); err == nil {
		err = then()
	}
	if err != nil {
		return errors.New(a.Secrets.Redact(err.Error()))
	}
	return nil
}
