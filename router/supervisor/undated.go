package supervisor

import (
	"slices"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/router/internal/rules"
	"github.com/yoriai/yoriai/subjects"
)

// keepLatestTable keeps a balance from being added up over tables that are dated only as a whole, as
// members_2022 and members_2023 are: each period becomes that of its latest table. It returns false if it declined.
func (r request) keepLatestTable(next *plan.Plan, match *rules.Match) bool {
	reading := &match.Reading
	periods, several := slices.Clone(reading.Periods), false
	if len(periods) == 0 {
		periods = []subjects.Period{{}}
	}
	for i, asked := range periods {
		var held []subjects.Period
		for _, source := range match.Sources {
			if own := source.Card.Period; source.Table.DateColumn == "" && own.From != "" && dates.Overlaps(own, asked) {
				held = append(held, own)
			}
		}
		for _, own := range held {
			if slices.ContainsFunc(held, func(other subjects.Period) bool { return !dates.Overlaps(own, other) }) && own.From > periods[i].From {
				periods[i], several = subjects.Period{From: own.From, To: own.To, Label: r.Clock.Name(own, r.Language)}, true
			}
		}
	}
	if !several || match.Apart {
		return true
	}
	balances := 0
	for _, measure := range reading.Measures {
		switch column := match.Sources[0].Table.Column(measure.Column); {
		case measure.Op != subjects.OpSum || column == nil:
		case column.Role == subjects.RoleBalance:
			balances++
		case column.Assumed:
			next.Warnings = append(next.Warnings, plan.RoleAssumed(column.Name, r.Language))
		}
	}
	switch {
	case balances == 0:
	case balances < len(reading.Measures):
		*next = plan.Decline(r.Language.Pick("残高と、期間で足し合わせる数値は、別々に質問してください。", "Ask about a balance apart from figures that add up over time."))
		return false
	default:
		reading.Periods = periods
	}
	return true
}
