package reconciler

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func stateGauge(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("crossplane_managed_resource_"+name, help, []string{"gvk"}, nil)
}

var (
	existsGauge = stateGauge("exists", "The number of managed resources.")
	readyGauge  = stateGauge("ready", "The number of managed resources that are Ready.")
	syncedGauge = stateGauge("synced", "The number of managed resources that are Synced.")
	dueGauge    = prometheus.NewDesc("ramjet_reconciles_due", "The number of reconciles that are due and have not started.", nil, nil)
)

// Metrics are one reconciler's. It counts objects when asked, from memory.
type Metrics struct {
	of        *Reconciler
	lifecycle *managed.MRMetricRecorder
	calls     *prometheus.HistogramVec
}

// NewMetrics returns metrics for [Options].
func NewMetrics() *Metrics {
	return &Metrics{
		lifecycle: managed.NewMRMetricRecorder(),
		calls: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "ramjet_provider_call_seconds", Help: "The duration of calls to the Terraform provider.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 12),
		}, []string{"method"}),
	}
}

// Describe implements [prometheus.Collector].
func (m *Metrics) Describe(ch chan<- *prometheus.Desc) {
	m.lifecycle.Describe(ch)
	m.calls.Describe(ch)
	for _, d := range []*prometheus.Desc{existsGauge, readyGauge, syncedGauge, dueGauge} {
		ch <- d
	}
}

// Collect implements [prometheus.Collector].
func (m *Metrics) Collect(ch chan<- prometheus.Metric) {
	m.lifecycle.Collect(ch)
	m.calls.Collect(ch)
	ch <- prometheus.MustNewConstMetric(dueGauge, prometheus.GaugeValue, float64(m.of.queue.Len()))
	for kind, counts := range m.of.census() {
		for _, gauge := range []*prometheus.Desc{existsGauge, readyGauge, syncedGauge} {
			ch <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, counts[gauge], kind.String())
		}
	}
}

func (r *Reconciler) census() map[schema.GroupVersionKind]map[*prometheus.Desc]float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	kinds := map[schema.GroupVersionKind]map[*prometheus.Desc]float64{}
	for ref, t := range r.objects {
		obj, gone := t.current()
		if gone {
			continue
		}
		kind := ref.GroupVersion().WithKind(t.kind.Kind)
		if kinds[kind] == nil {
			kinds[kind] = map[*prometheus.Desc]float64{}
		}
		kinds[kind][existsGauge]++
		if obj.Is(xpv2.TypeReady) {
			kinds[kind][readyGauge]++
		}
		if obj.Is(xpv2.TypeSynced) {
			kinds[kind][syncedGauge]++
		}
	}
	return kinds
}
