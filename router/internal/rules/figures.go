package rules

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// figure is something to compute. It has no column if it counts rows, and no ops if none were named.
type figure struct {
	at     *token
	column *subjects.ColumnCard
	ops    []subjects.Op
}

// readFigures finds what is measured, and with which operations.
func (p *parser) readFigures() {
	for _, t := range p.all(counting) {
		p.readCount(t)
	}
	for _, t := range p.tokens {
		if t.isFigure() {
			p.figureOf(t, t.column)
			use(t)
		} else if t.kind == extreme && t.about != "" {
			p.figureOf(t, p.family.about(t.about))
		}
	}
	slices.SortStableFunc(p.figures, func(a, b *figure) int { return a.at.start - b.at.start })
}

func (p *parser) figureOf(t *token, column *subjects.ColumnCard) *figure {
	for _, f := range p.figures {
		if f.column == column {
			return f
		}
	}
	p.figures = append(p.figures, &figure{at: t, column: column})
	return p.figures[len(p.figures)-1]
}

func (f *figure) apply(op subjects.Op) {
	if !slices.Contains(f.ops, op) {
		f.ops = append(f.ops, op)
	}
}

// readCount settles what "how many" asks for: a total, rows, distinct values, or groups.
func (p *parser) readCount(t *token) {
	// "Count the number of" says it twice.
	if use(t); p.step(t, 1).is(counting) && p.step(t, 1).joined == unknown && !p.headLast() {
		return
	}
	direction := 1
	if p.headLast() || p.text(t) == "count" && p.step(t, -1).isFigure() {
		direction = -1
	}
	target := p.nearest(t, direction, func(n *token) bool { return n.isNoun() || n.isFigure() })
	if target == nil {
		target = p.nearest(t, -direction, func(n *token) bool { return n.is(tableName) || n.isFigure() })
	}
	different := p.take(distinct) || t.op == subjects.OpDistinct
	// "The total number of" is no sum.
	if before := p.step(t, -1); before.is(operation) && before.op == subjects.OpSum && (target == nil || !target.isFigure()) {
		use(before)
	}
	figures := slices.DeleteFunc(slices.Clone(p.tokens), func(n *token) bool { return !n.isFigure() })
	switch {
	case t.style == ofRows:
		p.countRecords(t, target)
	case target != nil && target.is(unit):
		p.counted = target
		use(target)
	case target != nil && (target.isLabel() || different && target.isFigure()):
		p.countValues(target)
		// "The number of stores and products" counts each.
		next := p.step(target, direction)
		for different && next.isLabel() && max(next.joined, target.joined) == and {
			p.countValues(next)
			next = p.step(next, direction)
		}
	case len(figures) > 0 && (target == nil || target.isFigure() || !p.namesThings(target)):
		p.countAmount(t, figures[0])
	case target == nil && len(p.conditions) == 0 && t.unit != "" && p.figureIn(t.unit) != nil:
		p.figureOf(t, p.figureIn(t.unit))
	default:
		p.countRows(t, target)
	}
}

func (p *parser) figureIn(unit string) *subjects.ColumnCard {
	return only(p.family.where(func(c *subjects.ColumnCard) bool { return addsUp(c) && strings.HasSuffix(c.Unit, unit) }))
}

// countRecords reads 件数 and "how many rows". 売上の件数 counts sales, and does not add them up.
func (p *parser) countRecords(t, target *token) {
	if target != nil && target.isFigure() && target.column.Unit == t.unit {
		return
	}
	if adjoins := target == p.step(t, -1) && t.joined == unknown; adjoins && target.isLabel() {
		p.countValues(target)
		return
	} else if adjoins && target.isFigure() && natureOf(target.column) == money {
		use(target)
	} else if adjoins && target.isFigure() {
		return // 感染者の件数 is the figure itself.
	}
	p.figureOf(t, nil).apply(subjects.OpCount)
}

// countAmount reads "how many cases", which is their total, and declines "how many sales" of money.
func (p *parser) countAmount(t, figure *token) {
	isMoney, asksMoney := natureOf(figure.column) == money, t.unit == "円"
	// いくつ is said of any figure, and one with no unit may be money for all that is known.
	if isMoney != asksMoney && p.text(t) != "いくつ" && (isMoney || figure.column.Unit != "") {
		p.ask("%s は金額か数量かが、%sと合いません。合計か件数か、または数量の列を指定してください。",
			"%s does not go with %s. Ask for its total, for the number of rows, or for a column that counts things.",
			figure.column.Name, p.Language.Quoted(p.shown(t)))
	}
}

func (p *parser) countValues(target *token) {
	use(target)
	ofGroups := slices.ContainsFunc(p.conditions, func(c condition) bool { return c.column == nil || addsUp(c.column) || c.op != "" })
	if ofGroups && !target.column.Unique {
		p.counted = target
		return
	}
	if target.column.Unique {
		p.figureOf(target, nil).apply(subjects.OpCount)
		return
	}
	p.figureOf(target, target.column).apply(subjects.OpDistinct)
}

