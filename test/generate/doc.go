// Package generate tests ramjet init, generate and upgrade on real providers.
//
// RAMJET_BUMPS=all adds the bumps of aws and google across a major version.
package generate
