package bind

import (
	"slices"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/subjects"
)

// excludeDeleted leaves out the rows that are marked as deleted, and those that go with such a row, as
// the lines of a deleted order do. A Query that names the mark gets the rows that it asks for.
func (p *part) excludeDeleted() {
	wide, named := p.family.Wide, meaning.Uses(p.reading)
	// A list of whole rows shows the mark without asking about it.
	if len(p.reading.Columns) >= len(p.family.Sources[0].Table.Columns) {
		named = meaning.Uses(subjects.Reading{Filters: p.reading.Filters})
	}
	named = append(named, p.scope.Tests...)
	marks := p.family.Where(func(c *subjects.ColumnCard) bool { return c.Deletes })
	for _, mark := range marks {
		hop, _ := wide.Origin(mark.Name)
		// A table may have both a flag and a date, which say the same.
		asked := slices.ContainsFunc(marks, func(other *subjects.ColumnCard) bool {
			otherHop, _ := wide.Origin(other.Name)
			return otherHop == hop && slices.Contains(named, other.Name)
		})
		if asked || !wide.Cascades(hop) {
			continue
		}
		filter := subjects.Filter{Column: mark.Name, Test: subjects.Empty, Deleted: true}
		if mark.Flag != nil {
			filter.Test, filter.Values = subjects.NotIn, mark.Flag.Yes
		}
		p.reading.Filters = append(p.reading.Filters, filter)
		p.inferred = true
	}
}
