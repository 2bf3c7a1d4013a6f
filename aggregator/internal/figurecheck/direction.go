package figurecheck

import (
	"slices"
	"strconv"

	"github.com/yoriai/yoriai/internal/lexicon"
)

// mostComparisons bounds the work on a sentence that compares every row of a large table.
const mostComparisons = 100

func hasDirection(t token) bool { return t.direction() != 0 }

// directionOf returns the direction that the words give the i-th token: +1, -1 or 0.
func (s *sentence) directionOf(i int) int {
	if s.beside(i, saysNot) {
		return 0
	}
	if next := at(s.tokens, s.step(i, 1)); next.is(saysAfterChange) {
		return next.direction()
	}
	return at(s.tokens, s.nearest(i, hasDirection)).direction()
}

// callsChange reports whether the i-th token is given as the size of a change: "rose by 80", "80 higher", 80円増.
func (s *sentence) callsChange(i int) bool {
	link, after := s.step(i, -1), s.step(i, 1)
	if s.text.written(at(s.tokens, after)) == "の" {
		after++
	}
	before, noun := at(s.tokens, link), at(s.tokens, link-1)
	switch written := s.text.written(before); {
	case at(s.tokens, after).is(saysAfterChange):
		return true
	case before.is(saysBy):
		return s.nearest(i, hasDirection) >= 0
	case written == "of" || written == "は" || written == "が":
		return noun.is(saysChange) || hasDirection(noun) && !noun.is(saysCompares) && !isTarget(s.text.written(noun))
	default:
		return !s.japanese && hasDirection(before) && !before.is(saysCompares, saysOfTarget)
	}
}

// reversed reports whether the claim compares f's base with f's own row or date, and not the other way round.
func (c claim) reversed(f *figure) bool {
	for on, base := range f.base {
		if overlap(base, f.labels[on]) {
			continue
		}
		isOwn := func(t token) bool { return t.isName() && overlap(t.labels[on], f.labels[on]) }
		isBase := func(t token) bool { return t.isName() && overlap(t.labels[on], base) }
		if f.ratio && c.japanese && c.isPossessive(at(c.tokens, c.at-1)) && isOwn(at(c.tokens, c.at-2)) {
			// 東京の1.5倍 is taken against 東京.
			return true
		}
		if named := c.nearest(c.at, func(t token) bool { return t.base && (isOwn(t) || isBase(t)) }); named >= 0 {
			return isOwn(c.tokens[named])
		}
		if said := c.owner(c.at, on); said.direct && !overlap(said.names, f.labels[on]) && overlap(said.names, base) {
			return c.beside(c.at, saysCompares) && on != byMeasure
		}
	}
	return false
}

// judgeSign checks a figure's sign, and that a change and a level are not taken for each other.
func (c claim) judgeSign(f *figure) reason {
	written, held, said := c.amount.sign, f.value.Sign(), c.directionOf(c.at)
	if f.change {
		return c.judgeChange(f, said)
	}
	unsigned := held < 0 && written == 0 && c.kind == quantity && !c.has(saysNegative) && (!c.callsChange(c.at) || said >= 0)
	switch {
	case f.ratio && c.reversed(f), f.trend*said < 0, written*held < 0, unsigned:
		return wrongDirection
	case f.isLevel() && said != 0 && c.isDestination() && f.table.isOnlyABase(f):
		return wrongOwner
	case c.callsChange(c.at) && (f.isLevel() && !(f.unit == "" && rateHeading.In(f.heading)) || f.ratio && f.unit == percent):
		return wrongKind
	default:
		return sound
	}
}

// isDestination reports whether the claim is where a change ends: "to 80", or 80円に.
func (c claim) isDestination() bool {
	if c.japanese {
		return at(c.tokens, c.at+1).is(saysTo)
	}
	return at(c.tokens, c.step(c.at, -1)).is(saysTo)
}

// isOnlyABase reports whether the table's changes all lead away from the date of f.
func (t *table) isOnlyABase(f *figure) bool {
	leadsFrom := func(change *figure) bool { return change.change && change.base.moment() == f.labels.moment() }
	leadsTo := func(change *figure) bool { return change.change && change.labels.moment() == f.labels.moment() }
	return slices.ContainsFunc(t.figures, leadsFrom) && !slices.ContainsFunc(t.figures, leadsTo)
}

