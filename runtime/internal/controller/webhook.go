package controller

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/conversion"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

// maxMigrationDelay is the longest wait before a migration is tried again.
const maxMigrationDelay = 10 * time.Minute

// WebhookOptions say where the conversion webhook is served.
type WebhookOptions struct {
	Port     int
	CertsDir string
	// Host is how the API server reaches this process. It matters only for CRDs that the process installs.
	Host string
}

// A Webhook is a running conversion webhook.
type Webhook struct {
	server    http.Server
	url       string
	authority []byte
}

// StartWebhook serves conversions, if any kind has several versions. Without
// certificates it makes up its own, which only CRDs that it installs can trust.
func StartWebhook(ctx context.Context, o Options, installs bool) (*Webhook, error) {
	w := &Webhook{server: http.Server{Handler: conversion.Handler(o.Catalog), ReadHeaderTimeout: headerTimeout}}
	var certificates *conversion.Certificates
	var err error
	switch {
	case !slices.ContainsFunc(o.Catalog.Kinds, func(k *catalog.Kind) bool { return o.Catalog.Descriptor.Converts(k.Names) }):
		return w, nil
	case o.Webhook.CertsDir != "":
		certificates, err = conversion.LoadCertificates(o.Webhook.CertsDir)
	case installs:
		certificates, err = conversion.NewCertificates(o.Webhook.Host)
	default:
		o.Log.Info("Running without the conversion webhook, which kinds with several versions need: pass --certs-dir, or --install-crds to ramjet run")
		return w, nil
	}
	if err != nil {
		return nil, err
	}
	listenHost := ""
	if installs && (o.Webhook.Host == "localhost" || net.ParseIP(o.Webhook.Host).IsLoopback()) {
		listenHost = o.Webhook.Host
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(listenHost, strconv.Itoa(o.Webhook.Port)))
	if err != nil {
		return nil, fmt.Errorf("cannot serve the conversion webhook; choose another --webhook-port: %w", err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	w.url, w.authority = "https://"+net.JoinHostPort(o.Webhook.Host, port)+conversion.Path, certificates.Authority
	o.Log.Info("Serving the conversion webhook", "address", listener.Addr().String())
	go func() { _ = w.server.Serve(tls.NewListener(listener, certificates.TLS)) }()
	return w, nil
}

// Close ends the webhook.
func (w *Webhook) Close() { _ = w.server.Close() }

// redirect points a CRD that has a webhook at this one.
func (w *Webhook) redirect(crd []byte) ([]byte, error) {
	if w.url == "" {
		return crd, nil
	}
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON(crd); err != nil {
		return nil, err
	}
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "conversion", "webhook")
	if webhook, ok := field.(map[string]any); ok {
		// The null removes a service that another tool has applied.
		webhook["clientConfig"] = map[string]any{"url": w.url, "caBundle": w.authority, "service": nil}
	}
	return u.MarshalJSON()
}

// migrate moves a kind's objects to the stored version, and tries until that works.
func (c *controller) migrate(ctx context.Context, in kube.Resource) {
	log := c.Log.WithValues("resource", in.GroupResource().String(), "version", in.Version)
	for delay := time.Second; ctx.Err() == nil; delay = min(2*delay, maxMigrationDelay) {
		migrated, err := conversion.Migrate(ctx, c.Client, in, c.migrations)
		switch {
		case errors.Is(err, conversion.ErrNotRecorded):
			log.Info("Migrated the stored objects. Before an earlier version is removed, run the command", "command",
				fmt.Sprintf(`kubectl patch crd %s --subresource=status --type=merge -p '{"status":{"storedVersions":["%s"]}}'`, in.GroupResource(), in.Version))
			return
		case err == nil:
			if migrated {
				log.Info("Migrated the stored objects")
			}
			return
		case ctx.Err() == nil && !apierrors.IsNotFound(err):
			log.Info("Cannot migrate the stored objects yet", "error", err.Error())
		}
		wait(ctx.Done(), delay)
	}
}

// forgetRemovedVersions repairs, in the background, the objects that were written in a version which their kind no longer has.
func (c *controller) forgetRemovedVersions(ctx context.Context, kind *catalog.Kind, in kube.Resource, all []*object.Managed) {
	removed := func(apiVersion string) bool {
		t, err := kind.Type()
		return err == nil && !t.Serves(path.Base(apiVersion))
	}
	var refs []kube.Ref
	for _, obj := range all {
		if slices.ContainsFunc(obj.WrittenIn, removed) {
			refs = append(refs, kube.Ref{Resource: in, Namespace: obj.Namespace, Name: obj.Name})
		}
	}
	if len(refs) == 0 {
		return
	}
	go func() {
		for _, ref := range refs {
			if c.migrations.Wait(ctx) != nil {
				return
			}
			if err := conversion.MoveOwnership(ctx, c.Client, ref, removed); err != nil {
				c.Log.Info("Cannot update the managed fields", "kind", kind.Kind, "name", ref.String(), "error", err.Error())
			}
		}
	}()
}
