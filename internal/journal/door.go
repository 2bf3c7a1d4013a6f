package journal

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// door lets one process's questions and results into the journal no faster than open runs get out of their way.
type door struct {
	// stride is how many bytes are let in between two looks, and unseen bounds those that may not be stored yet at as many.
	stride int64
	unseen *semaphore.Weighted

	mu    sync.Mutex
	added int64
}

func (j *Journal) newDoor() *door {
	stride := min(j.actualSize()/100, 1<<20)
	return &door{stride: stride, unseen: semaphore.NewWeighted(stride)}
}

// Enter holds so many bytes back while the journal is about to drop an open run, so that an
// aggregator can answer that first. Call stored once they are.
func (j *Journal) Enter(ctx context.Context, bytes int) (stored func(), err error) {
	const pause = 100 * time.Millisecond
	d := j.door()
	weight := min(int64(bytes), d.stride)
	if err := d.unseen.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.added += weight; d.added >= d.stride {
		for j.Room(ctx).Hold && ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
		if err := ctx.Err(); err != nil {
			d.unseen.Release(weight)
			return nil, err
		}
		d.added = 0
	}
	return func() { d.unseen.Release(weight) }, nil
}

// Room is all that a worker may know of how full the journal is.
type Room struct {
	// Hold says that an open run is in the way.
	Hold bool `json:"hold"`
}

// RoomSubject is where a router replies with a Room.
func (j *Journal) RoomSubject() string { return j.subject("room") }

// blocker is the open step that has been in the way since some time, or 0.
type blocker struct {
	mu    sync.Mutex
	seq   uint64
	since time.Time
}

// Room looks at the journal, or asks a router if this process may not. What cannot be learnt holds nothing back.
func (j *Journal) Room(ctx context.Context) (room Room) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if j.blind {
		if reply, err := j.conn.RequestWithContext(ctx, j.RoomSubject(), nil); err == nil {
			_ = json.Unmarshal(reply.Data, &room)
		}
		return room
	}
	f, oldest, watched := j.threatenedStep(ctx)
	if oldest == 0 {
		return Room{}
	}
	// An aggregator that is behind gets all the time it needs.
	if f.unanswered = 0; !watched || !j.threatens(ctx, f, oldest, holdAt) {
		return Room{Hold: true}
	}
	// A step that it then does not end must not stop everyone for ever.
	const patience = time.Minute
	b := &j.blocker
	b.mu.Lock()
	defer b.mu.Unlock()
	if oldest != b.seq {
		b.seq, b.since = oldest, time.Now()
	}
	return Room{Hold: time.Since(b.since) < patience}
}

// threatenedStep returns the oldest open step if it is about to be dropped, or else 0, and whether an aggregator is there.
func (j *Journal) threatenedStep(ctx context.Context) (_ fill, oldest uint64, watched bool) {
	stream, f, _ := j.lookAtFill(ctx)
	if stream == nil {
		return f, 0, false
	}
	consumer, err := stream.Consumer(ctx, j.Unanswered().Name())
	if err != nil {
		return f, 0, false
	}
	steps := consumer.CachedInfo()
	if steps.NumPending == 0 && steps.NumAckPending == 0 {
		return f, 0, false
	}
	// Steps that an aggregator has seen only wait, whereas it is at work on such results.
	f.unanswered = steps.NumPending
	if results, err := stream.Consumer(ctx, j.Results().Name()); err == nil {
		f.unanswered += results.CachedInfo().NumPending + uint64(results.CachedInfo().NumAckPending)
	}
	floor := max(steps.AckFloor.Stream+1, f.FirstSeq)
	if !j.threatens(ctx, f, floor, holdAt) {
		return f, 0, false
	}
	// The floor stays behind whatever else has been stored since the last step that was done with.
	step, err := j.get(ctx, getRequest{Seq: floor, NextFor: j.stepSubject(anyRun, "*", "*")})
	if err != nil || !j.threatens(ctx, f, step.Seq, holdAt) {
		return f, 0, false
	}
	return f, step.Seq, steps.NumWaiting > 0
}
