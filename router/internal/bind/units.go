package bind

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/subjects"
)

// keepUnitsApart gives groups that are in several units no total. If they are to meet in any way, the
// worker is left to refuse them, since only the rows can tell whether their units differ.
func (p *part) keepUnitsApart(u uses) {
	name := p.family.Table().UnitColumn
	ofColumns := slices.ContainsFunc(p.reading.Measures, func(m subjects.Measure) bool { return m.Column != "" })
	if name != "" && p.groupsBy(name) && ofColumns {
		p.reading.Overlapping = p.reading.Overlapping || !u.compared
	}
}

// listUnits lists each figure with its row's unit.
func (p *part) listUnits() {
	unit := p.family.Column(p.family.Table().UnitColumn)
	if unit != nil && slices.ContainsFunc(p.reading.Columns, func(name string) bool { return meaning.IsFigure(p.family.Column(name)) }) {
		p.list(unit)
	}
}

// checkComparable refuses a test between two columns of a row that are not of one kind and unit.
func (p *part) checkComparable(a, b *subjects.ColumnCard) {
	sameKind := a.Type.Numeric() == b.Type.Numeric() && meaning.IsTime(a) == meaning.IsTime(b)
	if sameKind && meaning.IsTime(a) {
		sameKind = a.Time.Format == b.Time.Format
	}
	if !sameKind {
		p.ask("%s と %s は種類が違うため、比べられません。", "%s and %s hold different kinds of value, so they cannot be compared.", a.Name, b.Name)
	} else if scale := p.scaleBetween(a.Name, a.Unit, b.Name, b.Unit); !scale.IsZero() {
		p.ask("%s の単位は%s、%s の単位は%sのため、行ごとには比べられません。", "%s is in %s and %s in %s, so they cannot be compared row by row.", a.Name, a.Unit, b.Name, b.Unit)
	}
}

// scaleBetween returns what the second of two figures is multiplied by to be in the unit of the first, or
// zero if nothing need be. It refuses units that are unlike.
func (b *binder) scaleBetween(first, firstUnit, second, secondUnit string) decimal.Decimal {
	scale, alike := conversion(firstUnit, secondUnit)
	if !alike {
		b.ask("%s(%s)と %s(%s)は単位が違うため、比べられません。", "%s (%s) and %s (%s) are in unlike units, so they cannot be compared.",
			first, b.unitName(firstUnit), second, b.unitName(secondUnit))
	}
	return scale
}

func (b *binder) unitName(unit string) string {
	if unit == "" {
		return b.l.Pick("単位不明", "no known unit")
	}
	return unit
}

// conversion is scaleBetween without its refusal. A figure with no unit is like any that has no magnitude:
// it may well be in 円, but is seldom in 千円 without saying so.
func conversion(to, from string) (scale decimal.Decimal, alike bool) {
	a, b := meaning.UnitOf(to), meaning.UnitOf(from)
	switch sameScale := a.Scale.Equal(b.Scale); {
	case to == "" || from == "":
		return decimal.Decimal{}, sameScale
	case a.Base != b.Base:
		return decimal.Decimal{}, false
	case sameScale:
		return decimal.Decimal{}, true
	default:
		return b.Scale.DivRound(a.Scale, 20), true
	}
}
