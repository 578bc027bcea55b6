// Package catalog holds a provider's descriptors, and finds its plugin.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/schema"
)

// A Catalog is the kinds that one program serves.
type Catalog struct {
	Descriptor *schema.Descriptor
	Kinds      []*Kind
}

// A Kind is one managed-resource kind, in both scopes.
type Kind struct {
	schema.Names
	// Type decodes the kind's descriptor, once.
	Type func() (*lifecycle.Type, error)
}

// A Source supplies a kind's descriptor when it is first needed.
type Source struct {
	Read  func() ([]byte, error)
	Hooks lifecycle.Hooks
}

// New returns the kinds of a provider's descriptor for which source, given [schema.Names.File], returns a source.
func New(descriptor []byte, source func(file string) *Source) (*Catalog, error) {
	d, err := schema.DecodeDescriptor(descriptor)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(schema.DescriptorDir, schema.DescriptorFile), err)
	}
	c := &Catalog{Descriptor: d}
	for _, names := range d.Kinds {
		if s := source(names.File()); s != nil {
			c.Kinds = append(c.Kinds, &Kind{Names: names, Type: sync.OnceValues(func() (*lifecycle.Type, error) { return s.decode(names) })})
		}
	}
	return c, nil
}

func (s *Source) decode(names schema.Names) (*lifecycle.Type, error) {
	data, err := s.Read()
	if err != nil {
		return nil, err
	}
	t, err := lifecycle.NewType(data, s.Hooks)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(schema.DescriptorDir, names.File()), err)
	}
	return t, nil
}

// Load returns all kinds of the generated project whose root is project.
func Load(project fs.FS) (*Catalog, error) {
	file := path.Join(schema.DescriptorDir, schema.DescriptorFile)
	descriptor, err := fs.ReadFile(project, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: run ramjet generate first", file)
	}
	if err != nil {
		return nil, err
	}
	return New(descriptor, func(file string) *Source {
		return &Source{Read: func() ([]byte, error) { return fs.ReadFile(project, path.Join(schema.DescriptorDir, file)) }}
	})
}
