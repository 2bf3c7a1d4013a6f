package merge

import (
	"cmp"
	"slices"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// CompareCells puts numbers in their own order, text in that of its bytes, and nulls last.
func CompareCells(a, b subjects.Cell) int {
	if x, y := plan.NumberOf(a), plan.NumberOf(b); x.Valid && y.Valid {
		return x.Decimal.Cmp(y.Decimal)
	}
	return cmp.Or(AbsentLast(!a.IsNull(), !b.IsNull()), cmp.Compare(a.String(), b.String()))
}

// AbsentLast orders two values by whether each is there.
func AbsentLast(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

func direction(rank *subjects.Rank) int {
	if rank.Descending {
		return -1
	}
	return 1
}

// Leaders keeps the first limit of each run of sorted items that belong together, and any that tie
// with the last of them.
func Leaders[T any](sorted []T, limit int, together func(a, b T) bool, compare func(a, b T) int) (kept []T, tied bool) {
	first := 0
	for i, item := range sorted {
		if !together(sorted[first], item) {
			first = i
		}
		if beyond := i-first >= limit; !beyond || compare(item, sorted[first+limit-1]) == 0 {
			kept, tied = append(kept, item), tied || beyond
		}
	}
	return kept, tied
}

// List joins the rows of a reading that has no measures. tied is as in Table.
func List(reading subjects.Reading, sources []Source) (list subjects.Rows, tied bool) {
	seen := map[string]bool{}
	for _, source := range sources {
		if list.Columns == nil || len(source.Result.Rows) > 0 && len(list.Rows) == 0 {
			list.Columns = source.Result.Columns
		}
		list.Truncated = list.Truncated || source.Result.Truncated
		for _, row := range source.Result.Rows {
			if id := Identify(row); len(row) == len(reading.Columns) && (!reading.Distinct || !seen[id]) {
				list.Rows, seen[id] = append(list.Rows, row), true
			}
		}
	}
	rank := reading.Rank
	if rank == nil {
		return list, false
	}
	key := slices.Index(reading.Columns, rank.Column)
	byKey := func(a, b []subjects.Cell) int {
		return cmp.Or(AbsentLast(!a[key].IsNull(), !b[key].IsNull()), direction(rank)*CompareCells(a[key], b[key]))
	}
	// One source has sorted its own text, in its own collation.
	if len(sources) > 1 {
		slices.SortStableFunc(list.Rows, byKey)
	}
	if rank.Limit > 0 {
		list.Rows, tied = Leaders(list.Rows, rank.Limit, func(_, _ []subjects.Cell) bool { return true }, byKey)
	}
	return list, tied
}
