package apis

import (
	"encoding/json"
	"slices"
)

// +kubebuilder:validation:Type=number

// A Number is a JSON number that keeps every digit.
type Number json.Number

// Int64 returns n as an integer.
func (n Number) Int64() (int64, error) { return json.Number(n).Int64() }

// Float64 returns the float nearest to n.
func (n Number) Float64() (float64, error) { return json.Number(n).Float64() }

// MarshalJSON writes the digits unquoted.
func (n Number) MarshalJSON() ([]byte, error) { return json.Marshal(json.Number(n)) }

// UnmarshalJSON keeps the digits as they are written.
func (n *Number) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*json.Number)(n)) }

// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields

// JSON is a value of any type.
type JSON struct {
	Raw json.RawMessage `json:"-"`
}

// MarshalJSON returns the raw value, or null if there is none.
func (j JSON) MarshalJSON() ([]byte, error) { return j.Raw.MarshalJSON() }

// UnmarshalJSON keeps a copy of data.
func (j *JSON) UnmarshalJSON(data []byte) error {
	j.Raw = slices.Clone(data)
	return nil
}

// +kubebuilder:validation:Type=object
// +kubebuilder:pruning:PreserveUnknownFields

// An Object is a block that is nested too deeply for a CRD to spell out. The controller validates it.
type Object struct {
	JSON `json:",inline"`
}
