package document

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
)

// leading are the keys that an object starts with. The others follow by name.
var leading = []string{"apiVersion", "kind", "metadata"}

// Encode returns manifest data as a YAML document that starts with a separator.
func Encode(object map[string]any) ([]byte, error) {
	out := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(mapping(object, leading)); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return bytes.Clone(out.Bytes()), err
}

func mapping[T any](entries map[string]T, first []string) *yaml.Node {
	keys := slices.Sorted(maps.Keys(entries))
	slices.SortStableFunc(keys, func(a, b string) int {
		rank := func(key string) int { return (slices.Index(first, key) + len(first) + 1) % (len(first) + 1) }
		return rank(a) - rank(b)
	})
	n := &yaml.Node{Kind: yaml.MappingNode, Content: make([]*yaml.Node, 0, 2*len(keys))}
	for _, key := range keys {
		n.Content = append(n.Content, node(key), node(entries[key]))
	}
	return n
}

func node(data any) *yaml.Node {
	plain := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	switch in := data.(type) {
	case map[string]any:
		return mapping(in, nil)
	case map[string]string:
		return mapping(in, nil)
	case []any:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range in {
			n.Content = append(n.Content, node(item))
		}
		return n
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: in, Style: style(in)}
	case []byte:
		return node(base64.StdEncoding.EncodeToString(in))
	case json.Number:
		return plain(string(in))
	case bool:
		return plain(strconv.FormatBool(in))
	default:
		return plain("null")
	}
}

// notText matches the words that some version of YAML reads as another type.
var notText = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)

// style picks quotes that kubectl, which reads YAML 1.1, and tools for 1.2 agree on. The encoder adds any that syntax needs.
func style(text string) yaml.Style {
	odd := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	switch {
	case text == "" || strings.ContainsFunc(text, odd):
		return yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n") && !unicode.IsSpace(rune(text[0])):
		return yaml.LiteralStyle
	case text[0] != '/' && !unicode.IsLetter(rune(text[0])) || len(text) <= len("false") && notText.MatchString(text):
		return yaml.DoubleQuotedStyle
	default:
		return 0
	}
}

// EncodeSecret is [Encode] for a Secret, less its finalizers and all that a cluster adds.
func EncodeSecret(s *corev1.Secret) ([]byte, error) {
	metadata := map[string]any{"name": s.Name, "namespace": s.Namespace}
	if len(s.Labels) > 0 {
		metadata["labels"] = s.Labels
	}
	if len(s.Annotations) > 0 {
		metadata["annotations"] = s.Annotations
	}
	data := make(map[string]any, len(s.Data))
	for key, content := range s.Data {
		data[key] = content
	}
	object := map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}
	if s.Type != "" {
		object["type"] = string(s.Type)
	}
	return Encode(object)
}
