package service

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// metrics also collects the state of each site when it is asked.
type metrics struct {
	service *Service
	calls   *prometheus.CounterVec
	seconds *prometheus.HistogramVec
}

var (
	contextsMetric = prometheus.NewDesc("erpclerk_contexts", "Browser contexts.", []string{"site", "state"}, nil)
	waitingMetric  = prometheus.NewDesc("erpclerk_waiting", "Calls that wait for a place.", []string{"site", "kind"}, nil)
)

func newMetrics(s *Service) *metrics {
	return &metrics{
		service: s,
		calls:   prometheus.NewCounterVec(prometheus.CounterOpts{Name: "erpclerk_calls_total", Help: "Calls, by tool and outcome."}, []string{"tool", "outcome"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "erpclerk_call_seconds", Help: "How long calls took.", Buckets: prometheus.ExponentialBuckets(0.002, 3, 10)}, []string{"tool"}),
	}
}

func (m *metrics) count(tool, outcome string, took time.Duration) {
	if m.service.catalog.Load().byName[tool] == nil { // a caller can make up any number of names
		tool = "other"
	}
	m.calls.WithLabelValues(tool, outcome).Inc()
	m.seconds.WithLabelValues(tool).Observe(took.Seconds())
}

func (m *metrics) Describe(chan<- *prometheus.Desc) {}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	for name, at := range m.service.catalog.Load().sites {
		gauge := func(metric *prometheus.Desc, label string, count int) {
			out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(count), name, label)
		}
		idle, busy := at.pool.Counts()
		gauge(contextsMetric, "idle", idle)
		gauge(contextsMetric, "busy", busy)
		gauge(waitingMetric, "read", at.reads.Waiting())
		gauge(waitingMetric, "write", at.writes.Waiting())
	}
}

// Metrics returns what Prometheus may gather.
func (s *Service) Metrics() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.metrics, s.metrics.calls, s.metrics.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}
