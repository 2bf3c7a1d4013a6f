package rules

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// listsRows reports whether the question asks for rows as they are, with nothing added up.
func (p *parser) listsRows(trending bool) bool {
	computes := len(p.all(operation, extreme, share)) > 0 || len(p.over) > 0 || p.counted != nil ||
		slices.ContainsFunc(p.figures, func(f *figure) bool { return len(f.ops) > 0 }) ||
		slices.ContainsFunc(p.conditions, func(c condition) bool { return c.op != "" || c.column == nil || !c.column.Type.Numeric() })
	if computes || p.ranksRowsInGroups() {
		return false
	}
	var columns []*subjects.ColumnCard
	for _, f := range p.figures {
		columns = append(columns, f.column)
	}
	if len(columns) > 0 && !slices.ContainsFunc(columns, addsUp) {
		// Prices and ages are never added up, so only "average" or the like makes a figure of them.
		// It may be the column's own name that says it.
		return trending || p.order.asked() || len(p.conditions)+len(p.all(listing)) > 0 ||
			slices.ContainsFunc(columns, func(c *subjects.ColumnCard) bool { return ownOperation(c) == "" })
	}
	if len(p.groups) > 0 || trending || p.reading.Compare || len(columns) == 0 && p.namesFigureByLabel() {
		return false
	}
	nouns := p.has(func(t *token) bool { return t.isLabel() || t.is(unit) })
	switch {
	case p.order.asked() && len(columns) == 0 && len(p.conditions) == 0:
		return p.order.key != nil || (p.order.by.kind == sorting && (p.order.by.style == loose || strings.HasPrefix(p.text(p.order.by), "alphabet")))
	case p.order.asked():
		head := p.head()
		if head != nil {
			return head.kind == tableName
		}
		return len(p.compared) == 0 && len(p.reading.Periods) < 2 && (p.rowName() != nil || len(p.all(which)) == 0 && p.order.by.kind == extreme)
	case len(columns) > 0:
		return (p.thingNoun() != nil && (nouns || len(p.reading.Periods)+len(p.conditions)+len(p.reading.Filters) == 0)) ||
			(len(p.all(listing)) > 0 && !nouns)
	case len(p.conditions) > 0:
		return p.thingNoun() != nil || !nouns || !slices.ContainsFunc(p.conditions, func(c condition) bool { return addsUp(c.column) })
	default:
		// "Sales in 2022" names a figure, even where no column is called that.
		return len(p.all(tableName)) == 0 || p.thingNoun() != nil || len(p.all(listing)) > 0
	}
}

// namesFigureByLabel reports whether a label says what a table's one figure is, as 人口 and its 総人口 do in a long table.
func (p *parser) namesFigureByLabel() bool {
	return only(p.family.where(isFigure)) != nil && len(p.all(listing)) == 0 && p.has(func(t *token) bool {
		return t.column != nil && t.column.Type == subjects.TypeText && isLabel(t.column) && natureOf(t.column) != thing
	})
}

func (p *parser) composeList(trending bool) {
	r := &p.reading
	add := func(column *subjects.ColumnCard) {
		if column != nil && !slices.Contains(r.Columns, column.Name) {
			if r.Columns = append(r.Columns, column.Name); isTime(column) {
				r.Columns = append(r.Columns, slices.DeleteFunc(column.Time.Parts(), func(part string) bool {
					return slices.Contains(r.Columns, part) || p.family.column(part) == nil
				})...)
			}
		}
	}
	key := p.listKey()
	named := slices.Concat(p.groups, p.all(columnName, unit))
	for _, f := range p.figures {
		named = append(named, &token{start: f.at.start, column: f.column})
	}
	slices.SortStableFunc(named, func(a, b *token) int { return a.start - b.start })
	onlyLabels := len(named) > 0 && !slices.ContainsFunc(named, func(t *token) bool { return t.column == nil || !isLabel(t.column) })
	onlyFigures := !slices.ContainsFunc(named, func(t *token) bool { return t.column == nil || !isFigure(t.column) })
	if len(named) == 0 || (onlyFigures && p.order.limit > 0) {
		for _, column := range p.family.columns {
			add(column)
		}
	}
	if onlyFigures && p.thingNoun() == nil || trending {
		p.addRowKey(add, trending)
	}
	for _, t := range named {
		if t.kind == unit {
			if column := p.timeline(); column != nil && p.timeGroup(t.grain).Grain == unitOf(column) {
				add(column)
			} else {
				p.needsOperation()
			}
		}
		add(t.column)
		use(t)
	}
	for _, c := range p.conditions {
		p.addFilter(c.column, c.test, subjects.Number(c.value.String()))
	}
	r.Distinct = p.take(distinct) || (onlyLabels && key == nil && p.thingNoun() == nil)
	if key != nil {
		add(key)
		r.Rank = &subjects.Rank{Column: key.Name, Descending: p.order.descending, Limit: p.order.limit}
		p.excludeTotals()
	} else if trending {
		r.Rank = &subjects.Rank{Column: r.DateColumn}
	}
	if p.order.limit > 0 && len(p.groups) > 0 || r.Compare && len(r.Periods) > 1 {
		p.needsOperation()
	}
	if p.score == 0 {
		p.refuse("何について尋ねているかが分かりません。列や値の名前を含めてください。", "It is not clear what is asked. Name a column or a value.")
	}
}

// addRowKey shows what each listed figure belongs to.
func (p *parser) addRowKey(add func(*subjects.ColumnCard), trending bool) {
	if trending {
		add(p.timeline())
	}
	key := p.family.table().Key
	if name := p.rowName(); name != nil {
		key = []string{name.Name}
	}
	for _, name := range key {
		add(p.family.column(name))
	}
	for _, column := range p.compared {
		add(column)
	}
}

// listKey returns the column that listed rows are ranked by, or nil.
func (p *parser) listKey() *subjects.ColumnCard {
	switch key := p.order.key; {
	case !p.order.asked():
		return nil
	case key != nil && key.kind == unit:
		return p.timeline()
	case key != nil && key.column != nil:
		return key.column
	case len(p.figures) > 0:
		return p.rankedFigure().column
	case len(p.conditions) > 0:
		return p.conditions[0].column
	}
	if labels := p.all(columnName); len(labels) == 1 {
		return labels[0].column
	}
	p.ask("何の順に並べるかが分かりません。列の名前を添えてください。", "It is not clear what to sort by. Name the column.")
	return nil
}
