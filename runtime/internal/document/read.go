// Package document reads and writes files of Kubernetes objects.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/ramjet-io/ramjet/internal/text"
)

const (
	// Stdin is the file name that stands for standard input.
	Stdin = "-"

	maxFileSize = 1 << 30
	// sniffSize is how far the decoder looks for the brace that tells JSON from YAML.
	sniffSize = 4096
)

// An Object is one object of a file.
type Object struct {
	metav1.PartialObjectMetadata
	// Place says where it stands, for messages.
	Place string
	JSON  json.RawMessage
}

// Load returns the text of a file or of standard input, and its name for messages.
func Load(path string, stdin io.Reader, limit int64) (data []byte, name string, err error) {
	if path != Stdin {
		data, err = text.ReadFile(path, limit)
		return data, path, err
	}
	name = "standard input"
	if data, err = text.Read(stdin, limit); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return data, name, err
}

// Read returns the objects in files, and in the YAML and JSON files below folders.
func Read(paths []string, stdin io.Reader) ([]*Object, error) {
	var objects []*Object
	read := func(path string) error {
		data, name, err := Load(path, stdin, maxFileSize)
		if err != nil {
			return err
		}
		found, err := Parse(name, data)
		objects = append(objects, found...)
		return err
	}
	for _, root := range paths {
		var err error
		if root == Stdin {
			err = read(root)
		} else {
			err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() || path != root && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
					return err
				}
				return read(path)
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Parse reads YAML or JSON with kubectl's own decoder, so that a file means here what it will mean there.
func Parse(name string, data []byte) ([]*Object, error) {
	if bytes.Contains(data, []byte("\r---")) {
		return nil, fmt.Errorf("%s: its lines end in a bare carriage return, so kubectl would apply only its first document; save it with LF or CRLF", name)
	}
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), sniffSize)
	var objects []*Object
	for n := 1; ; n++ {
		place := fmt.Sprintf("%s, document %d", name, n)
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil {
			objects, err = appendObject(objects, place, raw, true)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
	}
}

func appendObject(objects []*Object, place string, raw json.RawMessage, top bool) ([]*Object, error) {
	if len(raw) == 0 || string(raw) == "null" {
		return objects, nil
	}
	var head struct {
		metav1.PartialObjectMetadata
		Items []json.RawMessage `json:"items"`
	}
	err := json.Unmarshal(raw, &head)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil, fmt.Errorf("%s has the wrong type; text that looks like a number or a bool needs quotes", mismatch.Field[max(0, strings.Index(mismatch.Field, "metadata")):])
	}
	if err != nil || head.APIVersion == "" || head.Kind == "" {
		return nil, errors.New("it is not a Kubernetes object with an apiVersion and a kind")
	}
	if !top || head.Items == nil {
		return append(objects, &Object{PartialObjectMetadata: head.PartialObjectMetadata, Place: place, JSON: raw}), nil
	}
	for i, item := range head.Items {
		if objects, err = appendObject(objects, fmt.Sprintf("%s, item %d", place, i+1), item, false); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return objects, nil
}
