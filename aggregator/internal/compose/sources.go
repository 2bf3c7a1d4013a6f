package compose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/aggregator/internal/merge"
	"github.com/yoriai/yoriai/aggregator/internal/vouch"
	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// sources returns what can be cited, section by section. Numbers run on through the sections, so a
// later round changes none of an earlier round's.
func (d *Draft) sources() [][]vouch.Source {
	all := make([][]vouch.Source, len(d.sections))
	marks, facts := 0, 0
	for i, s := range d.sections {
		all[i] = s.citable()
		for j := range all[i] {
			marks++
			all[i][j].Number = marks
			for k := range all[i][j].Facts {
				facts++
				all[i][j].Facts[k].Number = facts
			}
		}
	}
	return all
}

// citable gives what code merged, and then each result that is shown by itself.
func (s *section) citable() []vouch.Source {
	if !s.hasData {
		return nil
	}
	var sources []vouch.Source
	if s.table != nil || len(s.facts) > 0 {
		merged := vouch.Source{Name: s.heading(), About: s.about(s.results...) + "\n" + plain(s.lead), Of: s.chosenBy()}
		if s.table != nil {
			merged.Table, merged.Rows = *s.table, max(len(s.table.Rows), s.table.TotalRows)
		}
		if len(s.part.Periods) == 1 {
			merged.Period = s.part.Periods[0].Label
		}
		for _, fact := range s.facts {
			merged.Facts = append(merged.Facts, vouch.Fact{Fact: fact, Shown: s.factText(fact)})
		}
		sources = append(sources, merged)
	}
	// The rows that went into a merge are parts of a figure, and none of them is the figure.
	if s.table != nil {
		return sources
	}
	for _, result := range s.results {
		if result.Status != subjects.ResultOK {
			continue
		}
		if len(result.Rows) > 0 {
			sources = append(sources, s.rowsOf(result))
		} else if result.Text != "" && len(result.Passages) == 0 && len(result.Columns) == 0 {
			sources = append(sources, vouch.Source{Name: result.Agent, About: s.about(result), Passage: result.Text})
		}
		for _, passage := range result.Passages {
			name := passage.Source
			if passage.Heading != "" {
				name += " › " + passage.Heading
			}
			sources = append(sources, vouch.Source{Name: cmp.Or(name, result.Agent), About: name, Passage: passage.Text})
		}
	}
	return sources
}

func (s *section) rowsOf(result subjects.Result) vouch.Source {
	source := vouch.Source{
		Name: result.Agent, About: s.about(result), Of: s.chosenBy(),
		Table: subjects.Rows{Columns: result.Columns, Rows: result.Rows, Truncated: result.Truncated, TotalRows: result.TotalRows},
	}
	if !result.Truncated || result.TotalRows > 0 {
		source.Rows = max(len(result.Rows), result.TotalRows)
	}
	for i, own := range s.results {
		if periods := s.tasks[i].Periods; own.Agent == result.Agent && own.Task == result.Task && len(periods) == 1 {
			source.Period = periods[0].Label
		}
	}
	return source
}

// chosenBy gives the names that the reading keeps, by column. A lone total shows none of them.
func (s *section) chosenBy() map[string][]string {
	if s.part.Reading == nil {
		return nil
	}
	names := map[string][]string{}
	for _, filter := range s.part.Reading.Filters {
		if filter.Test == subjects.In && filter.Other == "" {
			names[filter.Column] = append(names[filter.Column], query.Texts(filter.Values)...)
		}
	}
	return names
}

// about gives the questions and the dates that some results answer.
func (s *section) about(results ...subjects.Result) string {
	var lines []string
	for _, period := range s.part.Periods {
		lines = append(lines, period.Label, dates.Spans(s.l, period))
	}
	for _, result := range results {
		lines = append(lines, result.Agent, result.Question)
	}
	return strings.Join(lines, "\n")
}

// factText writes a fact as code's own sentences do.
func (s *section) factText(fact subjects.Fact) string {
	value, err := decimal.NewFromString(fact.Value.String())
	if err != nil {
		return fact.Value.String()
	}
	quotient := slices.Contains([]string{string(subjects.OpAverage), "ratio", "share", string(subjects.OpPercentage)}, fact.Name) || value.Exponent() <= -6
	text := shown(merge.Figure{NullDecimal: decimal.NewNullDecimal(value), Inexact: quotient})
	switch {
	case fact.Name == "percent_change":
		return lang.GroupDigits(value.StringFixed(1)) + "%"
	case fact.Name == "ratio" && fact.Unit == "":
		return text + s.l.Pick("倍", " times")
	case fact.Unit == "" || fact.Unit == "%":
		return text + fact.Unit
	default:
		return text + s.l.Pick("", " ") + fact.Unit
	}
}

// plain turns code's own Markdown back into text.
func plain(markdown string) string { return lang.Unescape(strings.ReplaceAll(markdown, "**", "")) }
