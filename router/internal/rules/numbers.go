package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// condition is a comparison with a number. Whether it holds of rows or of groups is settled later.
type condition struct {
	// of is the token of the column, or of what is counted. It is nil where none was named.
	of     *token
	column *subjects.ColumnCard
	// op is set where the comparison is said to be of a total or an average.
	op    subjects.Op
	test  subjects.Test
	value decimal.Decimal
	unit  string
	at    *token
}

const maxRank = 1000

// readNumbers makes each number a condition, a value of a column, or the length of a ranking.
func (p *parser) readNumbers() {
	for _, t := range p.all(number) {
		if t.used {
			continue
		}
		first, last, counted := t, t, word{}
		if before := p.step(t, -1); before.is(counter) && t.touches() && len(p.text(before)) <= len("¥") {
			first, counted = before, before.word
		}
		if after := p.step(t, 1); after.is(counter) && after.touches() {
			last, counted = after, after.word
		}
		// The 1 of 1店舗あたり.
		perOne := p.text(t) == "1" && p.step(t, 1).isLabel() && p.step(t, 2).is(perEach)
		if perOne || p.readCondition(t, first, last, counted) || p.readLimit(t, last) || p.readEquality(t, counted) {
			use(first, t, last)
		}
	}
	// A unit by itself, as in "sales in yen", adds nothing if it is the column's own.
	for _, t := range p.all(counter) {
		if t.unit == "" || p.has(func(c *token) bool { return c.column != nil && c.column.Unit == t.unit }) {
			t.used = t.about == ""
		}
	}
}

func (p *parser) readCondition(t, first, last *token, counted word) bool {
	before, after := p.step(first, -1), p.step(last, 1)
	c := condition{value: *t.number, unit: counted.unit, at: t}
	var marker, upper *token
	switch {
	case before.is(between) && after.is(number):
		marker, c.test, upper, after = before, subjects.AtLeast, after, p.step(after, 1)
	case after.is(comparator) && after.follows:
		marker, c.test, after = after, after.test, p.step(after, 1)
	case before.is(comparator) && !before.follows:
		marker, c.test = before, before.test
	default:
		return false
	}
	use(marker)
	if marker.joined == or || first.joined == or {
		p.eitherOr()
	}
	p.findCompared(&c, after, cmp.Or(marker.about, counted.about))
	c.value = p.scaled(c.value, c.unit, c.column)
	p.conditions = append(p.conditions, c)
	if upper != nil {
		c.test, c.value = subjects.AtMost, p.scaled(*upper.number, c.unit, c.column)
		p.conditions = append(p.conditions, c)
		use(upper)
	}
	return true
}

// findCompared finds what a condition is about: "over 100 cases", 感染者数が100人以上, "older than 30".
func (p *parser) findCompared(c *condition, after *token, about string) {
	numeric := func(t *token) bool { return t.kind == columnName && t.column != nil && t.column.Type.Numeric() }
	if !p.headLast() && after.is(unit) && after.style == regular {
		after = p.step(after, 1)
	}
	before := p.nearest(c.at, -1, func(t *token) bool { return numeric(t) || t.is(counting) && t.style == ofRows })
	switch {
	case about != "":
		c.column = p.family.about(about)
		if before != nil && before.column == c.column {
			c.of = before
		}
	case !p.headLast() && after.touches() && (numeric(after) || after.is(tableName) || after.isLabel()):
		c.of = after
	case before != nil:
		c.of = before
	default:
		c.of = p.nearest(c.at, 1, numeric)
		if c.of != nil && c.unit != "" && !strings.HasSuffix(c.of.column.Unit, c.unit) {
			c.of = nil
		}
	}
	if c.of == nil {
		if c.column == nil {
			p.guessCompared(c)
		}
		return
	}
	if c.of.kind == columnName {
		c.column = c.of.column
	}
	if c.of.joined == or {
		p.eitherOr()
	}
	for _, t := range []*token{p.step(c.of, -1), p.step(c.of, 1)} {
		// 平均が100以上 and "an average price over 100", but not 平均 at the end of the question.
		if t.is(operation) && (t.start < c.of.start && c.of.touches() || t.start > c.of.start && t.start < c.at.start) {
			c.op = t.op
			use(t)
		}
	}
	if n := len(p.conditions); n > 0 && p.conditions[n-1].of == c.of {
		c.op = p.conditions[n-1].op
	}
	if c.of.kind != tableName {
		use(c.of)
	}
}

