package supervisor

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/router/internal/rules"
	"github.com/yoriai/yoriai/subjects"
)

// addMatches makes the tasks for the rules' readings. Sources that do not overlap go into one part,
// to be added up. Those that do get a part each.
func (r request) addMatches(next *plan.Plan, q rules.Question, matches []rules.Match) {
	var passedOver []candidate
	before := len(next.Tasks)
	for _, match := range joinEqual(matches) {
		if !r.keepLatestTable(next, &match) {
			return
		}
		reading := match.Reading
		addPeriods(next, reading.Periods)
		var all []candidate
		for _, source := range match.Sources {
			all = append(all, candidateOf(source, reading.DateColumn))
		}
		part := plan.Part{Reading: &reading, Periods: reading.Periods, Apart: match.Apart, Per: rowMeaning(all[0], reading)}
		part.Balance = slices.ContainsFunc(reading.Measures, func(m subjects.Measure) bool {
			return m.Column != "" && all[0].Table.Column(m.Column).Role == subjects.RoleBalance
		})
		groups, whole := r.choose(all, reading)
		switch {
		case len(groups) == 0:
			passedOver = append(passedOver, all...)
		case whole && !match.Apart:
			r.addPart(next, part, q, groups)
		default:
			for _, lane := range groups {
				r.addPart(next, part, q, [][]candidate{lane})
			}
		}
	}
	if len(next.Tasks) == before {
		r.notCovered(next, passedOver)
	} else if tables := tablesOfOneAgent(next.Tasks[before:]); len(tables) > 1 && !matches[0].Apart {
		*next = plan.Decline(r.Language.Sprintf("この質問は %s のどの表にも当てはまります。表の名前を含めてください。",
			"This question fits each of the tables %s. Name the one that you mean.", r.Language.List(tables)))
	}
}

// choose returns the sources to ask, in lanes, and whether those make one whole. A share of a whole
// is kept even if it lacks the dates, so that the answer names it as missing.
func (r request) choose(all []candidate, reading subjects.Reading) (groups [][]candidate, whole bool) {
	periods := reading.Periods
	if len(r.Question.Agents) > 0 {
		groups = lanes(all, periods)
		return groups, len(groups) == 1 || partitioned(groups)
	}
	if groups = lanes(all, nil); len(groups) == 1 || !partitioned(groups) {
		groups = lanes(withValues(inPeriods(all, periods, r.Clock.Today), reading), periods)
		return groups, len(groups) == 1
	}
	holds := func(lane []candidate) bool {
		return slices.ContainsFunc(lane, func(c candidate) bool { return c.holds(reading) })
	}
	if slices.ContainsFunc(groups, holds) {
		groups = slices.DeleteFunc(groups, func(lane []candidate) bool { return !holds(lane) })
	}
	if len(inPeriods(slices.Concat(groups...), periods, r.Clock.Today)) == 0 {
		return nil, false
	}
	for i, lane := range groups {
		if groups[i] = inPeriods(lane, periods, r.Clock.Today); len(groups[i]) == 0 {
			groups[i] = lane[len(lane)-1:]
		}
	}
	return groups, true
}

// tablesOfOneAgent finds a database that would answer from several tables that do not add up.
func tablesOfOneAgent(tasks []plan.Task) []string {
	for _, first := range tasks {
		tables := []string{first.Table}
		for _, other := range tasks {
			if other.Agent == first.Agent && other.Part != first.Part {
				tables = append(tables, other.Table)
			}
		}
		if len(tables) > 1 {
			return tables
		}
	}
	return nil
}

// joinEqual joins the sources of readings that are the same, such as a year that has one more column.
func joinEqual(matches []rules.Match) []rules.Match {
	var joined []rules.Match
	for _, match := range matches {
		i := slices.IndexFunc(joined, func(m rules.Match) bool { return reflect.DeepEqual(m.Reading, match.Reading) })
		if i < 0 {
			joined = append(joined, match)
		} else {
			joined[i].Sources = slices.Concat(joined[i].Sources, match.Sources)
		}
	}
	return joined
}

// withValues leaves out a source that lacks the values asked about, if one of the same dates has them.
func withValues(candidates []candidate, reading subjects.Reading) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		return !c.holds(reading) && slices.ContainsFunc(candidates, func(other candidate) bool {
			return other.holds(reading) && concurrent(c, other, reading.Periods)
		})
	})
}

