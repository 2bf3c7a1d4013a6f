package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/llm"
	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// proposal is the model's plan.
type proposal struct {
	Tasks []proposedTask `json:"tasks"`
	// Merge, Threshold, Rank and Limit say how several tables' rows become one answer.
	Merge     string `json:"merge"`
	Threshold string `json:"threshold"`
	Rank      string `json:"rank"`
	Limit     int    `json:"limit"`
	// Missing says what no agent has, where there are no tasks.
	Missing string `json:"missing"`
	// Join asks for a last step that combines the tasks' tables.
	Join bool `json:"join"`
}

type proposedTask struct {
	Agent    string `json:"agent"`
	Question string `json:"question"`
	// After is the agent whose result this task needs, if any.
	After string `json:"after"`
}

var (
	merges           = []string{"none", string(subjects.OpSum), string(subjects.OpAverage), string(subjects.OpMin), string(subjects.OpMax)}
	ranks            = []string{"none", "highest", "lowest"}
	thresholdPattern = regexp.MustCompile(`^([<>]=?) ?(-?(?:0|[1-9]\d*)(?:\.\d+)?)$`)
)

// byModel has the model plan. Its plan is checked against the cards and repaired once. If it is
// still unusable, fallback, the rules' plan, is used and the answer says so.
func (r request) byModel(ctx context.Context, model *llm.Client, fallback plan.Plan) (plan.Plan, error) {
	readWhole := isRead(fallback) || len(fallback.Later) > 0
	var next plan.Plan
	check := func(p proposal) (err error) {
		if next, err = r.accept(p); err != nil || !readWhole {
			return err
		}
		if next, err = r.reconcile(next, fallback); model.CrossCheck() {
			return err
		}
		return nil
	}
	var usage subjects.Usage
	var err error
	if len(r.Question.Agents) == 1 {
		// There is nothing to choose.
		if check(proposal{Tasks: []proposedTask{{Agent: r.Cards[0].Name, Question: r.question.Shown}}}) != nil {
			next = fallback
		}
	} else {
		// Half of the time is kept back, for the rules and the agents.
		asking, cancel := llm.Share(ctx)
		defer cancel()
		_, usage, err = llm.Decode(asking, model, r.inTime().prompt(), 1, check)
	}
	switch {
	case ctx.Err() != nil:
		return plan.Plan{}, ctx.Err()
	case err != nil:
		return r.withoutModel(model, fallback, usage, err), nil
	}
	next.Planner, next.Usage = plan.ByModel, usage
	return next, nil
}

// withoutModel is the plan when the model has failed to make one.
func (r request) withoutModel(model *llm.Client, fallback plan.Plan, usage subjects.Usage, cause error) plan.Plan {
	if fallback.Planner = plan.ByRules; model.Required() {
		fallback = plan.Failure(r.Language, subjects.Errorf(subjects.CodeModelError, "the model could not plan: %s", llm.Reason(cause)))
		fallback.Planner = plan.ByModel
	} else {
		fallback.Warnings = append(fallback.Warnings, subjects.Warning{Code: subjects.CodeModelFallback, Message: r.Language.Sprintf(
			"モデルが計画を立てられなかったため、ルールで計画しました: %s", "The model could not plan, so the rules did: %s", llm.Reason(cause))})
	}
	fallback.Usage = usage
	return fallback
}

// isRead reports whether the rules placed every word: they have a reading, or found that no source has its dates.
func isRead(p plan.Plan) bool {
	uncovered := p.Verdict != nil && p.Verdict.Status == subjects.NoData && len(p.Periods) > 0
	return uncovered || slices.ContainsFunc(p.Tasks, func(t plan.Task) bool { return t.Reading != nil })
}

// reconcile holds the model to the rules where they have read every word. It must ask the same
// tables, and they then get the reading, against which their SQL is checked. It may ask others too.
func (r request) reconcile(proposed, read plan.Plan) (plan.Plan, error) {
	tables := func(p plan.Plan) []string {
		var names []string
		for _, card := range r.Cards {
			if len(card.Tables) > 0 && asks(p, card.Name) {
				names = append(names, card.Name)
			}
		}
		return names
	}
	if len(read.Later) > 0 {
		// Only the first step has been read, so the model may have a better second.
		if len(proposed.Later) == 0 {
			return proposed, errors.New(`the second half is about what the first finds, so its task needs "after", and {} in its question`)
		}
		return proposed, nil
	}
	if want := tables(read); !slices.Equal(tables(proposed), want) {
		return proposed, fmt.Errorf("by their columns and dates, the agents with tables to ask are exactly [%s]", strings.Join(want, ", "))
	}
	both := read
	both.Parts, both.Tasks = slices.Clone(read.Parts), slices.Clone(read.Tasks)
	for _, task := range proposed.Tasks {
		if !asks(read, task.Agent) {
			task.Part = len(both.Parts)
			both.Parts, both.Tasks = append(both.Parts, plan.Part{}), append(both.Tasks, task)
		}
	}
	return both, nil
}

