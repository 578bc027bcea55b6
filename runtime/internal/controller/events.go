package controller

import (
	"context"
	"encoding/json"
	"fmt"

	changelogs "github.com/crossplane/crossplane-runtime/v2/apis/changelogs/proto/v1alpha1"
	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/go-logr/logr"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

// newRecorder returns a recorder that logs each event and sends it to the cluster, with repeats gathered.
func newRecorder(ctx context.Context, client *kube.Client, component string, log logr.Logger) (recorder event.Recorder, stop func()) {
	broadcaster := record.NewBroadcaster()
	broadcaster.StartRecordingToSink(eventSink{life: ctx, client: client})
	broadcaster.StartEventWatcher(func(e *corev1.Event) {
		about := kube.Ref{Namespace: e.InvolvedObject.Namespace, Name: e.InvolvedObject.Name}
		log.Info(e.Message, "reason", e.Reason, "kind", e.InvolvedObject.Kind, "name", about.String())
	})
	return event.NewAPIRecorder(broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: component})), broadcaster.Shutdown
}

type eventSink struct {
	life   context.Context
	client *kube.Client
}

func eventRef(e *corev1.Event) kube.Ref {
	return kube.Ref{Resource: kube.Events, Namespace: e.Namespace, Name: e.Name}
}

func (s eventSink) Create(e *corev1.Event) (*corev1.Event, error) {
	return e, s.client.Create(s.life, eventRef(e), e, nil)
}

func (s eventSink) Update(e *corev1.Event) (*corev1.Event, error) {
	return e, s.client.Update(s.life, eventRef(e), e, nil)
}

func (s eventSink) Patch(e *corev1.Event, patch []byte) (*corev1.Event, error) {
	return e, s.client.Merge(s.life, eventRef(e), json.RawMessage(patch), nil)
}

// changeLog returns the client of Crossplane's change log sidecar, or nil if there is none.
func (c *controller) changeLog() (logger managed.ChangeLogger, stop func(), err error) {
	if c.ChangeLogSocket == "" {
		return nil, func() {}, nil
	}
	conn, err := grpc.NewClient("unix://"+c.ChangeLogSocket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, nil, fmt.Errorf("--changelogs-socket-path: %w", err)
	}
	d := c.Catalog.Descriptor
	version := managed.WithProviderVersion("provider-" + d.Name + ":" + d.Version)
	return managed.NewGRPCChangeLogger(changelogs.NewChangeLogServiceClient(conn), version), func() { _ = conn.Close() }, nil
}