func (c claim) judgeChange(f *figure, said int) reason {
	written, held := c.amount.sign, f.size().Sign()
	if c.reversed(f) && said != 0 {
		// A percentage has one base, so it cannot be turned round.
		if f.unit == percent {
			return wrongDirection
		}
		held = -held
	}
	isEnd := c.base || c.isDestination()
	// "Sales were 80" gives a level. Elsewhere the figure may take its verb from another clause, as in "followed by Osaka with 80".
	asLevel := at(c.tokens, c.step(c.at, -1)).is(saysVerb) && c.text.written(at(c.tokens, c.at-1)) != "("
	asChange := said != 0 || written != 0 || c.beside(c.at, saysChange, saysNot) ||
		!asLevel && !c.base && slices.ContainsFunc(c.tokens[:c.at], func(t token) bool { return t.figure != nil && t.figure.change })
	switch {
	case written*f.value.Sign() < 0, said*held < 0 && !isEnd:
		return wrongDirection
	case f.unit != percent && (!asChange || isEnd && said != 0):
		return wrongKind
	case !asChange && !slices.ContainsFunc(c.text.tokens, func(t token) bool {
		return hasDirection(t) || t.is(saysChange, saysFraction, saysBaseNext, saysBaseLast)
	}):
		return wrongKind
	case said == 0 && written == 0 && held < 0 && f.unit == percent && c.kind == quantity:
		return wrongDirection
	default:
		return sound
	}
}

// judgeDirection checks the word at i, such as "rose" or "below", against the figures that it speaks of.
// The word passes if any reading of the sentence bears it out, or if there is nothing to hold it to.
func (e *evidence) judgeDirection(s *sentence, i int) reason {
	said := s.tokens[i].direction()
	// "We gained 80 customers" states a figure, and no change of it.
	statesLevel := s.tokens[i].is(saysCompares) && !s.japanese && at(s.tokens, i+1).figure.isLevel() && !at(s.tokens, i+1).base
	if s.beside(i, saysNot) || statesLevel {
		return sound
	}
	base := s.baseOf(i)
	if from, to := s.pairAt(i, base); to != nil {
		backwards := !s.tokens[i].is(saysCompares) && from.labels.moment() > to.labels.moment()
		if backwards || said*to.size().Cmp(from.size()) < 0 {
			return wrongDirection
		}
		return sound
	}
	if said != 0 && e.hasNoChange() && (!s.tokens[i].is(saysCompares, saysOfTarget) || s.beside(i, saysRelative)) &&
		!lexicon.Mentions(e.literal.String(), s.text.written(s.tokens[i])) {
		return wrongDirection
	}
	if said == 0 || s.beside(i, saysHighest, saysLowest) || s.nearest(i, func(t token) bool { return t.figure != nil && t.figure.change }) >= 0 {
		return sound
	}
	for _, t := range e.tables {
		for _, subject := range t.subjectsOf(s, i) {
			signs := t.signs(s, i, base, subject)
			everyRow := len(subject) == 0 && s.speaksOfAll(i, t)
			if len(signs) > 0 && !slices.Contains(signs, said) || everyRow && slices.Contains(signs, -said) {
				return wrongDirection
			}
		}
	}
	return sound
}

// hasNoChange reports whether the sources are tables of one period each, in which nothing can have risen or fallen.
func (e *evidence) hasNoChange() bool {
	compares := func(t *table) bool {
		return t.hasID || slices.ContainsFunc(t.figures, func(f *figure) bool {
			return f.change || f.labels[byPeriod] != nil || f.labels.moment() != t.figures[0].labels.moment()
		})
	}
	return len(e.sources) == 1 && len(e.tables) == 1 && !e.translates && !compares(e.tables[0])
}

