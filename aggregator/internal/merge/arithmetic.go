package merge

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// Precision is the decimal places of a quotient while it is compared. It is shown with fewer.
const Precision = 24

// tally gathers what one figure is made of.
type tally struct {
	op      subjects.Op
	value   decimal.NullDecimal
	count   int64
	samples []sample
	seen    map[string]bool
}

type sample struct {
	value decimal.Decimal
	times int64
}

// add takes in a value that stands for so many rows.
func (t *tally) add(value decimal.NullDecimal, rows int64) {
	if !value.Valid {
		return
	}
	t.count += rows
	switch {
	case t.op == subjects.OpMedian:
		t.samples = append(t.samples, sample{value.Decimal, rows})
	case !t.value.Valid:
		t.value = value
	case t.op == subjects.OpMin:
		t.value.Decimal = decimal.Min(t.value.Decimal, value.Decimal)
	case t.op == subjects.OpMax:
		t.value.Decimal = decimal.Max(t.value.Decimal, value.Decimal)
	default:
		t.value.Decimal = t.value.Decimal.Add(value.Decimal)
	}
}

func (t *tally) figure() Figure {
	switch {
	case t.seen != nil:
		return Figure{NullDecimal: decimal.NewNullDecimal(decimal.NewFromInt(int64(len(t.seen))))}
	case t.op != subjects.OpAverage && t.op != subjects.OpMedian:
		return Figure{NullDecimal: t.value}
	case t.count <= 0:
		return Figure{}
	case t.op == subjects.OpAverage:
		return Figure{decimal.NewNullDecimal(t.value.Decimal.DivRound(decimal.NewFromInt(t.count), Precision)), t.count, true}
	}
	slices.SortFunc(t.samples, func(a, b sample) int { return a.value.Cmp(b.value) })
	middle := t.nth(t.count / 2)
	if below := t.nth((t.count - 1) / 2); !below.Equal(middle) {
		middle = middle.Add(below).Mul(decimal.New(5, -1))
	}
	return Figure{NullDecimal: decimal.NewNullDecimal(middle), Count: t.count}
}

func (t *tally) nth(n int64) decimal.Decimal {
	for _, s := range t.samples {
		if n -= s.times; n < 0 {
			return s.value
		}
	}
	return decimal.Zero
}

// Fold makes one figure of several by an operation other than a count.
func Fold(op subjects.Op, figures []Figure) Figure {
	t, inexact := tally{op: op}, false
	for _, figure := range figures {
		t.add(figure.NullDecimal, 1)
		inexact = inexact || figure.Inexact
	}
	folded := t.figure()
	folded.Inexact = folded.Inexact || inexact
	return folded
}

// gather keeps a tally of each op for each group, in the order in which the groups first come.
type gather struct {
	ops     []subjects.Op
	groups  []Group
	tallies map[string][]tally
}

func (g *gather) of(group Group) []tally {
	if g.tallies == nil {
		g.tallies = map[string][]tally{}
	}
	if _, known := g.tallies[group.id]; !known {
		for _, op := range g.ops {
			g.tallies[group.id] = append(g.tallies[group.id], tally{op: op})
		}
		g.groups = append(g.groups, group)
	}
	return g.tallies[group.id]
}

func (g *gather) finish() []Group {
	for i, group := range g.groups {
		for _, t := range g.tallies[group.id] {
			g.groups[i].Figures = append(g.groups[i].Figures, t.figure())
		}
	}
	return g.groups
}

// accumulate makes one group of the rows that have the same keys.
func (m *merger) accumulate(rows []row) []Group {
	var all gather
	for _, measure := range m.reading.Measures {
		all.ops = append(all.ops, measure.Op)
	}
	counted := plan.NeedsValues(m.reading, m.Alone)
	for _, r := range rows {
		cells := r.figures
		for i := range all.ops {
			t := &all.of(r.Group)[i]
			switch {
			case counted && t.op == subjects.OpDistinct:
				if t.seen == nil {
					t.seen = map[string]bool{}
				}
				if !cells[0].IsNull() {
					t.seen[Identify(cells[:1])] = true
				}
			case counted, t.op == subjects.OpAverage:
				t.add(plan.NumberOf(cells[0]), plan.NumberOf(cells[1]).Decimal.IntPart())
			default:
				t.add(plan.NumberOf(cells[0]), 1)
			}
			cells = cells[plan.Width(t.op):]
		}
	}
	return all.finish()
}

func (m *merger) passes(group Group) bool {
	return !slices.ContainsFunc(m.reading.Thresholds, func(t subjects.Threshold) bool {
		figure := group.Figures[t.Measure]
		return !figure.Valid || !plan.KeepOf(t).Passes(figure.Decimal)
	})
}

// fold makes one figure of the groups that pass the thresholds, and differ only in the reading's Per.
func (m *merger) fold(groups []Group) []Group {
	// A period that has any rows has a count, even if no group passes.
	periods := periodsOf(groups)
	groups = slices.DeleteFunc(groups, func(g Group) bool { return !m.passes(g) })
	all := gather{ops: []subjects.Op{m.reading.Over}}
	keys, counting := len(m.reading.By), m.reading.Over == subjects.OpCount
	if counting && keys == 0 {
		for _, period := range periods {
			all.of(Group{Period: period, id: identify(period, nil)})[0].add(decimal.NewNullDecimal(decimal.Zero), 0)
		}
	}
	for _, g := range groups {
		value := g.Figures[0].NullDecimal
		if counting {
			value = decimal.NewNullDecimal(decimal.NewFromInt(1))
		}
		// Rows with no date belong to no day.
		if !slices.ContainsFunc(g.Keys[keys:], subjects.Cell.IsNull) {
			all.of(Group{Period: g.Period, Keys: g.Keys[:keys], Order: g.Order[:keys], id: identify(g.Period, g.Keys[:keys])})[0].add(value, 1)
		}
	}
	return all.finish()
}
