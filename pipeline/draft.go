package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers/draft"
)

const (
	// A draft reads so many sources at once, since each file is held in memory meanwhile.
	draftReaders = 4
	// It waits so long for one source, and so long for all of a model's replies.
	draftReading = 10 * time.Minute
	draftWording = 10 * time.Minute
)

// Drafted is a first yoriai.yaml.
type Drafted struct {
	Text []byte
	// Unread says, for each source that could not be read, why. Such an agent is in the file without guesses.
	Unread []string
	// Remarks are what else the user should know, such as that the model failed. The file has them too.
	Remarks []string
}

// Draft reads the sources that have tables, and writes the configuration out for a file in dir, with
// guesses at their meaning commented out. A model, if there is one, adds descriptions and synonyms. It
// needs no NATS server, and asks no source a question. Of the options it uses CacheDir, Notify and Logger.
func Draft(ctx context.Context, cfg *Config, dir string, options Options) (drafted Drafted, err error) {
	p, _, err := newProcess(cfg, options)
	if err != nil {
		return drafted, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return drafted, err
	}
	copied, err := p.cfg.CopyFor(dir)
	if err != nil {
		return drafted, err
	}
	shared, err := p.cfg.Shared()
	if err != nil {
		return drafted, err
	}
	if len(copied.Variables) > 0 {
		drafted.Remarks = append(drafted.Remarks, "Secrets were not copied. Export "+strings.Join(copied.Variables, ", ")+".")
	}
	var cards []subjects.Card
	cards, drafted.Unread = p.readTables(ctx)
	file := draft.New(copied.Root, shared, cards)
	if err := p.describe(ctx, file); err != nil {
		drafted.Remarks = append(drafted.Remarks, fmt.Sprintf("The model did not draft all descriptions and synonyms: %v", err))
	}
	if err := ctx.Err(); err != nil {
		return drafted, err
	}
	drafted.Text, err = file.Text(drafted.Remarks)
	return drafted, err
}

// readTables returns the cards of the agents whose SQL is written by code, and why others of them have none.
func (p *process) readTables(ctx context.Context) (cards []subjects.Card, unread []string) {
	agents := slices.DeleteFunc(p.cfg.Agents(), func(a config.Agent) bool { return !runsReadings(a) })
	read := make([]subjects.Card, len(agents))
	faults := make([]error, len(agents))
	var reading errgroup.Group
	reading.SetLimit(draftReaders)
	for i, a := range agents {
		reading.Go(func() error {
			read[i], faults[i] = p.cardOf(ctx, a)
			return nil
		})
	}
	_ = reading.Wait() // each keeps its own fault
	for i, a := range agents {
		if faults[i] != nil {
			unread = append(unread, fmt.Sprintf("%s: %v", a.Name, faults[i]))
		} else {
			cards = append(cards, read[i])
		}
	}
	return cards, unread
}

func (p *process) cardOf(ctx context.Context, a config.Agent) (subjects.Card, error) {
	opened, _, err := kinds[a.Kind].open(p, a)
	if err != nil {
		return subjects.Card{}, err
	}
	defer agent{Agent: opened, name: a.Name}.close(p.Logger)
	ctx, cancel := context.WithTimeout(ctx, draftReading)
	defer cancel()
	card, err := opened.Card(ctx)
	card.Name = a.Name
	return card, err
}

func (p *process) describe(ctx context.Context, file *draft.Draft) error {
	model, err := p.cfg.Model()
	if model == nil {
		return err
	}
	defer model.Close()
	ctx, cancel := context.WithTimeout(ctx, draftWording)
	defer cancel()
	return file.Describe(ctx, model)
}