// speaksOfAll reports whether the word at i is said of every row. "All three" may be fewer, and so may "steadily after March".
func (s *sentence) speaksOfAll(i int, t *table) bool {
	countsFewer := func(count token) bool {
		return count.kind == quantity && !count.isAmount() && int(count.amount.value.IntPart()) < len(t.rows)
	}
	startsLater := func(named token) bool { return named.kind == date && (named.base || named.start < s.tokens[i].start) }
	return s.beside(i, saysAll) && !s.has(saysExcept, saysSubset) && s.nearest(i, countsFewer) < 0 && t.namedIn(s, startsLater) == nil
}

// judgeInterval checks that a phrase such as "a year earlier" spans what some change of the results does.
func (e *evidence) judgeInterval(word token) reason {
	months, _ := strconv.Atoi(word.traits["months"])
	fault := sound
	for _, f := range e.figures {
		if !f.change || f.unwritten || f.base[year] == nil || f.base[quarter] != nil || f.base[day] != nil {
			continue
		}
		if f.labels.months()-f.base.months() == months {
			return sound
		}
		fault = unknownDate
	}
	return fault
}

// baseOf returns the phrase that the word at i compares with.
func (s *sentence) baseOf(i int) []token {
	isBase := func(t token) bool { return t.base }
	first := s.nearest(i, func(t token) bool { return t.base && t.figure.isLevel() })
	if first < 0 {
		first = s.nearest(i, isBase)
	}
	if s.tokens[i].is(saysBaseNext) || s.tokens[i].is(saysBaseLast) {
		first = i + s.tokens[i].polarity(saysBaseNext, saysBaseLast)
	} else if earlier := s.inClause(s.tokens[i].clause-1, isBase); first < 0 && earlier != nil && s.inClause(s.tokens[i].clause-1, hasDirection) == nil {
		first = earlier[len(earlier)-1]
	}
	if !at(s.tokens, first).base {
		return nil
	}
	last := first
	for at(s.tokens, first-1).base {
		first--
	}
	for at(s.tokens, last+1).base {
		last++
	}
	return s.tokens[first : last+1]
}

// pairAt returns the two figures of "rose from A to B" or "B, above A". B is the figure that is most
// like A, and of those the nearest. It is nil if the sentence does not give both.
func (s *sentence) pairAt(i int, base []token) (from, to *figure) {
	given := slices.IndexFunc(base, func(t token) bool { return t.figure.isLevel() })
	if given < 0 {
		return nil, nil
	}
	from = base[given].figure
	best := 0
	for j, found := range s.tokens {
		f := found.figure
		if found.base || !f.isLevel() || f.unit != from.unit {
			continue
		}
		// What follows "ahead of Osaka (95)" is more of the same list.
		if j > i && s.tokens[i].is(saysBaseNext) && f.row != from.row {
			continue
		}
		cost := distance(i, j)
		if f.origin != from.origin || f.row != from.row && f.column != from.column {
			cost += len(s.tokens)
		}
		if found.clause != s.tokens[i].clause || f.row != from.row && len(from.table.heads) > 2 {
			cost += len(s.tokens) / 2
		}
		if to == nil || cost < best {
			to, best = f, cost
		}
	}
	if to != nil && isTarget(to.heading) && s.tokens[i].is(saysOfTarget) {
		return to, from
	}
	return from, to
}

// namedIn returns the indexes of the tokens that pass a test and name one of the table's rows.
func (t *table) namedIn(s *sentence, test func(token) bool) []int {
	var found []int
	for i, named := range s.tokens {
		if t.namesRow(named) && test(named) {
			found = append(found, i)
		}
	}
	return found
}

func (t *table) namesRow(named token) bool {
	return named.isName() && slices.ContainsFunc(t.varying, func(on axis) bool { return named.labels[on] != nil })
}

