package journal

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Door lets one router's new runs into the journal no faster than open ones get out of their way.
type Door struct {
	journal *Journal
	// unseen bounds, at a stride, the bytes that have been let in and may not be stored yet.
	unseen *semaphore.Weighted
	// stride is how many bytes are let in between two looks.
	stride int64

	mu     sync.Mutex
	looked time.Time
	added  int64
	// blocker is the open step that has been in the way since the time since, or 0.
	blocker uint64
	since   time.Time
}

// Door returns one for a router of its own.
func (j *Journal) Door() *Door {
	stride := j.actualSize() / 100
	return &Door{journal: j, unseen: semaphore.NewWeighted(stride), stride: stride}
}

// Enter holds a question of so many bytes back while the journal is about to drop an open run, so that an
// aggregator can answer that first. Call stored once the question's first step is.
func (d *Door) Enter(ctx context.Context, size int) (stored func(), err error) {
	const runBytes = 2 << 10
	weight := min(runBytes+2*int64(size), d.stride)
	if err := d.unseen.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	if err := d.awaitRoom(ctx, weight); err != nil {
		d.unseen.Release(weight)
		return nil, err
	}
	return func() { d.unseen.Release(weight) }, nil
}

func (d *Door) awaitRoom(ctx context.Context, bytes int64) error {
	// A step that a running aggregator has not ended within patience must not stop everyone for ever.
	const every, patience = 100 * time.Millisecond, time.Minute
	d.mu.Lock()
	defer d.mu.Unlock()
	d.added += bytes
	for time.Since(d.looked) > every || d.added >= d.stride {
		blocker, watched := d.blockerNow(ctx)
		if blocker != d.blocker {
			d.blocker, d.since = blocker, time.Now()
		}
		if blocker == 0 || (watched && time.Since(d.since) > patience) {
			d.looked, d.added = time.Now(), 0
			break
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(every):
		}
	}
	return nil
}

// blockerNow returns about where the oldest open step is, if it is in the way, and whether an aggregator is there to end it.
func (d *Door) blockerNow(ctx context.Context) (seq uint64, watched bool) {
	f, err := d.journal.lookAtFill(ctx)
	if seq = f.oldestOpen(); err != nil || seq == 0 || !d.journal.threatens(ctx, f, seq, holdAt) {
		return 0, false
	}
	return seq, f.steps.NumWaiting > 0
}
