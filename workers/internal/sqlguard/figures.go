package sqlguard

import (
	"slices"
	"strings"
)

// Sum is a call of SUM that adds up columns as they are: with no product, quotient or window.
type Sum struct {
	// Start and End are its place in the statement, and Argument what is between its brackets.
	Start, End int
	Argument   string
	// Names are those whose values it adds, in lower case. A condition of a CASE adds none.
	Names []string
	// Averaged says that it is divided by a count.
	Averaged bool
}

// Sums finds those of a statement, as far as it can be read.
func Sums(statement string) (sums []Sum) {
	tokens, _ := standard.tokens(statement)
	for i, t := range tokens {
		if !t.is("sum") || i+1 == len(tokens) || !tokens[i+1].is("(") {
			continue
		}
		end := closing(tokens, i+1)
		if end == len(tokens) {
			break
		}
		names, plain := valueNames(tokens[i+2 : end])
		after := tokens[end+1 : min(end+7, len(tokens))]
		if plain && (len(after) == 0 || !after[0].is("over") && !after[0].is("filter")) {
			divided := slices.IndexFunc(after, func(t token) bool { return t.is("/") })
			sums = append(sums, Sum{
				Start: t.start, End: tokens[end].end, Argument: statement[tokens[i+1].end:tokens[end].start], Names: names,
				Averaged: divided >= 0 && slices.ContainsFunc(after[divided:], func(t token) bool { return t.is("count") }),
			})
		}
	}
	return sums
}

// Selected returns, for each column of a statement's result, the names whose values it has, in lower
// case. It has none for one that is scaled or counted, and it is nil where any name may have been.
func Selected(statement string) (columns [][]string) {
	for _, item := range selectedItems(statement) {
		if n := len(item); n > 2 && item[n-2].is("as") {
			item = item[:n-2]
		}
		names, plain := valueNames(item)
		if !plain {
			names = nil
		}
		columns = append(columns, names)
	}
	return columns
}

// SelectedCalls returns, for each column that Selected has, the functions that compute it.
func SelectedCalls(statement string) (columns [][]string) {
	for _, item := range selectedItems(statement) {
		var calls []string
		for i := 1; i < len(item); i++ {
			if item[i].is("(") && item[i-1].isName() {
				calls = append(calls, strings.ToLower(item[i-1].text))
			}
		}
		columns = append(columns, calls)
	}
	return columns
}

// selectedItems splits the outermost select list at its commas.
func selectedItems(statement string) (items [][]token) {
	tokens, _ := standard.tokens(statement)
	var inner []token
	for i, selecting := 0, false; i < len(tokens); i++ {
		t, group := tokens[i], tokens[i:i+1]
		if t.is("(") {
			end := min(closing(tokens, i), len(tokens)-1)
			group, i = tokens[i:end+1], end
		}
		switch {
		case t.is("select") && items != nil:
			return nil
		case t.is("select"), selecting && t.is(","):
			selecting, items = true, append(items, nil)
		case t.is("from"):
			selecting = false
		case selecting:
			items[len(items)-1] = append(items[len(items)-1], group...)
		default:
			inner = append(inner, group...)
		}
	}
	// A subquery may give a scaled figure the name of its column.
	if slices.ContainsFunc(inner, func(t token) bool { return t.is("select") }) && scales(inner) {
		return nil
	}
	return items
}

// closing returns the position of the bracket that closes the one at open, or len(tokens).
func closing(tokens []token, open int) int {
	for i, depth := open, 0; i < len(tokens); i++ {
		if tokens[i].is("(") {
			depth++
		} else if tokens[i].is(")") {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}

var keepsValues = strings.Fields("sum min max avg median any_value round abs coalesce ifnull nvl cast decimal numeric then else")

// valueNames lists the names in an expression, outside conditions. plain says that it neither scales them nor counts them.
func valueNames(expression []token) (names []string, plain bool) {
	var values []token
	inCondition := false
	for _, t := range expression {
		if inCondition = t.is("when") || inCondition && !t.is("then"); !inCondition {
			values = append(values, t)
		}
	}
	for i, t := range values {
		switch called := i+1 < len(values) && values[i+1].is("("); {
		case t.is("select"), t.isName() && called && !slices.Contains(keepsValues, t.text):
			return nil, false
		case t.isName() && !called:
			names = append(names, strings.ToLower(t.text))
		}
	}
	return names, !scales(values)
}

// scales tells a product from the star of SELECT * and COUNT(*).
func scales(tokens []token) bool {
	for i, t := range tokens {
		if t.is("/") || t.is("*") && i > 0 && !slices.ContainsFunc([]string{"(", ",", ".", "select", "distinct"}, tokens[i-1].is) {
			return true
		}
	}
	return false
}
