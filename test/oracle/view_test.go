package oracle

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/edits"
)

// views holds the backend's replies about each resource type, without what tells the two owners apart.
type views map[string][]any

func read(t *testing.T, backend *edits.Backend, suite *edits.Suite) views {
	t.Helper()
	all := views{}
	for _, q := range suite.Sequences {
		for _, request := range q.Reads {
			reply := strings.ReplaceAll(testenv.Must(backend.Ask(request))(t), suite.Owner, "OWNER")
			all[q.Resource] = append(all[q.Resource], canonical(suite, parse(reply)))
		}
	}
	return all
}

func parse(reply string) (data any) {
	var root element
	switch {
	case json.Unmarshal([]byte(reply), &data) == nil:
		return data
	case xml.Unmarshal([]byte(reply), &root) == nil:
		return root.data()
	default:
		return reply
	}
}

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) data() any {
	if len(e.Children) == 0 {
		return strings.TrimSpace(e.Text)
	}
	byName := map[string]any{}
	for _, child := range e.Children {
		siblings, _ := byName[child.XMLName.Local].([]any)
		byName[child.XMLName.Local] = append(siblings, child.data())
	}
	return byName
}

func canonical(suite *edits.Suite, data any) any {
	switch in := data.(type) {
	case map[string]any:
		for key, v := range in {
			if in[key] = canonical(suite, v); slices.Contains(suite.Volatile, key) {
				delete(in, key)
			}
		}
	case []any:
		for i, v := range in {
			in[i] = canonical(suite, v)
		}
		// The aws provider sends tags and rules in the order of a Go map, and moto keeps that.
		if suite.Provider == "aws" {
			slices.SortFunc(in, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	}
	return data
}
