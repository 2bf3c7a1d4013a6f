package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/yoriai/yoriai/internal/broker"
	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/pipeline"
	"github.com/yoriai/yoriai/subjects"
)

const concurrency = 4

// withService runs a server, a router and an aggregator around measure, which may add worker
// processes for a service. Each takes four tasks at a time.
func withService(reply nats.MsgHandler, measure func(c *caller, addWorker func() (kill func())) row) []row {
	dir := must(os.MkdirTemp("", "workers"))
	defer os.RemoveAll(dir)
	server := must(broker.Embed(dir, "127.0.0.1:0", config.NATS{Sync: interval}, quiet))
	defer server.Close()
	defer startYoriai(nil, pipeline.Options{Conn: server.Conn, Roles: []pipeline.Role{pipeline.Router, pipeline.Aggregator}})()
	must(server.Conn.Subscribe("bench.slow", reply))
	settings := filepath.Join(dir, "yoriai.yaml")
	check(os.WriteFile(settings, fmt.Appendf(nil, "agents: {slow: {kind: service, subject: bench.slow, description: weather, concurrency: %d}}", concurrency), 0o600))
	return []row{measure(newCaller(server.Conn, subjects.Question{Question: "weather"}), func() func() { return startWorker(settings, server.URL) })}
}

// takeover kills a worker as it starts a task, which is when the wait is longest.
func takeover() []row {
	tasks := make(chan *nats.Msg, 2)
	return withService(func(task *nats.Msg) { tasks <- task }, func(c *caller, addWorker func() func()) row {
		kill := addWorker()
		check(c.conn.Publish("yoriai.ask", c.question))
		<-tasks
		kill()
		killed := time.Now()
		defer addWorker()()
		<-tasks
		took := time.Since(killed).Seconds()
		return row{"A killed worker's task is taken over in", fmt.Sprintf("%.1f s", took), "", "15 s", took <= 15}
	})
}

func scaleOut() []row {
	const work = 200 * time.Millisecond
	return withService(func(task *nats.Msg) { time.AfterFunc(work, func() { _ = task.Respond([]byte("fine")) }) }, addWorkers)
}

func addWorkers(c *caller, addWorker func() func()) row {
	var rates []string
	one, least := 0.0, 1.0
	for running := 1; running <= 8; running++ {
		defer addWorker()()
		if running&(running-1) != 0 {
			continue
		}
		rate := c.measure(3*concurrency*running, 3*window).Rate
		if running == 1 {
			one = rate
		}
		rates, least = append(rates, fmt.Sprintf("%.1f", rate)), min(least, rate/one/float64(running))
	}
	return row{"1, 2, 4 and 8 worker processes on a slow source", strings.Join(rates, ", ") + " a second",
		fmt.Sprintf("at least %.0f%% of linear", 100*least), "90%", least >= 0.9}
}

func startWorker(settings, url string) (stop func()) {
	worker := exec.Command(*yoriaiPath, "serve", "--roles", "workers", "--config", settings, "--nats", url)
	output := must(worker.StderrPipe())
	check(worker.Start())
	for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "msg=ready"); {
		if !lines.Scan() {
			log.Panic("a worker did not start")
		}
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(io.Discard, output)
	}()
	return func() {
		_ = worker.Process.Kill()
		<-drained
		_ = worker.Wait()
	}
}
