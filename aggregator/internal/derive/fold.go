package derive

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/aggregator/internal/merge"
	"github.com/yoriai/yoriai/subjects"
)

// fold makes one row of those that share the keys which stay. A group without a name, or without the figure, counts for nothing.
func (d *deriver) fold() {
	last, keys := len(d.Figures)-1, d.Fold.Keys
	var folded []*Row
	values := map[string][]merge.Figure{}
	if keys == 0 && len(d.byID) > 0 {
		// There is a count, even if no group passes.
		folded, values[merge.Identify(nil)] = []*Row{{}}, []merge.Figure{}
	}
	for _, row := range d.rows {
		id, figure := merge.Identify(row.Keys[:keys]), row.Figures[d.Figures[last].Of]
		if !figure.Valid || slices.ContainsFunc(row.Keys[keys:], subjects.Cell.IsNull) {
			continue
		}
		if values[id] == nil {
			folded = append(folded, &Row{Group: merge.Group{Keys: row.Keys[:keys], Order: row.Order[:keys]}})
		}
		values[id] = append(values[id], figure)
	}
	for _, row := range folded {
		row.Figures = make([]merge.Figure, len(d.Figures))
		own := values[merge.Identify(row.Keys)]
		row.Figures[last] = exact(decimal.NewFromInt(int64(len(own))))
		if d.Fold.Op != subjects.OpCount {
			row.Figures[last] = merge.Fold(d.Fold.Op, own)
		}
	}
	d.rows, d.table.Keys, d.table.Lacking = folded, d.table.Keys[:keys], nil
}