// rowMeaning returns what tells apart the rows behind one figure: days, for one prefecture's average.
func rowMeaning(c candidate, reading subjects.Reading) []subjects.Group {
	var meaning []subjects.Group
	for _, name := range c.Table.Key {
		group := subjects.Group{Column: name}
		if timeline := c.Table.Column(name).Time; timeline != nil {
			group.Grain = cmp.Or(timeline.Step, timeline.Grain)
		} else if c.Table.Column(name).Type != subjects.TypeText {
			return nil // Ids that happen to differ on each day make no unit.
		}
		fixed := slices.ContainsFunc(reading.Filters, func(f subjects.Filter) bool {
			return f.Column == name && f.Test == subjects.In && len(f.Values) == 1
		})
		if !fixed && !slices.Contains(reading.By, group) {
			meaning = append(meaning, group)
		}
	}
	return meaning
}

// addPart adds a part, with a task for each source of each lane.
func (r request) addPart(next *plan.Plan, part plan.Part, q rules.Question, groups [][]candidate) {
	for i, lane := range groups {
		for _, c := range lane {
			task := plan.Task{Task: subjects.Task{Agent: c.Card.Name, Periods: c.share(part.Periods)}, Part: len(next.Parts), Lane: i, Covers: c.covers}
			if c.covers != nil && !slices.ContainsFunc(lane, func(other candidate) bool { return other.last() > c.last() }) {
				task.Periods = c.withLater(task.Periods, part.Periods, r.Clock.Today)
			}
			if len(task.Periods) == 0 {
				task.Periods = part.Periods
			}
			var split bool
			task.Question, split = ownQuestion(q, task.Periods, lane, c)
			part.Unsplit = part.Unsplit || !split && part.Reading == nil
			if part.Reading != nil && !part.Open {
				task.Table, task.Reading = c.Table.Name, c.lower(*part.Reading, task.Periods, len(groups) == 1 && len(lane) == 1)
				if c.Table.Schema != "" {
					task.Table = c.Table.Schema + "." + task.Table
				}
			}
			next.Tasks = append(next.Tasks, task)
		}
	}
	next.Parts = append(next.Parts, part)
}

// checkSplit lets figures be related after all where a model has asked each agent the same of its own dates.
func (r request) checkSplit(next *plan.Plan) {
	for i := range next.Parts {
		wordings, plain := map[string]bool{}, true
		for _, task := range next.Tasks {
			if task.Part == i {
				q := r.about(task.Question).question
				_, ok := asOneList(q)
				wordings[strings.Join(strings.Fields(withoutDates(q)), "")] = true
				plain = plain && ok && len(q.Mentions) == 1 && !stillComparing.MatchString(q.Folded)
			}
		}
		next.Parts[i].Unsplit = next.Parts[i].Unsplit && (!plain || len(wordings) > 1)
	}
}

// withLater adds the periods that lie after all of c's dates, if it may have grown into them.
func (c candidate) withLater(share, periods []subjects.Period, today subjects.Date) []subjects.Period {
	if !c.mayHaveGrown(today) {
		return share
	}
	open := c
	open.covers = append(slices.Clone(c.covers), subjects.Period{From: c.last()})
	return open.share(periods)
}

func (c candidate) lower(reading subjects.Reading, periods []subjects.Period, alone bool) *subjects.Reading {
	reading.Periods = periods
	// A declared period bounds what the agent answers for, even when the question names none.
	if len(periods) == 0 && !dates.IsOpen(c.Card.Period) && c.Table.DateColumn != "" {
		reading.Periods = []subjects.Period{c.Card.Period}
		if reading.DateColumn == "" {
			reading.DateColumn = c.Table.DateColumn
		}
	}
	var stored subjects.Grain
	if column := c.Table.Column(reading.DateColumn); column != nil && column.Time != nil {
		stored = column.Time.Grain
	}
	return new(plan.Lower(reading, stored, alone))
}

func addPeriods(next *plan.Plan, periods []subjects.Period) {
	for _, period := range periods {
		if !slices.Contains(next.Periods, period) {
			next.Periods = append(next.Periods, period)
		}
	}
}

// notCovered ends the run by naming the dates that there are.
func (r request) notCovered(next *plan.Plan, candidates []candidate) {
	var asked, held []string
	for _, period := range next.Periods {
		asked = append(asked, period.Label)
	}
	for _, c := range candidates {
		held = append(held, r.Language.Sprintf("%s は %s", "%s covers %s", c.Card.Name, dates.Spans(r.Language, c.covers...)))
	}
	text := r.Language.Sprintf("%sのデータはありません。%s を収録しています。", "There is no data for %s. %s.",
		r.Language.List(asked), lang.Clip(r.Language.List(held), 2000))
	next.Verdict = &plan.Verdict{Status: subjects.NoData, Text: lang.Markdown(text)}
	next.Warnings = append(next.Warnings, subjects.Warning{Code: subjects.CodePeriodNotCovered, Message: text})
}
