package reconciler

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
)

const (
	// maxConflicts bounds the writes that are repeated because something unimportant changed.
	maxConflicts = 5
	firstInsist  = 100 * time.Millisecond
	maxInsist    = 2 * time.Second
)

// A patch is a JSON merge patch for a managed resource. UID and ResourceVersion are preconditions.
type patch struct {
	Metadata struct {
		UID             types.UID          `json:"uid"`
		ResourceVersion string             `json:"resourceVersion,omitempty"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
		Finalizers      *[]string          `json:"finalizers,omitempty"`
	} `json:"metadata"`
	Spec map[string]json.RawMessage `json:"spec,omitempty"`
}

func (p *patch) empty() bool {
	return len(p.Metadata.Annotations) == 0 && p.Metadata.Finalizers == nil && len(p.Spec) == 0
}

func (s *session) annotationPatch() *patch {
	var p patch
	p.Metadata.UID, p.Metadata.Annotations = s.obj.UID, map[string]*string{}
	for key := range s.saved.Annotations {
		if _, kept := s.obj.Annotations[key]; !kept {
			p.Metadata.Annotations[key] = nil
		}
	}
	for key, text := range s.obj.Annotations {
		if old, had := s.saved.Annotations[key]; !had || old != text {
			p.Metadata.Annotations[key] = &text
		}
	}
	return &p
}

func (p *patch) addSpec(field string, before, after json.RawMessage) (err error) {
	if bytes.Equal(before, after) {
		return nil
	}
	if p.Spec == nil {
		p.Spec = map[string]json.RawMessage{}
	}
	if p.Spec[field] = after; len(before) > 0 {
		p.Spec[field], err = jsonpatch.CreateMergePatch(before, after)
	}
	return err
}

// saveObject writes the changed annotations, finalizers and spec, unless someone else has changed what they rest on.
func (s *session) saveObject(ctx context.Context) error {
	p := s.annotationPatch()
	if !slices.Equal(s.saved.Finalizers, s.obj.Finalizers) {
		p.Metadata.Finalizers = &s.obj.Finalizers
	}
	err := errors.Join(p.addSpec("forProvider", s.saved.Spec.ForProvider, s.obj.Spec.ForProvider), p.addSpec("initProvider", s.saved.Spec.InitProvider, s.obj.Spec.InitProvider))
	if err != nil || p.empty() {
		return err
	}
	for range maxConflicts {
		latest, _ := s.current()
		if !s.sameIntent(latest) {
			break
		}
		p.Metadata.ResourceVersion = latest.ResourceVersion
		reply := new(object.Managed)
		err := s.Client.Merge(ctx, s.ref, p, reply)
		if err == nil {
			s.heard(reply)
			if len(p.Spec) > 0 {
				s.obj.Generation = reply.Generation
			}
			s.wrote()
		}
		if !apierrors.IsConflict(err) {
			return err
		}
		if err := s.Client.Get(ctx, s.ref, reply); err != nil {
			return err
		}
		if s.heard(reply); reply.UID != s.obj.UID {
			break
		}
	}
	return s.conflict()
}

// saveAnnotations writes the changed annotations whatever else has changed, for they record what has happened.
func (s *session) saveAnnotations(ctx context.Context) error {
	p := s.annotationPatch()
	if p.empty() {
		return nil
	}
	reply := new(object.Managed)
	if err := s.Client.Merge(ctx, s.ref, p, reply); err != nil {
		return err
	}
	s.heard(reply)
	s.wrote()
	return nil
}

func (s *session) wrote() {
	status := s.saved.Status
	s.saved = s.obj.Copy()
	s.saved.Status = status
}

// sameIntent reports whether latest still asks for what the session is doing.
func (s *session) sameIntent(latest *object.Managed) bool {
	if !sameSpec(latest, s.saved) || s.Shard != nil && !s.Shard.selects(latest) {
		return false
	}
	for _, obj := range []*object.Managed{latest, s.saved} {
		for key := range maps.Keys(obj.Annotations) {
			if (strings.HasPrefix(key, "crossplane.io/") || strings.HasPrefix(key, "ramjet.io/")) && latest.Annotations[key] != s.saved.Annotations[key] {
				return false
			}
		}
	}
	return true
}

func (s *session) conflict() error {
	return apierrors.NewConflict(s.ref.GroupResource(), s.ref.Name, errors.New("the object has changed"))
}

// insist repeats a write through an outage of the API server. It is for facts that only this session knows.
func (s *session) insist(ctx context.Context, write func(context.Context) error) error {
	for wait := firstInsist; ; wait = min(2*wait, maxInsist) {
		err := write(ctx)
		if err == nil || kube.Lasting(err) || reason.Of(err).Settled() || errors.Is(err, errUnstorable) || s.replaced() {
			return err
		}
		s.yield()
		select {
		case <-ctx.Done():
			return err
		case <-time.After(wait):
		}
	}
}

// replaced reports whether another object has taken the name.
func (s *session) replaced() bool {
	latest, _ := s.current()
	return latest.UID != s.obj.UID
}
