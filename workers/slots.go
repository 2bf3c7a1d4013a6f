package workers

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// A source that answers within quickTask spends most of a task's time waiting for NATS.
	quickTask = 25 * time.Millisecond
	// aheadPerSlot is how many tasks may wait in the process for each slot of such a source, up to maxAhead in all.
	aheadPerSlot, maxAhead = 7, 128
)

// slots keeps an agent to its concurrency, and says how many tasks to take beyond that. One slow task
// brings that back to none, so that a backlog stays in the queue, where other processes can get at it.
type slots struct {
	inUse chan struct{}
	ahead atomic.Int64
}

func newSlots(concurrency int) *slots { return &slots{inUse: make(chan struct{}, concurrency)} }

func (s *slots) mostAhead() int { return min(aheadPerSlot*cap(s.inUse), maxAhead) }

// most is the most that wanted ever is.
func (s *slots) most() int { return cap(s.inUse) + s.mostAhead() }

// wanted is how many tasks the process should have in hand.
func (s *slots) wanted() int { return cap(s.inUse) + min(int(s.ahead.Load()), s.mostAhead()) }

// use waits for a slot and calls work in it, unless ctx ends first.
func (s *slots) use(ctx context.Context, work func()) {
	select {
	case s.inUse <- struct{}{}:
	case <-ctx.Done():
		return
	}
	defer func() { <-s.inUse }()
	began := time.Now()
	if work(); time.Since(began) < quickTask {
		s.ahead.Add(1)
	} else {
		s.ahead.Store(0)
	}
}
