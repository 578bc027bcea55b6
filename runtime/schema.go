package runtime

import (
	"context"
	"fmt"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/schema"
)

// ReadSchema starts a provider binary and returns its schema. The provider is
// never configured and sees none of this process's environment, which some let
// decide what is required.
func ReadSchema(ctx context.Context, binary string) (*schema.Provider, error) {
	conn, err := plugin.Binary{Path: binary}.Launch(ctx, true)
	if err != nil {
		return nil, err
	}
	raw, err := plugin.ReadSchema(ctx, conn)
	conn.Close()
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema of %s: %w", binary, err)
	}
	p, err := schema.FromJSON(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", binary, err)
	}
	return p, nil
}
