package rules

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// unitOfFigure is a column's unit, or that of the rows which the question keeps to, as 千人 is of 人口【千人】.
func (p *parser) unitOfFigure(column *subjects.ColumnCard) string {
	if !column.Magnitudes {
		return column.Unit
	}
	name := p.family.table().UnitColumn
	filter := p.filterOn(name)
	if filter == nil || filter.Test != subjects.In || len(filter.Values) != 1 {
		p.ask("%s", "%s", plan.MixedUnits(name, p.Language))
		return ""
	}
	value := strings.TrimSuffix(filter.Values[0].String(), "】")
	if _, unit, found := strings.Cut(value, "【"); found {
		value = unit
	}
	return lang.Normalize(value)
}

// keepUnitsApart lists each figure with its row's unit, and gives groups in several units no total.
func (p *parser) keepUnitsApart() {
	r, name := &p.reading, p.family.table().UnitColumn
	if p.family.column(name) == nil {
		return
	}
	if !slices.Contains(r.Columns, name) && slices.ContainsFunc(r.Columns, func(listed string) bool { return isFigure(p.family.column(listed)) }) {
		r.Columns = append(r.Columns, name)
	}
	if p.groupsBy(name) && slices.ContainsFunc(r.Measures, func(m subjects.Measure) bool { return m.Column != "" }) {
		r.Overlapping = true
	}
}
