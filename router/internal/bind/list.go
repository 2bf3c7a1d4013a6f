package bind

import (
	"slices"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// bindList makes the reading of a Query that asks for rows as they are.
func (p *part) bindList() {
	q, r := p.query, &p.reading
	if len(q.By)+len(q.Within) > 0 || q.Compare != "" || len(q.Order) > 1 || q.Limit > 0 && len(q.Order) == 0 {
		p.ask("行の一覧では、区分も比較もできません。順序は一つの列で指定し、件数を絞るときは順序も指定してください。",
			"A list of rows has no groups and no comparison. It is ordered by one column, which a limit needs.")
		return
	}
	p.bindConditions()
	p.bindPeriods(p.isDated(), false)
	for _, name := range q.List {
		p.list(p.listedColumn(name))
	}
	r.Distinct = q.Distinct
	for _, order := range q.Order {
		key := p.listedColumn(order.Field.Name)
		p.list(key)
		r.Rank = &subjects.Rank{Column: key.Name, Descending: order.Descending, Limit: q.Limit}
	}
	if p.refusal != nil {
		return
	}
	if r.Rank != nil && !meaning.IsTime(p.family.Column(r.Rank.Column)) {
		p.excludeTotals(uses{cut: q.Limit > 0})
	}
	p.excludeDeleted()
	p.listLatestBalances()
	p.checkAlignment()
	p.listUnits()
	p.dropUnusedDate()
}

// listedColumn takes the grain that a table's rows have for its date column.
func (p *part) listedColumn(name string) *subjects.ColumnCard {
	if !query.IsGrain(name) || p.family.Column(name) != nil {
		return p.column(name)
	}
	date := p.timeline()
	if date == nil {
		return &subjects.ColumnCard{}
	}
	if meaning.StoredGrain(date) != subjects.Grain(name) {
		p.ask("行の一覧は、%s ごとにはまとめられません。", "Rows cannot be listed by %s. Ask for a figure by it.", p.words.Title(query.Name(name)))
	}
	return date
}

// list shows a column, and with a date the columns that hold the rest of it.
func (p *part) list(column *subjects.ColumnCard) {
	names := []string{column.Name}
	if meaning.IsTime(column) {
		names = append(names, column.Time.Parts()...)
	}
	for _, name := range names {
		if p.family.Column(name) != nil && !slices.Contains(p.reading.Columns, name) {
			p.reading.Columns = append(p.reading.Columns, name)
		}
	}
}
