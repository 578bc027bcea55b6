package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

const maxCredentials = 1 << 20

// Settings are a provider's configuration, ready for its plugin.
type Settings struct {
	plugin.Config
	// Public is the configuration without its secret fields.
	Public  cty.Value
	Secrets value.Secrets
	// Volatile says that a source was used whose changes cannot be watched.
	Volatile bool
}

// A SettingsHook may change the settings of the configuration at ref, which are in Terraform's names.
type SettingsHook func(ctx context.Context, ref kube.Ref, settings map[string]any) error

// Owner returns the name under which the plugin pool knows a configuration.
func Owner(ref kube.Ref) string { return ref.GroupResource().String() + "/" + ref.String() }

// Settings reads the configuration at ref. It also returns the object, if that exists. Hook may be nil.
func (b Builder) Settings(ctx context.Context, ref kube.Ref, hook SettingsHook) (*Settings, *object.Config, error) {
	config, err := b.Sources.Config(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	source := config
	if config == nil {
		// A provider that has nothing to set cannot be pointed at the wrong account.
		settable := slices.ContainsFunc(b.Descriptor.Config.Fields, func(f *schema.Field) bool { return !f.IsBlock() || f.Name != "proxy" })
		if settable || ref.Name != object.DefaultConfig {
			return nil, nil, errors.New("it does not exist")
		}
		source = &object.Config{}
	}
	s, err := b.settings(ctx, ref, source, hook)
	return s, config, err
}

func (b Builder) settings(ctx context.Context, ref kube.Ref, config *object.Config, hook SettingsHook) (*Settings, error) {
	t, ty := b.Descriptor.Config, b.Descriptor.Config.Cty()
	r := &reader{sources: b.Sources, namespace: ref.Namespace}
	data, err := value.ParseObject(config.Spec.Config)
	if err != nil {
		return nil, value.At("spec.config", err)
	}
	decoder := value.Decoder{Secret: func(f *schema.Field, ref any) (any, error) { return r.secretField(ctx, f, ref) }}
	settings, err := decoder.Decode(t, ty, data)
	if err != nil {
		return nil, value.At("spec.config", err)
	}

	volatile := hook != nil
	if c := config.Spec.Credentials; c != nil {
		volatile = volatile || c.Source == xpv2.CredentialsSourceFilesystem
		credentials, err := r.credentials(ctx, *c, t, ty)
		if err != nil {
			return nil, fmt.Errorf("spec.credentials: %w", err)
		}
		settings = value.Overlay(t, credentials, settings)
	}
	if ref.Namespace != "" {
		if err := confine(t, settings); err != nil {
			return nil, err
		}
	}
	if hook != nil {
		plain := value.Encoder{View: value.Terraform}.Object(t, settings)
		if err := hook(ctx, ref, plain); err != nil {
			return nil, fmt.Errorf("the credentials hook failed: %w", err)
		}
		before := settings
		if settings, err = reparse(t, ty, plain); err != nil {
			return nil, fmt.Errorf("the credentials hook: %w", err)
		}
		for _, c := range value.Diff(t, before, settings) {
			value.Leaves(c.After, r.secrets.Add)
		}
	}
	packed, err := msgpack.Marshal(settings, ty)
	if err != nil {
		return nil, err
	}
	s, err := b.unpack(ref, packed)
	if err == nil {
		s.Volatile = volatile
		s.Secrets.AddAll(r.secrets)
	}
	return s, err
}

func confine(t *schema.Type, settings cty.Value) error {
	return errors.Join(RefuseClusterOnly(t, settings, "spec.config"), refuseLocalFiles(t, settings))
}

// Spare returns a namespaced configuration's settings from a copy of Config.Settings, which its tenant could have edited.
func (b Builder) Spare(ref kube.Ref, packed []byte) (*Settings, error) {
	t := b.Descriptor.Config
	settings, err := msgpack.Unmarshal(packed, t.Cty())
	if err != nil || settings.IsNull() || !settings.IsWhollyKnown() {
		return nil, errors.New("the settings do not fit this version of the provider")
	}
	if err := confine(t, settings); err != nil {
		return nil, err
	}
	return b.unpack(ref, packed)
}

func (b Builder) unpack(ref kube.Ref, packed []byte) (*Settings, error) {
	t := b.Descriptor.Config
	settings, err := msgpack.Unmarshal(packed, t.Cty())
	if err != nil {
		return nil, errors.New("the settings do not fit this version of the provider")
	}
	s := &Settings{Config: plugin.Config{Owner: Owner(ref), Tenant: ref.Namespace, Settings: packed}, Public: value.WithoutSecrets(t, settings)}
	s.Secrets.AddFrom(t, settings)
	value.Visit(t, settings, func(_ value.Path, f *schema.Field, v cty.Value) bool {
		if f.SecretRef != "" && !f.Secret() {
			value.Leaves(v, s.Secrets.AddCredential)
		}
		return true
	})
	return s, nil
}

// reparse decodes settings that a hook may have filled with any Go values.
func reparse(t *schema.Type, ty cty.Type, settings map[string]any) (cty.Value, error) {
	payload, err := json.Marshal(settings)
	if err != nil {
		return cty.NilVal, err
	}
	return value.Decoder{View: value.Terraform}.Decode(t, ty, value.Raw(payload))
}

// credentials returns the settings that spec.credentials leads to, or null.
func (r *reader) credentials(ctx context.Context, c apis.Credentials, t *schema.Type, ty cty.Type) (cty.Value, error) {
	var payload value.Raw
	var err error
	switch {
	case c.Source == xpv2.CredentialsSourceNone:
		return cty.NullVal(ty), nil
	case c.Source == xpv2.CredentialsSourceSecret && c.SecretRef != nil:
		payload, err = r.secretKey(ctx, *c.SecretRef)
	case c.Source != xpv2.CredentialsSourceSecret && r.namespace != "":
		err = fmt.Errorf("source %s belongs to the controller, so only a cluster-wide configuration can use it", c.Source)
	case c.Source == xpv2.CredentialsSourceInjectedIdentity:
		return cty.NullVal(ty), nil
	case c.Source == xpv2.CredentialsSourceEnvironment && c.Env != nil:
		if payload = value.Raw(os.Getenv(c.Env.Name)); payload == "" {
			err = fmt.Errorf("the controller has no variable %s", c.Env.Name)
		}
	case c.Source == xpv2.CredentialsSourceFilesystem && c.Fs != nil:
		var content []byte
		content, err = text.ReadFile(c.Fs.Path, maxCredentials)
		payload = value.Raw(content)
	default:
		err = fmt.Errorf("source %s needs its secretRef, env or fs", c.Source)
	}
	if err != nil {
		return cty.NilVal, err
	}
	// Secrets are often made from files that an editor saved.
	content, err := text.Read(strings.NewReader(string(payload)), maxCredentials)
	if err != nil {
		return cty.NilVal, err
	}
	data, err := value.ParseObject(content)
	if err != nil {
		return cty.NilVal, fmt.Errorf("a JSON object of Terraform settings is needed: %w", err)
	}
	return value.Decoder{View: value.Terraform}.Decode(t, ty, data)
}
