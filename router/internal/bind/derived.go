package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// completeFigures gives each figure its title and unit, and refuses what cannot be derived from its operands.
func (b *binder) completeFigures(d *draft, f *figures) {
	all := d.derivation.Figures
	for i := range all {
		figure := &all[i]
		if figure.Op == "" {
			d.parts[figure.Part].describe(figure, f.fields[i])
		} else {
			b.checkDerived(d, figure, f.fields[i])
		}
		// The same column of two tables needs two titles.
		if slices.ContainsFunc(all[:i], func(other plan.Figure) bool { return other.Title == figure.Title && other.Part != figure.Part }) {
			figure.Title = b.words.Title(f.fields[i])
		}
	}
	for i, keep := range d.derivation.Keep {
		switch {
		case keep.Other != nil:
			left, right := all[keep.Index], all[*keep.Other]
			d.derivation.Keep[i].Scale = b.scaleBetween(left.Title, left.Unit, right.Title, right.Unit)
		case keep.Key:
			d.derivation.Keep[i].Values = d.parts[0].keyValues(keep)
		}
	}
}

// keyValues writes the values that pick out groups as their column does.
func (p *part) keyValues(keep plan.Keep) []subjects.Cell {
	group := p.reading.By[keep.Index]
	if plan.Timed(group) {
		return keep.Values
	}
	return p.filter(subjects.Condition{Field: query.Name(p.query.By[keep.Index]), Test: keep.Test, Values: keep.Values}).Values
}

// describe says what a measure of the part is called, and how it adds up.
func (p *part) describe(figure *plan.Figure, field subjects.Field) {
	measure := p.reading.Measures[figure.Measure]
	figure.Title, figure.Unit = plan.MeasureTitle(measure, p.l), measure.Unit
	if name, declared := subjects.MetricOf(measure.Column); declared {
		figure.Title = p.words.Title(query.Name(name))
	}
	if p.fold != nil {
		figure.Title = plan.FoldTitle(p.reading, figure.Title, p.l)
		// The buyers of each store, added up, are not the buyers.
		balanceOverTime := p.balance && slices.ContainsFunc(p.reading.Per, plan.Timed)
		adds := (measure.Op == subjects.OpSum || measure.Op == subjects.OpCount) && !balanceOverTime
		if p.reading.Over == subjects.OpSum && !adds {
			per := p.words.Title(query.Name(p.fold.per[0]))
			figure.Title = p.l.Sprintf("%[2]sごとの%[1]sの合計", "%s of each %s, added up", figure.Title, per)
		}
	} else if len(field.Where) > 0 {
		figure.Title = p.words.Title(field)
	}
	if p.reading.Over == subjects.OpCount {
		figure.Unit = ""
	}
	figure.Adds = plan.Part{Reading: &p.reading, Balance: p.balance}.Adds(measure)
	figure.Zero = p.isZeroWithoutRows(measure)
}

func (b *binder) checkDerived(d *draft, figure *plan.Figure, field subjects.Field) {
	if figure.Op == plan.OpNumber {
		return
	}
	of, to := d.derivation.Figures[figure.Of], d.derivation.Figures[figure.To]
	figure.Title, figure.Unit = b.words.Title(field), of.Unit
	switch figure.Op {
	case plan.OpFormula:
		if field.Op == opInBase {
			figure.Title, figure.Adds = of.Title, of.Adds
			figure.Scale, figure.Unit = inBase(of.Unit)
			return
		}
		figure.Title = b.words.Title(query.Name(query.Subject(field)))
		b.nameFormula(figure, of, b.declaredIn(field))
	case plan.OpTimes:
		figure.Unit = productUnit(of.Unit, to.Unit)
		figure.Adds = of.Adds && to.Op == plan.OpNumber || to.Adds && of.Op == plan.OpNumber
	case subjects.OpRatio:
		b.divideUnits(figure, of, to)
		figure.Adds = of.Adds && to.Op == plan.OpNumber
	case subjects.OpPercentage:
		figure.Scale, figure.Unit = b.scaleBetween(of.Title, of.Unit, to.Title, to.Unit), "%"
	case subjects.OpDifference, plan.OpPlus:
		if first, second := d.natureOf(of), d.natureOf(to); first != second && first != meaning.Thing && second != meaning.Thing {
			b.ask("%s と %s は、金額と数量のため足し引きできません。", "Of %s and %s, one is money and the other a count.", of.Title, to.Title)
		}
		figure.Scale, figure.Unit = b.scaleBetween(of.Title, of.Unit, to.Title, to.Unit), cmp.Or(of.Unit, to.Unit)
		figure.Adds = of.Adds && to.Adds
	case subjects.OpRank:
		figure.Unit = ""
	case subjects.OpShare:
		b.checkShare(d, figure, field)
	case subjects.OpRunningTotal:
		if b.needsTimeGroup(d, figure.Title); !of.Adds {
			b.ask("%s は時点をまたいで足せないため、累計できません。", "%s does not add up over dates, so it has no running total.", of.Title).
				offer(b.withoutMetric(field))
		}
	case subjects.OpMovingAverage:
		b.needsTimeGroup(d, figure.Title)
	case subjects.OpChange, subjects.OpGrowth:
		if figure.Op == subjects.OpGrowth {
			figure.Unit = "%"
		}
		b.needsEarlierFigure(d, of.Title)
	}
}

