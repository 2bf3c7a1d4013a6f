package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers"
)

// readCards collects the cards that this process's own agents gave. The stored ones will not do for
// verifying a configuration, since they may have been made with another.
type readCards struct {
	mu     sync.Mutex
	byName map[string]subjects.Card
}

func (r *readCards) put(agent string, card subjects.Card) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName == nil {
		r.byName = map[string]subjects.Card{}
	}
	r.byName[agent] = card
}

func (r *readCards) all() map[string]subjects.Card {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.byName)
}

// faults finds the declarations that would silently do nothing, as far as the sources have been read.
func (p *process) faults() []error {
	return append(p.cfg.SynonymFaults(p.read.all()), p.sharedFaults()...)
}

// sharedFaults are those of formulas, targets and dimensions. Only a router uses them, so a worker's file need
// not have the other agents.
func (p *process) sharedFaults() []error {
	if !p.runs(Router) {
		return nil
	}
	return p.cfg.SharedFaults(p.read.all())
}

// lookUpSynonyms settles whether the keys of an agent's synonyms are values, where the card lists only
// some. In the copy that it returns, a column that was searched has every such key that the source has.
func lookUpSynonyms(ctx context.Context, agent workers.Agent, card subjects.Card, synonyms map[string][]string) subjects.Card {
	known, _ := meaning.Nameable(card)
	var wanted []subjects.Cell
	for _, key := range slices.Sorted(maps.Keys(synonyms)) {
		if key != card.Name && !slices.Contains(known, key) {
			wanted = append(wanted, subjects.Text(key))
		}
	}
	if len(wanted) == 0 {
		return card
	}
	card.Tables = slices.Clone(card.Tables)
	for t := range card.Tables {
		table := &card.Tables[t]
		table.Columns = slices.Clone(table.Columns)
		for c := range table.Columns {
			column := &table.Columns[c]
			if !column.MoreValues {
				continue
			}
			found, err := readValues(ctx, agent, table, column.Name, subjects.Filter{Column: column.Name, Test: subjects.In, Values: wanted})
			if err == nil {
				column.Values = slices.Concat(column.Values, found.values)
				column.MoreValues = found.truncated
			}
		}
	}
	return card
}
