// Package packaging follows a user from a registry address to running
// packages, through the ramjet command alone. The tests with the build tag
// "long" take all of aws, and Ramjet's own release archives.
package packaging
