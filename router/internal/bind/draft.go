package bind

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// draft is one way to answer the Query, before it is known which of each table's sources to ask.
type draft struct {
	parts []*part
	// derivation is nil for a list of rows.
	derivation *plan.Derivation
}

// draftAll returns a draft for each table that answers the whole Query. If there is none, it returns the
// one that takes each measure from a table of its own.
func (b *binder) draftAll(f *figures, sources []meaning.Source) []*draft {
	families := b.tablesFor(f.measures, f.rows, sources)
	if len(families) > 0 {
		b.keepToLikeDays(families, f.measures)
		return b.draftEach(f, families)
	}
	if len(f.measures) == 0 {
		b.noTable(nil, f.rows, sources)
		return nil
	}
	for _, m := range f.measures {
		own := b.tablesFor([]measure{m}, f.rows, sources)
		if len(own) == 0 {
			own = b.bridgedTables(m, f.rows, sources)
		}
		switch {
		case len(own) == 0:
			b.noTable([]measure{m}, f.rows, sources)
			return nil
		case len(own) > 1:
			b.severalTables(m, own)
			return nil
		}
		// Measures of one table share its family, so that they can share a part.
		same := slices.IndexFunc(families, func(other *meaning.Family) bool { return slices.Equal(other.Sources, own[0].Sources) })
		if same >= 0 {
			own[0] = families[same]
		}
		families = append(families, own[0])
	}
	b.keepToLikeDays(families, f.measures)
	return []*draft{b.draft(f, families)}
}

// draftEach tries each family by itself. One that cannot answer is passed over if another can. One that
// has to ask may be the one that was meant, so its refusal stands.
func (b *binder) draftEach(f *figures, families []*meaning.Family) []*draft {
	var drafts []*draft
	var unfit *Refusal
	for _, family := range families {
		attempt := *b
		d := attempt.draft(f, slices.Repeat([]*meaning.Family{family}, max(len(f.measures), 1)))
		switch same := slices.IndexFunc(drafts, d.isLike); {
		case attempt.refusal != nil && !attempt.refusal.Unfit:
			b.refusal = attempt.refusal
			return nil
		case attempt.refusal != nil:
			unfit = cmp.Or(unfit, attempt.refusal)
		case same >= 0:
			// A year that has one more column is still the same table.
			for i, p := range drafts[same].parts {
				p.sources = slices.Concat(p.sources, d.parts[i].sources)
			}
		default:
			drafts = append(drafts, d)
		}
	}
	if len(drafts) == 0 {
		b.refusal = unfit
	}
	return drafts
}

func (d *draft) isLike(other *draft) bool {
	return slices.EqualFunc(d.parts, other.parts, func(a, b *part) bool { return reflect.DeepEqual(a.reading, b.reading) })
}

// draft makes the parts of a Query whose measures each come from the family at the same index.
func (b *binder) draft(f *figures, families []*meaning.Family) *draft {
	if len(b.query.List) > 0 {
		list := b.newPart(families[0], nil, f.rows)
		list.bindList()
		return &draft{parts: []*part{list}}
	}
	derivation := f.derivation
	derivation.Figures, derivation.Keep = slices.Clone(derivation.Figures), slices.Clone(derivation.Keep)
	d := &draft{derivation: &derivation}
	for i, m := range f.measures {
		b.place(d, m, families[i], f.rows)
	}
	if b.refusal != nil {
		return d
	}
	someDated := slices.ContainsFunc(d.parts, (*part).isDated)
	for _, p := range d.parts {
		p.bindGroups(someDated)
	}
	if b.refusal != nil {
		return d
	}
	b.settleComparison(d)
	b.lookBack(d)
	for i, p := range d.parts {
		p.applyRules(usesOf(derivation, i))
	}
	if b.refusal != nil {
		return d
	}
	b.completeFigures(d, f)
	b.checkSameDates(d)
	if b.addBridges(d); len(derivation.Bridges) == 0 {
		b.addRoster(d, f)
	}
	derivation.Parts = len(d.parts)
	d.pushDown()
	return d
}

// place puts a measure in a part that is computed alike, or else in a new one.
func (b *binder) place(d *draft, m measure, family *meaning.Family, shared []subjects.Condition) {
	p := b.newPart(family, &m, shared)
	bound := p.bindMeasure(m)
	index := slices.IndexFunc(d.parts, func(other *part) bool { return other.canTake(p, bound) })
	if index < 0 {
		index = len(d.parts)
		d.parts = append(d.parts, p)
	}
	p = d.parts[index]
	if !slices.Contains(p.reading.Measures, bound) {
		p.reading.Measures = append(p.reading.Measures, bound)
		p.measures = append(p.measures, m)
	}
	figure := &d.derivation.Figures[m.figure]
	figure.Part, figure.Measure = index, slices.Index(p.reading.Measures, bound)
}

