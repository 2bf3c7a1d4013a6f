package supervisor

import (
	"regexp"
	"slices"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/router/internal/rules"
	"github.com/yoriai/yoriai/subjects"
)

// byRules plans from the cards alone: in one round, or else in steps or as a join.
func (r request) byRules() plan.Plan {
	var next plan.Plan
	if !r.planSteps(&next) {
		if next = r.plainly(); !isRead(next) || next.Verdict != nil || len(next.Parts) > 1 {
			r.planJoin(&next)
		}
	}
	r.addNamed(&next)
	r.addUnread(&next)
	return next
}

// Forecast returns the agents that the rules would ask, with those that might have the answer if
// their sources could be read.
func (p *Planner) Forecast(in plan.Input) []string {
	r := request{Input: in, reader: &p.reader}.about(in.Question.Question)
	r.settleYears()
	next := r.byRules()
	if len(next.Later) > 0 {
		return nil // Nobody knows yet whom the later steps are for.
	}
	var agents []string
	for _, task := range next.Tasks {
		agents = append(agents, task.Agent)
	}
	return agents
}

// plainly plans one round. Tables come first, since a reading accounts for every word.
func (r request) plainly() plan.Plan {
	var next plan.Plan
	matches, doubt := r.reader.Read(r.question, r.Cards)
	speakers := r.speakers(r.question, doubt != nil && doubt.Near)
	if doubt != nil && doubt.Figure != "" {
		// A service that knows other words of the question would answer only half of it.
		speakers = slices.DeleteFunc(speakers, func(c candidate) bool { return !searches(c.Card) && describedBy(c.Card, doubt.Figure) == nil })
	}
	switch {
	case len(matches) > 0 && (!matches[0].Vague || len(speakers) == 0):
		r.addMatches(&next, r.question, matches)
		r.fillGaps(&next, speakers)
	case doubt != nil && !doubt.Unplaced() && doubt.Near:
		next = plan.Decline(doubt.Text)
	case doubt != nil && r.splitInTwo(&next):
	default:
		r.addSpeakers(&next, r.question, speakers)
		// Where some table was spoken of, finding no passage means that it was misread.
		if next.Verdict == nil && (len(speakers) == 0 || doubt != nil && (doubt.Near || doubt.About)) {
			next.Verdict = r.notUnderstood(doubt)
		}
	}
	return next
}

func (r request) notUnderstood(doubt *rules.Doubt) *plan.Verdict {
	if doubt != nil {
		return plan.Decline(doubt.Text).Verdict
	}
	var names []string
	onlyDocuments := true
	for _, card := range r.Cards {
		names = append(names, card.Name)
		onlyDocuments = onlyDocuments && len(card.Terms) > 0
	}
	list := lang.Clip(r.Language.List(names), 300)
	if onlyDocuments {
		text := r.Language.Sprintf("%s の文書には、この質問の言葉が見つかりません。", "The documents of %s do not have the words of this question.", list)
		return &plan.Verdict{Status: subjects.NoData, Text: lang.Markdown(text)}
	}
	if len(r.Question.Agents) > 0 && !slices.ContainsFunc(r.Cards, func(card subjects.Card) bool { return len(card.Tables) > 0 }) {
		return nil // They are asked whatever their descriptions say.
	}
	return plan.Decline(r.Language.Sprintf("この質問の言葉は、どのエージェント(%s)の説明にもありません。言い換えるか、agents で指定してください。",
		"No agent (%s) is described by the words of this question. Reword it, or name one with agents.", list)).Verdict
}

var clauseBreak = regexp.MustCompile(`[。?;] ?|と、?|、|,? and `)

