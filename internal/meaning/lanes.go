package meaning

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// Lanes sorts sources into runs that follow each other in time, and so can be added up. Sources of
// one name, but for its dates, stay together.
func Lanes(candidates []Candidate, periods []subjects.Period) [][]Candidate {
	var all [][]Candidate
	fits := func(lane []Candidate, c Candidate) bool {
		return !slices.ContainsFunc(lane, func(other Candidate) bool { return Concurrent(other, c, periods) })
	}
	for _, c := range candidates {
		i := slices.IndexFunc(all, func(lane []Candidate) bool { return fits(lane, c) && lane[0].Stem() == c.Stem() })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i] = append(all[i], c)
	}
	for i := len(all) - 1; i > 0; i-- {
		j := slices.IndexFunc(all[:i], func(lane []Candidate) bool {
			return !slices.ContainsFunc(all[i], func(c Candidate) bool { return !fits(lane, c) })
		})
		if j >= 0 {
			all[j] = append(all[j], all[i]...)
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}

// Stem is the name of the source, without its dates.
func (c Candidate) Stem() string {
	if c.Table != nil {
		return Stem(c.Table.Name)
	}
	return Stem(c.Card.Name)
}

// Partitioned reports whether lanes hold different shares of one whole, and so add up. They do if
// they are named after places, or if some column has no value in two of them. Values can also differ
// because the figures do, as a budget's and its actuals' may, so that column must be of places
// unless the lanes have one name.
func Partitioned(all [][]Candidate) bool {
	if all[0][0].Table == nil {
		return false
	}
	names := make([][]string, len(all))
	for i, lane := range all {
		names[i] = strings.Fields(lane[0].Stem())
	}
	own := make([]string, len(all))
	for i, words := range names {
		own[i] = strings.Join(slices.DeleteFunc(slices.Clone(words), func(word string) bool {
			return !slices.ContainsFunc(names, func(other []string) bool { return !slices.Contains(other, word) })
		}), " ")
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(own)))) == len(own)
	if distinct && !slices.ContainsFunc(own, func(name string) bool { return !IsPlace("", name) }) {
		return true
	}
	oneName := strings.Join(own, "") == ""
	return slices.ContainsFunc(all[0][0].Table.Columns, func(column subjects.ColumnCard) bool {
		owner := map[string]int{}
		for i, lane := range all {
			for _, c := range lane {
				own := c.Table.Column(column.Name)
				if own == nil || own.Role != subjects.RoleLabel || own.MoreValues || len(own.Values) == 0 {
					return false
				}
				if divides := IsPlace(own.Name, own.Values[0]) || (oneName && len(own.Values) > 1 && !own.Unique); !divides {
					return false
				}
				for _, value := range own.Values {
					if other, seen := owner[value]; seen && other != i {
						return false
					}
					owner[value] = i
				}
			}
		}
		return true
	})
}
