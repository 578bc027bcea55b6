// Package plugin starts Terraform provider plugins, speaks protocols 5 and 6 to
// them, and pools one instance per provider configuration.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// A Method is an RPC, by its name in protocol 6.
type Method string

// The RPCs that Ramjet calls.
const (
	GetMetadata        Method = "GetMetadata"
	GetSchema          Method = "GetProviderSchema"
	GetIdentitySchemas Method = "GetResourceIdentitySchemas"
	ValidateProvider   Method = "ValidateProviderConfig"
	ConfigureProvider  Method = "ConfigureProvider"
	StopProvider       Method = "StopProvider"
	ValidateResource   Method = "ValidateResourceConfig"
	ValidateDataSource Method = "ValidateDataResourceConfig"
	UpgradeState       Method = "UpgradeResourceState"
	UpgradeIdentity    Method = "UpgradeResourceIdentity"
	ReadResource       Method = "ReadResource"
	ReadDataSource     Method = "ReadDataSource"
	PlanChange         Method = "PlanResourceChange"
	ApplyChange        Method = "ApplyResourceChange"
	ImportState        Method = "ImportResourceState"
)

// terraformVersion is what providers are told; some refuse features to older ones.
const terraformVersion = "1.13.0"

// A Caller makes calls to a provider.
type Caller interface {
	// Call returns an error only if no response arrived.
	Call(ctx context.Context, method Method, req, resp proto.Message) error
}

// A Conn is a running provider, in its own process or in this one.
type Conn interface {
	Caller
	// List streams the existing resources of a type until each returns an error.
	List(ctx context.Context, req *wire.ListResource_Request, each func(*wire.ListResource_Event) error) error
	// Ping fails if the provider has crashed or does not answer.
	Ping(ctx context.Context) error
	// Memory returns the provider's private memory in bytes, or 0 if unknown.
	Memory() int64
	Close()
}

// A Launcher starts an unconfigured provider. An isolated one inherits nothing from this process.
type Launcher func(ctx context.Context, isolated bool) (Conn, error)

// ErrUnsupported says that the provider predates an RPC.
var ErrUnsupported = errors.New("the provider does not support this call")

// A LostError says that a call got no response, so it may or may not have taken effect.
type LostError struct {
	Err error
	// Unsent says that the plugin had ended before the call, which therefore had no effect.
	Unsent bool
}

func (e *LostError) Error() string { return e.Err.Error() }
func (e *LostError) Unwrap() error { return e.Err }

// DiagnosticErrors are the errors in a provider's response.
type DiagnosticErrors []*wire.Diagnostic

func (d DiagnosticErrors) Error() string {
	lines := make([]string, len(d))
	for i, diag := range d {
		lines[i] = Text(diag)
	}
	return strings.Join(lines, "; ")
}

// Text returns a diagnostic's summary and detail.
func Text(d *wire.Diagnostic) string {
	text := strings.TrimSpace(d.GetSummary())
	if detail := strings.TrimSpace(d.GetDetail()); detail != "" && detail != text {
		text += ": " + detail
	}
	return text
}

// ErrorOf returns the errors among diags as [DiagnosticErrors], or nil.
func ErrorOf(diags []*wire.Diagnostic) error {
	var errs DiagnosticErrors
	for _, d := range diags {
		if d.GetSeverity() != wire.Diagnostic_WARNING {
			errs = append(errs, d)
		}
	}
	if errs == nil {
		return nil
	}
	return errs
}

type response interface {
	proto.Message
	GetDiagnostics() []*wire.Diagnostic
}

// Do makes a call and turns the response's errors into [DiagnosticErrors]. Resp is filled even then.
func Do(ctx context.Context, c Caller, method Method, req proto.Message, resp response) error {
	if err := c.Call(ctx, method, req, resp); err != nil {
		return err
	}
	return ErrorOf(resp.GetDiagnostics())
}

// Capabilities returns what Ramjet tells providers that it can do.
func Capabilities() *wire.ClientCapabilities {
	return &wire.ClientCapabilities{WriteOnlyAttributesAllowed: true}
}

// Greet makes the calls that a new provider expects before all others.
func Greet(ctx context.Context, c Caller) (*wire.ServerCapabilities, error) {
	// A muxed provider builds its routing table at the first call that names a type, and takes every
	// type for a duplicate if GetMetadata came before. An import is the call that all SDKs refuse without a panic.
	probe := &wire.ImportResourceState_Request{TypeName: "ramjet_no_such_type"}
	if err := c.Call(ctx, ImportState, probe, &wire.ImportResourceState_Response{}); err != nil && !errors.Is(err, ErrUnsupported) {
		return nil, err
	}
	// Asking aws for its schema costs 200 MB and two seconds, so only providers that insist are asked.
	var metadata wire.GetMetadata_Response
	if err := Do(ctx, c, GetMetadata, &wire.GetMetadata_Request{}, &metadata); err != nil && !errors.Is(err, ErrUnsupported) {
		return nil, err
	}
	capabilities := metadata.GetServerCapabilities()
	if !capabilities.GetGetProviderSchemaOptional() {
		var full wire.GetProviderSchema_Response
		if err := Do(ctx, c, GetSchema, &wire.GetProviderSchema_Request{}, &full); err != nil {
			return nil, err
		}
		capabilities = full.GetServerCapabilities()
	}
	return capabilities, nil
}

// configure readies a new provider with msgpack-encoded settings.
func configure(ctx context.Context, c Caller, settings []byte) (*wire.ServerCapabilities, error) {
	capabilities, err := Greet(ctx, c)
	if err != nil {
		return nil, err
	}
	config := &wire.DynamicValue{Msgpack: settings}
	if err := Do(ctx, c, ValidateProvider, &wire.ValidateProviderConfig_Request{Config: config}, &wire.ValidateProviderConfig_Response{}); err != nil {
		return nil, fmt.Errorf("invalid provider settings: %w", err)
	}
	req := &wire.ConfigureProvider_Request{TerraformVersion: terraformVersion, Config: config, ClientCapabilities: Capabilities()}
	if err := Do(ctx, c, ConfigureProvider, req, &wire.ConfigureProvider_Response{}); err != nil {
		return nil, fmt.Errorf("cannot configure the provider: %w", err)
	}
	return capabilities, nil
}
