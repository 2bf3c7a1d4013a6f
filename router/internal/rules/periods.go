package rules

import (
	"cmp"
	"slices"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

const maxPeriods = 12

func (p *parser) readPeriods() {
	var mentions []dates.Mention
	for _, t := range p.all(period) {
		if t.mention.Invalid {
			p.ask("%sは期間として一つに決まりません。2022-03-01 や 2022年3月 のように書いてください。",
				"%s is no date, or could be two. Write it as in 2022-03-01 or March 2022.", p.Language.Quoted(p.shown(t)))
		}
		mentions = append(mentions, *t.mention)
		use(t)
		// In "the month of March" and 注文日が2022年 the unit only introduces the period.
		if before := p.step(t, -1); before.is(unit) && before.style == plain && p.introduces(before, t) {
			p.noteDateColumn(before)
			use(before)
		}
	}
	for _, m := range p.Mentions {
		if m.Start == m.End {
			mentions = append(mentions, m)
		}
	}
	p.reading.Periods = dates.Periods(mentions)
	p.reading.Compare = slices.ContainsFunc(mentions, func(m dates.Mention) bool { return m.Versus })
	if len(p.reading.Periods) > maxPeriods {
		p.ask("期間は%d個までです。範囲と「月別」などで指定してください。", `At most %d periods can be named. Give a range, and say "by month".`, maxPeriods)
	}
	for _, t := range p.all(unit) {
		p.noteDateColumn(t)
		// In 2022年に入社した the verb says which date is meant. With no period it is a condition of its own.
		if t.used = t.style == event; t.used && len(p.reading.Periods) == 0 {
			p.ask("%sには期間を添えてください。", "Give a period for %s.", p.Language.Quoted(p.shown(t)))
		}
	}
}

func (p *parser) introduces(noun, t *token) bool {
	if marker := p.step(noun, -1); marker.is(each) || marker.is(which) || marker.is(counting) || marker.is(extreme) || marker.is(number) {
		return false
	}
	named := t.mention.Period
	isOne := named.From != "" && p.Clock.Bucket(named.From, noun.grain) == subjects.Period{From: named.From, To: named.To}
	return isOne || (noun.column != nil && (t.after == "が" || t.after == "is" || !p.isPlainUnit(noun)))
}

func (p *parser) isPlainUnit(t *token) bool { return vocabulary[p.text(t)].kind == unit }

func (p *parser) noteDateColumn(t *token) {
	if t.column != nil && p.reading.DateColumn == "" {
		p.reading.DateColumn = t.column.Name
	}
}

// timeline returns the column that the question's dates refer to, or nil with a doubt.
func (p *parser) timeline() *subjects.ColumnCard {
	if p.reading.DateColumn == "" {
		p.reading.DateColumn = p.family.table().DateColumn
	}
	column := p.family.column(p.reading.DateColumn)
	switch candidates := p.family.where(isTime); {
	case column != nil && isTime(column):
		return column
	case len(candidates) > 0:
		p.ask("日付の列が複数あります(%s)。どの列で絞るかを質問に含めるか、設定の date_column で決めてください。",
			"There are several date columns (%s). Name one in the question, or set date_column in the configuration.",
			p.Language.List(namesOf(candidates)))
	default:
		p.refuse("%s には日付として読めた列がないため、期間では答えられません。期間を外すか、`yoriai agents` で読まれ方を確かめてください。",
			"%s has no date column, so it cannot answer for a period. Ask without one, or see in `yoriai agents` how it was read.", p.family.table().Name)
	}
	return nil
}

// unitOf is the stretch of time that one row's date stands for.
func unitOf(column *subjects.ColumnCard) subjects.Grain {
	return cmp.Or(column.Time.Step, column.Time.Grain)
}

// coarser gives the units that each stored one can be rolled up to. A week goes to the month of its date.
var coarser = func() map[subjects.Grain][]subjects.Grain {
	all := []subjects.Grain{subjects.Weekday, subjects.Week, subjects.Month, subjects.Quarter, subjects.FiscalQuarter, subjects.Year, subjects.FiscalYear}
	return map[subjects.Grain][]subjects.Grain{subjects.Day: all, subjects.Week: all[2:], subjects.Month: all[3:], subjects.Quarter: all[4:]}
}()

// timeGroup returns the group for a unit of time, which the data must be fine enough to give.
func (p *parser) timeGroup(grain subjects.Grain) subjects.Group {
	// Months without a year are no dates, and still make groups.
	label := only(p.family.where(func(c *subjects.ColumnCard) bool { return c.Periodic }))
	if label != nil && grain != "" && len(p.family.where(isTime)) == 0 && vocabulary[lang.Spoken(label.Name)].grain == grain {
		return subjects.Group{Column: label.Name}
	}
	column := p.timeline()
	if column == nil {
		return subjects.Group{}
	}
	stored := unitOf(column)
	fiscal := len(p.reading.Periods) > 0 && !slices.ContainsFunc(p.reading.Periods, func(period subjects.Period) bool {
		return !p.Clock.Aligned(period, subjects.FiscalYear) || p.Clock.Aligned(period, subjects.Year)
	})
	switch {
	case grain == "":
		grain = stored
	case grain == subjects.Year && (fiscal || stored == subjects.FiscalYear):
		grain = subjects.FiscalYear
	case grain == subjects.Quarter && fiscal:
		grain = subjects.FiscalQuarter
	}
	if !slices.Contains(coarser[stored], grain) && grain != stored {
		p.tooCoarse(column)
	}
	return subjects.Group{Column: column.Name, Grain: grain}
}

// trendGrain is the data's own, unless that would make over a year of days.
func (p *parser) trendGrain() subjects.Grain {
	column := p.timeline()
	if column == nil || unitOf(column) != subjects.Day {
		return ""
	}
	var covers []subjects.Period
	for _, source := range p.family.sources {
		covers = append(covers, source.Table.Column(column.Name).Time.Covers...)
	}
	spans := covers
	if len(p.reading.Periods) > 0 {
		spans = dates.Intersect(p.reading.Periods[0], covers...)
	}
	if len(spans) > 0 && dates.DaysBetween(dates.Hull(spans).From, dates.Hull(spans).To) > 550 {
		return subjects.Month
	}
	return subjects.Day
}

// checkPeriods makes sure that the data can be cut at the periods' ends.
func (p *parser) checkPeriods() {
	if len(p.reading.Periods) == 0 {
		return
	}
	if len(p.family.where(isTime)) == 0 && p.family.dated() {
		if slices.ContainsFunc(p.family.sources, func(s Source) bool { return !p.takesWhole(s.Card.Period) }) {
			p.timeline()
		}
		return
	}
	if column := p.timeline(); column != nil {
		for i, period := range p.reading.Periods {
			stored := unitOf(column)
			whole := p.Clock.Bucket(period.From, stored)
			switch {
			case stored == subjects.Week:
				if period.From != "" && period.To != "" && dates.DaysBetween(period.From, period.To) < 6 && !p.reading.Latest {
					p.tooCoarse(column)
				}
			case period.From == whole.To && period.To == whole.To && p.reading.Latest:
				// The balance at 3月末 is March's.
				p.reading.Periods[i].From = whole.From
			case !p.Clock.Aligned(period, stored):
				p.tooCoarse(column)
			}
		}
	}
}

// takesWhole reports whether a table without dates can be used as it is: its declared period lies
// whole in one of the question's, or outside them all.
func (p *parser) takesWhole(declared subjects.Period) bool {
	touching := slices.DeleteFunc(slices.Clone(p.reading.Periods), func(period subjects.Period) bool { return !dates.Overlaps(period, declared) })
	return len(touching) == 0 || (len(touching) == 1 && !dates.IsOpen(declared) && len(dates.Missing(declared, touching)) == 0)
}

func (p *parser) tooCoarse(column *subjects.ColumnCard) {
	grain := plan.GroupName(subjects.Group{Grain: unitOf(column)}, p.Language)
	p.refuse("%[1]s のデータは%[2]s単位です。%[2]s単位で質問してください。", "%[1]s has one figure for each %[2]s. Ask for a whole %[2]s, or several.",
		p.family.table().Name, grain)
}

// readComparison settles what "compare" and "growth" apply to. It reports whether a trend was meant.
func (p *parser) readComparison() (trendMeant bool) {
	changes, compares := p.all(change), p.all(compare)
	if len(changes)+len(compares) == 0 {
		return false
	}
	r := &p.reading
	timed := slices.ContainsFunc(p.groups, func(t *token) bool { return t.kind == unit })
	ofGroups := len(changes) == 0 && (len(p.compared) > 0 || timed)
	onlyLoose := len(compares) == 0 && !slices.ContainsFunc(changes, func(t *token) bool { return t.style != loose })
	if len(r.Periods) == 1 && !ofGroups && !timed && (!onlyLoose || !p.headLast()) {
		// "From March to April" names the two things to compare, not the days between them.
		for _, t := range p.tokens {
			if t.kind == period && len(t.mention.Ends) == 2 {
				r.Periods = t.mention.Ends
			}
		}
	}
	switch {
	case len(changes) > 0 && p.order.asked():
		return false
	case len(r.Periods) > 1 || (len(changes) == 0 && len(p.compared) > 0):
		r.Compare = true
	case onlyLoose:
		trendMeant = true
	case len(changes) > 0 || (len(p.groups) == 0 && !p.has((*token).isLabel)):
		p.ask("何と何を比べるかが分かりません。二つの期間か、二つの値を挙げてください。", "It is not clear what to compare. Name two periods, or two values.")
	}
	p.take(change, compare)
	if r.Compare {
		// "By what percentage did it grow" asks for nothing more.
		if len(changes) > 0 {
			p.take(share, counter)
		}
	}
	return trendMeant
}
