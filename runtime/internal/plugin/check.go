package plugin

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"strings"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// Check reports whether the binary is the provider that serves a resource type.
// It starts the binary only if its Go build information does not settle that.
func (b Binary) Check(ctx context.Context, resource string) error {
	path, err := b.executable()
	if err != nil {
		return err
	}
	if info, err := buildinfo.ReadFile(path); err == nil && strings.Contains(info.Path+"/", "terraform-provider-"+b.Name+"/") {
		return nil
	}
	conn, err := b.Launch(ctx, true)
	if err != nil {
		return err
	}
	defer conn.Close()
	var resp wire.GetProviderSchema_Response
	if err := Do(ctx, conn, GetSchema, &wire.GetProviderSchema_Request{}, &resp); err != nil {
		return fmt.Errorf("%s: %w", b.Path, err)
	}
	if resp.GetResourceSchemas()[resource] == nil && resp.GetDataSourceSchemas()[resource] == nil {
		return fmt.Errorf("%s is not the %s provider: it has no resource type %s", b.Path, b.Name, resource)
	}
	return nil
}
