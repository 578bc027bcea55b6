package crash

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// A gateway is the controller's way to the API server. It shows each write to a tripwire, and can be cut.
type gateway struct {
	kubeconfig string

	server  *httptest.Server
	proxy   *httputil.ReverseProxy
	wire    *tripwire
	outages atomic.Int32
}

func newGateway(t *testing.T, cluster *testenv.Cluster, wire *tripwire) *gateway {
	t.Helper()
	quiet := log.New(io.Discard, "", 0)
	g := &gateway{wire: wire, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	g.proxy = httputil.NewSingleHostReverseProxy(testenv.Must(url.Parse(cluster.Config.Host))(t))
	g.proxy.Transport, g.proxy.ErrorLog = testenv.Must(rest.TransportFor(rest.AnonymousClientConfig(cluster.Config)))(t), quiet
	g.server = httptest.NewUnstartedServer(g)
	g.server.EnableHTTP2, g.server.Config.ErrorLog = true, quiet
	g.server.StartTLS()
	t.Cleanup(func() { g.cut(time.Hour); g.server.Close() })

	config := testenv.Must(clientcmd.LoadFromFile(cluster.Kubeconfig))(t)
	for _, c := range config.Clusters {
		c.Server, c.CertificateAuthorityData = g.server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: g.server.Certificate().Raw})
	}
	if err := clientcmd.WriteToFile(*config, g.kubeconfig); err != nil {
		t.Fatal(err)
	}
	return g
}

// cut drops every connection, and every request for a while.
func (g *gateway) cut(length time.Duration) {
	g.outages.Add(1)
	g.server.CloseClientConnections()
	time.AfterFunc(length, func() { g.outages.Add(-1) })
}

func (g *gateway) up() bool { return g.outages.Load() == 0 }

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !g.up() {
		panic(http.ErrAbortHandler)
	}
	label := writeLabel(r)
	if label == "" {
		g.proxy.ServeHTTP(w, r)
		return
	}
	pass := func(stage testenv.Stage) {
		if f := g.wire.pass(label, stage); f == killController || f == outage {
			panic(http.ErrAbortHandler)
		}
	}
	pass(testenv.Before)
	reply := httptest.NewRecorder()
	g.proxy.ServeHTTP(reply, r.WithContext(context.WithoutCancel(r.Context())))
	pass(testenv.After)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

// writeLabel names a write that is part of a resource's reconcile, such as "PATCH status". It is empty for other requests.
func writeLabel(r *http.Request) string {
	at := r.URL.Path
	switch {
	case r.Method == http.MethodGet || strings.Contains(at, "/events") || strings.Contains(at, "providerconfigs/"):
		return ""
	case strings.Contains(at, "/secrets"):
		return r.Method + " Secret"
	case strings.Contains(at, "/providerconfigusages"):
		return r.Method + " usage"
	case path.Base(at) == "status":
		return r.Method + " status"
	default:
		return r.Method + " object"
	}
}