// natureOf tells money from a count of things, where a figure is made of one column.
func (d *draft) natureOf(figure plan.Figure) meaning.Nature {
	if figure.Op != "" {
		return meaning.Thing
	}
	p := d.parts[figure.Part]
	measure := p.reading.Measures[figure.Measure]
	if column := p.family.Column(measure.Column); column != nil && measure.Op != subjects.OpDistinct && p.scope.Name == "" {
		return meaning.NatureOf(column)
	}
	return meaning.Thing
}

// productUnit cancels what one factor is divided by: 円/台 times 台 is 円.
func productUnit(first, second string) string {
	for _, units := range [][2]string{{first, second}, {second, first}} {
		if dividend, divisor, divides := strings.Cut(units[0], "/"); divides && divisor == units[1] {
			return dividend
		}
	}
	return cmp.Or(first, second)
}

// divideUnits gives a ratio of like units none, and any other both: 円/台.
func (b *binder) divideUnits(figure *plan.Figure, of, to plan.Figure) {
	scale, alike := conversion(of.Unit, to.Unit)
	switch {
	case to.Unit == "":
		// So much for each thing that is counted.
	case of.Unit == "":
		figure.Unit = "/" + to.Unit
		if alike {
			figure.Unit = ""
		}
	case alike:
		figure.Scale, figure.Unit = scale, ""
	default:
		figure.Unit = of.Unit + "/" + to.Unit
	}
}

func (b *binder) checkShare(d *draft, figure *plan.Figure, field subjects.Field) {
	of, first := d.derivation.Figures[figure.Of], d.parts[0]
	figure.Unit = "%"
	if len(b.query.Metrics) == 2 && len(field.Within) == 0 && query.Same(b.query.Metrics[0], *field.Of) {
		figure.Title = b.l.Pick("構成比", "share")
	}
	adds := of.Adds
	// On one date a balance adds up too.
	if axis := plan.TimeAxis(first.reading.By); of.Op == "" && slices.Contains(figure.Within, axis) {
		p := d.parts[of.Part]
		adds = plan.Part{Reading: &p.reading}.Adds(p.reading.Measures[of.Measure])
	}
	switch {
	case len(figure.Within) >= len(first.reading.By):
		b.ask("何ごとの構成比かが分かりません。", "It is not clear what the share is divided among.")
	case !adds:
		b.ask("%s には合計がないため、構成比は求められません。", "%s has no total, so it has no shares.", of.Title).offer(b.withoutMetric(field))
	}
}

func (b *binder) withoutMetric(field subjects.Field) subjects.Query {
	q := query.Replace(b.query, field, *field.Of)
	q.Metrics = slices.CompactFunc(q.Metrics, query.Same)
	return q
}

func (b *binder) needsTimeGroup(d *draft, title string) {
	if plan.TimeAxis(d.parts[0].reading.By) < 0 {
		b.ask("%s には、月別などの時間の区分が必要です。", "%s needs groups of time, such as months.", query.Capitalized(title)).
			offer(d.parts[0].groupedBy(string(subjects.Month)), d.parts[0].groupedBy(string(subjects.Day)))
	}
}

// needsEarlierFigure refuses a change that has nothing to be measured from.
func (b *binder) needsEarlierFigure(d *draft, title string) {
	first := d.parts[0]
	if len(first.periods) == 2 || len(first.periods) < 2 && plan.TimeAxis(first.reading.By) >= 0 {
		return
	}
	refusal := b.ask("%s を何と比べるかが分かりません。", "It is not clear what %s is to be compared with.", title)
	for _, q := range Comparisons(b.query, b.Clock, first.covers()) {
		refusal.offer(q)
	}
}
