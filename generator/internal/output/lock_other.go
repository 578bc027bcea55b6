//go:build !unix

package output

import (
	"context"
	"os"
)

// lock does nothing where folders cannot be locked.
func lock(context.Context, *os.File) error { return nil }
