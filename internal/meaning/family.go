package meaning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// Source is one table of one agent. For an agent that takes text, Table is nil.
type Source struct {
	Card  *subjects.Card
	Table *subjects.TableCard
}

// Sources lists the tables of some cards.
func Sources(cards []subjects.Card) []Source {
	var all []Source
	for c := range cards {
		for t := range cards[c].Tables {
			all = append(all, Source{&cards[c], &cards[c].Tables[t]})
		}
	}
	return all
}

// Name is what a Query calls the source: its agent, and its table too if the agent has several.
func (s Source) Name() string {
	if len(s.Card.Tables) == 1 || s.IsAsked() {
		return s.Card.Name
	}
	return s.Card.Name + "." + s.Table.FullName()
}

// Family is the tables that have the same columns, such as one for each year. A question is put to
// all of them at once, so that a value that only one year has is known to all.
type Family struct {
	Sources []Source
	// Wide is the first source's table, with or without the columns that it borrows.
	Wide Wide
	// Columns are Wide's, with what every source knows of them.
	Columns []*subjects.ColumnCard
}

// Alone is a source's table without the columns of any other.
func Alone(s Source) Wide { return Wide{TableCard: *s.Table} }

// Joined is a source's table with the columns of those that it refers to.
func Joined(s Source) Wide { return Widen(s.Card, s.Table) }

// Families sorts sources by the columns that they have in view, which is Alone or Joined.
func Families(sources []Source, view func(Source) Wide) []*Family {
	var all []*Family
	byShape := map[string]*Family{}
	for _, source := range sources {
		wide := view(source)
		shape := shapeOf(wide.Columns)
		if source.IsAsked() {
			shape = askedShape(source.Table)
		}
		if byShape[shape] == nil {
			byShape[shape] = &Family{Wide: wide}
			all = append(all, byShape[shape])
		}
		byShape[shape].Add(source, wide.Columns)
	}
	return all
}

func shapeOf(columns []subjects.ColumnCard) string {
	shapes := make([]string, len(columns))
	for i, column := range columns {
		shapes[i] = column.Name + "\x00" + string(column.Role) + "\x00" + column.Unit
		if column.Time != nil {
			shapes[i] += string(column.Time.Grain)
		}
	}
	slices.Sort(shapes)
	return strings.Join(shapes, "\x00")
}

// Add takes in a source, with its columns.
func (f *Family) Add(source Source, columns []subjects.ColumnCard) {
	known := f.Columns
	f.Sources = append(f.Sources, source)
	for _, column := range columns {
		at := slices.IndexFunc(known, func(c *subjects.ColumnCard) bool { return c.Name == column.Name })
		if at < 0 {
			f.Columns = append(f.Columns, &column)
			continue
		}
		both := known[at]
		// A value that each table holds once may still be in both.
		both.Unique = both.Unique && column.Unique && source.Table.DateColumn == ""
		both.Declared = both.Declared && column.Declared
		both.Suspect = cmp.Or(both.Suspect, column.Suspect)
		both.Magnitudes = both.Magnitudes || column.Magnitudes
		both.MoreValues = both.MoreValues || column.MoreValues
		both.Deletes = both.Deletes || column.Deletes
		both.Flag = joinFlags(both.Flag, column.Flag)
		both.Totals = append(slices.Clip(both.Totals), column.Totals...)
		both.Overlaps = append(slices.Clip(both.Overlaps), column.Overlaps...)
		both.OfTotals = append(slices.Clip(both.OfTotals), column.OfTotals...)
		both.Values = append(slices.Clip(both.Values), column.Values...)
	}
}

func joinFlags(a, b *subjects.Flag) *subjects.Flag {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	union := func(some, more []subjects.Cell) []subjects.Cell {
		fresh := slices.DeleteFunc(slices.Clone(more), func(c subjects.Cell) bool { return slices.Contains(some, c) })
		return slices.Concat(some, fresh)
	}
	return &subjects.Flag{Yes: union(a.Yes, b.Yes), No: union(a.No, b.No)}
}

// Column finds a column by name, or returns nil.
func (f *Family) Column(name string) *subjects.ColumnCard {
	for _, column := range f.Columns {
		if column.Name == name {
			return column
		}
	}
	return nil
}

// Where returns the columns that pass a test.
func (f *Family) Where(test func(*subjects.ColumnCard) bool) []*subjects.ColumnCard {
	return slices.DeleteFunc(slices.Clone(f.Columns), func(c *subjects.ColumnCard) bool { return !test(c) })
}

// Table stands for all of the family's tables.
func (f *Family) Table() *subjects.TableCard { return &f.Wide.TableCard }

// IsBorrowed reports whether a column is that of a table which the family's refer to.
func (f *Family) IsBorrowed(column string) bool {
	hop, _ := f.Wide.Origin(column)
	return hop >= 0
}

// Names lists the names of some columns.
func Names(columns []*subjects.ColumnCard) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