// canTake reports whether a part can compute the measure of a new one as well.
func (p *part) canTake(fresh *part, bound subjects.Measure) bool {
	if p.family != fresh.family || p.balance != fresh.balance || !reflect.DeepEqual(p.conditions, fresh.conditions) {
		return false
	}
	if p.scope.Where != fresh.scope.Where || p.scope.Date != fresh.scope.Date {
		return false
	}
	// A reply with one figure leaves no doubt about which column is which.
	if p.hasAskedSource() || fresh.hasAskedSource() {
		return p.fold == nil && fresh.fold == nil && p.reading.Measures[0] == bound
	}
	// A median and a count of distinct values travel as each value with its count, which leaves room for no other.
	travelsAsValues := func(m subjects.Measure) bool { return m.Op == subjects.OpMedian || m.Op == subjects.OpDistinct }
	alone := travelsAsValues(bound) || travelsAsValues(p.reading.Measures[0])
	return p.fold == nil && fresh.fold == nil && (!alone || p.reading.Measures[0] == bound)
}

// uses says what is done with a part's figures after the merge.
type uses struct {
	// cut says that a ranking keeps only some groups, and shared that each is taken as a share of all.
	cut, shared bool
	// compared says that the figures of different groups meet in any way.
	compared bool
	// few says that a group would be in the answer for having little or nothing.
	few bool
	// judged is the measure of which that is said.
	judged int
	// named are the groups that are picked out by name.
	named []subjects.Cell
}

func usesOf(d plan.Derivation, part int) uses {
	u := uses{cut: d.Limit > 0, compared: len(d.Order)+len(d.Keep) > 0 || !onlyMeasures(d)}
	u.shared = slices.ContainsFunc(d.Figures, func(f plan.Figure) bool { return f.Op == subjects.OpShare })
	own := func(o plan.Operand) bool {
		return !o.Key && d.Figures[o.Index].Op == "" && d.Figures[o.Index].Part == part
	}
	u.few = len(d.Order) > 0 && own(d.Order[0].Operand) && !d.Order[0].Descending
	if u.few {
		u.judged = d.Figures[d.Order[0].Index].Measure
	}
	thresholds := 0
	for _, keep := range d.Keep {
		if keep.Key {
			u.named = append(u.named, keep.Values...)
		} else if own(keep.Operand) {
			u.few = (thresholds == 0 || u.few) && passesZero(keep)
			u.judged = d.Figures[keep.Index].Measure
			thresholds++
		}
	}
	return u
}

func onlyMeasures(d plan.Derivation) bool {
	return !slices.ContainsFunc(d.Figures, func(f plan.Figure) bool { return f.Op != "" })
}

// pushDown copies into a lone part's reading what its source can do by itself, so that many groups need
// not travel. The merge does the same again, to no further effect.
func (d *draft) pushDown() {
	derivation, r := d.derivation, &d.parts[0].reading
	if len(d.parts) > 1 || derivation.Paired {
		return
	}
	if !onlyMeasures(*derivation) {
		if last := derivation.Figures[len(derivation.Figures)-1]; last.Op == subjects.OpShare && len(last.Within) == 0 {
			r.Share = &subjects.Share{Of: usesOf(*derivation, 0).named}
		}
		return
	}
	var thresholds []subjects.Threshold
	for _, keep := range derivation.Keep {
		threshold, plain := keep.Threshold()
		if !plain || r.Over != "" {
			return
		}
		threshold.Measure = derivation.Figures[keep.Index].Measure
		thresholds = append(thresholds, threshold)
	}
	r.Thresholds = append(r.Thresholds, thresholds...)
	if len(derivation.Order) != 1 || derivation.Order[0].Key {
		return
	}
	for place, key := range derivation.Within {
		if key != place {
			return
		}
	}
	order := derivation.Order[0]
	r.Rank = &subjects.Rank{
		Measure: derivation.Figures[order.Index].Measure, Descending: order.Descending,
		Limit: derivation.Limit, Within: len(derivation.Within),
	}
}

// severalTables refuses a measure that could come from any of some tables.
func (b *binder) severalTables(m measure, families []*meaning.Family) {
	var names []string
	for _, family := range families {
		names = append(names, family.Sources[0].Name())
	}
	refusal := b.ask("%s は %s のどれにもあります。", "%s could come from any of %s.", b.words.Title(m.field), b.l.List(names))
	for _, name := range names {
		refusal.offer(query.Rename(b.query, m.name, name+"."+m.name))
	}
}