// accept turns a proposal into a plan, or says what is wrong with it in words that the model can act on.
func (r request) accept(p proposal) (plan.Plan, error) {
	periods := dates.Periods(r.question.Mentions)
	if len(p.Tasks) == 0 {
		if strings.TrimSpace(p.Missing) == "" {
			return plan.Plan{}, errors.New(`there are no tasks, and "missing" does not say what the agents lack`)
		}
		next := plan.Decline(r.Language.Sprintf("この質問に答えられるエージェントがありません: %s", "No agent can answer this question: %s", lang.Clip(p.Missing, 300)), r.orSuggestions(nil)...)
		next.Periods = periods
		r.addUnread(&next)
		return next, nil
	}
	if p.Join || slices.ContainsFunc(p.Tasks, func(t proposedTask) bool { return t.After != "" }) {
		return r.acceptSteps(p)
	}
	chosen, err := r.chosenBy(p, periods)
	if err != nil {
		return plan.Plan{}, err
	}
	reading, err := p.reading(periods)
	if err != nil {
		return plan.Plan{}, err
	}
	next := plan.Plan{Periods: periods}
	tables := slices.DeleteFunc(slices.Clone(chosen), func(c meaning.Candidate) bool { return len(c.Card.Tables) == 0 })
	if groups := meaning.Lanes(tables, periods); reading != nil && len(tables) > 1 && (len(groups) == 1 || meaning.Partitioned(groups)) {
		r.addPart(&next, plan.Part{Reading: reading, Open: true, Periods: periods}, r.question, groups)
		for i := range next.Tasks {
			next.Tasks[i].Merge = reading.Measures[0].Op
		}
	}
	rest := slices.DeleteFunc(chosen, func(c meaning.Candidate) bool { return asks(next, c.Card.Name) })
	for _, lane := range meaning.Lanes(rest, periods) {
		r.addPart(&next, plan.Part{Periods: periods}, r.question, [][]meaning.Candidate{lane})
	}
	for i, task := range next.Tasks {
		next.Tasks[i].Question = p.questionFor(task.Agent)
	}
	r.checkSplit(&next)
	r.addUnread(&next)
	return next, nil
}

// acceptSteps is accept for a plan of several rounds. Its tasks are about different things, so each
// is planned as a question of its own, with its own dates.
func (r request) acceptSteps(p proposal) (plan.Plan, error) {
	var next plan.Plan
	asked := map[string]string{}
	for _, task := range p.Tasks {
		if err := r.checkTask(task); err != nil {
			return next, err
		}
		var agents []string
		for _, other := range p.Tasks {
			if other.Question == task.Question && other.After == task.After {
				agents = append(agents, other.Agent)
			}
		}
		switch source, known := asked[task.After]; {
		case task.After != "" && !known:
			return next, fmt.Errorf(`"after" of %s must be empty, or the agent of a task that is listed before it`, task.Agent)
		case task.Agent != agents[0]:
		case task.After != "":
			next.Later = append(next.Later, plan.Later{Agents: agents, Question: task.Question, After: []string{task.After}, Source: source})
		default:
			own := r.about(task.Question).delegate(agents)
			if r.appendPlan(&next, own); len(own.Tasks) == 0 && own.Verdict != nil {
				return next, errors.New(lang.Unescape(own.Verdict.Text))
			}
		}
		asked[task.Agent] = task.Question
	}
	for i, step := range next.Later {
		if waits(step, next.Later[i+1:]) {
			return next, errors.New("the tasks wait for each other; ask each agent in one step only")
		}
	}
	if p.Join && len(next.Parts)+len(next.Later) > 1 {
		next.Join = &plan.Join{Question: r.question.Shown, ByModel: true}
	}
	r.addUnread(&next)
	return next, nil
}

func (r request) checkTask(task proposedTask) error {
	switch {
	case r.card(task.Agent) == nil:
		return fmt.Errorf("there is no agent %q; use only the names listed", lang.Clip(task.Agent, 60))
	case strings.TrimSpace(task.Question) == "" || len(task.Question) > subjects.MaxQuestionBytes:
		return fmt.Errorf("the task of %s needs a short question", task.Agent)
	}
	return nil
}

