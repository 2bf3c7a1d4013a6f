package bind

import (
	"slices"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// checkOperation refuses a figure of a label, the total of a ratio, and a price with no operation.
func (p *part) checkOperation(m measure, column *subjects.ColumnCard, op subjects.Op) {
	var refusal *Refusal
	instead := []subjects.Op{subjects.OpAverage, subjects.OpMax, subjects.OpMin}
	switch extreme := op == subjects.OpMin || op == subjects.OpMax; {
	case !meaning.IsFigure(column) && (!extreme || !column.Type.Numeric()):
		refusal = p.ask("%s は数値の項目ではないため、計算できません。", "%s does not hold figures, so nothing can be computed from it.", column.Name)
		instead = []subjects.Op{subjects.OpDistinct}
	case op == "":
		refusal = p.ask("%s は足し合わせられません。平均・最大・最小のどれを求めますか。",
			"%s does not add up. Do you want its average, its maximum or its minimum?", column.Name)
		// A person's weight has no total, and that of a load has.
		if !column.Ratio && meaning.ConceptOfColumn(column).Name == "weight" {
			instead = append(instead, subjects.OpSum)
		}
	case op == subjects.OpSum && column.Ratio:
		refusal = p.ask("%s は率や水準で、足し合わせられません。", "%s is a rate, and has no total.", column.Name)
	case m.role == subjects.RoleAmount && column.Role == subjects.RoleBalance && column.Declared:
		p.ask("%s は残高で、時点をまたいでは足せません。", "%s is a balance, and does not add up over dates.", column.Name).
			offer(query.Replace(p.query, m.field, query.Name(m.name)))
		return
	default:
		return
	}
	if column.Type.Numeric() && !column.Declared {
		refusal.Hint = p.hintAtRole(column.Name)
	}
	for _, other := range instead {
		refusal.offer(p.withOperation(m, other, ""))
	}
}

// withOperation returns the Query with another operation, and perhaps a role, for one measure.
func (b *binder) withOperation(m measure, op subjects.Op, role subjects.Role) subjects.Query {
	field := subjects.Field{Op: op, Role: role, Where: m.field.Where}
	if m.name != "" {
		field.Of = new(query.Name(m.name))
	}
	return query.Replace(b.query, m.field, field)
}

// checkRepeatedFigures asks whether "the fee of the Student plan" is that plan's fee, or the total of its rows.
// A question with dates is about the rows.
func (p *part) checkRepeatedFigures() {
	r := p.reading
	if len(r.Periods) > 0 || slices.ContainsFunc(p.allGroups(), plan.Timed) {
		return
	}
	for i, m := range p.measures {
		if r.Measures[i].Op != subjects.OpSum || m.op != "" || p.scope.Name != "" {
			continue
		}
		column := p.family.Column(r.Measures[i].Column)
		if at := slices.IndexFunc(column.FixedBy, func(label string) bool { return p.isFixed(label) || p.groupsBy(label) }); at >= 0 {
			refusal := p.ask("%[1]s は %[2]s ごとに決まった値で、どの行にも同じ値が入っています。その値と、行の合計のどちらですか。",
				"Each %[2]s has one value of %[1]s, which its rows repeat. Do you want that value, or the total of the rows?", column.Name, column.FixedBy[at])
			refusal.Hint = p.hintAtRole(column.Name)
			refusal.offer(p.withOperation(m, subjects.OpMax, ""), p.withOperation(m, subjects.OpSum, ""))
		}
	}
}
