package derive

import (
	"cmp"
	"slices"

	"github.com/yoriai/yoriai/aggregator/internal/merge"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// passes reports whether a row passes every test of groups.
func (d *deriver) passes(row *Row) bool {
	return !slices.ContainsFunc(d.Keep, func(keep plan.Keep) bool { return !holds(keep, row) })
}

func holds(keep plan.Keep, row *Row) bool {
	if keep.Key {
		key := row.Keys[keep.Index]
		if key.IsNull() {
			return keep.Test == subjects.Empty || keep.Test == subjects.NotIn
		}
		var orders []int
		for _, value := range keep.Values {
			orders = append(orders, merge.CompareCells(key, value))
		}
		return plan.Holds(keep.Test, orders...)
	}
	switch figure := row.Figures[keep.Index]; {
	case !figure.Valid:
		return keep.Test == subjects.Empty
	case keep.Other != nil:
		other := scaled(row.Figures[*keep.Other], keep.Scale)
		return other.Valid && plan.Holds(keep.Test, figure.Decimal.Cmp(other.Decimal))
	default:
		return keep.Passes(figure.Decimal)
	}
}

// order sorts the rows, and cuts each ranking to its length. Rows that nothing else orders come by their keys.
func (d *deriver) order() {
	byPartition := func(a, b *Row) int {
		return cmp.Or(a.Period-b.Period, slices.CompareFunc(pick(a.Order, d.Within), pick(b.Order, d.Within), merge.CompareCells))
	}
	slices.SortStableFunc(d.rows, func(a, b *Row) int {
		return cmp.Or(byPartition(a, b), d.byOrder(a, b), slices.CompareFunc(a.Order, b.Order, merge.CompareCells))
	})
	if d.Limit == 0 {
		return
	}
	// Nothing is the highest or the lowest by being absent.
	d.rows = slices.DeleteFunc(d.rows, func(row *Row) bool { return isAbsent(row, d.Order[0].Operand) })
	together := func(a, b *Row) bool { return byPartition(a, b) == 0 }
	d.rows, d.table.Tied = merge.Leaders(d.rows, d.Limit, together, d.byOrder)
}

func isAbsent(row *Row, operand plan.Operand) bool {
	if operand.Key {
		return row.Keys[operand.Index].IsNull()
	}
	return !row.Figures[operand.Index].Valid
}

func (d *deriver) byOrder(a, b *Row) int {
	for _, sort := range d.Order {
		var order int
		if sort.Key {
			order = merge.CompareCells(a.Order[sort.Index], b.Order[sort.Index])
		} else {
			order = a.Figures[sort.Index].Decimal.Cmp(b.Figures[sort.Index].Decimal)
		}
		if sort.Descending {
			order = -order
		}
		if order = cmp.Or(merge.AbsentLast(!isAbsent(a, sort.Operand), !isAbsent(b, sort.Operand)), order); order != 0 {
			return order
		}
	}
	return 0
}
