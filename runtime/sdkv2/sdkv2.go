// Package sdkv2 links a terraform-plugin-sdk/v2 provider into a compiled
// provider, in place of its binary, and describes it to the generator.
//
// A linked provider goes through the same lifecycle as a binary, without the
// process and the RPCs. docs/in-process.md says what it gives up for that.
package sdkv2

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"weak"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ramjet-io/ramjet/runtime"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
)

// Link returns the value for [runtime.Provider.InProcess]. NewProvider is called
// for each provider configuration, and must return a new provider every time.
func Link(newProvider func() *sdk.Provider) runtime.InProcess {
	return &linked{newProvider: newProvider}
}

type linked struct {
	// mu also keeps newProvider, which in a binary runs once, from running twice at a time.
	mu          sync.Mutex
	newProvider func() *sdk.Provider
	last        weak.Pointer[sdk.Provider]
}

func (l *linked) Launch(context.Context, bool) (plugin.Conn, error) {
	p, err := l.build()
	if err != nil {
		return nil, err
	}
	return newConn(p), nil
}

func (l *linked) build() (p *sdk.Provider, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("cannot build the linked provider: %w", panicked(fault))
		}
	}()
	switch p = l.newProvider(); p {
	case nil:
		return nil, errors.New("the function given to sdkv2.Link returned no provider")
	case l.last.Value():
		return nil, errors.New("the function given to sdkv2.Link returned the same provider twice, which would mix up credentials")
	}
	l.last = weak.Make(p)
	p.ResourcesMap, p.DataSourcesMap = withLastingSchemas(p.ResourcesMap), withLastingSchemas(p.DataSourcesMap)
	return p, nil
}

// withLastingSchemas makes each resource that builds its schema on demand keep
// it. The SDK would build it again many times in every call.
func withLastingSchemas(resources map[string]*sdk.Resource) map[string]*sdk.Resource {
	resources = maps.Clone(resources)
	for name, r := range resources {
		if r.SchemaFunc != nil {
			lasting := *r
			lasting.SchemaFunc = sync.OnceValue(r.SchemaFunc)
			resources[name] = &lasting
		}
	}
	return resources
}
