// Package journal keeps runs in JetStream. A run is a chain of steps, each written once and only
// after the one before it, and a result for each task. Beside them are only the shelves of notes,
// and a bucket for rows that are too many for a message.
//
//	run.<caller>.<id>.step.more.<round>     the run waits for that round's plan; more1 and more2 in later lanes
//	run.<caller>.<id>.step.plan.<round>     the round's tasks
//	run.<caller>.<id>.step.cancel           the caller gave up
//	run.<caller>.<id>.step.answer           the end, republished to answer.<caller>.<id>
//	run.<caller>.<id>.result.<round>.<agent>.<task>
package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/subjects"
)

const (
	// MaxRun is how long a run without a timeout may last.
	MaxRun = 24 * time.Hour
	// callTimeout bounds one request to the server.
	callTimeout = 5 * time.Second
	// headerRoom is kept free in every message, since the server's limit counts headers too.
	headerRoom = 4 << 10

	// maxConsumers replaces the server's 1,000, since each agent has one for each lane, and each caller one.
	maxConsumers = 10_000

	defaultSize      = 1 << 30
	defaultRetention = 7 * 24 * time.Hour
)

// Journal is one installation's streams. It is safe for concurrent use.
type Journal struct {
	Names subjects.Names

	conn     *nats.Conn
	js       jetstream.JetStream
	settings config.NATS
	fullness fullness
	front    front
	blocker  blocker
	// door is made once the size is known.
	door    func() *door
	inboxes inboxes
	// foundSize is the cap of a journal whose size this process did not set.
	foundSize atomic.Int64
	// blind says that the process may read neither runs nor rows.
	blind bool
}

// Offline returns a journal for code that is only being tried, and will not reach NATS.
func Offline(settings config.NATS) *Journal {
	return &Journal{Names: settings.Names(), settings: settings}
}

// New makes no request; Prepare creates the streams.
func New(conn *nats.Conn, settings config.NATS) (*Journal, error) {
	js, err := jetstream.New(conn)
	if settings.Domain != "" {
		js, err = jetstream.NewWithDomain(conn, settings.Domain)
	}
	j := &Journal{Names: settings.Names(), conn: conn, js: js, settings: settings}
	j.door = sync.OnceValue(j.newDoor)
	return j, err
}

// Conn is the connection in use.
func (j *Journal) Conn() *nats.Conn { return j.conn }

// MaxRecord is the most bytes that a record may have.
func (j *Journal) MaxRecord() int { return int(min(j.conn.MaxPayload(), 1<<20)) - headerRoom }

func (j *Journal) stream(name string) string { return strings.ToUpper(j.Names.Root()) + "_" + name }

func (j *Journal) subject(tokens ...string) string {
	return j.Names.Root() + "." + strings.Join(tokens, ".")
}

func (j *Journal) api(tokens ...string) string {
	prefix := jetstream.DefaultAPIPrefix
	if j.settings.Domain != "" {
		prefix = "$JS." + j.settings.Domain + ".API."
	}
	return prefix + strings.Join(tokens, ".")
}

// Prepare creates the streams that are missing. One that exists changes only in what the
// configuration sets, so that a process with no opinion leaves an operator's tuning alone.
func (j *Journal) Prepare(ctx context.Context) error {
	if err := j.checkVersion(); err != nil {
		return err
	}
	for _, stream := range j.inspected(Duties{Router: !j.blind}) {
		if err := j.ensure(ctx, stream); err != nil {
			return fmt.Errorf("cannot prepare the stream %s: %w%s", stream.Name, err, remedy(err))
		}
	}
	return nil
}

// Confine keeps a restricted process from asking for what its duties do not allow, since the server
// would never reply. Call it before any other use.
func (j *Journal) Confine(duties Duties) { j.blind = j.settings.Restricted && !duties.plans() }