// subjectsOf returns the labels of each row that the word at i is said of. One without labels is the table as a whole.
func (t *table) subjectsOf(s *sentence, i int) []labels {
	var subjects []labels
	clause := s.tokens[i].clause
	several := len(s.inClause(clause, hasDirection)) > 1
	for _, j := range t.namedIn(s, func(named token) bool { return named.clause == clause && !named.base }) {
		listedAsBase := j > i && s.tokens[i].is(saysBaseNext) && slices.ContainsFunc(s.baseOf(i), t.namesRow)
		if listedAsBase || s.beside(i, saysExcept) || several && j != s.nearest(i, t.namesRow) {
			continue
		}
		// The first of "March to May" is where the change starts.
		if !at(s.tokens, j+1).is(saysSpan) || !s.joinsNames(j+1) {
			subjects = append(subjects, t.rowNamed(s, j))
		}
	}
	if subjects != nil {
		return subjects
	}
	if s.beside(i, saysEach) && s.nearest(i, token.isFigure) < 0 {
		for _, j := range t.namedIn(s, func(named token) bool { return named.clause == clause-1 && !named.base && named.kind != date }) {
			subjects = append(subjects, t.rowNamed(s, j))
		}
	}
	if subjects != nil {
		return subjects
	}
	if s.beside(i, saysSome, saysExcept, saysAll) || s.nearest(i, func(t token) bool { return t.isFigure() && !t.isAmount() }) >= 0 {
		return []labels{{}}
	}
	if cell := s.nearest(i, func(t token) bool { return t.figure.isLevel() && t.figure.origin == ofCell }); cell >= 0 {
		return []labels{s.tokens[cell].figure.labels}
	}
	earlier := t.namedIn(s, func(named token) bool { return named.clause < clause && !named.base })
	if earlier != nil && !s.beside(i, saysTotal, saysWhole) && s.tokens[earlier[len(earlier)-1]].kind != date {
		return []labels{t.rowNamed(s, earlier[len(earlier)-1])}
	}
	return []labels{nil}
}

// rowNamed returns the labels of the name at j, with those that the sentence gives it on the table's other axes.
func (t *table) rowNamed(s *sentence, j int) labels {
	row := labels{}
	for _, on := range t.varying {
		if row.add(on, s.tokens[j].labels[on]...); row[on] == nil {
			row.add(on, s.owner(j, on).names...)
		}
	}
	return row
}

// signs returns the directions that the table has for a subject, against what the word at i compares it
// with. A nil subject is the table's total if it has one, and an empty one is any of its rows.
func (t *table) signs(s *sentence, i int, base []token, subject labels) []int {
	word, against := s.tokens[i], labels{}
	ofTarget := word.is(saysOfTarget)
	for _, found := range base {
		ofTarget = ofTarget || found.is(saysTarget) || found.amount.isAll()
		if found.isName() {
			against.merge(found.labels)
		}
	}
	delete(against, byMeasure)
	measures := s.owner(i, byMeasure).names
	var rows, totals []int
	for _, f := range t.figures {
		var signs []int
		switch {
		case !f.labels.agree(subject) || measures != nil && !ofTarget && !f.labels.agree(labels{byMeasure: measures}):
		case ofTarget:
			if sign := t.againstTarget(f); sign != 0 {
				signs = []int{sign}
			}
		case len(against) > 0 && len(rows) < mostComparisons:
			signs = t.compare(f, against)
		case len(against) > 0:
		case f.change && (!word.is(saysCompares) || s.beside(i, saysRelative) || base == nil && len(t.rows) == 2):
			signs = []int{f.size().Sign()}
		case f.isLevel() && len(subject) > 0 && len(t.rows) == 2 && base == nil && word.is(saysCompares):
			signs = t.compare(f, t.rows[1-f.row])
		}
		if f.origin == ofFact && (len(subject) == 0 || f.labels.has(subject)) {
			totals = append(totals, signs...)
		} else if f.origin == ofCell {
			rows = append(rows, signs...)
		}
	}
	if subject == nil && totals != nil || rows == nil {
		return totals
	}
	return rows
}

// compare returns how f compares with each figure that is like it, but for having the labels of against.
func (t *table) compare(f *figure, against labels) []int {
	var signs []int
	if !f.isLevel() || f.labels.agree(against) {
		return nil
	}
	wanted := f.labels.with(against)
	for _, other := range t.figures {
		if other.isLevel() && other.origin == f.origin && other.heading == f.heading && other.labels.agree(wanted) {
			signs = append(signs, f.size().Cmp(other.size()))
		}
	}
	return signs
}
