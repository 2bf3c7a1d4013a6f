package plan

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// Wide is a table with the columns of those that its foreign keys lead to by exactly one path. Each
// step leads to at most one row, so it has the table's own rows, and no more.
type Wide struct {
	subjects.TableCard
	// Hops are in an order in which each can be joined.
	Hops []Hop
}

// Hop follows a foreign key.
type Hop struct {
	// From is the index of the hop whose table has Column, or -1 for the table itself.
	From   int
	Column string
	To     *subjects.TableCard
	Key    string
}

// Borrowed is the name that a column of the hop's table has in the wide one.
func (h Hop) Borrowed(column string) string { return h.To.Name + "." + column }

// Widen is the same for the router, which reads a question against it, and the worker, which joins it.
func Widen(card *subjects.Card, table *subjects.TableCard) Wide {
	const mostSteps, mostPaths = 4, 64
	var all []Hop
	var follow func(from int, t *subjects.TableCard, path []*subjects.TableCard)
	follow = func(from int, t *subjects.TableCard, path []*subjects.TableCard) {
		for _, column := range t.Columns {
			if to, key := referenced(card, column.References); to != nil && !slices.Contains(path, to) && len(path) <= mostSteps && len(all) <= mostPaths {
				all = append(all, Hop{from, column.Name, to, key})
				follow(len(all)-1, to, append(slices.Clip(path), to))
			}
		}
	}
	follow(-1, table, []*subjects.TableCard{table})
	wide := Wide{TableCard: *table}
	if len(all) > mostPaths {
		// Not every path has been seen, so none is known to be the only one.
		return wide
	}
	wide.Columns = slices.Clone(table.Columns)
	kept := map[int]int{-1: -1}
	var dateColumns []string
	for i, hop := range all {
		from, reached := kept[hop.From]
		if !reached || slices.ContainsFunc(all, func(other Hop) bool { return other != hop && other.To.Name == hop.To.Name }) {
			continue
		}
		hop.From, kept[i] = from, len(wide.Hops)
		wide.Hops = append(wide.Hops, hop)
		for _, column := range hop.To.Columns {
			if column.Name != hop.Key && column.References == "" {
				wide.Columns = append(wide.Columns, borrow(hop, column))
			}
		}
		if hop.To.DateColumn != "" && hop.From < 0 {
			dateColumns = append(dateColumns, hop.Borrowed(hop.To.DateColumn))
		}
	}
	if wide.DateColumn == "" && len(dateColumns) == 1 && !slices.ContainsFunc(table.Columns, func(c subjects.ColumnCard) bool { return c.Time != nil }) {
		wide.DateColumn = dateColumns[0]
	}
	return wide
}

// borrow makes a figure a rate, since it repeats on every row that refers to it, and so never adds up.
func borrow(hop Hop, column subjects.ColumnCard) subjects.ColumnCard {
	if column.Role == subjects.RoleAmount || column.Role == subjects.RoleBalance {
		column.Role = subjects.RoleRate
	}
	column.Name, column.Unique = hop.Borrowed(column.Name), false
	return column
}

// referenced finds [schema.]table.column, if that tells the table's rows apart.
func referenced(card *subjects.Card, reference string) (*subjects.TableCard, string) {
	for i := range card.Tables {
		table := &card.Tables[i]
		prefix := strings.TrimPrefix(table.Schema+"."+table.Name+".", ".")
		if len(reference) <= len(prefix) || !strings.EqualFold(reference[:len(prefix)], prefix) {
			continue
		}
		for _, column := range table.Columns {
			if strings.EqualFold(column.Name, reference[len(prefix):]) && (column.Unique || slices.Equal(table.Key, []string{column.Name})) {
				return table, column.Name
			}
		}
	}
	return nil, ""
}

// Uses returns the columns that a reading names.
func Uses(r subjects.Reading) []string {
	names := append(slices.Clone(r.Columns), r.DateColumn)
	for _, filter := range r.Filters {
		names = append(names, filter.Column)
	}
	for _, measure := range r.Measures {
		names = append(names, measure.Column)
	}
	for _, group := range slices.Concat(r.By, r.Per) {
		names = append(names, group.Column)
	}
	if r.Rank != nil {
		names = append(names, r.Rank.Column)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Origin returns the hop that a borrowed column comes by, and its own name. The hop is -1 for any other column.
func (w Wide) Origin(name string) (hop int, column string) {
	for i, h := range w.Hops {
		if own, ok := strings.CutPrefix(name, h.Borrowed("")); ok && h.To.Column(own) != nil {
			return i, own
		}
	}
	return -1, name
}
