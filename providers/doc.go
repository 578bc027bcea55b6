// Package providers holds ready providers, one to a folder. The small ones have
// their generated files committed, to read and to show what a change to the generator does.
package providers

//go:generate go run ../cmd/ramjet generate random
//go:generate go run ../cmd/ramjet generate postgresql