// questionFor joins an agent's questions, since it is asked once however many it was given.
func (p proposal) questionFor(agent string) string {
	var questions []string
	for _, task := range p.Tasks {
		if question := strings.TrimSpace(task.Question); task.Agent == agent && !slices.Contains(questions, question) {
			questions = append(questions, question)
		}
	}
	return lang.Clip(strings.Join(questions, "\n"), subjects.MaxQuestionBytes/4)
}

// inTime leaves out the agents whose dates rule them out, so that the model cannot choose them.
func (r request) inTime() request {
	periods := dates.Periods(r.question.Mentions)
	var kept []subjects.Card
	for i := range r.Cards {
		if c := meaning.WholeAgent(&r.Cards[i]); len(r.Question.Agents) > 0 || slices.ContainsFunc(r.needed(c, periods), isAgentOf(c)) {
			kept = append(kept, *c.Card)
		}
	}
	if len(kept) > 0 {
		r.Cards = kept
	}
	return r
}

// isAgentOf returns the test for being the same agent as c.
func isAgentOf(c meaning.Candidate) func(meaning.Candidate) bool {
	return func(other meaning.Candidate) bool { return c.Card == other.Card }
}

// chosenBy checks the proposal's agents against the cards.
func (r request) chosenBy(p proposal, periods []subjects.Period) ([]meaning.Candidate, error) {
	var chosen []meaning.Candidate
	picked := func(name string) bool {
		return slices.ContainsFunc(chosen, func(c meaning.Candidate) bool { return c.Card.Name == name })
	}
	for _, task := range p.Tasks {
		if picked(task.Agent) {
			continue
		}
		if err := r.checkTask(task); err != nil {
			return nil, err
		}
		chosen = append(chosen, meaning.WholeAgent(r.card(task.Agent)))
	}
	if len(r.Question.Agents) > 0 {
		if len(chosen) < len(r.Cards) {
			return nil, errors.New("the caller named every agent listed, so give each of them a task")
		}
		return chosen, nil
	}
	if len(periods) == 0 {
		return chosen, nil
	}
	for _, c := range chosen {
		needed := r.needed(c, periods)
		if !slices.ContainsFunc(needed, isAgentOf(c)) {
			return nil, fmt.Errorf("%s holds only %s, which the question is not about", c.Card.Name, dates.Spans(lang.English, c.Covers...))
		}
		for _, other := range needed {
			if !picked(other.Card.Name) {
				return nil, fmt.Errorf("%s holds part of the question's dates (%s), so ask it too", other.Card.Name, dates.Spans(lang.English, other.Covers...))
			}
		}
	}
	return chosen, nil
}

// needed returns those of c and the agents with the same thing for other dates that hold any of periods.
func (r request) needed(c meaning.Candidate, periods []subjects.Period) []meaning.Candidate {
	all := []meaning.Candidate{c}
	for i := range r.Cards {
		if other := meaning.WholeAgent(&r.Cards[i]); other.Card != c.Card && other.Stem() == c.Stem() && !meaning.Concurrent(other, c, nil) {
			all = append(all, other)
		}
	}
	return meaning.InPeriods(all, periods, r.Clock.Today)
}

// reading is how the proposal's results merge, or nil if they are only shown.
func (p proposal) reading(periods []subjects.Period) (*subjects.Reading, error) {
	threshold := thresholdPattern.FindStringSubmatch(strings.ReplaceAll(p.Threshold, ",", ""))
	switch {
	case p.Merge == "" || p.Merge == "none":
		return nil, nil
	case !slices.Contains(merges, p.Merge):
		return nil, fmt.Errorf(`"merge" must be one of %s`, strings.Join(merges, ", "))
	case p.Rank != "" && !slices.Contains(ranks, p.Rank), p.Limit < 0:
		return nil, fmt.Errorf(`"rank" must be one of %s, and "limit" 0 or more`, strings.Join(ranks, ", "))
	case p.Threshold != "" && threshold == nil:
		return nil, errors.New(`"threshold" must be empty, or a comparison such as ">= 1000"`)
	}
	reading := &subjects.Reading{Periods: periods, Measures: []subjects.Measure{{Op: subjects.Op(p.Merge)}}, Compare: len(periods) > 1}
	if threshold != nil {
		reading.Thresholds = []subjects.Threshold{{Test: subjects.Test(threshold[1]), Value: json.Number(threshold[2])}}
	}
	if p.Rank == "highest" || p.Rank == "lowest" {
		reading.Rank = &subjects.Rank{Descending: p.Rank == "highest", Limit: p.Limit}
	}
	return reading, nil
}
