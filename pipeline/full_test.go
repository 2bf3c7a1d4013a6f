package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/yoriai/yoriai/internal/client"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

func (c caller) journalState() jetstream.StreamState {
	return must(c.js.Stream(c.context(), "YORIAI_RUNS")).CachedInfo().State
}

// dropBefore does what a flood can between two of an aggregator's looks.
func (c caller) dropBefore(seq uint64) {
	check(c.t, must(c.js.Stream(c.context(), "YORIAI_RUNS")).Purge(c.context(), jetstream.WithPurgeSequence(seq)))
}

// fillTo asks an agent until the journal holds so many percent of its size.
func (c caller) fillTo(percent uint64, agent string) {
	for c.journalState().Bytes < smallJournal/100*percent {
		want(c.t, c.request(question("", agent)), subjects.Complete)
	}
}

// padTo fills the journal with records that no role takes.
func (c caller) padTo(percent uint64) {
	for c.journalState().Bytes < smallJournal/100*percent {
		must(c.js.Publish(c.context(), "yoriai.run.default.other.padding", make([]byte, 64<<10)))
	}
}

func TestAFullJournalLeavesARunAloneThatHasRoomBeforeIt(t *testing.T) {
	t.Parallel()
	n, slow := newNode(t), newGate()
	n.run("", Options{journalSize: smallJournal, pulse: 2 * time.Second, Custom: agents{"sky": slow, "sea": saying("calm"), "sand": saying(strings.Repeat("dry ", 4000))}})
	c := n.caller("")
	c.fillTo(70, "sand")
	c.ask(question("waiting", "sky"))
	receive(t, "the task", slow.entered)
	// Counted in records, it is now near the front.
	for c.journalState().FirstSeq == 1 {
		want(t, c.request(question("", "sea")), subjects.Complete)
	}
	looks := func() uint64 { return c.consumer("deadlines").Delivered.Consumer }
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

	c.ask(question("unplanned"))
	receive(t, "the first round", sky.entered)
	router.stop()
	before := c.journalState().LastSeq
	sky.open()
	eventually(t, "the result is stored, and the call for a second round", func() bool { return c.journalState().LastSeq == before+2 })
	c.dropBefore(c.journalState().LastSeq)
	n.run("", routing)
	wantFailure(t, c.await("unplanned"), subjects.CodeOverloaded, "journal_size")
	if len(sky.entered) > 0 {
		t.Error("the run began anew")
	}

	c.ask(question("planned"))
	receive(t, "the second round", sea.entered)
	c.dropBefore(c.journalState().LastSeq)
	sea.open()
	wantFailure(t, c.await("planned"), subjects.CodeOverloaded, "journal_size")
}

func TestABatchWhoseResultsOutgrowTheJournalLosesNoQuestion(t *testing.T) {
	t.Parallel()
	const batch = 100
	n, stuck, start := newNode(t), newGate(), newGate()
	n.run("", Options{journalSize: smallJournal, Custom: agents{"sky": stuck, "sand": &fake{ask: func(ctx context.Context, task subjects.Task) (subjects.Result, error) {
		_, err := start.ask(ctx, task)
		return subjects.Result{Text: strings.Repeat("dry ", 12_000)}, err
	}}}})
	c := n.caller("")
	answers := c.listen("yoriai.answer.default.*")
	c.ask(question("waiting", "sky"))
	for range batch {
		c.ask(question("", "sand"))
	}
	c.awaitQueued("QUESTIONS", 0)
	start.open()
	// The waiting run may have been dropped, and then its result is what ends it.
	answered := map[string]bool{}
	for len(answered) <= batch {
		answer := c.next(answers)
		if answered[answer.ID] {
			t.Fatalf("%s was answered twice", answer.ID)
		}
		if answered[answer.ID] = true; len(answered) == batch {
			stuck.open()
		}
		if answer.Status != subjects.Complete {
			wantFailure(t, answer, subjects.CodeOverloaded, "journal_size")
		}
	}
}

