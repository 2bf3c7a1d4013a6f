package bind

import (
	"cmp"
	"slices"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// part is the share of a Query that one table computes in one statement.
type part struct {
	*binder
	family  *meaning.Family
	sources []meaning.Source
	// conditions are those that its rows must pass.
	conditions []subjects.Condition
	// measures are what each of the reading's was asked as. fold is set if the one measure is taken per group.
	measures []measure
	fold     *measure
	// scope is the declared metric whose condition and date hold for all of its measures, or the zero one.
	scope subjects.Metric
	// balance says that its measures do not add up over dates.
	balance bool

	reading subjects.Reading
	// periods are those that were asked about. The reading's may start earlier, for a window to look back on.
	periods  []subjects.Period
	warnings []subjects.Warning
	// inferred says that a rule has relied on something that nobody declared.
	inferred bool
}

// newPart starts the part for a measure, or with nil for a list.
func (b *binder) newPart(family *meaning.Family, m *measure, shared []subjects.Condition) *part {
	p := &part{binder: b, family: family, sources: family.Sources, conditions: shared}
	if m != nil && len(m.rows) > 0 {
		p.conditions = slices.Concat(shared, m.rows)
	}
	if m != nil && m.declared {
		p.scope = *meaning.MetricOn(family.Sources[0], m.name)
	}
	if m != nil && len(m.per) > 0 {
		p.fold = m
	}
	return p
}

// column finds the one column that a name means. After a refusal it returns one that does no harm.
func (p *part) column(name string) *subjects.ColumnCard {
	// Until the bridge is taken, its dimension stands in.
	if via := p.bridges[p.family]; slices.Contains(via.names, name) {
		name = via.dimension
	}
	for _, source := range p.family.Sources {
		switch found := p.columnsNamed(source, &p.family.Wide, name); {
		case len(found) == 1:
			return p.family.Column(found[0])
		case len(found) > 1:
			p.chooseAmong(name, found)
			return &subjects.ColumnCard{}
		}
	}
	p.unknownName(name, p.family.Sources, func(*subjects.ColumnCard) bool { return true })
	return &subjects.ColumnCard{}
}

// bindMeasure settles a measure's column and operation.
func (p *part) bindMeasure(m measure) subjects.Measure {
	if m.declared {
		return p.bindMetric(m)
	}
	if slices.ContainsFunc(p.family.Sources, m.countsRowsOf) {
		p.balance = m.role == subjects.RoleBalance
		return subjects.Measure{Op: subjects.OpCount}
	}
	column := p.column(m.name)
	bound := subjects.Measure{Op: cmp.Or(m.op, meaning.OwnOperation(column)), Column: column.Name}
	switch bound.Op {
	case subjects.OpCount:
		// The rows that have a value in the column.
		p.conditions = append(slices.Clip(p.conditions), subjects.Condition{Field: query.Name(m.name), Test: subjects.NotEmpty})
		return subjects.Measure{Op: subjects.OpCount}
	case subjects.OpDistinct:
		return bound
	}
	p.checkOperation(m, column, bound.Op)
	bound.Unit = column.Unit
	p.balance = bound.Op == subjects.OpSum && cmp.Or(m.role, column.Role) == subjects.RoleBalance
	p.inferred = p.inferred || !column.Declared && m.role == "" && (bound.Op == subjects.OpSum || m.op == "")
	return bound
}

// bindGroups settles a part's filters, periods and groups. all are the Query's parts.
func (p *part) bindGroups(all []*part) {
	p.bindConditions()
	ofEvents := func(other *part) bool { return other.isDated() && !other.isOfThings() }
	p.bindPeriods(slices.ContainsFunc(all, (*part).isDated), slices.ContainsFunc(all, ofEvents))
	p.reading.By = p.groups(p.query.By)
	if p.fold == nil {
		return
	}
	r := &p.reading
	r.Per, r.Over = p.groups(p.fold.per), p.fold.over
	for _, c := range p.fold.thresholds {
		r.Thresholds = append(r.Thresholds, p.thresholds(c)...)
	}
}

func (p *part) groups(names []string) []subjects.Group {
	var groups []subjects.Group
	for _, name := range names {
		if query.IsGrain(name) {
			groups = append(groups, p.timeGroup(subjects.Grain(name)))
		} else if column := p.column(name); meaning.IsTime(column) {
			p.reading.DateColumn = cmp.Or(p.reading.DateColumn, column.Name)
			groups = append(groups, subjects.Group{Column: column.Name, Grain: meaning.StoredGrain(column)})
		} else {
			groups = append(groups, subjects.Group{Column: column.Name})
		}
	}
	return groups
}

// thresholds returns a test of the groups of a fold as a reading has it.
func (p *part) thresholds(c subjects.Condition) []subjects.Threshold {
	keep := plan.Keep{Test: c.Test, Values: p.numbers(p.words.Title(c.Field), c.Values)}
	tests := []subjects.Test{c.Test}
	if c.Test == subjects.In {
		tests = []subjects.Test{subjects.AtLeast, subjects.AtMost}
	}
	var thresholds []subjects.Threshold
	for _, keep.Test = range tests {
		threshold, plain := keep.Threshold()
		if !plain {
			p.ask("「%s」は使えません。一つの数と比べてください。", "%q cannot be used here. Compare the figure with one number.", p.words.Condition(c))
		}
		thresholds = append(thresholds, threshold)
	}
	return thresholds
}

// applyRules completes a part, or refuses it, by every rule about figures.
func (p *part) applyRules(u uses) {
	if p.fold != nil {
		u.compared = true
		u.few = len(p.reading.Thresholds) > 0 && !slices.ContainsFunc(p.reading.Thresholds, func(t subjects.Threshold) bool { return !passesZero(plan.KeepOf(t)) })
	}
	p.checkScope()
	p.excludeTotals(u)
	p.excludeDeleted()
	p.keepLatestBalance()
	p.keepLatestTable()
	p.checkDoubtfulRoles(u)
	p.checkRepeatedFigures()
	p.checkRoll()
	p.checkAlignment()
	p.countQuietDays(u)
	p.keepUnitsApart(u)
	p.dropUnusedDate()
}

// allGroups are those that the source computes figures for.
func (p *part) allGroups() []subjects.Group { return slices.Concat(p.reading.By, p.reading.Per) }

func (p *part) groupsBy(column string) bool {
	return slices.ContainsFunc(p.allGroups(), func(g subjects.Group) bool { return g.Column == column })
}

// ownColumns are those of the table itself that pass a test.
func (p *part) ownColumns(test func(*subjects.ColumnCard) bool) []*subjects.ColumnCard {
	return p.family.Where(func(c *subjects.ColumnCard) bool { return test(c) && !p.family.IsBorrowed(c.Name) })
}

// basis is the weakest thing that the part's figures rest on.
func (p *part) basis() subjects.Basis {
	wide, inferred := p.family.Wide, p.inferred
	for _, name := range slices.Concat(meaning.Uses(p.reading), p.scope.Uses, p.scope.Tests) {
		hop, _ := wide.Origin(name)
		inferred = inferred || isInferredPath(wide, hop)
	}
	if inferred {
		return subjects.BasisInferred
	}
	return subjects.BasisDeclared
}

func isInferredPath(wide meaning.Wide, hop int) bool {
	for ; hop >= 0; hop = wide.Hops[hop].From {
		if wide.Hops[hop].Inferred {
			return true
		}
	}
	return false
}

// rowMeaning returns what tells apart the rows behind one figure: days, for one prefecture's average.
func (p *part) rowMeaning() []subjects.Group {
	var groups []subjects.Group
	for _, name := range p.family.Table().Key {
		column, group := p.family.Column(name), subjects.Group{Column: name}
		if meaning.IsTime(column) {
			group.Grain = meaning.StoredGrain(column)
		} else if column.Type != subjects.TypeText {
			return nil // Ids that happen to differ on each day make no unit.
		}
		if !p.isFixed(name) && !slices.Contains(p.reading.By, group) {
			groups = append(groups, group)
		}
	}
	return groups
}
