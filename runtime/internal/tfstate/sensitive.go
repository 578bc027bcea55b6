package tfstate

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// What an imported object remembers of Terraform, so that an export puts it back in its place.
const (
	// AddressAnnotation is on the object, and holds an [Address].
	AddressAnnotation = "ramjet.io/terraform-address"
	// OriginAnnotation is on the state Secret, and holds an [Origin].
	OriginAnnotation = "ramjet.io/terraform"
)

// An Origin is the part of an instance that comes from Terraform's configuration and not from the provider.
type Origin struct {
	Provider            string          `json:"provider,omitempty"`
	Sensitive           json.RawMessage `json:"sensitive,omitempty"`
	CreateBeforeDestroy bool            `json:"createBeforeDestroy,omitempty"`
}

type pathStep struct {
	Type string `json:"type"`
	// Value is an attribute's name, or an index as {"value": ..., "type": ...}.
	Value json.RawMessage `json:"value"`
}

var errSensitive = errors.New("sensitive_attributes is not a list of paths")

// SensitivePaths decodes sensitive_attributes. A path that enters a set ends at it.
func SensitivePaths(raw json.RawMessage) ([]value.Path, error) {
	var all [][]pathStep
	if len(raw) > len("[]") && json.Unmarshal(raw, &all) != nil {
		return nil, errSensitive
	}
	paths := make([]value.Path, len(all))
	for i, steps := range all {
		for _, step := range steps {
			key, err := value.ParseJSON(step.Value)
			if err != nil {
				return nil, errSensitive
			}
			if index, ok := key.(map[string]any); ok {
				key = index["value"]
			}
			_, isName := key.(string)
			if _, isNumber := key.(json.Number); !isName && !isNumber {
				break
			}
			paths[i] = append(paths[i], fmt.Sprint(key))
		}
	}
	return paths, nil
}

// EncodeSensitive returns sensitive_attributes for paths below t.
func EncodeSensitive(t *schema.Type, paths []value.Path) (json.RawMessage, error) {
	type object = map[string]any
	all := make([][]object, len(paths))
	for i, path := range paths {
		at := t
		for _, step := range path.UpToSet(t) {
			switch at.Kind {
			case schema.Object:
				all[i] = append(all[i], object{"type": "get_attr", "value": step})
			case schema.List:
				all[i] = append(all[i], object{"type": "index", "value": object{"type": "number", "value": json.Number(step)}})
			case schema.Map:
				all[i] = append(all[i], object{"type": "index", "value": object{"type": "string", "value": step}})
			}
			at, _ = value.Step(at, step)
		}
	}
	return json.Marshal(all)
}
