// Package ramjet holds the source of Ramjet's runtime. The generator copies it
// into each project, because the module cannot be downloaded.
package ramjet

import "embed"

// Source has the module's files and every package that the runtime may import.
//
//go:embed go.mod go.sum LICENSE schema/*.go internal/*/*.go runtime/*.go runtime/*/*.go runtime/internal/*/*.go
var Source embed.FS
