package figurecheck

import "slices"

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
	case written == "or":
		restated := at(s.tokens, link-2).figure
		return restated != nil && restated.change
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
	mayBeGrowth := f.unit == "" && rateHeading.In(f.heading)
	unsigned := held < 0 && written == 0 && c.kind == quantity && !c.has(saysNegative) && (!c.callsChange(c.at) || said >= 0)
	switch {
	case f.ratio && c.reversed(f), f.trend*said < 0, written*held < 0, unsigned:
		return wrongDirection
	case f.isLevel() && said != 0 && c.isDestination() && f.table.isOnlyABase(f):
		return wrongOwner
	case c.callsChange(c.at) && (f.isLevel() && !mayBeGrowth || f.ratio && f.unit == percent):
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

func (t *table) comparesTwoPeriods() bool {
	return len(t.rows) == 2 || !slices.ContainsFunc(t.varying, axis.isDate)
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
	// In "growth slowed from 8% to 5%", the direction is not that of either figure.
	isEnd := c.base || c.isDestination()
	switch {
	case written*f.value.Sign() < 0, said*held < 0 && !isEnd:
		return wrongDirection
	case isEnd && said != 0 && (f.unit != percent || c.nearest(c.at, func(t token) bool { return t.figure.isLevel() }) >= 0):
		return wrongKind
	case said == 0 && written == 0 && c.callsLevel(f):
		return wrongKind
	case said == 0 && written == 0 && held < 0 && f.unit == percent && c.kind == quantity:
		return wrongDirection
	default:
		return sound
	}
}

// callsLevel reports whether a change is given as how much there is, as in "Sales were 80". It may
// take its verb from another clause, as in "followed by Osaka with 80".
func (c claim) callsLevel(f *figure) bool {
	ofChange := func(t token) bool {
		return hasDirection(t) || t.is(saysChange, saysFraction, saysBaseNext, saysBaseLast)
	}
	before := at(c.tokens, c.step(c.at, -1))
	stated := before.is(saysVerb, saysList) && c.text.written(before) != "(" || at(c.tokens, c.at-2).is(saysTotal)
	followsChange := slices.ContainsFunc(c.tokens[:c.at], func(t token) bool { return t.figure != nil && t.figure.change })
	switch {
	case c.beside(c.at, saysChange, saysNot):
		return false
	case f.unit != percent:
		return stated && !before.is(saysList) || c.base || !followsChange
	case stated && !followsChange && c.nearest(c.at, func(t token) bool { return t.labels[byMeasure] != nil || t.is(saysTotal) || t.figure.isLevel() }) >= 0:
		return !slices.ContainsFunc(c.tokens[:c.at], ofChange)
	default:
		return !slices.ContainsFunc(c.text.tokens, ofChange)
	}
}
