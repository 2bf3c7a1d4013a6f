package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// Findings are those of the last round, one for each of its parts.
func (d *Draft) Findings() []plan.Finding {
	var findings []plan.Finding
	briefs := d.Briefs()
	for i, s := range d.sections {
		if s.round < len(d.in.Rounds)-1 {
			continue
		}
		broken := slices.ContainsFunc(s.results, func(r subjects.Result) bool { return !succeeded(r) || r.Truncated })
		findings = append(findings, plan.Finding{Brief: briefs[i], Tables: s.inputs(broken), Broken: broken})
		for range s.parts[1:] {
			findings = append(findings, plan.Finding{Brief: "Merged into the reply above.", Broken: broken})
		}
	}
	return findings
}

// inputs are the section's merged table, or else each result's own. A table that lacks one of its
// sources is as good as truncated.
func (s *section) inputs(broken bool) []subjects.Input {
	if s.table != nil {
		table := *s.table
		table.Truncated = table.Truncated || broken
		return []subjects.Input{{Name: s.tableName(), About: s.asked(), Table: table, Hidden: plan.Hidden(s.results)}}
	}
	var inputs []subjects.Input
	for _, result := range s.results {
		if result.Status == subjects.ResultOK && len(result.Rows) > 0 {
			inputs = append(inputs, subjects.Input{Name: result.Agent, About: result.Question, Table: result.Table(), Hidden: result.Hidden})
		}
	}
	return inputs
}

// tableName is what the section's agents' names start with: sales, for sales_2022 and sales_2023.
func (s *section) tableName() string {
	name := s.tasks[0].Agent
	if s.combines() {
		return "combined"
	}
	for cut := len(name); cut > 0; cut = strings.LastIndexAny(name[:cut], "_-") {
		if !slices.ContainsFunc(s.tasks, func(t plan.Task) bool { return !strings.HasPrefix(t.Agent, name[:cut]) }) {
			return name[:cut]
		}
	}
	return name
}

func (s *section) asked() string {
	var questions []string
	for _, task := range s.tasks {
		questions = append(questions, task.Question)
	}
	return strings.Join(slices.Compact(questions), " / ")
}

func (s *section) combines() bool { return len(s.tasks) == 1 && s.tasks[0].Agent == plan.Combiner }

// showCombined gives the outcome of a join, whose inputs then need show only where they came from.
func (s *section) showCombined() {
	result := s.results[0]
	if s.showEach(); len(result.Rows) == 0 {
		return
	}
	s.table = new(result.Table())
	s.body = s.markdownTable(*s.table, nil)
}

// heading names a section among several.
func (s *section) heading() string {
	if s.combines() {
		return s.l.Pick("結合した結果", "Combined")
	}
	return s.agents()
}

// isCombined reports whether a later section shows this one's rows, joined.
func (s *section) isCombined() bool {
	return s.table != nil && slices.ContainsFunc(s.sections, func(later *section) bool {
		return later.round > s.round && later.combines() && later.table != nil && later.reads(s)
	})
}

// reads reports whether a combine step's statement draws on an earlier section. A model is given every table, and may need only some.
func (s *section) reads(earlier *section) bool {
	return slices.ContainsFunc(s.tasks[0].Inputs, func(input subjects.Input) bool {
		named := `(?i)\b(?:from|join)\s+"?` + regexp.QuoteMeta(input.Name) + `(?:["\s,;)]|$)`
		found, _ := regexp.MatchString(named, s.results[0].SQL)
		return found && input.About == earlier.asked()
	})
}
