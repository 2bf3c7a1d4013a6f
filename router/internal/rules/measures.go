package rules

import (
	"encoding/json"
	"slices"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// placeConditions keeps the conditions that hold of groups, and makes filters of those that hold of rows.
func (p *parser) placeConditions() {
	nouns := len(p.groups) > 0 || p.counted != nil || p.has(func(t *token) bool { return t.isLabel() && !t.column.Unique || t.is(unit) })
	countsRows := slices.ContainsFunc(p.figures, func(f *figure) bool { return f.column == nil })
	var ofGroups []condition
	var filtered []condition
	for _, c := range p.conditions {
		switch {
		case c.column == nil && !p.namesThings(c.of) && c.of.kind == tableName:
			p.implyFigure()
			if p.doubt == nil {
				c.column = p.figures[len(p.figures)-1].column
				c.value = p.scaled(c.value, c.unit, c.column)
			}
		case c.column == nil && c.of.kind == tableName:
			p.countRows(c.of, c.of)
		case c.column == nil:
			p.figureOf(c.at, nil).apply(subjects.OpCount)
		case !c.column.Type.Numeric():
			p.figureOf(c.at, c.column).apply(subjects.OpDistinct)
		case c.op != "":
			p.figureOf(c.at, c.column).apply(c.op)
		case addsUp(c.column) && nouns && !countsRows && p.thingNoun() == nil:
			p.figureOf(c.at, c.column)
		default:
			p.addFilter(c.column, c.test, subjects.Number(c.value.String()))
			filtered = append(filtered, c)
			continue
		}
		ofGroups = append(ofGroups, c)
	}
	if len(p.figures) == 0 && len(filtered) > 0 && len(p.all(operation, extreme)) > 0 && isFigure(filtered[0].column) {
		p.figureOf(filtered[0].at, filtered[0].column)
	}
	p.conditions = ofGroups
}

func (p *parser) composeMeasures() {
	r := &p.reading
	// "How many products are in stock" is not two questions.
	if len(p.figures) > 1 && len(p.conditions) == 0 && !p.order.asked() && !p.listed() {
		p.ask("%sのどちらを求めるかが分かりません。一つずつ質問してください。", "It is not clear which of %s is asked for. Ask for one of them.",
			p.Language.Quoted(p.shown(p.figures[0].at), p.shown(p.figures[1].at)))
	}
	for _, f := range p.figures {
		if len(f.ops) == 0 {
			if f.apply(ownOperation(f.column)); f.ops[0] == "" {
				p.needsOperation()
			}
		}
		for _, op := range f.ops {
			if op == subjects.OpSum && f.column != nil && f.column.Ratio {
				p.ask("%[1]s は率や水準で、足し合わせられません。平均・最大・最小を指定するか、足せる列なら設定の columns.%[1]s.role を amount にしてください。",
					"%[1]s is a rate, and has no total. Ask for its average, maximum or minimum; or, if it does add up, set columns.%[1]s.role to amount.", f.column.Name)
			}
			measure := subjects.Measure{Op: op}
			if f.column != nil {
				measure.Column = f.column.Name
				if op != subjects.OpDistinct {
					measure.Unit = f.column.Unit
				}
			}
			r.Measures = append(r.Measures, measure)
		}
	}
	for _, c := range p.conditions {
		r.Thresholds = append(r.Thresholds, subjects.Threshold{Measure: p.measureOf(c.column, c.op), Test: c.test, Value: json.Number(c.value.String())})
	}
	if len(r.Thresholds) > 0 && len(r.By)+len(r.Per) == 0 {
		p.ask("何ごとの条件かが分かりません。「日」や列の名前を添えてください。", `It is not clear what the condition holds of. Add "days", or a column.`)
	}
	if len(r.Measures) > 1 && slices.ContainsFunc(r.Measures, func(m subjects.Measure) bool { return m.Op == subjects.OpMedian }) {
		p.ask("中央値は、ほかの数値とは別に質問してください。", "Ask for a median by itself.")
	}
}

// listed reports whether an "and" stands between the first two figures.
func (p *parser) listed() bool {
	from, to := p.figures[0].at.start, p.figures[1].at.start
	return p.has(func(t *token) bool { return t.start > from && t.start <= to && t.joined != unknown })
}

func (p *parser) measureOf(column *subjects.ColumnCard, op subjects.Op) int {
	return max(0, slices.IndexFunc(p.reading.Measures, func(m subjects.Measure) bool {
		return (column == nil && m.Column == "" || column != nil && m.Column == column.Name) && (op == "" || m.Op == op)
	}))
}

func (p *parser) composeRank(within int) {
	r := &p.reading
	if !p.order.asked() {
		return
	}
	if key := p.order.key; key != nil && (key.kind == unit || key.column != nil && isLabel(key.column)) {
		// Groups come in the order of their names anyway.
		key.used = !p.order.descending && p.order.limit == 0
		return
	}
	if len(r.By) == 0 {
		// "Which was higher, March or April" is a comparison.
		if r.Compare = len(r.Periods) > 1; !r.Compare {
			p.order.by.used = false
		}
		return
	}
	if within == len(r.By) {
		within = 0
	}
	r.Rank = &subjects.Rank{Measure: p.measureOf(p.rankedFigure().column, ""), Descending: p.order.descending, Limit: p.order.limit, Within: within}
	// "The top 3 stores each month" is clear, but the trend of the top 3 would take two steps.
	trending := plan.Timed(r.By[0]) && !p.has(func(t *token) bool { return t.kind == unit })
	if trending && r.Rank.Limit > 0 && len(r.By) > 1 {
		p.ask("順位と推移は別々に質問してください。", "Ask for the ranking first, and then for the trend.")
	}
}

// composeShare reads "share by store" and 東京の割合.
func (p *parser) composeShare() {
	r := &p.reading
	shares := p.all(share)
	if len(shares) == 0 || len(r.Measures) != 1 || len(r.Periods) > 1 || len(r.Per)+len(r.Thresholds) > 0 ||
		slices.ContainsFunc(r.By, plan.Timed) || (r.Measures[0].Op != subjects.OpSum && r.Measures[0].Op != subjects.OpCount) {
		return
	}
	direction, marker := 1, shares[0]
	if p.headLast() {
		direction, marker = -1, shares[len(shares)-1]
	}
	isValue := func(t *token) bool { return t.kind == valueName }
	var filter *subjects.Filter
	if value := p.nearest(marker, direction, isValue); value != nil {
		filter = p.filterOn(value.column.Name)
	} else if value := p.nearest(marker, -direction, isValue); value != nil {
		filter = p.filterOn(value.column.Name)
	}
	switch {
	case filter != nil && filter.Test == subjects.In && (len(r.By) == 0 || slices.Equal(r.By, []subjects.Group{{Column: filter.Column}})):
		column := filter.Column
		r.By, r.Share = []subjects.Group{{Column: column}}, &subjects.Share{Of: filter.Values}
		r.Filters = slices.DeleteFunc(r.Filters, func(f subjects.Filter) bool { return f.Column == column })
	case len(r.By) == 1 && p.step(marker, direction).kind != valueName:
		r.Share = &subjects.Share{}
	default:
		return
	}
	use(shares...)
}

// keepLatestBalance keeps stock or a population from being added up over dates.
func (p *parser) keepLatestBalance() {
	r := &p.reading
	balances := 0
	for _, m := range r.Measures {
		if m.Op == subjects.OpSum && p.family.column(m.Column).Role == subjects.RoleBalance {
			balances++
		}
	}
	if balances == 0 {
		return
	}
	for _, column := range p.family.where(func(c *subjects.ColumnCard) bool { return c.Periodic }) {
		if p.groupsBy(column.Name) {
			r.Overlapping = true
		} else if filter := p.filterOn(column.Name); filter == nil || filter.Test != subjects.In || len(filter.Values) > 1 {
			p.ask("残高は時点をまたいで足せず、%[1]s のどれが最新かも分かりません。%[1]s の値を一つ指定するか、足せる列なら設定の columns で role を amount にしてください。",
				"A balance does not add up over time, and it is not known which %[1]s is the latest. Name one; or, if the figure does add up, set its role to amount under columns.", column.Name)
		}
	}
	if len(p.family.where(isTime)) == 0 {
		return
	}
	// Where each thing has one row, its date is only when that row was last changed.
	key := p.family.table().Key
	if len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return isTime(p.family.column(name)) }) && len(p.family.sources) == 1 {
		return
	}
	column := p.timeline()
	if column == nil || slices.Contains(slices.Concat(r.By, r.Per), subjects.Group{Column: column.Name, Grain: column.Time.Grain}) {
		return
	}
	if r.Latest = true; balances < len(r.Measures) {
		p.ask("残高と、期間で足し合わせる数値は、別々に質問してください。", "Ask about a balance apart from figures that add up over time.")
	}
}

