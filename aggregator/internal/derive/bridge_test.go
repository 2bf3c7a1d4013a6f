package derive

import (
	"testing"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

func TestAStoreThatLeadsNowherePassesOnlyFiltersThatNullPasses(t *testing.T) {
	reading := func(groups ...string) subjects.Reading {
		r := subjects.Reading{Measures: []subjects.Measure{{Op: subjects.OpSum, Column: "x"}}}
		for _, name := range groups {
			r.By = append(r.By, subjects.Group{Column: name})
		}
		return r
	}
	parts := []Part{
		partOf(t, reading("store"), `[["Dock", 1], ["Hill", 20], ["Unknown", 300]]`),
		partOf(t, reading("store"), `[["Dock", 1]]`),
		partOf(t, reading("store"), `[["Dock", 1], ["Hill", 1]]`),
	}
	for want, bridge := range map[string]plan.Bridge{
		"[] 1\n":   {Through: 1, Filters: true},
		"[] 301\n": {Through: 1, Filters: true, Known: 2},
	} {
		derivation := plan.Derivation{Parts: len(parts), Bridges: []plan.Bridge{bridge}, Figures: []plan.Figure{{}}, Shown: []int{0}}
		table, err := Figures(Input{Derivation: derivation, Parts: parts})
		if got := written(table); err != nil || got != want {
			t.Errorf("%+v: got %q, %v; want %q", bridge, got, err, want)
		}
	}
}
