package figurecheck

import (
	"slices"
	"strconv"
)

// judgeOrder checks a list such as "from the lowest: A, B and C": each row comes after all that are ahead of it.
func (e *evidence) judgeOrder(s *sentence, i int) reason {
	side, _ := strconv.Atoi(s.tokens[i].traits["side"])
	if hasDirection(at(s.tokens, i-1)) {
		// "Fell from the highest" starts no list.
		return sound
	}
	if side != 0 {
		return e.judgeSide(s, i, side)
	}
	// A、B、Cの順 may run either way, and dates may be in their own order.
	if at(s.tokens, i-1).kind == date || e.judgeSide(s, i, 1) == sound {
		return sound
	}
	return e.judgeSide(s, i, -1)
}

func (e *evidence) judgeSide(s *sentence, i, side int) reason {
	for _, t := range e.tables {
		listed := t.namedIn(s, func(named token) bool { return named.start > s.tokens[i].start })
		if listed == nil || s.tokens[i].traits["side"] == "" {
			listed = t.namedIn(s, func(named token) bool { return named.start < s.tokens[i].start })
		}
		if t.dimensions() > 1 || s.has(saysExcept, saysSubset) {
			continue
		}
		for _, j := range listed {
			inTurn := func(cell *figure) bool {
				return !slices.ContainsFunc(t.cells, func(f *figure) bool {
					return f.column == cell.column && f.size().Cmp(cell.size()) == side && !t.namedBefore(s.text, s.tokens[j].start, f.row)
				})
			}
			if cells := t.rankedCells(s, i, j, ranking{}); len(cells) > 0 && !slices.ContainsFunc(cells, inTurn) {
				return wrongRank
			}
		}
	}
	return sound
}

// judgeFollowers checks "followed by B and C": B comes right after the last row that was ranked, and C after B.
func (e *evidence) judgeFollowers(s *sentence, i int) reason {
	leader := e.leader
	if leader.cell == nil || leader.cell.table.dimensions() > 1 {
		return sound
	}
	t, clause := leader.cell.table, s.tokens[i].clause
	if leader.cell.labels.grain() != "" && !leader.cell.change && s.nearest(i, func(t token) bool { return hasDirection(t) && !t.is(saysCompares) }) >= 0 {
		// "A peak in March, followed by a fall in April" goes by time.
		return sound
	}
	// The followers' own figures say which column is meant.
	given := s.nearest(i, func(found token) bool { return slices.Contains(t.cells, found.figure) })
	if given >= 0 && s.tokens[given].figure.change && leader.cell.change {
		if same := slices.IndexFunc(t.cells, func(f *figure) bool { return f.row == leader.cell.row && f.column == s.tokens[given].figure.column }); same >= 0 {
			leader.cell = t.cells[same]
		}
	}
	for n, j := range t.namedIn(s, func(named token) bool { return named.clause == clause && !named.base }) {
		own := slices.IndexFunc(t.cells, func(f *figure) bool { return f.column == leader.cell.column && f.labels.agree(t.rowNamed(s, j)) })
		if own < 0 || t.cells[own] == leader.cell || s.between(i, j, isRankWord) {
			continue
		}
		size := t.cells[own].size()
		skips := slices.ContainsFunc(t.cells, func(f *figure) bool {
			inBetween := f.column == leader.cell.column && f.size().Cmp(size) == leader.side && leader.cell.size().Cmp(f.size()) == leader.side
			return inBetween && !t.namedBefore(s.text, s.tokens[j].start, f.row)
		})
		if size.Cmp(leader.cell.size()) == leader.side || skips && n == 0 {
			return wrongRank
		}
		leader.cell = t.cells[own]
	}
	e.leader = leader
	return sound
}

// judgeRange checks that "ranged from A to B" gives the two ends of a column.
func (s *sentence) judgeRange(i int) reason {
	ends := s.inClause(s.tokens[i].clause, func(t token) bool { return t.figure != nil && t.figure.origin == ofCell })
	if len(ends) != 2 || s.has(saysExcept, saysSome) || s.beside(i, saysRise, saysFall) {
		return sound
	}
	low, high := s.tokens[ends[0]], s.tokens[ends[1]]
	if low.figure.size().GreaterThan(high.figure.size()) {
		low, high = high, low
	}
	t := low.figure.table
	if high.figure.table != t || high.figure.column != low.figure.column {
		return sound
	}
	// The range may be that of the rows which are left once some have been named, or that of some dates.
	named := t.namedIn(s, anyToken)
	namedEarlier := slices.ContainsFunc(s.text.tokens, func(found token) bool { return found.start < s.start && t.namesRow(found) })
	if namedEarlier || len(named) > 2 || len(named) > 0 && s.tokens[named[0]].kind == date {
		return sound
	}
	isEnd := func(found token, side int) bool {
		return slices.ContainsFunc(t.cellsStated(found), func(cell *figure) bool { return t.hasPlace(cell, ranking{side: side, first: 1, last: 1}, true) })
	}
	if !isEnd(low, -1) || !isEnd(high, 1) {
		return wrongRank
	}
	return sound
}
