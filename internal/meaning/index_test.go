package meaning

import (
	"testing"

	"github.com/yoriai/yoriai/subjects"
)

func TestACardThatReplacesAnotherHasItsOwnMetrics(t *testing.T) {
	cards := []subjects.Card{{Metrics: []subjects.Metric{{Name: "revenue", Synonyms: []string{"Sales"}}}}}
	declared := Declared{Cards: cards, Shared: subjects.Shared{Metrics: []subjects.Metric{{Name: "doubled", Formula: "2 * revenue"}}}}
	if declared.Named("ＳＡＬＥＳ") != "revenue" || declared.Metric("doubled") == nil {
		t.Fatal("the first card's metric is not found")
	}
	cards[0] = subjects.Card{Metrics: []subjects.Metric{{Name: "turnover", Synonyms: []string{"Sales"}}}}
	if declared.Named("sales") != "turnover" || declared.Metric("doubled") != nil {
		t.Error("the first card's metric is still found")
	}
}