// inspected are the streams that a process looks at as it starts. A stream's information lists its
// subjects, and so callers and ids, which a restricted worker or gateway may not see.
func (j *Journal) inspected(duties Duties) []jetstream.StreamConfig {
	switch {
	case !j.settings.Restricted:
		return j.streams()
	case duties.plans():
		return j.allStreams()
	default:
		return nil
	}
}

func supported(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err != nil || major > 2 || minor >= 11
}

func remedy(err error) string {
	const insufficientStorage = 10047
	var api *jetstream.APIError
	switch {
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled):
		return "; start the server with JetStream (-js), and check nats.domain"
	case errors.As(err, &api) && api.ErrorCode == insufficientStorage:
		return "; lower nats.journal_size, or give the server more storage"
	default:
		return ""
	}
}

func (j *Journal) streams() []jetstream.StreamConfig {
	size := j.size()
	return []jetstream.StreamConfig{{
		Name: j.stream("QUESTIONS"), Subjects: []string{j.Names.Ask(""), j.Names.Ask("*")},
		Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxBytes: size / 4,
		// The server drops a repeated Nats-Msg-Id whoever sent it. This is the least that it allows.
		Duplicates: 100 * time.Millisecond,
	}, {
		Name: j.stream("TASKS"), Subjects: []string{j.subject("task", "*", "*", "*", "*", "*", "*")},
		Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxBytes: size / 4, MaxAge: MaxRun + time.Hour,
		MaxConsumers: maxConsumers,
	}, {
		Name: j.Names.AnswerStream(), Subjects: []string{j.subject("run", ">")},
		MaxBytes: size, MaxAge: cmp.Or(j.settings.Retention, defaultRetention), AllowDirect: true, MaxConsumers: maxConsumers,
		RePublish: &jetstream.RePublish{
			Source:      j.stepSubject(Key{"*", "*"}, string(Answered)),
			Destination: j.Names.Answer("{{wildcard(1)}}", "{{wildcard(2)}}"),
		},
	}, j.Notes().config(MaxRun+time.Hour, size/16), j.Kept().config(0, size/16), j.threads().config(cmp.Or(j.settings.Retention, 7*24*time.Hour), size/16)}
}

// ensure asks a second time if it gets no reply: a busy server drops requests, and repeating these is safe.
func (j *Journal) ensure(ctx context.Context, want jetstream.StreamConfig) error {
	err := j.ensureWithin(ctx, callTimeout, want)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return j.ensureWithin(ctx, 3*callTimeout, want)
	}
	return err
}

func (j *Journal) ensureWithin(ctx context.Context, limit time.Duration, want jetstream.StreamConfig) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stream, err := j.js.Stream(ctx, want.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return j.create(ctx, want)
	}
	if err != nil {
		return err
	}
	have := stream.CachedInfo().Config
	if want.Name == j.Names.AnswerStream() && (j.settings.Restricted || j.settings.JournalSize == 0) {
		j.foundSize.Store(max(have.MaxBytes, 0))
	}
	if err := sameSubjects(have, want); err != nil || j.settings.Restricted {
		return err
	}
	next := have
	next.Replicas = cmp.Or(j.settings.Replicas, have.Replicas)
	if j.settings.JournalSize != 0 {
		next.MaxBytes = want.MaxBytes
	}
	if j.settings.Retention != 0 {
		next.MaxAge = want.MaxAge
	}
	if next.Replicas != have.Replicas || next.MaxBytes != have.MaxBytes || next.MaxAge != have.MaxAge {
		_, err = j.js.UpdateStream(ctx, next)
	}
	return err
}

func (j *Journal) create(ctx context.Context, want jetstream.StreamConfig) error {
	if j.settings.Restricted {
		return ErrNotCreated
	}
	want.Replicas = j.settings.Replicas
	_, err := j.js.CreateStream(ctx, want)
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil
	}
	return err
}

func sameSubjects(have, want jetstream.StreamConfig) error {
	if !slices.Equal(have.Subjects, want.Subjects) {
		return fmt.Errorf("it holds %v, not %v; choose another nats.prefix, or delete the stream or its store", have.Subjects, want.Subjects)
	}
	return nil
}
