package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// MaxFileSize is the largest schema file that is read. aws takes 19 MB.
const MaxFileSize = 512 << 20

// A File is the output of `providers schema -json`, optionally with hints.
type File struct {
	FormatVersion string                            `json:"format_version"`
	Providers     map[string]*tfjson.ProviderSchema `json:"provider_schemas"`
	// Hints are keyed by resource type, then by dotted path.
	Hints           map[string]map[string]*Hints `json:"ramjet_hints,omitempty"`
	DataSourceHints map[string]map[string]*Hints `json:"ramjet_data_source_hints,omitempty"`
}

// ParseJSON loads one provider from the output of `providers schema -json`.
// Source picks it by the end of its address, such as hashicorp/aws or aws, and
// may be empty if the file holds only one.
func ParseJSON(data []byte, source string) (*Provider, error) {
	var file File
	if err := file.decode(data); err != nil {
		return nil, explainJSON(data, err)
	}
	if err := (&tfjson.ProviderSchemas{FormatVersion: file.FormatVersion}).Validate(); err != nil {
		return nil, fmt.Errorf("not the output of `providers schema -json`: %w", err)
	}
	address, err := file.pick(source)
	if err != nil {
		return nil, err
	}
	p, err := FromJSON(file.Providers[address])
	if err != nil {
		return nil, err
	}
	p.Source = address
	applyHints(p.Resources, file.Hints)
	applyHints(p.DataSources, file.DataSourceHints)
	return p, nil
}

func (f *File) decode(data []byte) (err error) {
	defer func() {
		// cty panics on some type expressions, such as an optional attribute that is not declared.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("invalid attribute type: %v", fault)
		}
	}()
	return json.Unmarshal(data, f)
}

func applyHints(resources map[string]*Resource, all map[string]map[string]*Hints) {
	for name, r := range resources {
		for path, hints := range all[name] {
			if f := r.Body.Find(path); f != nil && hints != nil {
				f.Hints, f.Sensitive = hints, f.Sensitive || hints.Sensitive
			}
		}
	}
}

func (f *File) pick(source string) (string, error) {
	addresses := slices.Sorted(maps.Keys(f.Providers))
	if len(addresses) == 0 {
		return "", errors.New("the file holds no provider: run `init` before `providers schema -json`")
	}
	// Registries mirror each other, so the host need not match.
	steps := strings.Split(source, "/")
	suffix := "/" + strings.Join(steps[max(0, len(steps)-2):], "/")
	matches := slices.DeleteFunc(slices.Clone(addresses), func(a string) bool {
		return source != "" && !strings.HasSuffix("/"+a, suffix)
	})
	switch {
	case slices.Contains(addresses, source):
		return source, nil
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) == 0:
		return "", fmt.Errorf("the file has no provider %s, only %s", source, strings.Join(addresses, ", "))
	default:
		return "", fmt.Errorf("the file holds several providers, so give the source of one: %s", strings.Join(matches, ", "))
	}
}

func explainJSON(data []byte, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return errors.New("the file is empty")
	case !ok:
		return fmt.Errorf("not the output of `providers schema -json`: %w", err)
	case strings.Contains(syntax.Error(), "unexpected end"):
		return fmt.Errorf("the file is truncated: its JSON stops after %d bytes", len(data))
	default:
		return fmt.Errorf("line %d: invalid JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
}
