package supervisor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/router/internal/rules"
	"github.com/yoriai/yoriai/subjects"
)

// candidate is a source that could be asked, with the dates that it holds. An agent that
// understands language has no Table.
type candidate struct {
	rules.Source
	// covers is nil where the dates are unknown.
	covers []subjects.Period
}

func candidateOf(source rules.Source, dateColumn string) candidate {
	c := candidate{Source: source}
	declared := source.Card.Period
	if source.Table != nil {
		if column := source.Table.Column(cmp.Or(dateColumn, source.Table.DateColumn)); column != nil && column.Time != nil {
			c.covers = dates.Intersect(declared, column.Time.Covers...)
		}
	}
	if c.covers == nil && !dates.IsOpen(declared) {
		c.covers = []subjects.Period{declared}
	}
	return c
}

// wholeAgent is the candidate for a question that may be about any of an agent's tables.
func wholeAgent(card *subjects.Card) candidate {
	source := rules.Source{Card: card}
	if len(card.Tables) == 1 {
		source.Table = &card.Tables[0]
	}
	return candidateOf(source, "")
}

func cardCovers(card *subjects.Card) []subjects.Period {
	covers := wholeAgent(card).covers
	for i := range card.Tables {
		covers = append(covers, candidateOf(rules.Source{Card: card, Table: &card.Tables[i]}, "").covers...)
	}
	return covers
}

func (c candidate) last() subjects.Date {
	if c.covers == nil {
		return ""
	}
	return dates.End(dates.Hull(c.covers))
}

// mayHaveGrown reports whether the source could hold dates later than its card shows.
func (c candidate) mayHaveGrown(today subjects.Date) bool {
	const recentDays = 35
	card := c.Card
	return c.covers != nil && c.last() < dates.End(card.Period) &&
		(card.Live || card.Unavailable || card.Problem != "" || c.last() >= dates.AddDays(today, -recentDays))
}

// inPeriods returns the candidates that hold any of periods. Dates after all of theirs go to the
// latest, if that may have grown: a stale card never rules out recent dates.
func inPeriods(candidates []candidate, periods []subjects.Period, today subjects.Date) []candidate {
	if len(periods) == 0 {
		return candidates
	}
	var latest subjects.Date
	for _, c := range candidates {
		latest = max(latest, c.last())
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		return c.covers != nil && !slices.ContainsFunc(periods, func(p subjects.Period) bool {
			return dates.Overlaps(p, c.covers...) ||
				(c.last() == latest && dates.End(p) > latest && dates.Overlaps(p, c.Card.Period) && c.mayHaveGrown(today))
		})
	})
}

// share returns the periods that c is asked about, cut to its declared period and under their own labels.
func (c candidate) share(periods []subjects.Period) []subjects.Period {
	var share []subjects.Period
	for _, p := range periods {
		within := dates.Intersect(p, c.Card.Period)
		if len(within) > 0 && (c.covers == nil || dates.Overlaps(p, c.covers...)) {
			within[0].Label = p.Label
			share = append(share, within[0])
		}
	}
	return share
}

// concurrent reports whether two sources hold some of the same dates, among those asked about.
func concurrent(a, b candidate, periods []subjects.Period) bool {
	if a.covers == nil || b.covers == nil {
		return true
	}
	return slices.ContainsFunc(a.covers, func(cover subjects.Period) bool {
		return slices.ContainsFunc(dates.Intersect(cover, b.covers...), func(both subjects.Period) bool {
			return len(periods) == 0 || dates.Overlaps(both, periods...)
		})
	})
}

// lanes sorts sources into runs that follow each other in time, and so can be added up. Sources of
// one name, but for its dates, stay together.
func lanes(candidates []candidate, periods []subjects.Period) [][]candidate {
	var all [][]candidate
	fits := func(lane []candidate, c candidate) bool {
		return !slices.ContainsFunc(lane, func(other candidate) bool { return concurrent(other, c, periods) })
	}
	for _, c := range candidates {
		i := slices.IndexFunc(all, func(lane []candidate) bool { return fits(lane, c) && stem(lane[0]) == stem(c) })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i] = append(all[i], c)
	}
	for i := len(all) - 1; i > 0; i-- {
		j := slices.IndexFunc(all[:i], func(lane []candidate) bool {
			return !slices.ContainsFunc(all[i], func(c candidate) bool { return !fits(lane, c) })
		})
		if j >= 0 {
			all[j] = append(all[j], all[i]...)
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}

func stem(c candidate) string {
	if c.Table != nil {
		return rules.Stem(c.Table.Name)
	}
	return rules.Stem(c.Card.Name)
}

// partitioned reports whether lanes hold different shares of one whole, and so add up. They do if
// they are named after places, or if some column has no value in two of them. Values can also differ
// because the figures do, as a budget's and its actuals' may, so that column must be of places
// unless the lanes have one name.
func partitioned(all [][]candidate) bool {
	if all[0][0].Table == nil {
		return false
	}
	names := make([][]string, len(all))
	for i, lane := range all {
		names[i] = strings.Fields(stem(lane[0]))
	}
	own := make([]string, len(all))
	for i, words := range names {
		own[i] = strings.Join(slices.DeleteFunc(slices.Clone(words), func(word string) bool {
			return !slices.ContainsFunc(names, func(other []string) bool { return !slices.Contains(other, word) })
		}), " ")
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(own)))) == len(own)
	if distinct && !slices.ContainsFunc(own, func(name string) bool { return !rules.IsPlace("", name) }) {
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
				if divides := rules.IsPlace(own.Name, own.Values[0]) || (oneName && len(own.Values) > 1 && !own.Unique); !divides {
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

// holds reports whether a source may have rows that pass the reading's filters.
func (c candidate) holds(reading subjects.Reading) bool {
	return !slices.ContainsFunc(reading.Filters, func(f subjects.Filter) bool {
		column := c.Table.Column(f.Column)
		return f.Test == subjects.In && column.Type == subjects.TypeText && !column.MoreValues && !c.Card.Live &&
			!slices.ContainsFunc(f.Values, func(v subjects.Cell) bool { return slices.Contains(column.Values, v.String()) })
	})
}
