package compose

import (
	"slices"

	"github.com/yoriai/yoriai/aggregator/internal/derive"
	"github.com/yoriai/yoriai/aggregator/internal/merge"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// layout is an answer's table while it is made.
type layout struct {
	subjects.Rows
	// inexact has the columns that hold quotients.
	inexact map[int]bool
}

func (l *layout) addRow(keys []subjects.Cell, figures []merge.Figure) {
	row := slices.Clone(keys)
	for _, figure := range figures {
		l.inexact[len(row)] = l.inexact[len(row)] || figure.Inexact
		row = append(row, cell(figure))
	}
	l.Rows.Rows = append(l.Rows.Rows, row)
}

// layOut makes the table: the groups, and then the figures in the order asked. A comparison adds the
// difference and the change, in columns after the two figures if those stand side by side, and otherwise
// in the row of the one that is compared.
func (s *section) layOut(t derive.Table) layout {
	out := layout{Rows: subjects.Rows{Columns: slices.Clone(t.Keys), Truncated: t.Cut}, inexact: map[int]bool{}}
	if t.Paired {
		s.sideBySide(t, &out)
		return out
	}
	periods := s.part.Periods
	if len(periods) > 1 {
		out.Columns = slices.Insert(out.Columns, 0, subjects.Column{Name: plan.PeriodTitle(s.l), Type: subjects.TypeText, Role: subjects.RoleTime})
	}
	for _, figure := range t.Shown {
		out.Columns = append(out.Columns, t.Columns[figure])
	}
	compared, base, compares := s.comparedRows(t)
	for _, figure := range t.Shown {
		if compares {
			out.Columns = append(out.Columns, s.changeColumns(t, figure)...)
		}
	}
	for i, group := range t.Rows {
		keys, figures := group.Keys, t.ShownOf(group)
		if len(periods) > 1 {
			keys = append([]subjects.Cell{subjects.Text(periods[group.Period].Label)}, keys...)
		}
		for _, figure := range t.Shown {
			var difference, percent merge.Figure
			if compares && i == compared {
				difference, percent = derive.Change(group.Figures[figure], t.Rows[base].Figures[figure])
			}
			if compares {
				figures = append(figures, difference, percent)
			}
		}
		out.addRow(keys, figures)
	}
	return out
}

// comparedRows returns the row that is compared and the one that it is compared with, if the table is just
// those two and both are whole. The later period, or the value that was named first, is compared with the other.
func (s *section) comparedRows(t derive.Table) (compared, base int, compares bool) {
	if len(t.Rows) != 2 || s.flawed[0] || s.flawed[1] || !s.part.Reading.Compare && !t.Changes {
		return 0, 0, false
	}
	switch periods := s.part.Periods; {
	case len(periods) == 2 && len(t.Keys) == 0:
		compared = derive.Later(periods)
	case len(periods) > 1 || !s.part.Reading.Compare:
		return 0, 0, false
	case slices.ContainsFunc(s.part.Reading.Filters, func(f subjects.Filter) bool {
		return f.Test == subjects.In && len(f.Values) > 1 && slices.Contains(t.Rows[1].Keys, f.Values[0])
	}):
		compared = 1
	}
	return compared, 1 - compared, true
}

func (s *section) changeColumns(t derive.Table, figure int) []subjects.Column {
	difference := t.Columns[figure]
	percent := subjects.Column{Type: subjects.TypeDecimal, Unit: "%", Role: subjects.RoleRate}
	difference.Name, percent.Name = s.titled(t, figure, s.l.Pick("差", "difference")), s.titled(t, figure, s.l.Pick("増減率", "change"))
	return []subjects.Column{difference, percent}
}

// titled says which figure a column is of, where there are several.
func (s *section) titled(t derive.Table, figure int, title string) string {
	if len(t.Shown) == 1 {
		return title
	}
	return s.l.Sprintf("%s(%s)", "%s (%s)", t.Columns[figure].Name, title)
}

// sideBySide gives each of two periods a column, and adds their difference if both are whole.
func (s *section) sideBySide(t derive.Table, out *layout) {
	periods, whole := s.part.Periods, !s.flawed[0] && !s.flawed[1]
	for _, figure := range t.Shown {
		for _, period := range periods {
			column := t.Columns[figure]
			column.Name = s.titled(t, figure, period.Label)
			out.Columns = append(out.Columns, column)
		}
		if whole {
			out.Columns = append(out.Columns, s.changeColumns(t, figure)...)
		}
	}
	for _, row := range t.Rows {
		var figures []merge.Figure
		for _, figure := range t.Shown {
			pair := []merge.Figure{row.Base[figure], row.Figures[figure]}
			if derive.Later(periods) == 0 {
				slices.Reverse(pair)
			}
			figures = append(figures, pair...)
			if whole {
				difference, percent := derive.Change(row.Figures[figure], row.Base[figure])
				figures = append(figures, difference, percent)
			}
		}
		out.addRow(row.Keys, figures)
	}
}
