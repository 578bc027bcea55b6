// Package tfstate reads and writes version 4 of the state file of Terraform and OpenTofu.
// No error from it quotes a value, since state is full of secrets.
package tfstate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// Version is the one format that is read and written.
	Version = 4
	// MaxSize is the largest state that is read. 100,000 resources take about 200 MB.
	MaxSize = 2 << 30

	// Managed is the mode of a resource, as opposed to a data source.
	Managed = "managed"
	// Tainted is the status of an instance whose create failed.
	Tainted = "tainted"
)

// A State is a state file.
type State struct {
	Version          int             `json:"version"`
	TerraformVersion string          `json:"terraform_version"`
	Serial           uint64          `json:"serial"`
	Lineage          string          `json:"lineage"`
	Outputs          json.RawMessage `json:"outputs"`
	Resources        []*Resource     `json:"resources"`
	CheckResults     json.RawMessage `json:"check_results,omitempty"`
}

// A Resource is one resource block in one instance of a module.
type Resource struct {
	Module string `json:"module,omitempty"`
	Mode   string `json:"mode"`
	Type   string `json:"type"`
	Name   string `json:"name"`
	Each   string `json:"each,omitempty"`
	// Provider is empty where OpenTofu gives each instance its own.
	Provider  string      `json:"provider,omitempty"`
	Instances []*Instance `json:"instances"`
}

// An Instance is one external resource.
type Instance struct {
	IndexKey json.RawMessage `json:"index_key,omitempty"`
	Status   string          `json:"status,omitempty"`
	Deposed  string          `json:"deposed,omitempty"`
	Provider string          `json:"provider,omitempty"`

	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes,omitempty"`
	// Flat holds the attributes of an instance that has not been written since Terraform 0.11.
	Flat      map[string]string `json:"attributes_flat,omitempty"`
	Sensitive json.RawMessage   `json:"sensitive_attributes,omitempty"`

	IdentityVersion int64           `json:"identity_schema_version,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	Private         []byte          `json:"private,omitempty"`

	// Dependencies are addresses without keys.
	Dependencies        []string `json:"dependencies,omitempty"`
	CreateBeforeDestroy bool     `json:"create_before_destroy,omitempty"`
	SkipDestroy         bool     `json:"skip_destroy,omitempty"`
}

// Parse reads a state file, and says what to do about anything that only resembles one.
func Parse(data []byte) (*State, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty; `state pull` prints nothing in a folder or workspace that has no state")
	}
	var file struct {
		State
		Encrypted     json.RawMessage `json:"encrypted_data"`
		FormatVersion json.RawMessage `json:"format_version"`
		Backend       json.RawMessage `json:"backend"`
	}
	err := json.Unmarshal(data, &file)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	mismatch, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case malformed && errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(&struct{}{}), io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("it is truncated: its JSON stops after %d bytes", len(data))
	case malformed:
		return nil, fmt.Errorf("line %d: invalid JSON; pass the output of `state pull`, unchanged", lineAt(data, syntax.Offset))
	case file.Encrypted != nil:
		return nil, errors.New("it is encrypted; pipe `tofu state pull`, which decrypts it, into --state -")
	case file.FormatVersion != nil:
		return nil, errors.New("it is the output of `show -json`, which lacks what providers keep in private; pass that of `state pull`")
	case file.Backend != nil:
		return nil, errors.New("it only says where a backend keeps the state; pipe `state pull` into --state -")
	case file.Version > 0 && file.Version < Version:
		return nil, fmt.Errorf("it has version %d, from Terraform 0.11 or earlier; upgrade it with `terraform refresh` in Terraform 0.13, and pass the result", file.Version)
	case file.Version > Version:
		return nil, fmt.Errorf("it has version %d, and Ramjet reads version %d", file.Version, Version)
	case mistyped && mismatch.Field != "":
		return nil, fmt.Errorf("line %d: %s has the wrong type", lineAt(data, mismatch.Offset), strings.TrimPrefix(mismatch.Field, "State."))
	case err != nil && file.Version == Version:
		return nil, errors.New("an instance's private data is not base64")
	case err != nil || file.Version != Version:
		return nil, errors.New("it is not a Terraform state file: it has no version 4")
	}
	return &file.State, file.check()
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
}

func (s *State) check() error {
	seen := map[string]bool{}
	for i, r := range s.Resources {
		if r == nil || r.Mode == "" || r.Type == "" || r.Name == "" {
			return fmt.Errorf("resources[%d] lacks its mode, type or name", i)
		}
		if !slices.Contains([]string{Managed, "data", "ephemeral"}, r.Mode) {
			return fmt.Errorf("resources[%d] has the unknown mode %q", i, r.Mode)
		}
		for j, in := range r.Instances {
			if in == nil {
				return fmt.Errorf("resources[%d].instances[%d] is null", i, j)
			}
			if in.Status != "" && in.Status != Tainted {
				return fmt.Errorf("resources[%d].instances[%d] has the unknown status %q", i, j, in.Status)
			}
			if string(in.Identity) == "null" {
				in.Identity = nil
			}
			address, err := r.Address(in)
			if err != nil {
				return fmt.Errorf("resources[%d]: %w", i, err)
			}
			key := address.String() + in.Deposed
			if seen[key] {
				return fmt.Errorf("%s appears twice", address)
			}
			seen[key] = true
		}
	}
	return nil
}

// Encode returns the file as Terraform lays it out.
func (s *State) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}
