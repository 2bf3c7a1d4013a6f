package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// declaredIn returns the metric that a field asks for, or nil. An operation that only says again what the
// metric does changes nothing. Any other is of a column or a table of that name, if there is one.
func (b *binder) declaredIn(field subjects.Field) *subjects.Metric {
	if field.Op == "" {
		return b.Declared().Metric(field.Name)
	}
	if !query.IsMeasure(field) || len(field.Per) > 0 || field.Of == nil || field.Of.Op != "" {
		return nil
	}
	metric := b.Declared().Metric(field.Of.Name)
	if metric == nil {
		return nil
	}
	hasName := func(s meaning.Source) bool {
		return s.Table.Column(metric.Name) != nil || field.Op == subjects.OpCount && namesTable(s, metric.Name)
	}
	isOwn := field.Op == metric.Op && field.Op != subjects.OpCount || field.Op == subjects.OpSum && metric.Op != subjects.OpAverage
	switch {
	case !isOwn && slices.ContainsFunc(meaning.Sources(b.Cards), hasName):
		return nil
	case !isOwn && field.Op != metric.Op && (field.Op != subjects.OpAverage || !isQuotient(metric)):
		b.askPerWhat(field, metric)
	}
	return metric
}

func isQuotient(metric *subjects.Metric) bool {
	formula, err := meaning.ParseFormula(metric.Formula)
	return err == nil && formula.Operator == "/"
}

// askPerWhat refuses the average revenue, since the rows that it would be of are not something that people see.
func (b *binder) askPerWhat(field subjects.Field, metric *subjects.Metric) {
	refusal := b.ask("%s は、何ごとの値から求めるかが分かりません。", "It is not clear per what the %s is to be taken.", b.words.Title(field))
	for _, grain := range []subjects.Grain{subjects.Month, subjects.Day} {
		folded := field
		folded.Per = []string{string(grain)}
		refusal.offer(query.Replace(b.query, field, folded))
	}
	refusal.offer(query.Replace(b.query, field, query.Name(metric.Name)))
}

var formulaOps = map[string]subjects.Op{"+": plan.OpPlus, "-": subjects.OpDifference, "*": plan.OpTimes, "/": subjects.OpRatio}

// opInBase takes a metric into a formula: one in 千円 as 円, and a percentage as a fraction. The formula's own
// unit then applies once, at the end.
const opInBase subjects.Op = "in_base"

// inBase returns what a figure in a unit is multiplied by to be in the base of that unit, or zero if it is already.
func inBase(unit string) (scale decimal.Decimal, base string) {
	if unit == "%" {
		return decimal.New(1, -2), ""
	}
	if parsed := meaning.UnitOf(unit); !parsed.Scale.Equal(decimal.NewFromInt(1)) {
		return parsed.Scale, parsed.Base
	}
	return decimal.Decimal{}, unit
}

// fieldOf writes a formula as the figure that is derived from its metrics, each with the given conditions.
func (b *binder) fieldOf(formula *meaning.Formula, where []subjects.Condition) subjects.Field {
	switch {
	case formula.Operator != "":
		return subjects.Field{Op: formulaOps[formula.Operator], Of: new(b.fieldOf(formula.Left, where)), To: new(b.fieldOf(formula.Right, where))}
	case formula.Metric != "":
		operand := subjects.Field{Name: formula.Metric, Where: where}
		if scale, _ := inBase(b.Declared().Metric(formula.Metric).Unit); !scale.IsZero() {
			return query.Apply(opInBase, operand)
		}
		return operand
	default:
		return subjects.Field{Op: plan.OpNumber, Name: formula.Number.String()}
	}
}

// nameFormula gives the outcome of a formula its metric's unit.
func (b *binder) nameFormula(figure *plan.Figure, of plan.Figure, metric *subjects.Metric) {
	figure.Unit, figure.Adds = cmp.Or(metric.Unit, of.Unit), of.Adds
	scale, alike := conversion(metric.Unit, of.Unit)
	switch {
	case metric.Unit == "%":
		figure.Scale = decimal.NewFromInt(100)
	case metric.Unit == "":
	case alike:
		figure.Scale = scale
	default:
		// 円 for each order is still in 円, and the metric may be in 千円.
		dividend, _, _ := strings.Cut(of.Unit, "/")
		figure.Scale, _ = conversion(metric.Unit, dividend)
	}
}

// bindMetric is bindMeasure for a declared metric, which the part's rules then see as a column.
func (p *part) bindMetric(m measure) subjects.Measure {
	metric := p.scope
	for _, source := range p.family.Sources {
		if other := meaning.MetricOn(source, m.name); other.Op != metric.Op || other.Unit != metric.Unit || other.Role != metric.Role {
			p.ask("%s は、%s と %s で計算方法か単位が違うため、合算できません。", "%s has another operation or unit in %s than in %s, so they cannot be merged.",
				p.words.Title(query.Name(m.name)), source.Name(), p.family.Sources[0].Name())
		}
	}
	if p.family.Column(metric.Column()) == nil {
		column := subjects.Column{Name: metric.Column(), Type: subjects.TypeDecimal, Unit: metric.Unit}
		p.family.Columns = append(p.family.Columns, &subjects.ColumnCard{Column: column, Role: metric.Role, Declared: true})
	}
	p.balance = metric.Role == subjects.RoleBalance
	return subjects.Measure{Op: metric.Op, Column: metric.Column(), Unit: metric.Unit}
}

// checkScope refuses to filter or group by a column that a metric's own condition tests. The cancelled
// orders of a metric that leaves them out would be 0.
func (p *part) checkScope() {
	for _, tested := range p.scope.Tests {
		asked := slices.ContainsFunc(p.reading.Filters, func(f subjects.Filter) bool { return f.Column == tested && f.Test == subjects.In })
		// A condition on a figure or a date only narrows the rows further.
		if column := p.family.Column(tested); column == nil || !meaning.IsLabel(column) || !asked && !p.groupsBy(tested) {
			continue
		}
		p.unfit("%s は「%s」の行だけを数えるため、%s で分けたり絞ったりできません。", "%s counts only the rows where %s, so it cannot be split or narrowed by %s.",
			p.words.Title(query.Name(p.scope.Name)), p.scope.Where, tested).
			offer(p.changed(func(q *subjects.Query) {
				for _, name := range query.Names(*q) {
					if slices.Equal(p.columnsNamed(p.sources[0], &p.family.Wide, name), []string{tested}) {
						dropName(q, name)
					}
				}
			}))
	}
}

// definitions says what each of the Query's metrics is, and each that those are made of.
func (b *binder) definitions(f *figures) (lines []string) {
	for _, field := range slices.Backward(f.fields) {
		metric := b.declaredIn(field)
		if metric == nil || metric.Hidden || metric.Definition == "" {
			continue
		}
		name := b.words.Title(query.Name(metric.Name))
		if name != metric.Name {
			name = b.l.Sprintf("%s(%s)", "%s (%s)", name, metric.Name)
		}
		if line := name + " = " + metric.Definition; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