// checkSuspects asks before adding up over dates what may be a balance.
func (p *parser) checkSuspects() {
	r, table := &p.reading, p.family.table()
	for _, m := range r.Measures {
		column := p.family.column(m.Column)
		if m.Op != subjects.OpSum || column.Suspect == "" && !column.Assumed || !p.Clock.AddsOverTime(subjects.Reading{Filters: r.Filters, Periods: r.Periods}, table) {
			continue
		}
		if !p.Clock.AddsOverTime(*r, table) && r.Share == nil && r.Over != subjects.OpSum {
			r.Overlapping = true // each date stands alone, and they have no total
			continue
		}
		if column.Suspect == "" {
			continue // the worker warns of it
		}
		sign := map[subjects.Sign]string{
			subjects.SignRising: p.Language.Pick("増え続けているため", "it keeps rising"),
			subjects.SignSteady: p.Language.Pick("時点ごとの変化が小さいため", "it changes little from one date to the next"),
			subjects.SignTitle:  p.Language.Pick("表の題や名前から見て", "the table's title or names suggest so"),
		}[column.Suspect]
		p.ask("%[1]s は%[2]s、残高や累計かもしれず、期間で足し合わせてよいか分かりません。一つの時点か推移を質問するか、設定の columns.%[1]s.role に balance(残高)、rate(平均や率)、amount(足せる)のどれかを指定してください。",
			"%[1]s may be a balance or a running total, since %[2]s. Ask for one date or for the trend; or set columns.%[1]s.role to balance, to rate, or to amount if it adds up over dates.", m.Column, sign)
	}
}