// guessCompared serves a condition that names no column, by its unit or the table's only figure.
func (p *parser) guessCompared(c *condition) {
	figures := p.family.where(func(column *subjects.ColumnCard) bool {
		switch {
		case !isFigure(column):
			return false
		case c.unit == "円" || c.unit == "$":
			return natureOf(column) == money
		default:
			return c.unit == "" || strings.HasSuffix(column.Unit, c.unit)
		}
	})
	if c.column = only(figures); c.column != nil {
		return
	}
	if c.unit == "件" {
		c.of = &token{word: word{kind: counting, style: ofRows}}
		return
	}
	p.ask("%sがどの列の条件か分かりません。列の名前を添えてください。", "It is not clear which column %s is compared with. Name the column.",
		p.Language.Quoted(p.shown(c.at)))
}

// scaled expresses 100万円 in the unit of a column that is kept in 千円.
func (p *parser) scaled(value decimal.Decimal, unit string, column *subjects.ColumnCard) decimal.Decimal {
	if column == nil || column.Magnitudes && value.IsZero() {
		return value
	}
	own := p.unitOfFigure(column)
	if own == "" {
		return value
	}
	scale := decimal.NewFromInt(1)
	base := own
	if numbers := lang.Numbers(own); len(numbers) > 0 && numbers[0].Start == 0 && numbers[0].Value.IsPositive() {
		scale, base = numbers[0].Value, own[numbers[0].End:]
	} else if rest, ok := strings.CutPrefix(base, "万"); ok {
		scale, base = decimal.New(1, 4), rest
	} else if rest, ok := strings.CutPrefix(base, "億"); ok {
		scale, base = decimal.New(1, 8), rest
	}
	isMoney := func(unit string) bool { return unit == "円" || unit == "$" }
	known := vocabulary[strings.ToLower(base)].unit
	switch {
	case unit == "" && !scale.Equal(decimal.NewFromInt(1)):
		p.ask("%s の単位は%sです。数に単位を添えてください。", "%s is in %s. Give the number with its unit.", column.Name, own)
	case unit != "" && known != unit && (isMoney(unit) || isMoney(known)):
		p.ask("%s の単位は%sで、質問の単位と合いません。", "%s is in %s, which is not the unit of the question.", column.Name, own)
	}
	return value.DivRound(scale, 20)
}

// readLimit reads "top 3", 上位3県, "the 3 stores with the most" and 多い順に5件.
func (p *parser) readLimit(t, last *token) bool {
	before, after := p.step(t, -1), p.step(last, 1)
	if !t.number.IsInteger() || !t.number.IsPositive() || t.number.GreaterThan(decimal.NewFromInt(maxRank)) {
		return false
	}
	n := int(t.number.IntPart())
	ranked := len(p.all(top, extreme, sorting, leaning)) > 0
	// "2位" is the second, not the first two.
	if p.text(last) == "位" && n > 1 && !before.is(top) {
		return false
	}
	if after.isLabel() && after.touches() && !before.is(top) && !after.column.MoreValues && n > 10 &&
		n == len(slices.Compact(slices.Sorted(slices.Values(after.column.Values)))) {
		return true // 47都道府県 says only "all of them".
	}
	counts := last != t || after.is(extreme) || (after.isNoun() && after.touches())
	if p.order.limit != 0 || (!before.is(top) && (!ranked || !counts || (before.is(columnName) && t.after == "が"))) {
		return false
	}
	p.order.limit = n
	return true
}

// readEquality reads "id 5", 年齢が30歳, "32 or 33" and "4 cylinders".
func (p *parser) readEquality(t *token, counted word) bool {
	before, after := p.step(t, -1), p.step(t, 1)
	var of *token
	var column *subjects.ColumnCard
	switch {
	case after.is(unit) && after.touches():
		return false // 1年 is a length of time.
	case before.isFigure() && slices.Contains([]string{"in", "during", "since"}, t.after):
		return false // "Sales in 2023" is not about sales of that size, even in a table without dates.
	case before.kind == number && before.used && before.column != nil && t.joined != unknown:
		column = before.column
	case before.is(columnName) && before.column != nil && t.joined == unknown:
		of = before
	case counted.about != "":
		column = p.family.about(counted.about)
	case !p.headLast() && after.isFigure() && after.touches():
		of = after
	default:
		return false
	}
	if of != nil {
		if column = of.column; of.joined == or {
			p.eitherOr()
		}
		use(of)
	}
	if t.column = column; addsUp(column) {
		// 感染者数が0人の日 is about each day's total, as any other comparison would be.
		c := condition{of: of, column: column, test: subjects.AtLeast, value: p.scaled(*t.number, counted.unit, column), at: t}
		if of == nil {
			p.eitherOr()
		}
		p.conditions = append(p.conditions, c)
		c.test = subjects.AtMost
		p.conditions = append(p.conditions, c)
		return true
	}
	cell := subjects.Number(p.scaled(*t.number, counted.unit, column).String())
	if !column.Type.Numeric() {
		cell = subjects.Text(p.shown(t))
	}
	p.addFilter(column, subjects.In, cell)
	return true
}
