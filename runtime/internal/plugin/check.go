package plugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// minProviderSize is less than any provider that links the plugin SDK.
const minProviderSize = 4 << 20

// Check reports whether the binary is the provider that serves a resource type.
// Starting aws takes seconds, so a file with the provider's name and a plausible size is trusted.
func (b Binary) Check(ctx context.Context, resource string) error {
	path, err := b.executable()
	if err != nil {
		return err
	}
	name, _, _ := strings.Cut(filepath.Base(path), "_v")
	if info, err := os.Stat(path); err == nil && info.Size() > minProviderSize && name == "terraform-provider-"+b.Name {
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
