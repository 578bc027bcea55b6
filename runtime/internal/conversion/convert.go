// Package conversion converts managed resources between the API versions of
// their kind, as a webhook for the API server, and migrates those in storage.
//
// Each conversion is a hop to or from the stored version, by the table in
// [schema.Version]. A hop leaves out what the other side cannot hold, hops back
// to see what is missing, and keeps that in an annotation for the way back.
package conversion

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/ramjet-io/ramjet/schema"
)

// Annotation holds, by API version, what an object has in that version and cannot show in this one.
const Annotation = "ramjet.io/conversion"

// A remainder is what a hop left behind.
type remainder struct {
	// Sections patch forProvider, initProvider and atProvider.
	Sections map[string]*patch `json:"sections,omitempty"`
	// Spellings map the texts that name fields to how they were written.
	Spellings map[string]string `json:"spellings,omitempty"`
}

// A section is a part of an object that differs between versions.
type section struct{ parent, name string }

var (
	observed = section{"status", "atProvider"}
	sections = []section{{"spec", "forProvider"}, {"spec", "initProvider"}, observed}
)

// Convert changes an object, as JSON whose numbers are [json.Number], from one of its kind's versions to another.
func Convert(kind *schema.Kind, obj map[string]any, from, to string) error {
	if from == to {
		return nil
	}
	metadata := child(obj, "metadata")
	annotations := child(metadata, "annotations")
	text, _ := annotations[Annotation].(string)
	kept := parseRemainders(text)
	for _, step := range []struct {
		version string
		up      bool
	}{{from, true}, {to, false}} {
		if step.version == kind.Version {
			continue
		}
		i := slices.IndexFunc(kind.Versions, func(v *schema.Version) bool { return v.Name == step.version })
		if i < 0 {
			return fmt.Errorf("this provider has no version %s of %s", step.version, kind.Kind)
		}
		source, target := kind.Version, step.version
		if step.up {
			source, target = target, source
		}
		left := hop{kind.Schema.Body, kind.Versions[i], step.up}.take(obj, kept[target])
		delete(kept, target)
		kept[source] = left
	}
	if err := annotate(annotations, kept); err != nil {
		return err
	}
	if obj["metadata"], metadata["annotations"] = metadata, annotations; len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return nil
}

// child returns the object under a name, or a new one.
func child(parent map[string]any, name string) map[string]any {
	if entries, ok := parent[name].(map[string]any); ok {
		return entries
	}
	return map[string]any{}
}

// parseRemainders ignores a garbled annotation, which must not make a whole list fail.
func parseRemainders(text string) map[string]remainder {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var kept map[string]remainder
	if decoder.Decode(&kept) != nil || kept == nil {
		return map[string]remainder{}
	}
	return kept
}

// take converts obj, restores what an earlier hop left behind, and returns what this one does.
func (h hop) take(obj map[string]any, restore remainder) remainder {
	left := remainder{Sections: map[string]*patch{}, Spellings: map[string]string{}}
	for _, s := range sections {
		parent := child(obj, s.parent)
		in, ok := parent[s.name].(map[string]any)
		if !ok {
			continue
		}
		out := restored(h.section(s, in), restore.Sections[s.name])
		if p := diff(h.reversed().section(s, out), in); p != nil {
			left.Sections[s.name] = p
		}
		parent[s.name] = out
	}
	eachText(child(obj, "spec"), func(text string, translate translation) string {
		out, spelled := restore.Spellings[text]
		if !spelled {
			out = translate(h, text)
		}
		if translate(h.reversed(), out) != text {
			left.Spellings[out] = text
		}
		return out
	})
	return left
}

func (h hop) section(s section, in map[string]any) map[string]any {
	w := walk{hop: h, status: s == observed}
	return w.object(h.root(), in, "")
}

func restored(data map[string]any, p *patch) map[string]any {
	if p == nil {
		return data
	}
	return p.applyToObject(data)
}

// annotate stores the remainders that are not empty. If they do not fit, it
// gives up those of the status, which the controller writes again.
func annotate(annotations map[string]any, kept map[string]remainder) error {
	delete(annotations, Annotation)
	room := validation.TotalAnnotationSizeLimitB - len(Annotation)
	for key, text := range annotations {
		text, _ := text.(string)
		room -= len(key) + len(text)
	}
	for range 2 {
		maps.DeleteFunc(kept, func(_ string, r remainder) bool { return len(r.Sections)+len(r.Spellings) == 0 })
		if len(kept) == 0 {
			return nil
		}
		text, err := json.Marshal(kept)
		if err != nil {
			return err
		}
		if len(text) <= room {
			annotations[Annotation] = string(text)
			return nil
		}
		for _, r := range kept {
			delete(r.Sections, observed.name)
		}
	}
	return errors.New("its spec has more than an annotation can hold in fields that the other version lacks")
}

// Check fails if parameters that were written in another version did not fit
// the stored one. Acting on the rest would unset them in the backend.
func Check(kind *schema.Kind, annotations map[string]string, forProvider, initProvider map[string]any) error {
	if annotations[Annotation] == "" {
		return nil
	}
	kept := parseRemainders(annotations[Annotation])
	for _, version := range kind.Versions {
		up := walk{hop: hop{kind.Schema.Body, version, true}}
		for i, parameters := range []map[string]any{forProvider, initProvider} {
			if s, p := sections[i], kept[version.Name].Sections[sections[i].name]; p != nil {
				up.object(up.root(), restored(up.reversed().section(s, parameters), p), s.parent+"."+s.name)
			}
		}
		if len(up.unfit) > 0 {
			return fmt.Errorf("%s, as written in %s, does not fit %s: change it there, or drop it by removing the annotation %s",
				up.unfit[0], version.Name, kind.Version, Annotation)
		}
	}
	return nil
}
