package meaning

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// MetricSources lists all that a declared metric can come from: the tables, and the agents that are asked in words.
func MetricSources(cards []subjects.Card) []Source {
	all := Sources(cards)
	for c := range cards {
		if cards[c].Asked != nil {
			all = append(all, Source{&cards[c], cards[c].Asked})
		}
	}
	return all
}

// IsAsked reports whether the source writes its own SQL, as Genie does. It gives only its declared metrics.
func (s Source) IsAsked() bool { return s.Table != nil && s.Table == s.Card.Asked }

// StandsFor reports whether a name is that of one of the tables behind a source that is asked in words.
func (s Source) StandsFor(table string) bool {
	table = strings.TrimPrefix(table, s.Card.Name+".")
	return s.IsAsked() && slices.ContainsFunc(s.Card.Holds, func(held subjects.TableCard) bool {
		return strings.EqualFold(table, held.Name) || strings.EqualFold(table, held.FullName())
	})
}

// askedShape leaves the labels out, since one space may show all of its columns and its sibling only those that are configured.
func askedShape(table *subjects.TableCard) string {
	if date := table.Column(table.DateColumn); date != nil {
		return "\x01" + string(StoredGrain(date))
	}
	return "\x01"
}

func holdsAsked(dimension *subjects.Dimension, source Source, column string) bool {
	return slices.ContainsFunc(dimension.Columns, func(name string) bool {
		own, isOwn := strings.CutPrefix(name, source.Card.Name+".")
		return isOwn && AskedColumn(source.Table, own) == column
	})
}

// AskedColumn returns what a card's Asked calls a column that is written with or without its table, or "".
// A column keeps its table's name only where another table has one of the same name.
func AskedColumn(table *subjects.TableCard, name string) string {
	for found := true; found; _, name, found = strings.Cut(name, ".") {
		for _, column := range table.Columns {
			if strings.EqualFold(column.Name, name) {
				return column.Name
			}
		}
	}
	return ""
}
