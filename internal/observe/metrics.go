package observe

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/yoriai/yoriai/subjects"
)

type metrics struct {
	registry                                             *prometheus.Registry
	answers, attempts, failures, tokens, calls, requests *prometheus.CounterVec
	attemptSeconds, callSeconds                          *prometheus.HistogramVec
	runSeconds                                           prometheus.Histogram
	backlog                                              backlog
}

func newMetrics() *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	with := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: []float64{.01, .05, .25, 1, 2.5, 5, 10, 20, 40, 90, 300, 1800}}
	}
	m.answers = counter("yoriai_answers_total", "Answers stored.", "status")
	m.runSeconds = with.NewHistogram(seconds("yoriai_run_duration_seconds", "Time from a question's acceptance to its answer."))
	m.attempts = counter("yoriai_task_attempts_total", "Attempts at tasks.", "agent", "status")
	m.failures = counter("yoriai_task_failures_total", "Attempts that failed or timed out.", "agent", "code")
	m.attemptSeconds = with.NewHistogramVec(seconds("yoriai_task_duration_seconds", "Time of one attempt at a task."), []string{"agent"})
	m.tokens = counter("yoriai_model_tokens_total", "Tokens that model servers reported.", "model", "type")
	m.calls = counter("yoriai_model_calls_total", "Requests to models.", "model", "outcome")
	m.callSeconds = with.NewHistogramVec(seconds("yoriai_model_duration_seconds", "Time of one request to a model."), []string{"model"})
	m.requests = counter("yoriai_http_requests_total", "Requests to the gateway.", "route", "code")
	m.registry.MustRegister(&m.backlog, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) countAttempt(agent string, result subjects.Result, took time.Duration) {
	m.attempts.WithLabelValues(agent, string(result.Status)).Inc()
	m.attemptSeconds.WithLabelValues(agent).Observe(took.Seconds())
	if result.Error != nil {
		m.failures.WithLabelValues(agent, labelOf(result.Error.Code)).Inc()
	}
}

// labelOf keeps a service agent, which may give any code, from making a series of each.
func labelOf(code subjects.Code) string {
	if len(code) > 32 || strings.ContainsFunc(string(code), func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		return "other"
	}
	return string(code)
}

func (m *metrics) countCall(call Call, usage subjects.Usage, err error, took time.Duration) {
	outcome := "ok"
	if err != nil {
		outcome = "failed"
	}
	m.calls.WithLabelValues(call.Model, outcome).Inc()
	m.callSeconds.WithLabelValues(call.Model).Observe(took.Seconds())
	m.tokens.WithLabelValues(call.Model, "input").Add(float64(max(usage.InputTokens, 0)))
	m.tokens.WithLabelValues(call.Model, "output").Add(float64(max(usage.OutputTokens, 0)))
}

// Request counts a response of the gateway.
func Request(ctx context.Context, route string, status int) {
	if o := from(ctx); o != nil {
		o.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	}
}

// Queue is a consumer that this process takes work from.
type Queue struct {
	// Agent is set for a queue of tasks.
	Name, Agent string
	Backlog     func(context.Context) (uint64, error)
}

// Watch has a queue's backlog read at each scrape, until ctx ends. A queue that is watched twice,
// as it is during a reload, is given once.
func Watch(ctx context.Context, queue Queue) {
	o := from(ctx)
	if o == nil {
		return
	}
	b, watched := &o.metrics.backlog, &queue
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queues = append(b.queues, watched)
	context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.queues = slices.DeleteFunc(b.queues, func(q *Queue) bool { return q == watched })
	})
}

type backlog struct {
	mu     sync.Mutex
	queues []*Queue
}

var backlogGauge = prometheus.NewDesc("yoriai_backlog", "Messages of a queue that are waiting or in hand, over all processes.", []string{"queue", "agent"}, nil)

func (*backlog) Describe(to chan<- *prometheus.Desc) { to <- backlogGauge }

// Collect leaves out a queue that cannot be read, since 0 would be untrue.
func (b *backlog) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	var reading sync.WaitGroup
	defer reading.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	given := map[[2]string]bool{}
	for _, queue := range b.queues {
		series := [2]string{queue.Name, queue.Agent}
		if given[series] {
			continue
		}
		given[series] = true
		reading.Go(func() {
			if n, err := queue.Backlog(ctx); err == nil {
				to <- prometheus.MustNewConstMetric(backlogGauge, prometheus.GaugeValue, float64(n), queue.Name, queue.Agent)
			}
		})
	}
}

// Monitor serves /metrics, /healthz and /readyz. unready says why the process can take no work, or "".
func (o *Observer) Monitor(unready func() string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(o.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if why := unready(); why != "" {
			http.Error(w, why, http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	})
	return mux
}
