package asked

import (
	"slices"
	"strings"
)

// condition is a WHERE, or a piece of one. It joins its parts with and, or or not, or else is one comparison.
type condition struct {
	joiner string
	parts  []condition
	comparison
}

// comparison tests an expression against values that are written out.
type comparison struct {
	all, subject tokens
	// operator is =, <, <=, >, >=, between, like or null. It is "" for anything that could not be read.
	operator string
	negated  bool
	values   []literal
}

type literal struct {
	text string
	// nextDay says that a day is added to it, as in DATE '2022-03-31' + 1.
	nextDay bool
}

func readCondition(all tokens) condition {
	all = all.unwrapped()
	for _, joiner := range []string{"or", "and"} {
		pieces := all.split(joiner)
		if len(pieces) == 1 {
			continue
		}
		c := condition{joiner: joiner}
		for _, piece := range pieces {
			c.parts = append(c.parts, readCondition(piece))
		}
		return c
	}
	if all.at(0).is("not") {
		return condition{joiner: "not", parts: []condition{readCondition(all[1:])}}
	}
	return condition{comparison: readComparison(all)}
}

func readComparison(all tokens) comparison {
	at := all.find("=", "==", "<>", "!=", "<", "<=", ">", ">=", "between", "in", "like", "ilike", "is", "not")
	c := comparison{all: all, subject: all[:at]}
	if all.at(at).is("not") {
		c.negated = true
		at++
	}
	if at >= len(all) {
		return c
	}
	operator, right := all[at].text, all[at+1:]
	pieces := []tokens{right}
	switch operator {
	case "is":
		if right.has("null") {
			c.operator, c.negated = "null", right.has("not")
		}
		return c
	case "<>", "!=":
		operator, c.negated = "=", true
	case "==":
		operator = "="
	case "ilike":
		operator = "like"
	case "in":
		operator, pieces = "=", right.unwrapped().split(",")
	case "between":
		and := right.find("and")
		pieces = []tokens{right[:and], right[min(and+1, len(right)):]}
	}
	for _, piece := range pieces {
		value, written := readLiteral(piece)
		if !written {
			return c
		}
		c.values = append(c.values, value)
	}
	c.operator = operator
	return c
}

// wrappers are what may stand around a value without making it another.
var wrappers = strings.Fields("( ) , :: date timestamp to_date to_timestamp cast as n upper lower")

func readLiteral(all tokens) (value literal, written bool) {
	if plus := all.find("+"); plus < len(all) {
		added := slices.DeleteFunc(slices.Clone(all[plus+1:]), func(t token) bool { return t.is("interval", "day") })
		if len(added) != 1 || added[0].text != "1" {
			return value, false
		}
		all, value.nextDay = all[:plus], true
	}
	rest := slices.DeleteFunc(slices.Clone(all), func(t token) bool { return t.is(wrappers...) })
	switch {
	case len(rest) == 2 && rest[0].is("-") && rest[1].kind == number:
		value.text = "-" + rest[1].text
	case len(rest) == 2 && rest[0].kind == text && rest[1].kind == text && all.has("to_date", "to_timestamp"),
		len(rest) == 1 && (rest[0].kind != word && rest[0].kind != symbol || rest[0].is("true", "false")):
		value.text = rest[0].text
	default:
		return value, false
	}
	return value, true
}

// conjuncts are the conditions that must each hold for this one to.
func (c condition) conjuncts() (all []condition) {
	if c.joiner != "and" {
		return []condition{c}
	}
	for _, part := range c.parts {
		all = append(all, part.conjuncts()...)
	}
	return all
}

func (c condition) comparisons() (all []comparison) {
	if c.joiner == "" {
		return []comparison{c.comparison}
	}
	for _, part := range c.parts {
		all = append(all, part.comparisons()...)
	}
	return all
}

// holds works a condition out for one row, given the outcome of each comparison.
func (c condition) holds(outcome func(comparison) bool) bool {
	fails := func(part condition) bool { return !part.holds(outcome) }
	switch c.joiner {
	case "and":
		return !slices.ContainsFunc(c.parts, fails)
	case "or":
		return slices.ContainsFunc(c.parts, func(part condition) bool { return part.holds(outcome) })
	case "not":
		return fails(c.parts[0])
	default:
		return outcome(c.comparison)
	}
}

// passes works a comparison out for a subject that is not null. order compares the subject with a value.
func (c comparison) passes(order func(literal) int) bool {
	var passes bool
	switch c.operator {
	case "=", "like":
		passes = slices.ContainsFunc(c.values, func(value literal) bool { return order(value) == 0 })
	case "<":
		passes = order(c.values[0]) < 0
	case "<=":
		passes = order(c.values[0]) <= 0
	case ">":
		passes = order(c.values[0]) > 0
	case ">=":
		passes = order(c.values[0]) >= 0
	case "between":
		passes = order(c.values[0]) >= 0 && order(c.values[1]) <= 0
	}
	return passes != c.negated
}
