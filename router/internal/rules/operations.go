package rules

import (
	"slices"

	"github.com/yoriai/yoriai/subjects"
)

// bindOperations gives each "total" or "average" to the figures that it is said of.
func (p *parser) bindOperations() {
	for _, t := range p.all(operation, extreme) {
		if t.style == ofChange {
			continue
		}
		op := t.op
		if t.kind == extreme {
			op = extremeOf(t.descending)
		}
		for _, f := range p.operands(t) {
			// A count is already a figure; what is said of it applies to its groups.
			if f.column != nil && !slices.Contains(f.ops, subjects.OpDistinct) {
				f.apply(op)
				use(t)
			} else if op == subjects.OpSum {
				use(t)
			}
		}
	}
}

func (p *parser) operands(t *token) []*figure {
	if t.about != "" {
		return []*figure{p.figureOf(t, p.about(t.about))}
	}
	isOperation := func(n *token) bool { return n.kind == operation || n.kind == extreme }
	// stretch returns the figures on one side of t, up to the next operation that has figures of its own.
	stretch := func(direction int) []*figure {
		var found []*figure
		for n := p.step(t, direction); n.start >= 0 && (len(found) == 0 || !isOperation(n)); n = p.step(n, direction) {
			for _, f := range p.figures {
				if f.at == n || (n.kind == columnName && n.column == f.column) {
					found = append(found, f)
				}
			}
		}
		return found
	}
	before, after := stretch(-1), stretch(1)
	prefix := len(after) > 0 && p.step(t, 1).column == after[0].column && p.step(t, 1).touches()
	switch {
	case len(p.figures) == 1:
		return p.figures
	case p.headLast() && prefix:
		return after[:1]
	case len(after) == 0 || (p.headLast() && len(before) > 0):
		return before
	default:
		return after
	}
}
