package assess

import (
	"context"
	"maps"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

// ExpectRename notes in File where an update may move the resource, and reports whether
// File has changed. Without that, a crash during the update would lose track of the resource.
func (a *Assessment) ExpectRename(ctx context.Context, plan *lifecycle.Plan) (bool, error) {
	to := a.renaming(plan)
	if maps.Equal(to, a.File.Renaming) {
		return false, nil
	}
	if to != nil {
		// What is there already is someone else's.
		there, err := a.readAs(ctx, a.Current, to)
		if err != nil && !lifecycle.Refused(err) {
			return false, err
		}
		if there != nil || err != nil {
			to = nil
		}
	}
	a.Amend(func(f *state.File) { f.Renaming = to })
	return true, nil
}

// renaming returns the changed attributes that are part of the id, and the id that they would make. It is nil if there are none.
func (a *Assessment) renaming(plan *lifecycle.Plan) map[string]string {
	id := a.Resource.ID(a.Current.Value)
	to := map[string]string{}
	for _, c := range plan.Causes() {
		if len(c.Path) != 1 || c.Field.Secret() || !c.Field.Configurable() || c.Before.Type() != cty.String {
			continue
		}
		before, _ := value.Text(c.Before)
		after, _ := value.Text(c.After)
		if before == "" || after == "" || len(before) > len(id) {
			continue
		}
		// An id names a resource after its parents, hence the last match.
		part := regexp.MustCompile(`^(?:.*[^\pL\pN])?(` + regexp.QuoteMeta(before) + `)(?:$|[^\pL\pN])`)
		if at := part.FindStringSubmatchIndex(id); at != nil {
			id = id[:at[2]] + after + id[at[3]:]
			to[c.Field.Name], to["id"] = after, id
		}
	}
	if len(to) == 0 || a.Resource.Body.Field("id").Cty() != cty.String {
		return nil
	}
	return to
}

// readAs reads the resource that is like obj but for some attributes.
func (a *Assessment) readAs(ctx context.Context, obj *lifecycle.Object, attributes map[string]string) (*lifecycle.Object, error) {
	other := map[string]cty.Value{}
	for name, text := range attributes {
		if value.Attr(obj.Value, name).Type() == cty.String {
			other[name] = cty.StringVal(text)
		}
	}
	// The identity is the old name's.
	seed, err := a.Resource.Pack(value.With(obj.Value, other), lifecycle.Packed{Private: obj.Private})
	if err != nil {
		return nil, err
	}
	return a.Resource.Read(ctx, seed)
}

// followRename looks for a resource that is not where prior has it, where an update may have moved it.
func (a *Assessment) followRename(ctx context.Context, prior *lifecycle.Object) error {
	found, err := a.readAs(ctx, prior, a.Stored.Renaming)
	if found == nil {
		return err
	}
	file := *a.Stored
	file.Renaming = nil
	return a.Record(found, file)
}