// checkRoll asks before counting, over several months or years, the things of a file that lists them again in each.
func (p *parser) checkRoll() {
	table := p.family.table()
	date := table.Column(table.DateColumn)
	if p.family.sources[0].Card.Live || date == nil || len(table.Key) < 2 || !slices.Contains(table.Key, date.Name) || unitOf(date) == subjects.Day {
		return
	}
	counts := slices.ContainsFunc(p.reading.Measures, func(m subjects.Measure) bool { return m.Op == subjects.OpCount })
	things := p.has(func(t *token) bool { return t.kind == tableName && p.namesThings(t) }) && !p.has(func(t *token) bool { return t.style == ofRows })
	if counts && things && p.counted == nil && p.Clock.AddsOverTime(p.reading, table) {
		p.ask("%s には同じものが時点ごとに載っており、通して数えると重複します。一つの時点を指定するか、行の数なら「件数」と質問してください。",
			`%s lists the same things on several dates, so they would be counted again. Name one period, or say "how many rows".`, table.Name)
	}
}

// countQuietDays makes days without rows count as 0, where rows are events and leaving those days out
// would change the answer. In a series of readings, such a day is unknown and not 0.
func (p *parser) countQuietDays() {
	r := &p.reading
	timed := slices.DeleteFunc(slices.Concat(r.By, r.Per), func(g subjects.Group) bool { return !plan.Timed(g) })
	if len(timed) != 1 || timed[0].Grain == subjects.Weekday || len(r.Measures) != 1 {
		return
	}
	measure := r.Measures[0]
	series := slices.ContainsFunc(p.family.table().Key, func(name string) bool { return isTime(p.family.column(name)) })
	events := measure.Op == subjects.OpCount || (measure.Op == subjects.OpSum && !series && p.family.column(measure.Column).Role == subjects.RoleAmount)
	lowest := r.Rank != nil && !r.Rank.Descending
	below := slices.ContainsFunc(r.Thresholds, func(t subjects.Threshold) bool { return t.Test == subjects.Below || t.Test == subjects.AtMost })
	r.Zeros = events && (lowest || below || slices.Contains([]subjects.Op{subjects.OpAverage, subjects.OpMedian, subjects.OpMin}, r.Over))
}