// splitInTwo plans a question that is two, each for other agents: a figure, and a page of a manual.
func (r request) splitInTwo(next *plan.Plan) bool {
	const mostTries = 6
	text := r.question.Shown
	for _, at := range clauseBreak.FindAllStringIndex(text, mostTries) {
		clauses := []rules.Question{rules.NewQuestion(text[:at[0]], r.Language, r.Clock), rules.NewQuestion(text[at[1]:], r.Language, r.Clock)}
		var both plan.Plan
		tables := 0
		for i, clause := range clauses {
			matches, doubt := r.reader.Read(clause, r.Cards)
			switch speakers := r.speakers(clause, true); {
			// A lone name, as in "top 3 by sales and stock", belongs with the words beside it.
			case len(matches) > 0 && !matches[0].Vague && !r.about(clause.Shown).isSingle() && !r.reader.Narrows(clauses[1-i], matches[0]):
				r.addMatches(&both, clause, matches)
				tables++
			case len(matches) == 0 && len(speakers) > 0 && (doubt == nil || !doubt.Near) && (!searches(speakers[0].Card) || len(subjectWords(clause)) > 1):
				if scoped, ok := r.withScope(clause, clauses[1-i], speakers[0], text[at[0]:at[1]]); ok {
					r.addHalf(&both, scoped, speakers)
				} else {
					tables = -len(clauses)
				}
			default:
				tables = -len(clauses)
			}
		}
		sameAgent := len(both.Tasks) > 1 && both.Tasks[0].Agent == both.Tasks[len(both.Tasks)-1].Agent
		if tables > 0 && both.Verdict == nil && !sameAgent {
			*next = both
			return true
		}
	}
	return false
}

// addNamed asks the agents that the caller named and the rules passed over.
func (r request) addNamed(next *plan.Plan) {
	if len(r.Question.Agents) == 0 {
		return
	}
	for i, card := range r.Cards {
		// With no reading at all, the verdict says more than a table agent could.
		if !asks(*next, card.Name) && len(next.Later) == 0 && (len(card.Tables) == 0 || len(next.Tasks) > 0) {
			r.addPart(next, plan.Part{}, r.question, [][]candidate{{{Source: rules.Source{Card: &r.Cards[i]}}}})
		}
	}
}

func asks(p plan.Plan, agent string) bool {
	return slices.ContainsFunc(p.Tasks, func(t plan.Task) bool { return t.Agent == agent })
}

// addUnread deals with agents whose sources could never be read, so that nobody knows what they
// hold. One counts as a failed source if it may have had the answer, and is mentioned otherwise.
func (r request) addUnread(next *plan.Plan) {
	answered := slices.Clone(next.Tasks)
	for i := range r.Cards {
		card := &r.Cards[i]
		if !unread(card) || (len(next.Periods) > 0 && !dates.Overlaps(card.Period, next.Periods...)) || asks(*next, card.Name) {
			continue
		}
		sibling := slices.ContainsFunc(answered, func(t plan.Task) bool { return rules.Stem(t.Agent) == rules.Stem(card.Name) })
		described := card.Description != "" && !isRead(*next) && len(describedBy(card, withoutDates(r.question))) > 0
		if len(answered) > 0 && (!sibling && !described || len(next.Periods) > 0 && len(gaps(*next)) == 0) {
			next.Warnings = append(next.Warnings, subjects.Warning{Code: subjects.CodeAgentUnread, Message: r.Language.Sprintf(
				"%s は読み込めていないため、対象外です: %s", "%s could not be read, so it was not considered: %s", card.Name, card.Problem)})
			continue
		}
		if len(r.Cards) == 1 || (described && len(answered) == 0) {
			next.Verdict = nil
		}
		task := subjects.Task{Agent: card.Name, Question: r.question.Shown}
		next.Tasks = append(next.Tasks, plan.Task{Task: task, Part: len(next.Parts), Unavailable: card.Problem})
		next.Parts = append(next.Parts, plan.Part{})
	}
}

// gaps returns the days of a plan's periods that none of its tasks is known to cover.
func gaps(p plan.Plan) []subjects.Period {
	var covers, missing []subjects.Period
	for _, task := range p.Tasks {
		covers = append(covers, task.Covers...)
	}
	for _, period := range p.Periods {
		missing = append(missing, dates.Missing(period, covers)...)
	}
	return missing
}
