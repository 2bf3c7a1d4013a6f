package supervisor

import (
	"testing"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/meaning/cardtest"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// A run is all that the planner does for a question: reading any words, binding, and making tasks or choices.
func BenchmarkPlanAmongAThousandMetrics(b *testing.B) {
	cards, shared := cardtest.Many(b, 1000)
	typed := func(metric string) subjects.Question {
		return subjects.Question{Query: &subjects.Query{Metrics: []subjects.Field{query.Name(metric)}, By: []string{"region"}, From: "2022-01-01", To: "2022-12-31"}}
	}
	for _, c := range []struct {
		name     string
		question subjects.Question
		declined bool
	}{
		{"answered, typed", typed("attainment"), false},
		{"declined, typed", typed("turnover"), true},
		{"answered, English", subjects.Question{Question: "Top 3 stores by revenue in 2022"}, false},
		{"answered, Japanese", subjects.Question{Question: "2022年の地域別の予算達成率"}, false},
		{"declined, English", subjects.Question{Question: "Total goodwill by store in 2022"}, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			planner := New(nil)
			run := plan.Run{Question: c.question, Clock: cardtest.Clock, Language: lang.Detect(c.question.Question)}
			in := plan.Input{Run: run, Cards: cards, Shared: shared}
			for b.Loop() {
				if next, err := planner.Next(b.Context(), in); err != nil || (len(next.Tasks) == 0) != c.declined {
					b.Fatalf("%v: %+v", err, next.Verdict)
				}
			}
		})
	}
}
