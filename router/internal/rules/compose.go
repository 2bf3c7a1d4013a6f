package rules

import (
	"slices"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// compose puts what the earlier steps found together, as a list of rows or as figures for groups.
func (p *parser) compose() {
	trending := p.readComparison() || len(p.all(trend)) > 0
	p.take(trend)
	if p.doubt != nil {
		return
	}
	if p.listsRows(trending) {
		p.composeList(trending)
	} else {
		p.composeGroups(trending)
	}
	p.checkPeriods()
	if len(p.reading.Periods) == 0 && !p.reading.Latest && !slices.ContainsFunc(slices.Concat(p.reading.By, p.reading.Per), plan.Timed) {
		p.reading.DateColumn = ""
	}
}

// thingNoun returns the table's name where the question uses it for its rows, as in "orders", or nil.
func (p *parser) thingNoun() *token {
	for _, t := range p.all(tableName) {
		if p.namesThings(t) {
			return t
		}
	}
	return nil
}

// head returns the noun that a ranking ranks, or nil.
func (p *parser) head() *token {
	direction := -1
	if p.headLast() || p.order.by.kind != extreme || p.order.by.about != "" {
		direction = 1
	}
	noun := func(t *token) bool { return t.isNoun() && (t.kind != tableName || p.namesThings(t)) }
	if t := p.nearest(p.order.by, direction, noun); t != nil {
		return t
	}
	return p.nearest(p.order.by, -direction, noun)
}

// ranksRowsInGroups reports whether the question is like "the best paid employee in each department".
func (p *parser) ranksRowsInGroups() bool {
	if p.order.limit == 0 || len(p.groups) == 0 || len(p.figures) == 0 || p.figures[0].column == nil {
		return false
	}
	head := p.head()
	return head != nil && head.kind == tableName
}

// rankedFigure returns the figure that a ranking goes by: the one it names, or the nearest.
func (p *parser) rankedFigure() *figure {
	by := p.order.by
	distance := func(f *figure) int {
		switch {
		case f.at == by || (p.order.key != nil && f.column == p.order.key.column):
			return 0
		case (f.at.start < by.start) == p.headLast():
			return 1 + max(f.at.start-by.start, by.start-f.at.start)
		default:
			return len(p.Folded) + 1 + max(f.at.start-by.start, by.start-f.at.start)
		}
	}
	return slices.MinFunc(p.figures, func(a, b *figure) int { return distance(a) - distance(b) })
}

func (p *parser) needsOperation() {
	p.ask("この列は足し合わせられません。平均・最大・最小のどれを求めるかを指定してください。",
		"That column does not add up. Say whether you want its average, its maximum or its minimum.")
}

func (p *parser) composeGroups(trending bool) {
	r := &p.reading
	p.placeConditions()
	if len(p.figures) == 0 && p.counted != nil {
		p.figureOf(p.counted, nil).apply(subjects.OpCount)
	} else if len(p.figures) == 0 {
		p.implyFigure()
	}
	if p.doubt != nil {
		return
	}
	foldsGroups := len(p.over) > 0 || p.counted != nil || (len(p.conditions) > 0 && len(p.figures) == 1 && len(p.all(operation)) > 0)
	if !foldsGroups {
		p.bindOperations()
	}
	nouns := p.groupNouns()
	if p.ranksRowsInGroups() {
		if p.rowName() == nil {
			p.ask("%s には行を区別する列がないため、グループごとの順位は付けられません。", "%s has no column that names its rows, so they cannot be ranked in groups.", p.family.table().Name)
			return
		}
		// Each group is then one row, whose maximum is its value.
		if nouns = append(nouns, &token{column: p.rowName()}); len(p.figures[0].ops) == 0 {
			p.figures[0].apply(subjects.OpMax)
		}
	}
	r.By = p.addGroups(nil, p.groups...)
	within := len(r.By)
	if foldsGroups {
		nouns = p.composeFold(nouns)
	}
	for _, column := range p.compared {
		nouns = append(nouns, &token{column: column})
	}
	r.By = p.addGroups(r.By, nouns...)
	if trending && !slices.ContainsFunc(r.By, plan.Timed) {
		r.By = append([]subjects.Group{p.timeGroup(p.trendGrain())}, r.By...)
	}
	if p.composeMeasures(); p.doubt != nil {
		return
	}
	p.checkGroups()
	p.composeRank(within)
	p.composeShare()
	p.tellNamesakesApart()
	p.excludeTotals()
	p.keepLatestBalance()
	p.checkSuspects()
	p.checkRoll()
	p.countQuietDays()
	timed := slices.DeleteFunc(slices.Concat(r.By, r.Per), func(g subjects.Group) bool { return !plan.Timed(g) })
	if len(timed) > 0 && p.has(func(t *token) bool { return t.style == running }) {
		p.ask("累計の推移は計算できません。期間の合計か、通常の推移を質問してください。", "A running total cannot be given. Ask for the total, or for the plain trend.")
	}
	if len(timed) > 2 || len(r.Per) > 0 && len(r.Measures) > 1 {
		p.ask("一度に求めるものが多すぎます。質問を分けてください。", "This asks for too much at once. Ask in parts.")
	}
}

// checkGroups declines groups that show that the question is really about another table.
func (p *parser) checkGroups() {
	labels := slices.DeleteFunc(slices.Clone(p.reading.By), plan.Timed)
	for _, group := range labels {
		// Counting rows by something that each has once gives all ones. Beside a foreign key, a name
		// is as likely to be that of what the key refers to.
		column := p.family.column(group.Column)
		allOnes := column.Unique && len(p.compared) == 0 && p.reading.Measures[0].Op == subjects.OpCount
		if allOnes && (len(labels) > 1 || p.order.asked() || len(p.conditions) > 0) || column.References != "" && len(labels) > 1 {
			p.refuse("%s ごとの集計には別の表が必要なようです。表をたどる外部キーが一通りに決まりません。",
				"Grouping by %s seems to need another table, and no single path of foreign keys leads there.", column.Name)
		}
	}
}

// groupNouns returns the columns and units that stand by themselves and so make groups. One that
// only says what the rows are, as in "the average price of products", does not.
func (p *parser) groupNouns() []*token {
	computes := slices.ContainsFunc(p.figures, func(f *figure) bool { return len(f.ops) > 0 }) && !p.order.asked() && len(p.conditions) == 0
	var nouns []*token
	for _, t := range p.all(columnName, unit) {
		if t.isLabel() && p.onlyNamesRows(t, computes) {
			use(t)
		} else {
			nouns = append(nouns, t)
		}
	}
	unranked := len(nouns)+len(p.groups)+len(p.compared)+len(p.over) == 0 && p.order.asked() && len(p.reading.Periods) < 2
	whereAsked := slices.ContainsFunc(p.all(which), func(t *token) bool { return t.style == asked }) && len(p.compared) == 0 &&
		!slices.ContainsFunc(slices.Concat(nouns, p.groups), func(t *token) bool { return t.kind == columnName })
	if unranked || whereAsked {
		// "Where were there the most?" has an answer if the rows differ in just one way.
		free := p.family.where(func(c *subjects.ColumnCard) bool { return isLabel(c) && !p.fixed(c) })
		if column := only(free); column != nil {
			return append(nouns, &token{column: column})
		}
		p.ask("何の順位かが分かりません。%s などを指定してください。", "It is not clear what to rank. Name one of %s.",
			p.Language.List(append(namesOf(free), p.Language.Pick("日", "day"), p.Language.Pick("月", "month"))))
	}
	return nouns
}

// onlyNamesRows reports whether a label says what the rows are, and asks for no groups: 全店舗, "the
// average price of products", "the total of the stores other than North".
func (p *parser) onlyNamesRows(t *token, computes bool) bool {
	if p.step(t, -1).kind == whole && t.touches() && !p.order.asked() {
		return true
	}
	owner := t.column.Unique && (len(p.groups) == 0 || t.after == "of" || p.headLast())
	return computes && (owner || p.filterOn(t.column.Name) != nil)
}

// composeFold reads a figure that is made of groups' figures: an average per day, a number of days.
// It returns the nouns that are left to group by.
func (p *parser) composeFold(nouns []*token) []*token {
	r := &p.reading
	operations := slices.DeleteFunc(p.all(operation), func(t *token) bool { return t.op == subjects.OpSum })
	folded, rate := p.over, p.figures[0].column != nil && p.figures[0].column.Role == subjects.RoleRate
	switch {
	case p.counted != nil:
		r.Over, folded = subjects.OpCount, []*token{p.counted}
		nouns = slices.DeleteFunc(nouns, func(t *token) bool {
			t.used = t.used || p.group(t) == p.group(p.counted)
			return p.group(t) == p.group(p.counted)
		})
		for _, t := range p.over {
			t.used = t.kind == unit && t.grain == p.counted.grain
		}
	case rate && len(p.conditions) == 0:
		// An average of averages is no average, so a rate is taken over its rows.
		p.bindOperations()
		return append(nouns, slices.DeleteFunc(folded, func(t *token) bool { return t.style == averaged || t.grain == subjects.Day })...)
	case len(p.conditions) > 0 && len(p.over) > 0 && len(operations) == 0:
		return append(nouns, folded...)
	case len(p.over) == 0:
		r.Over, folded, nouns = subjects.OpSum, nouns, nil
	case len(operations) == 0 && p.order.asked() && p.order.by.kind != sorting && folded[0].kind == unit:
		// "The highest daily figure" is of the best day, and "the store with it" ranks the stores' best.
		if !slices.ContainsFunc(nouns, func(t *token) bool { return t.kind != unit }) {
			return append(nouns, folded...)
		}
		if r.Over = subjects.OpMin; p.order.descending {
			r.Over = subjects.OpMax
		}
	default:
		r.Over = subjects.OpAverage
	}
	if len(operations) > 0 && p.counted == nil {
		r.Over = operations[0].op
		use(operations[0])
	}
	use(slices.DeleteFunc(p.all(operation), func(t *token) bool { return t.op != subjects.OpSum })...)
	if r.Per = p.addGroups(nil, folded...); len(r.Per) == 0 {
		p.ask("何ごとの条件かが分かりません。「日」や列の名前を添えてください。", `It is not clear what the condition holds of. Add "days", or a column.`)
	}
	return nouns
}
