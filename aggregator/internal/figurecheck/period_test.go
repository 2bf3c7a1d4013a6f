package figurecheck

import (
	"testing"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/subjects"
)

func (s Source) during(label string, year, month, months int) Source {
	s.Period, s.About, s.Periods = label, label, []subjects.Period{dates.Months(year, month, months)}
	s.Clock = dates.Clock{Today: "2026-12-31"}
	return s
}

func total() Source { return tableOf("sales:yen", "600").with("sum", "600", "yen", "", "600 yen") }

func TestAPeriodIsOneOfTheResults(t *testing.T) {
	expect(t, "Sales", []Source{total().during("2025", 2025, 1, 12)}, map[reason][]string{
		sound:       {"Sales in 2025 were {f1}.", "Sales last year were {f1}.", "昨年の売上は{f1}です。"},
		unknownDate: {"In the first half of 2025, sales were {f1}.", "2025年上半期は{f1}です。", "Sales this year were {f1}.", "先月は{f1}です。"},
		wrongOwner:  {"2025年度は{f1}です。"},
	})
	expect(t, "Sales", []Source{total().during("January 2025 to June 2025", 2025, 1, 6)}, map[reason][]string{
		sound:       {"Sales in H1 were {f1}.", "2025年上半期は{f1}です。", "From January to June 2025, sales were {f1}."},
		unknownDate: {"Sales in the second half were {f1}.", "下期は{f1}です。"},
		wrongOwner:  {"Sales in 2025 were {f1}."},
	})
}

func TestSomeRowsMakeUpAPeriodThatTheTotalIsNotOf(t *testing.T) {
	quarters := tableOf("quarter,sales:yen", "2025-Q1,300", "2025-Q2,150", "2025-Q3,100", "2025-Q4,50").with("sum", "600", "yen", "", "600 yen")
	expect(t, "Sales", []Source{quarters.during("2025", 2025, 1, 12)}, map[reason][]string{
		sound:      {"The first half had the peak, 300 yen in Q1.", "From Q1 to Q4, sales totalled {f1}."},
		wrongOwner: {"In the first half, sales totalled {f1}.", "From Q1 to Q3, sales totalled {f1}."},
	})
}
