package figurecheck

import "slices"

// owner is whom a sentence gives a figure to, on one axis.
type owner struct {
	// names has several where the words allow any of them, and none where they leave it open.
	names []string
	// direct says that the names stand in the figure's clause for its sake, and are not left over from another figure.
	direct bool
}

// group is the indexes of names that are listed together.
type group []int

func (g group) last() int { return g[len(g)-1] }

// groups returns the lists of the tokens that pass a test. A name that is repeated in brackets counts once.
func (s *sentence) groups(test func(token) bool) []group {
	var all []group
	for i, found := range s.tokens {
		last := len(all) - 1
		switch {
		case !test(found):
		case last >= 0 && s.step(all[last].last()+1, 1) == i && s.joinsNames(all[last].last()+1):
			all[last] = append(all[last], i)
		default:
			all = append(all, group{i})
		}
	}
	return all
}

func (s *sentence) namesOf(g group, on axis) []string {
	named := labels{}
	for _, i := range g {
		named.add(on, s.tokens[i].labels[on]...)
	}
	return named[on]
}

// isAmount tells the figures that names belong to from a count such as the 3 of "the top 3".
func (t token) isAmount() bool {
	return t.isFigure() && (t.figure == nil || t.figure.origin != ofCount)
}

// owner finds whom the i-th token is said of, on one axis.
func (s *sentence) owner(i int, on axis) owner {
	groups := s.groups(func(t token) bool { return t.isName() && t.labels[on] != nil })
	if len(groups) == 0 {
		return s.carried(i, on)
	}
	if paired := s.paired(i, groups); paired != nil {
		return owner{s.namesOf(paired, on), true}
	}
	next := slices.IndexFunc(groups, func(g group) bool { return g[0] > i })
	before, after := groups, group(nil)
	if next >= 0 {
		before, after = groups[:next], groups[next]
	}
	if after != nil && s.attached(i, after[0], on) {
		return owner{s.namesOf(after, on), true}
	}
	found := s.ownerBefore(i, before, on)
	if found.direct || after == nil || s.tokens[after[0]].base || s.between(i, after[0], token.isAmount) || s.tokens[i].base {
		return found
	}
	// A later name is the figure's if it has none of its own, as in "At 80, Tokyo leads".
	sameClause := s.tokens[after[0]].clause == s.tokens[i].clause
	if found.names != nil && s.between(i, after[0], func(t token) bool { return t.is(saysList) }) {
		return found
	}
	hasItsOwn := slices.ContainsFunc(s.tokens[after[0]:], func(t token) bool { return t.isAmount() && t.clause == s.tokens[after[0]].clause })
	opens := len(before) == 0 && s.tokens[after[0]].clause == s.tokens[i].clause+1 && !s.between(i, after[0], func(t token) bool { return t.is(saysNext) })
	if !hasItsOwn && on != byMeasure && (sameClause || opens && !on.isDate()) {
		return owner{s.namesOf(after, on), sameClause}
	}
	return found
}

// ownerBefore finds the owner among the names that come before the i-th token.
func (s *sentence) ownerBefore(i int, groups []group, on axis) owner {
	if len(groups) == 0 {
		return owner{}
	}
	g, found := groups[len(groups)-1], s.tokens[i]
	named := s.tokens[g.last()]
	fresh := !s.between(g.last(), i, token.isAmount) && !s.isTaken(g[0], on)
	direct := fresh && named.clause == found.clause
	adjoins := fresh && !s.between(g.last(), i, func(t token) bool {
		return !t.is(saysLink, saysFiller, saysAbout, saysVerb) && !t.isName() || on == byMeasure && named.base && !t.is(saysFiller) && !s.isPossessive(t)
	})
	inItsPhrase := adjoins && (found.base || on == byMeasure)
	switch {
	case named.base && !inItsPhrase:
		// "Tokyo is ahead of Osaka with 80" may be of either.
		subject := s.ownerBefore(i, groups[:len(groups)-1], on)
		if subject.names != nil && direct || !fresh && !on.isDate() && on != byMeasure {
			return owner{names: slices.Concat(subject.names, s.namesOf(g, on))}
		}
		return owner{names: subject.names}
	case adjoins && direct && named.base == found.base:
	case (on.isDate() || on == byMeasure) && (found.base || s.nearest(i, namesAnotherDate) >= 0):
		return owner{}
	case fresh:
	case s.movesOn(i, g.last()), on.isDate() && s.nearest(i, func(t token) bool { return t.kind == date && t.labels[on] == nil }) >= 0:
		return owner{}
	}
	return owner{s.namesOf(g, on), direct}
}

