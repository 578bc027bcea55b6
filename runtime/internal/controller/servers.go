package controller

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const headerTimeout = 10 * time.Second

// An Address is where a server listens. "0" and "" turn it off.
type Address struct {
	Listen string
	// Optional says that the controller runs without the server if the port is taken, as on a workstation.
	Optional bool
}

// serve starts the metrics and the probes, until ctx ends.
func (c *controller) serve(ctx context.Context) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), c.reconciler.Metrics,
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "ramjet_plugins", Help: "The number of running provider plugins."},
			func() float64 { return float64(c.pool.Size()) }),
	)
	metrics := http.NewServeMux()
	metrics.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	if err := Serve(ctx, c.Log, "metrics", c.Metrics, metrics); err != nil {
		return err
	}

	probes := http.NewServeMux()
	probes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	probes.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !c.ready.Load() {
			http.Error(w, "starting", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return Serve(ctx, c.Log, "probes", c.Probes, probes)
}

// Serve serves HTTP in the background until ctx ends.
func Serve(ctx context.Context, log logr.Logger, what string, address Address, handler http.Handler) error {
	if address.Listen == "" || address.Listen == "0" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.Listen)
	if err != nil && address.Optional {
		log.Info("Running without "+what, "error", err.Error())
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot serve the %s: %w", what, err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}
