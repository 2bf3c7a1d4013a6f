package supervisor

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/router/internal/bind"
	"github.com/yoriai/yoriai/router/internal/querylang"
	"github.com/yoriai/yoriai/router/internal/rules"
	"github.com/yoriai/yoriai/subjects"
)

var writtenDay = regexp.MustCompile(`"(\d{4}-\d\d(?:-\d\d)?)"`)

// omittedBy returns a value or a period of the question that has no part in a Query, or "".
func (r request) omittedBy(q subjects.Query) string {
	binding, refusal := bind.One(q, r.input())
	if refusal != nil {
		return ""
	}
	var cards []subjects.Card
	var shown []string
	var periods []subjects.Period
	work := []any{binding.Query, binding.Parts[0].Derivation}
	for _, part := range binding.Parts {
		reading := part.Reading
		cards, work = append(cards, *part.Sources[0].Card), append(work, reading)
		shown, periods = append(shown, reading.Columns...), append(periods, reading.Periods...)
		for _, group := range slices.Concat(reading.By, reading.Per) {
			shown = append(shown, group.Column)
		}
		for _, related := range reading.Related {
			if !dates.IsOpen(related.Period) {
				periods = append(periods, related.Period)
			}
		}
	}
	written, _ := json.Marshal(work)
	for _, term := range r.reader.Terms(r.question, r.input()) {
		words := r.question.Shown[term.Start:term.End]
		if named := r.valuesIn(term, cards); term.Role.Selects() && len(named) > 0 && !usesAny(named, string(written), shown) {
			return words
		}
	}
	// A condition on a date column may stand for a period.
	testsDates := len(periods) == 0 && writtenDay.Match(written)
	for _, m := range r.question.Mentions {
		saysAll := len(periods) == 0 && (m.Period.From == r.Clock.Today || slices.ContainsFunc(q.By, query.IsGrain) && m.Back != "")
		isNumber := m.Bare && strings.Contains(string(written), r.question.Shown[m.Start:m.End])
		if m.End > m.Start && !m.Invalid && !isNumber && !m.Versus && !testsDates && !saysAll && !dates.Overlaps(m.Period, periods...) {
			return r.question.Shown[m.Start:m.End]
		}
	}
	return ""
}

// usesAny reports whether some work tests one of some values, or shows each value of its column.
func usesAny(named map[string][]string, work string, shown []string) bool {
	for column, values := range named {
		isShown := slices.ContainsFunc(shown, func(name string) bool { return name == column || strings.HasSuffix(name, "."+column) })
		if isShown || slices.ContainsFunc(values, func(value string) bool { return strings.Contains(work, value) }) {
			return true
		}
	}
	return false
}

// doubtAbout says what a Query has that the question may not ask for, or "". Code can misread such words, so the
// model may insist.
func (r request) doubtAbout(q subjects.Query) string {
	named, own := dates.Periods(r.question.Mentions), query.Periods(q)
	sameDays := func(a, b subjects.Period) bool {
		return a.From == b.From && (a.To == b.To || min(a.To, b.To) >= dates.AddDays(r.Clock.Today, -1))
	}
	isOwn := func(p subjects.Period) bool { return sameDays(p, own[0]) }
	ranks := slices.ContainsFunc(r.reader.Terms(r.question, r.input()), func(t rules.Term) bool { return t.Role == rules.RoleRank })
	switch {
	case len(own) > 0 && len(r.question.Mentions) == 0 && !speaksOfTime.MatchString(r.question.Folded):
		return "the question names no dates, and the query has some"
	case len(named) == 1 && len(own) == 1 && !sameDays(named[0], own[0]) && (q.Compare == "" || !slices.ContainsFunc(r.namedPeriods(), isOwn)):
		return fmt.Sprintf("the question's dates are %s, and the query has others", dates.Spans(lang.English, named[0]))
	case len(named) > 0 && len(own) == 0 && !strings.Contains(string(querylang.Write(q)), `"from"`) && !writtenDay.Match(querylang.Write(q)):
		return fmt.Sprintf("the question speaks of %s, and the query has no dates", named[0].Label)
	case q.Limit > 1 && !ranks && len(lang.Numbers(withoutDates(r.question))) == 0:
		return "the question asks for no limit, and the query has one"
	default:
		return ""
	}
}
