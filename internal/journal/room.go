package journal

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// MaxBacklog is how many tasks may wait in one lane of one agent. Eight such lines of ordinary
// tasks fill their stream, so one slow agent leaves room for the others.
func (j *Journal) MaxBacklog() uint64 {
	const taskBytes, lines = 1 << 10, 8
	return uint64(cmp.Or(j.settings.JournalSize, defaultSize)) / 4 / taskBytes / lines
}

// fill is a look at the journal's stream. most is 0 if the look failed, or the stream has no cap.
type fill struct {
	jetstream.StreamState
	most uint64
}

func (j *Journal) lookAtFill(ctx context.Context) (jetstream.Stream, fill) {
	stream, err := j.js.Stream(ctx, j.Names.AnswerStream())
	if err != nil {
		return nil, fill{}
	}
	return stream, fill{stream.CachedInfo().State, uint64(max(stream.CachedInfo().Config.MaxBytes, 0))}
}

// nearCap reports whether the journal would be within a tenth of its cap, with so many bytes more and fewer.
func (f fill) nearCap(more, fewer uint64) bool {
	return f.most > 0 && f.Bytes+more > f.most/10*9+fewer
}

// fullness keeps a recent fill.
type fullness struct {
	mu     sync.Mutex
	looked time.Time
	fill   fill
}

// AboutToDrop reports whether the journal is at its cap, and a record is in the quarter that goes next.
func (j *Journal) AboutToDrop(ctx context.Context, seq uint64) bool {
	f := &j.fullness
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.looked) > time.Second {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		if stream, now := j.lookAtFill(ctx); stream != nil {
			f.fill = now
		}
		f.looked = time.Now()
	}
	return f.fill.nearCap(0, 0) && seq < f.fill.FirstSeq+(f.fill.LastSeq-f.fill.FirstSeq)/4
}

// door is what a router knows of the room for new runs.
type door struct {
	mu     sync.Mutex
	looked time.Time
	// added is about what has been let in since, in bytes.
	added int
	// oldest is the open step that the journal has been about to drop since the time since, or 0.
	oldest uint64
	since  time.Time
}

// AwaitRoom holds a question of so many bytes back while the journal is about to drop an open one, so that an aggregator
// can answer that first. A flood would otherwise push it out between two of the aggregator's looks.
func (j *Journal) AwaitRoom(ctx context.Context, size int) error {
	// A step that a running aggregator has not ended within patience must not stop everyone for ever.
	const every, patience = 100 * time.Millisecond, time.Minute
	const runBytes, looksPerJournal = 2 << 10, 100
	d := &j.door
	d.mu.Lock()
	defer d.mu.Unlock()
	d.added += runBytes + 2*size
	for time.Since(d.looked) > every || d.added > int(cmp.Or(j.settings.JournalSize, defaultSize))/looksPerJournal {
		oldest, watched := j.threatened(ctx)
		if oldest != d.oldest {
			d.oldest, d.since = oldest, time.Now()
		}
		if oldest == 0 || (watched && time.Since(d.since) > patience) {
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

// threatened returns about where the oldest open step is, if a tenth of the journal's size would push
// it out, and whether an aggregator is there. Once that has caught up, AboutToDrop holds for such a step.
func (j *Journal) threatened(ctx context.Context) (oldest uint64, watched bool) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	stream, state := j.lookAtFill(ctx)
	if state.most == 0 || state.Bytes <= state.most/4 {
		return 0, false
	}
	consumer, err := stream.Consumer(ctx, j.Unanswered().Name())
	if err != nil {
		return 0, false
	}
	steps := consumer.CachedInfo()
	oldest = max(steps.AckFloor.Stream+1, state.FirstSeq)
	// Each step that no aggregator has seen yet will bring an answer, of about two records' size.
	record := state.Bytes / max(state.Msgs, 1)
	ended, owed := (oldest-state.FirstSeq)*record, 2*steps.NumPending*record
	if steps.NumPending+uint64(steps.NumAckPending) == 0 || !state.nearCap(owed, ended) {
		return 0, false
	}
	return oldest, steps.NumWaiting > 0
}
