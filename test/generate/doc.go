// Package generate tests ramjet init, generate and upgrade on real providers.
//
// `make test-bumps` adds the bumps of aws and google across a major version.
package generate