func TestARunThatWasDroppedAllTheSameIsAnswered(t *testing.T) {
	t.Parallel()
	n, working, planning := newNode(t), newGate(), newGate()
	n.run("", Options{
		journalSize: smallJournal, Custom: agents{"sky": working, "sand": saying(strings.Repeat("dry ", 12_000))},
		planner: planner(func(ctx context.Context, in plan.Input) (_ plan.Plan, err error) {
			if in.ID == "planning" {
				_, err = planning.ask(ctx, subjects.Task{})
			}
			return planOf("weather", in.Question.Agents...), err
		}),
	})
	c := n.caller("")
	answers := make(chan subjects.Answer, 2)
	var callers sync.WaitGroup
	defer callers.Wait()
	for id, reached := range map[string]*gate{"working": working, "planning": planning} {
		callers.Go(func() {
			answer, _ := client.Client{Conn: c.conn}.Send(c.context(), []byte(question(id, "sky")), nil)
			answers <- answer
		})
		receive(t, id, reached.entered)
	}
	both := c.journalState().LastSeq
	c.fillTo(55, "sand")
	c.dropBefore(both + 1)
	working.open()
	planning.open()
	for range 2 {
		wantFailure(t, receive(t, "an answer", answers), subjects.CodeOverloaded, "journal_size")
	}
}

func TestAWorkflowThatLostItsFirstRoundsEndsAndSaysSo(t *testing.T) {
	t.Parallel()
	n, sky, sea := newNode(t), newGate(), newGate()
	n.run("", Options{Custom: agents{"sky": sky, "sea": sea}})
	sky.open()
	c := n.caller("")
	c.ask(encode(subjects.Question{ID: "q", Question: "weather", Graph: json.RawMessage(flowOf("two", `{"field_name": "messages", "type": "list", "reducer": "add_messages"}, {"field_name": "first", "type": "str"}`,
		flowNode("a", "ask", `{"agent": "sky", "output": "first"}`), flowNode("b", "ask", `{"agent": "sea"}`), edge("START", "a"), edge("a", "b")))}))
	receive(t, "the second node", sea.entered)
	c.dropBefore(must(must(c.js.Stream(c.context(), "YORIAI_RUNS")).GetLastMsgForSubject(c.context(), "yoriai.run.default.q.step.plan.2")).Sequence)
	sea.open()
	answer := c.await("q")
	if want(t, answer, subjects.Partial, "journal_size", "let through"); decode[struct{ First string }](t, answer.State).First == "" {
		t.Errorf("its state is %s", answer.State)
	}
}

func TestTheNewestRunHoldsNothingBack(t *testing.T) {
	t.Parallel()
	n, slow := newNode(t), newGate()
	n.run("", Options{journalSize: smallJournal, Custom: agents{"sky": slow, "sea": saying("calm")}})
	c := n.caller("")
	want(t, c.request(question("", "sea")), subjects.Complete)
	// Like the results and answers of a batch, these leave the floor of the deadlines at the front.
	c.padTo(90)
	eventually(t, "no step is open", func() bool { return c.consumer("deadlines").NumAckPending == 0 })
	c.ask(question("waiting", "sky"))
	receive(t, "the task", slow.entered)
	if room := string(c.send("yoriai.room", "")); room != `{"hold":false}` {
		t.Errorf("a worker is told %s", room)
	}
	slow.open()
}

func TestAResultThatNoAggregatorHasDealtWithIsKept(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.run("", Options{journalSize: smallJournal, Roles: []Role{Aggregator}}).stop()
	n.run("", Options{Roles: []Role{Router, Workers}, Custom: agents{"sky": saying(strings.Repeat("sunny ", 50_000))}})
	c := n.caller("")
	c.ask(question("q", "sky"))
	eventually(t, "the result is stored", func() bool { return c.consumer("results").NumPending == 1 })
	c.dropBefore(c.journalState().LastSeq)
	// There would be room for the answer to a record of the mean size, but not for this one's.
	c.padTo(75)
	if room := string(c.send("yoriai.room", "")); room != `{"hold":true}` {
		t.Errorf("a worker is told %s", room)
	}
	n.run("", Options{Roles: []Role{Aggregator}})
	eventually(t, "the run is answered", func() bool { return c.call("get", "q").Status != subjects.Unknown })
	wantFailure(t, c.await("q"), subjects.CodeOverloaded, "journal_size")
}
