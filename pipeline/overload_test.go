package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// smallJournal has lanes of 128 tasks.
const smallJournal = 4 << 20

// turnstile lets one task of the caller "batch" through for each that is sent on it.
type turnstile struct {
	turns  chan struct{}
	passed atomic.Int32
}

func (s *turnstile) pass(ctx context.Context, caller string) error {
	if caller != "batch" {
		return nil
	}
	select {
	case <-s.turns:
		s.passed.Add(1)
	case <-ctx.Done():
	}
	return ctx.Err()
}

func TestABusyCallerKeepsNobodyBehindItsBatch(t *testing.T) {
	// It is not parallel, since it would starve the others.
	const batch = 600
	for _, slow := range []string{"agent", "planner"} {
		t.Run(slow, func(t *testing.T) {
			t.Parallel()
			n, stile, sky := newNode(t), &turnstile{turns: make(chan struct{})}, saying("sunny")
			options := Options{Custom: agents{"sky": sky}}
			if slow == "planner" {
				options.planner = planner(func(ctx context.Context, in plan.Input) (plan.Plan, error) {
					return planOf("weather", "sky"), stile.pass(ctx, in.Caller)
				})
			} else {
				sky.ask = func(ctx context.Context, task subjects.Task) (subjects.Result, error) {
					return subjects.Result{Text: "sunny"}, stile.pass(ctx, task.Caller)
				}
			}
			n.run("", options)
			busy, other := n.caller("batch"), n.caller("analyst")
			for range batch {
				busy.ask("weather")
			}
			busy.awaitQueued("QUESTIONS", 0)
			// Twenty are more than the first lane takes.
			answers := other.listen("yoriai.answer.analyst.*")
			for range 20 {
				other.ask("weather")
			}
			other.awaitQueued("QUESTIONS", 0)
			var passed []int32
			for len(passed) < 20 {
				select {
				case <-answers:
					passed = append(passed, stile.passed.Load())
				case <-time.After(5 * time.Millisecond):
					select {
					case stile.turns <- struct{}{}:
					default:
						if stile.passed.Load() == batch {
							t.Fatalf("the whole batch went before %d answers", 20-len(passed))
						}
					}
				}
			}
			if passed[0] > batch/6 {
				t.Errorf("of the batch, %v went before each answer", passed)
			}
			close(stile.turns)
			busy.wantOneAnswerEach(batch + 20)
		})
	}
}

func TestAFullLineRefusesItsOwnQuestionsAndNoOthers(t *testing.T) {
	t.Parallel()
	n, stuck := newNode(t), newGate()
	n.run("", Options{Roles: []Role{Workers, Aggregator}, journalSize: smallJournal, Custom: agents{"sky": stuck, "sea": saying("calm")}})
	// The router is not told the size, and goes by the journal that it finds.
	n.run("", Options{Roles: []Role{Router}})
	busy := n.caller("batch")
	refusals := busy.listen("yoriai.answer.batch.*")
	asked := 0
	for ; len(refusals) == 0 && asked < 2000; asked++ {
		busy.ask(question("", "sky"))
	}
	refusal := busy.next(refusals)
	if wantFailure(t, refusal, subjects.CodeOverloaded, "128 questions are waiting for sky"); !refusal.Error.Retryable {
		t.Error("it is not said to pass")
	}
	want(t, busy.request(question("", "sea")), subjects.Complete)
	id := busy.as("analyst").ask(question("", "sky"))
	stuck.open()
	want(t, busy.as("analyst").await(id), subjects.Complete)
	busy.wantOneAnswerEach(asked + 2)
}

func (c *caller) journalState() jetstream.StreamState {
	return must(c.js.Stream(c.context(), "YORIAI_RUNS")).CachedInfo().State
}

func TestAFullJournalLeavesARunAloneThatHasRoomBeforeIt(t *testing.T) {
	t.Parallel()
	n, slow := newNode(t), newGate()
	n.run("", Options{journalSize: smallJournal, pulse: 2 * time.Second, Custom: agents{"sky": slow, "sea": saying("calm"), "sand": saying(strings.Repeat("dry ", 4000))}})
	c := n.caller("")
	for c.journalState().Bytes < smallJournal/10*7 {
		want(t, c.request(question("", "sand")), subjects.Complete)
	}
	c.ask(question("waiting", "sky"))
	receive(t, "the task", slow.entered)
	// Counted in records, it is now near the front.
	for c.journalState().FirstSeq == 1 {
		want(t, c.request(question("", "sea")), subjects.Complete)
	}
	looks := func() uint64 {
		return must(c.js.Consumer(c.context(), "YORIAI_RUNS", "deadlines")).CachedInfo().Delivered.Consumer
	}
	before := looks()
	eventually(t, "the aggregator has looked at it again", func() bool { return looks() > before+1 })
	slow.open()
	want(t, c.await("waiting"), subjects.Complete)
}

