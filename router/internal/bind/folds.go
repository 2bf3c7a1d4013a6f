package bind

import (
	"slices"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// foldsDerived reports whether a Query asks only for one figure that is made of groups' figures, where those are
// known only after the merge: a formula, a ratio, or a test between two figures.
func (b *binder) foldsDerived() bool {
	q := b.query
	if len(q.Metrics) != 1 || len(q.Metrics[0].Per) == 0 || q.Metrics[0].Of == nil || len(q.Order) > 0 || q.Compare != "" || len(q.Periods) > 0 {
		return false
	}
	fold := q.Metrics[0]
	isDerived := func(f subjects.Field) bool {
		metric := b.declaredIn(f)
		return !query.IsMeasure(f) || metric != nil && metric.Formula != ""
	}
	testsOthers := slices.ContainsFunc(fold.Where, func(c subjects.Condition) bool {
		if query.Same(c.Field, *fold.Of) {
			return c.Other != nil && c.Keeps != subjects.KeepsRows
		}
		return !query.Relates(c) && (c.Field.Op != "" || b.declaredIn(c.Field) != nil)
	})
	keepsGroups := slices.ContainsFunc(q.Where, func(c subjects.Condition) bool { return query.KeepsGroups(q, c) })
	return (isDerived(*fold.Of) || testsOthers) && fold.Op != subjects.OpDistinct && !keepsGroups
}

// bindFold binds the table of those groups, and has it folded.
func (b *binder) bindFold() ([]Binding, *Refusal) {
	q, fold := b.query, b.query.Metrics[0]
	groups := query.Clone(q)
	groups.Metrics, groups.By, groups.Where = []subjects.Field{*fold.Of}, slices.Concat(q.By, fold.Per), slices.Concat(q.Where, fold.Where)
	bindings, refusal := Bind(groups, b.Input)
	for i := range bindings {
		binding := &bindings[i]
		derivation := *binding.Parts[0].Derivation
		of := derivation.Shown[0]
		figure := plan.Figure{Op: plan.OpFold, Of: of, Title: b.words.Title(fold), Unit: derivation.Figures[of].Unit}
		switch fold.Op {
		case subjects.OpCount:
			figure.Unit = ""
		case subjects.OpSum:
			figure.Title = b.l.Sprintf("%sの合計", "total of %s", figure.Title)
		}
		derivation.Shown, derivation.Fold = []int{len(derivation.Figures)}, &plan.Fold{Op: fold.Op, Keys: len(q.By)}
		derivation.Figures = append(slices.Clip(derivation.Figures), figure)
		sources := binding.Query.Sources
		binding.Query = query.Clone(q)
		binding.Query.Sources = sources
		binding.Parts[0].Derivation, binding.Parts[0].Query = &derivation, new(binding.Query)
	}
	return bindings, refusal
}
