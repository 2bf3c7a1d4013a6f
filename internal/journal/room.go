package journal

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/yoriai/yoriai/subjects"
)

// AnsweringSlots is how many open steps an aggregator has in hand at once.
const AnsweringSlots = 64

// CrowdedOut is why a run ends whose records the journal cannot keep.
func CrowdedOut() *subjects.Error {
	return subjects.Retryf(subjects.CodeOverloaded, "the journal filled up while this run waited; ask again, or raise nats.journal_size")
}

func (j *Journal) size() int64 { return int64(cmp.Or(j.settings.JournalSize, defaultSize)) }

func (j *Journal) actualSize() int64 { return cmp.Or(j.foundSize.Load(), j.size()) }

// MaxBacklog is how many tasks may wait in one lane of one agent. Eight such lines of ordinary
// tasks fill their stream, so one slow agent leaves room for the others.
func (j *Journal) MaxBacklog() uint64 {
	const taskBytes, lines = 1 << 10, 8
	return uint64(j.actualSize()) / 4 / taskBytes / lines
}

// The server drops an open run like any other record. So an aggregator answers one for which less than answerAt percent of
// the journal's size is left, and routers let no question in while less than holdAt is. That is for what is on its way.
const answerAt, holdAt = 20, 10

// fill is a look at the journal's stream, and at its open steps. The zero value has room.
type fill struct {
	jetstream.StreamState
	most    uint64
	created time.Time
	steps   jetstream.ConsumerInfo
}

func (j *Journal) lookAtFill(ctx context.Context) (fill, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stream, err := j.js.Stream(ctx, j.Names.AnswerStream())
	if err != nil {
		return fill{}, err
	}
	info := stream.CachedInfo()
	f := fill{StreamState: info.State, most: uint64(max(info.Config.MaxBytes, 0)), created: info.Created}
	if f.most == 0 || f.Bytes <= f.most/4 {
		return fill{}, nil
	}
	consumer, err := stream.Consumer(ctx, j.Unanswered().Name())
	if err != nil {
		return fill{}, err
	}
	f.steps = *consumer.CachedInfo()
	return f, nil
}

// oldestOpen is at or before the oldest open step, or 0 if there is none.
func (f fill) oldestOpen() uint64 {
	if f.steps.NumPending == 0 && f.steps.NumAckPending == 0 {
		return 0
	}
	return max(f.steps.AckFloor.Stream+1, f.FirstSeq)
}

// owed is about what the aggregators will add in catching up: for each step, an answer of two records' size.
func (f fill) owed(record uint64) uint64 {
	return 2 * record * (f.steps.NumPending + uint64(min(f.steps.NumAckPending, AnsweringSlots)))
}

// fullness keeps a recent fill.
type fullness struct {
	mu     sync.Mutex
	looked time.Time
	fill   fill
}

// AboutToDrop reports whether a record is among those that a full journal drops next.
func (j *Journal) AboutToDrop(ctx context.Context, seq uint64) bool {
	f := &j.fullness
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.looked) > time.Second {
		if now, err := j.lookAtFill(ctx); err == nil {
			f.fill = now
		}
		f.looked = time.Now()
	}
	return j.threatens(ctx, f.fill, seq, answerAt)
}