// namesAnotherDate tells "a year earlier" from "year on year".
func namesAnotherDate(t token) bool { return t.is(saysRelative) && !t.is(saysChange) }

func (s *sentence) isPossessive(t token) bool {
	return slices.Contains([]string{"of", "の"}, s.text.written(t))
}

// movesOn reports whether the words since a name have turned to another row, which they need not name.
func (s *sentence) movesOn(i, since int) bool {
	turns := func(t token) bool {
		return t.extreme() != 0 || t.is(saysNext, saysExcept, saysRange, saysPlace, saysSome)
	}
	return s.tokens[since].clause != s.tokens[i].clause && s.nearest(i, turns) >= 0
}

// attached reports whether the name at j hangs on the figure at i, as in "80 in March", "80 (March)" and "80 orders".
func (s *sentence) attached(i, j int, on axis) bool {
	if s.tokens[j].base && !s.tokens[i].base && (on.isDate() || on == byMeasure) {
		return false
	}
	leadsOn := func(t token) bool {
		return t.isName() || t.is(saysWhose, saysFiller) || (t.kind == other || t.is(saysVerb)) && !s.japanese
	}
	if j-i > 7 || s.between(i, j, func(t token) bool { return !leadsOn(t) }) {
		return false
	}
	// In "80 on a budget of 90", the name has a figure of its own.
	if !s.japanese && on == byMeasure && s.isPossessive(at(s.tokens, j+1)) && at(s.tokens, s.step(j+1, 1)).isFigure() {
		return false
	}
	link := s.tokens[s.step(j, -1)]
	if s.text.written(link) == "(" {
		return s.text.written(at(s.tokens, j+1)) == ")"
	}
	return link.is(saysWhose) || j == i+1 && on == byMeasure && !s.japanese
}

// isTaken reports whether the name at j hangs on an earlier figure.
func (s *sentence) isTaken(j int, on axis) bool {
	for i := j - 1; i >= 0; i-- {
		if s.tokens[i].isAmount() {
			return s.attached(i, j, on)
		}
	}
	return false
}

// listedFigures returns the figures that the i-th is listed with, itself among them.
func (s *sentence) listedFigures(i int) group {
	list := group{i}
	for _, direction := range []int{-1, 1} {
		for j := i; at(s.tokens, j+direction).is(saysList) && at(s.tokens, s.step(j+direction, direction)).isFigure(); {
			j = s.step(j+direction, direction)
			list = append(list, j)
		}
	}
	slices.Sort(list)
	return list
}

// paired reads "A and B had 1 and 2", where a list of names goes with a list of figures.
func (s *sentence) paired(i int, groups []group) group {
	figures := s.listedFigures(i)
	for _, g := range groups {
		apart := s.between(g.last(), figures[0], token.isAmount)
		if g[0] > i {
			apart = s.between(figures.last(), g[0], token.isAmount)
		}
		if len(figures) > 1 && len(g) == len(figures) && !apart {
			return group{g[slices.Index(figures, i)]}
		}
	}
	return nil
}

// carried returns what "it" stands for: a name of the sentence before.
func (s *sentence) carried(i int, on axis) owner {
	if figures := s.listedFigures(i); s.previous != nil && len(figures) > 1 {
		// "They hold 1 and 2" goes with the list in that sentence.
		lists := s.previous.groups(func(t token) bool { return t.isName() && t.labels[on] != nil })
		if len(lists) == 1 && len(lists[0]) == len(figures) && on.isColumn() {
			return owner{names: s.previous.tokens[lists[0][slices.Index(figures, i)]].labels[on]}
		}
	}
	if s.previous == nil || on == byMeasure || !at(s.tokens, 0).is(saysRefersBack) || s.tokens[i].base || s.beside(i, saysRelative) && on.isDate() {
		return owner{}
	}
	named := labels{}
	for _, found := range s.previous.tokens {
		if found.isName() && !found.base {
			named.add(on, found.labels[on]...)
		}
	}
	return owner{names: named[on]}
}
