package assess

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// versionSuffixes end the name of the attribute whose change makes a provider send a write-only value again.
var versionSuffixes = []string{"_version", "_revision"}

func (a *Assessment) eachWriteOnly(config cty.Value, key string, fn func(c value.Change, id, digest string)) {
	value.VisitSecrets(a.Resource.Body, config, func(path value.Path, f *schema.Field, v cty.Value) {
		if !f.WriteOnly {
			return
		}
		// Only an unknown value fails, and has no digest yet.
		text, _ := ctyjson.Marshal(v, v.Type())
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write(text)
		change := value.Change{Path: path, Before: cty.NullVal(v.Type()), After: cty.NullVal(v.Type()), Type: &f.Type, Field: f}
		fn(change, strings.Join(path, "."), hex.EncodeToString(mac.Sum(nil)[:16]))
	})
}

// Applied notes in a file that the write-only values of config have reached the resource.
func (a *Assessment) Applied(config cty.Value, file *state.File) {
	digests := map[string]string{}
	a.eachWriteOnly(config, file.Attempt, func(_ value.Change, id, digest string) { digests[id] = digest })
	if file.WriteOnly = digests; len(digests) == 0 {
		file.WriteOnly = nil
	}
}

// planWriteOnly plans an update. State never holds a write-only value, so no plan
// shows that its Secret changed. When one has, the provider is told that the
// value's version attribute was another, which makes it send the value again.
func (a *Assessment) planWriteOnly(ctx context.Context, config cty.Value) (*lifecycle.Plan, error) {
	var stale []value.Change
	prior := a.Current.Value
	a.eachWriteOnly(config, a.File.Attempt, func(c value.Change, id, digest string) {
		if a.File.WriteOnly[id] == digest {
			return
		}
		stale = append(stale, c)
		for _, suffix := range versionSuffixes {
			version := c.Path[:len(c.Path)-1].Child(c.Field.Name + suffix)
			if wanted := version.Get(config); !wanted.IsNull() && value.Equal(wanted, version.Get(prior)) {
				prior = version.Replace(prior, another)
			}
		}
	})
	if len(stale) == 0 {
		return a.Resource.Plan(ctx, a.Current, config)
	}
	from, err := a.Resource.Pack(prior, a.Current.Packed)
	if err != nil {
		return nil, err
	}
	plan, err := a.Resource.Plan(ctx, from, config)
	if err != nil {
		return nil, err
	}
	if plan.Action == lifecycle.NoChange {
		plan.Action = lifecycle.Update
	}
	plan.Changes = slices.Concat(stale, plan.Changes)
	return plan, nil
}

func another(version cty.Value) cty.Value {
	switch version.Type() {
	case cty.Number:
		return version.Subtract(cty.NumberIntVal(1))
	case cty.String:
		return cty.StringVal(version.AsString() + "0")
	default:
		return version
	}
}

// assumeApplied takes the write-only values of a resource without history to be the current ones.
func (a *Assessment) assumeApplied(config cty.Value) {
	probe := *a.File
	if a.Applied(config, &probe); !maps.Equal(probe.WriteOnly, a.File.WriteOnly) {
		a.Amend(func(f *state.File) { f.WriteOnly = probe.WriteOnly })
	}
}