// countRows counts the rows, unless a row is itself a tally, as a day's visitors are: then
// counting rows would give the number of days.
func (p *parser) countRows(t, noun *token) {
	tallies := p.family.where(func(c *subjects.ColumnCard) bool { return addsUp(c) && natureOf(c) != money })
	if noun != nil && p.namesThings(noun) {
		// Orders have quantities, and are still counted one by one.
		tallies = slices.DeleteFunc(tallies, func(c *subjects.ColumnCard) bool {
			return natureOf(c) != quantity || conceptOf(lang.Spoken(c.Name)) == glossary["quantity"] || p.rowName() != nil
		})
	} else if p.rowName() != nil {
		tallies = slices.DeleteFunc(tallies, func(c *subjects.ColumnCard) bool { return natureOf(c) != quantity })
	}
	if len(tallies) > 0 {
		p.ask("数えるのは行の件数ですか、%s の合計ですか。「件数」か列の名前で指定してください。",
			`That could be the number of rows, or the total of %s. Say "how many rows", or name the column.`, p.Language.List(namesOf(tallies)))
	}
	p.figureOf(t, nil).apply(subjects.OpCount)
}

// implyFigure supplies the figure of a question that names none, where only one can be meant.
func (p *parser) implyFigure() {
	at := &token{}
	var noun *token
	if nouns := p.all(tableName); len(nouns) > 0 {
		noun, at = nouns[0], nouns[0]
	}
	if counted := p.countedByExtreme(); counted != nil && isSpoiled(counted.column) {
		p.notAFigure(counted.column)
		return
	} else if counted != nil {
		p.countValues(counted)
		return
	}
	if p.order.asked() && p.order.by.style == ofRows {
		p.figureOf(at, nil).apply(subjects.OpCount)
		return
	}
	candidates := p.family.where(addsUp)
	switch {
	case p.measuredLabel() != nil:
		p.notAFigure(p.measuredLabel())
		return
	case noun != nil && p.namesThings(noun) && p.countCanBeMeant():
		p.countRows(at, noun)
		return
	case noun != nil && p.namesThings(noun):
		candidates = nil
	case noun != nil:
		wanted := conceptOf(Stem(p.text(noun))).nature
		candidates = slices.DeleteFunc(candidates, func(c *subjects.ColumnCard) bool {
			name := conceptOf(lang.Spoken(c.Name))
			generic := name == nil || name == glossary["amount"] || name == glossary["quantity"]
			return !generic || (natureOf(c) != wanted && (natureOf(c) != thing || len(p.family.where(isFigure)) > 1))
		})
	case len(p.family.where(isFigure)) == 0 && len(p.all(operation, extreme)) == 0:
		p.figureOf(at, nil).apply(subjects.OpCount)
		return
	case p.rowName() == nil:
		candidates = p.family.where(isFigure)
	default:
		candidates = nil
	}
	if column := only(candidates); column != nil {
		p.figureOf(at, column)
		return
	}
	p.ask("どの数値について尋ねているかが分かりません。%s のいずれかを指定してください。", "It is not clear which figure is meant. Name one of %s.",
		p.Language.List(append(namesOf(p.family.where(isFigure)), p.Language.Pick("件数", "number of rows"))))
}

// countCanBeMeant reports whether "orders", with no figure, can stand for their number. It can in "the
// most orders" and "average orders a day", but not in "the average order" or "the largest order".
func (p *parser) countCanBeMeant() bool {
	if len(p.over) == 0 && slices.ContainsFunc(p.all(operation, extreme), func(t *token) bool { return t.op != subjects.OpSum }) {
		return false
	}
	by := p.order.by
	return by == nil || by.style == ofAmount || (by.kind != extreme && p.has((*token).isLabel))
}

// measuredLabel finds a column that is no figure but is treated as one: "the highest rating", where
// ratings are text.
func (p *parser) measuredLabel() *subjects.ColumnCard {
	for _, t := range p.tokens {
		of := p.step(t, 1)
		if p.headLast() {
			of = p.step(t, -1)
		}
		if !of.isLabel() || (!of.touches() && !p.headLast()) {
			continue
		}
		// "The largest region" ranks regions, unless their names are numbers.
		numbers := holdsNumbers(of.column) || isSpoiled(of.column)
		if t.kind == operation && (t.op != subjects.OpSum || numbers) || t.kind == extreme && t.style == plain && numbers {
			return of.column
		}
	}
	return nil
}

func (p *parser) notAFigure(column *subjects.ColumnCard) {
	cause := ""
	if i := slices.IndexFunc(column.Values, func(v string) bool { return !isNumber(v) }); i >= 0 {
		cause = p.Language.Sprintf("(%sという値があります)", " (it holds %s)", p.Language.Quoted(column.Values[i]))
	}
	p.ask("%s の %s は数値の列として読まれていないため%s、計算できません。数値の列なら、どの値も同じ単位の数か空欄に直してください。",
		"In %s, %s was not read as a column of figures%s, so nothing can be computed from it. If it is one, make each value a number in one unit, or empty.",
		p.family.table().Name, column.Name, cause)
}

// countedByExtreme finds the "customers" of "the country with the most customers".
func (p *parser) countedByExtreme() *token {
	if !p.order.asked() || p.order.by.style != ofAmount {
		return nil
	}
	direction := 1
	if p.headLast() {
		direction = -1
	}
	if t := p.step(p.order.by, direction); t.isLabel() && p.nearest(p.order.by, -direction, (*token).isNoun) != nil {
		return t
	}
	return nil
}

// bindOperations gives each "total" or "average" to the figures that it is said of.
func (p *parser) bindOperations() {
	for _, t := range p.all(operation, extreme) {
		op := t.op
		if t.kind == extreme {
			if op = subjects.OpMin; t.descending {
				op = subjects.OpMax
			}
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
		return []*figure{p.figureOf(t, p.family.about(t.about))}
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
