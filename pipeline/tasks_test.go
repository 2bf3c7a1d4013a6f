package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/yoriai/yoriai/subjects"
)

func TestTheTasksOfARoundRunAtTheSameTime(t *testing.T) {
	t.Parallel()
	sky, sea := newGate(), newGate()
	c := serve(t, "", agents{"sky": sky, "sea": sea})
	c.ask(question("q", "sky", "sea"))
	if first, second := receive(t, "sky's task", sky.entered), receive(t, "sea's task", sea.entered); first.ID == second.ID {
		t.Errorf("both tasks have the id %s", first.ID)
	}
	sky.open()
	sea.open()
	want(t, c.await("q"), subjects.Complete)
}

func TestAWorkerTakesNoMoreThanItCanRun(t *testing.T) {
	t.Parallel()
	const slots, extra = 8, 3
	n, busy, idle := newNode(t), newGate(), saying("sunny")
	n.run("", Options{Custom: agents{"sky": busy}})
	c := n.caller("")
	for i := range slots + extra {
		// So few from each caller all wait in one lane.
		n.caller(fmt.Sprint("caller", i%2)).ask("weather")
	}
	for range slots {
		receive(t, "a task", busy.entered)
	}
	c.awaitQueued("TASKS", slots+extra)
	// Had the first worker fetched ahead, the rest could not go to this one.
	n.run("", workersOf(agents{"sky": idle}))
	c.awaitQueued("TASKS", slots)
	wantCalls(t, idle, extra)
	wantCalls(t, &busy.fake, slots)
	busy.open()
	c.wantOneAnswerEach(slots + extra)
}

func TestATimeoutNamesTheSourceThatWasLate(t *testing.T) {
	t.Parallel()
	sea := newGate()
	c := serve(t, "", agents{"sky": saying("sunny"), "sea": sea})
	wantFailure(t, c.request(timed("", "500ms", "sea")), subjects.CodeTimeout)
	// On a busy machine even the quick source may need longer.
	for timeout := time.Second; ; timeout *= 2 {
		answer := c.request(timed("", timeout.String(), "sky", "sea"))
		if (answer.Status != subjects.Failed && len(sea.entered) > 0) || timeout > patience/4 {
			want(t, answer, subjects.Partial, "sunny", "sea timed out")
			break
		}
	}
	receive(t, "the agent to be interrupted", sea.interrupted)
	c.awaitQueued("TASKS", 0)
}

func TestATimeoutCountsFromAcceptance(t *testing.T) {
	t.Parallel()
	n, sky := newNode(t), saying("sunny")
	n.run("", Options{Roles: []Role{Workers, Aggregator}, Custom: agents{"sky": sky}})
	c := n.caller("")
	c.ask(timed("q", "1ms"))
	n.run("", only(Router))
	wantFailure(t, c.await("q"), subjects.CodeTimeout)
	wantCalls(t, sky, 0)
}

func TestAPassingFaultIsRetriedAsTheSameTask(t *testing.T) {
	t.Parallel()
	ids := make(chan string, 10)
	flaky := &fake{ask: func(_ context.Context, task subjects.Task) (subjects.Result, error) {
		if ids <- task.ID; len(ids) < 3 {
			return subjects.Result{}, subjects.Retryf(subjects.CodeOverloaded, "busy")
		}
		return subjects.Result{Text: "sunny"}, nil
	}}
	down := returning(subjects.Result{}, fmt.Errorf("wrapped: %w", subjects.Retryf(subjects.CodeUnavailable, "still down")))
	c := serve(t, "", agents{"flaky": flaky, "down": down})
	progress := c.listen("yoriai.progress.default.q")
	answer := c.request(question("q", "flaky", "down"))
	want(t, answer, subjects.Partial, "sunny", "down failed: still down")
	wantCalls(t, flaky, 3)
	wantCalls(t, down, 4)
	if a, b, c := <-ids, <-ids, <-ids; a != b || b != c {
		t.Errorf("the task's id changed: %s, %s, %s", a, b, c)
	}
	for retries := 0; retries < 2+3; {
		if decode[subjects.Progress](t, receive(t, "word of a retry", progress).Data).Event == subjects.EventRetrying {
			retries++
		}
	}
}

func TestAFaultyAgentIsContained(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		agent *fake
		code  subjects.Code
	}{
		"final error": {returning(subjects.Result{}, subjects.Errorf(subjects.CodeSQLError, "no such table")), subjects.CodeSQLError},
		"plain error": {returning(subjects.Result{Text: "secret"}, errors.New("refused")), subjects.CodeSourceError},
		"panic":       {&fake{ask: func(context.Context, subjects.Task) (subjects.Result, error) { panic("secret") }}, subjects.CodePanic},
		"ragged rows": {returning(subjects.Result{Rows: [][]subjects.Cell{{subjects.Text("secret")}}}, nil), subjects.CodeBadReply},
		"not JSON":    {returning(subjects.Result{Passages: []subjects.Passage{{Text: "secret", Score: math.NaN()}}}, nil), subjects.CodeBadReply},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := serve(t, "", agents{"faulty": tc.agent, "sky": saying("sunny")})
			wantFailure(t, c.request(question("q", "faulty")), tc.code, "faulty failed")
			wantCalls(t, tc.agent, 1)
			if stored := c.send("yoriai.get", "q"); strings.Contains(string(stored), "secret") {
				t.Errorf("the answer passes on too much: %s", stored)
			}
			want(t, c.request(question("", "faulty", "sky")), subjects.Partial, "sunny", "faulty failed")
		})
	}
}

func TestAnAgentThatIgnoresItsContextHoldsNothingUp(t *testing.T) {
	t.Parallel()
	entered, release := make(chan struct{}, 2), make(chan struct{})
	defer close(release)
	n := newNode(t)
	process := n.run("", Options{Custom: agents{"deaf": &fake{ask: func(context.Context, subjects.Task) (subjects.Result, error) {
		entered <- struct{}{}
		<-release
		return subjects.Result{Text: "too late"}, nil
	}}}})
	c := n.caller("")
	for _, id := range []string{"cancelled", "left"} {
		c.ask(question(id))
		receive(t, "the task", entered)
	}
	c.call("cancel", "cancelled")
	want(t, c.await("cancelled"), subjects.Cancelled)
	process.stop()
}

func TestANamedAgentsFailureIsNotBlamedOnTheWording(t *testing.T) {
	t.Parallel()
	c := serve(t, "", agents{"sky": &fake{ask: func(context.Context, subjects.Task) (subjects.Result, error) {
		return subjects.Result{}, subjects.Errorf(subjects.CodeSourceError, "out of order")
	}}})
	answer := c.request(`{"question": "zebra", "agents": ["sky"]}`)
	if wantFailure(t, answer, subjects.CodeSourceError, "out of order"); strings.Contains(answer.Text, "Reword") {
		t.Error(answer.Text)
	}
}
