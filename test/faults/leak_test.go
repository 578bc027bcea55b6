package faults

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

// A leakCheck hands out secrets, and looks for them wherever a controller in debug mode writes.
type leakCheck struct {
	t         *testing.T
	rig       *rig.Rig
	metrics   metrics
	markers   []string
	histories []func() []rig.Snapshot
}

func newLeakCheck(t *testing.T) *leakCheck {
	t.Helper()
	return &leakCheck{t: t, metrics: newMetrics(t)}
}

func (l *leakCheck) marker() string {
	l.markers = append(l.markers, rand.Text())
	return l.markers[len(l.markers)-1]
}

func (l *leakCheck) start(o rig.Options) *rig.Rig {
	l.t.Helper()
	o.Args, o.Env = append(o.Args, "--debug", l.metrics.flag()), append(o.Env, "TF_LOG=trace")
	l.rig = rig.New(l.t, o)
	return l.rig
}

func (l *leakCheck) watch(o *rig.Object) *rig.Object {
	l.histories = append(l.histories, o.History())
	return o
}

func (l *leakCheck) create(resource, name, spec string) *rig.Object {
	l.t.Helper()
	return l.watch(l.rig.Object(namespaced, resource, name)).Create(spec)
}

func (l *leakCheck) check() {
	l.t.Helper()
	var events corev1.EventList
	var secrets corev1.SecretList
	list := func(into client.ObjectList) {
		equal(l.t, "listing", l.rig.Cluster.Client.List(l.t.Context(), into, client.InNamespace(l.rig.Namespace)), nil)
	}
	until(l.t, "events", func() bool { list(&events); return len(events.Items) > 0 })
	list(&secrets)
	for i := range secrets.Items {
		secrets.Items[i].Data = nil
	}
	places := map[string]string{"the log": l.rig.Controller.Output(), "the metrics": l.metrics.scrape(), "the events": events.String(), "the Secrets' metadata": secrets.String()}
	if !strings.Contains(places["the log"], "level=DEBUG") || !strings.Contains(places["the log"], "rpc=") {
		l.t.Error("the log lacks the debug output of the controller or the plugin")
	}
	for _, history := range l.histories {
		for _, s := range history() {
			places[s.GetKind()+" "+s.GetName()] += s.String()
		}
	}
	for place, text := range places {
		for i, marker := range l.markers {
			for _, spelling := range spellings(marker) {
				if at := strings.Index(text, spelling); at >= 0 {
					l.t.Errorf("secret %d is in %s: %s", i, place, text[max(0, at-200):at+len(spelling)])
				}
			}
		}
	}
}

// spellings returns a part of a marker, as it is and as base64 has it at any offset.
func spellings(marker string) []string {
	const part = 15
	all := []string{marker[:part], strings.ToLower(marker[:part])}
	for from := range 3 {
		all = append(all, base64.StdEncoding.EncodeToString([]byte(marker[from:from+part])))
	}
	return all
}

type metrics struct {
	t       *testing.T
	address testenv.Address
}

func newMetrics(t *testing.T) metrics {
	t.Helper()
	return metrics{t, testenv.Must(testenv.FreeAddress())(t)}
}

func (m metrics) flag() string { return "--metrics-bind-address=" + m.address.String() }

func (m metrics) scrape() string {
	m.t.Helper()
	return send(m.t, http.MethodGet, "http://"+m.address.String()+"/metrics", "", http.Header{})
}

// value returns one series, or 0 if it has no sample yet.
func (m metrics) value(series string) (v float64) {
	m.t.Helper()
	if _, rest, found := strings.Cut(m.scrape(), "\n"+series+" "); found {
		testenv.Must(fmt.Sscan(rest, &v))(m.t)
	}
	return v
}
