// Package registry turns a provider's source address into a verified plugin
// binary in the shared cache.
//
// [Client.Resolve] picks a version from a registry or a mirror and returns the
// hashes to lock. [Client.Install] returns the binary of a locked release, and
// goes to the network only if the cache has no package that matches the lock.
package registry