func TestAFullJournalAnswersAnOpenRunBeforeDroppingIt(t *testing.T) {
	t.Parallel()
	n, stuck := newNode(t), newGate()
	n.run("", Options{journalSize: smallJournal, Custom: agents{"sky": stuck, "sea": saying(strings.Repeat("calm ", 10_000))}, pulse: 500 * time.Millisecond})
	c := n.caller("")
	answers := c.listen("yoriai.answer.default.waiting")
	c.ask(question("waiting", "sky"))
	receive(t, "the task", stuck.entered)
	for i := 0; len(answers) == 0 && c.journalState().FirstSeq == 1; i++ {
		want(t, c.request(question(fmt.Sprint("filler", i), "sea")), subjects.Complete)
	}
	wantFailure(t, c.next(answers), subjects.CodeOverloaded, "journal_size")
	receive(t, "the task to be stopped", stuck.interrupted)
}

func TestAFloodDoesNotPushAnOpenRunOutUnanswered(t *testing.T) {
	t.Parallel()
	// With many senders the queue fills, and the router has all its slots' questions on their way at once.
	for name, flood := range map[string]struct{ earlier, senders, bytes int }{
		"one at a time":           {0, 1, 6000},
		"in bursts":               {0, 64, 16_000},
		"after many smaller runs": {200, 64, 16_000},
	} {
		t.Run(name, func(t *testing.T) {
			n, stuck := newNode(t), newGate()
			n.run("", Options{journalSize: smallJournal, Custom: agents{"sky": stuck, "sea": saying("calm")}, pulse: 5 * time.Second})
			c := n.caller("")
			for range flood.earlier {
				want(t, c.request(question("", "sea")), subjects.Complete)
			}
			answers := c.listen("yoriai.answer.default.waiting")
			c.ask(question("waiting", "sky"))
			receive(t, "the task", stuck.entered)
			opened := c.journalState().LastSeq
			// Each fails, and is stored with its text. The queue turns away those for which it has no room.
			data := must(json.Marshal(subjects.Question{Question: strings.Repeat("x", flood.bytes), Agents: []string{"nobody"}}))
			for len(answers) == 0 && c.journalState().FirstSeq <= opened {
				var senders sync.WaitGroup
				for range flood.senders {
					senders.Go(func() { _, _ = c.js.Publish(c.context(), "yoriai.ask.batch", data) })
				}
				senders.Wait()
			}
			if len(answers) == 0 {
				t.Fatal("the run was dropped without an answer")
			}
			wantFailure(t, c.next(answers), subjects.CodeOverloaded, "journal_size")
		})
	}
}

func TestARunThatLostItsFirstRoundNeitherPassesForWholeNorBeginsAnew(t *testing.T) {
	t.Parallel()
	n, sky, sea := newNode(t), newGate(), newGate()
	n.run("", Options{Roles: []Role{Workers, Aggregator}, Custom: agents{"sky": sky, "sea": sea}})
	routing := Options{Roles: []Role{Router}, planner: planner(func(_ context.Context, in plan.Input) (plan.Plan, error) {
		if len(in.Rounds) > 0 {
			return planOf("second", "sea"), nil
		}
		first := planOf("first", "sky")
		first.More = true
		return first, nil
	})}
	router, c := n.run("", routing), n.caller("")
	// A flood can do this between two of an aggregator's looks.
	dropAllButTheLast := func() {
		check(t, must(c.js.Stream(c.context(), "YORIAI_RUNS")).Purge(c.context(), jetstream.WithPurgeKeep(1)))
	}

	c.ask(question("unplanned"))
	receive(t, "the first round", sky.entered)
	router.stop()
	before := c.journalState().LastSeq
	sky.open()
	eventually(t, "the result is stored, and the call for a second round", func() bool { return c.journalState().LastSeq == before+2 })
	dropAllButTheLast()
	n.run("", routing)
	wantFailure(t, c.await("unplanned"), subjects.CodeOverloaded, "journal_size")
	if len(sky.entered) > 0 {
		t.Error("the run began anew")
	}

	c.ask(question("planned"))
	receive(t, "the second round", sea.entered)
	dropAllButTheLast()
	sea.open()
	wantFailure(t, c.await("planned"), subjects.CodeOverloaded, "journal_size")
}

func TestAWorkerFindsTheLaterLanesThatFilledWhileNoneRan(t *testing.T) {
	t.Parallel()
	n, sky := newNode(t), agents{"sky": saying("sunny")}
	n.run("", only(Router, Aggregator))
	c, first := n.caller(""), n.run("", workersOf(sky))
	c.awaitCards(1)
	first.stop()
	for range 30 {
		c.ask("weather")
	}
	c.awaitQueued("TASKS", 30)
	n.run("", workersOf(sky))
	c.wantOneAnswerEach(30)
}

func TestALaterLaneIsBoundedThoughNoWorkerRuns(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.run("", Options{journalSize: smallJournal, Roles: []Role{Router, Aggregator}})
	c, worker := n.caller(""), n.run("", workersOf(agents{"sky": saying("sunny")}))
	c.awaitCards(1)
	worker.stop()
	refusals := c.listen("yoriai.answer.default.*")
	for asked := 0; len(refusals) == 0 && asked < 2000; asked++ {
		c.ask("weather")
	}
	wantFailure(t, c.next(refusals), subjects.CodeOverloaded, "128 questions are waiting for sky")
}
