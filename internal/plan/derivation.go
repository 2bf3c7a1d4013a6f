package plan

import (
	"encoding/json"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/subjects"
)

// Derivation says how the merged figures of one or more parts become an answer's table. The parts
// have the same groups, and are joined on them. Its steps apply in the order of its fields.
type Derivation struct {
	// Parts is how many it draws on: the one that has it, and those right after that.
	Parts int `json:"parts"`
	// Bridges regroup some parts. The parts that they go through follow those of the figures.
	Bridges []Bridge `json:"bridges,omitempty"`
	// Roster says that the last of them only lists the groups, so that those without rows appear too.
	Roster bool `json:"roster,omitempty"`
	// Paired gives each group one row, with the figures of two periods side by side.
	Paired bool `json:"paired,omitempty"`
	// From, if set, is the first day to show. Earlier ones were fetched only for a window to look back on.
	From subjects.Date `json:"from,omitempty"`
	// Keys head the groups' columns. One that is "" keeps the name that the merge gives it.
	Keys []string `json:"keys,omitempty"`
	// Definitions say what the declared metrics among the figures are.
	Definitions []string `json:"definitions,omitempty"`
	// Figures each come after those that they are made of.
	Figures []Figure `json:"figures"`
	Keep    []Keep   `json:"keep,omitempty"`
	Order   []Sort   `json:"order,omitempty"`
	// Limit keeps the first rows, and any that tie with the last of them. It and Order hold inside each
	// group of the keys in Within.
	Limit  int   `json:"limit,omitempty"`
	Within []int `json:"within,omitempty"`
	// Shown are the figures that the table has, in order.
	Shown []int `json:"shown"`
}

// Bridge gives a part groups that its table lacks. The part has one more key than the answer, which is the
// first key of the part Through. That one's other keys take the places in Keys.
type Bridge struct {
	Part    int   `json:"part"`
	Through int   `json:"through"`
	Keys    []int `json:"keys,omitempty"`
	// Filters says that Through has only the values to keep.
	Filters bool `json:"filters,omitempty"`
	// Known, if set, is a part that has all the values. Any other leads to null, which passes those filters.
	Known int `json:"known,omitempty"`
}

// The operations that only a declared formula has.
const (
	OpPlus  subjects.Op = "plus"
	OpTimes subjects.Op = "times"
	// OpNumber is the figure's Scale, and OpFormula is Of multiplied by any Scale.
	OpNumber  subjects.Op = "number"
	OpFormula subjects.Op = "formula"
)

// Figure is a measure of a part or, if it has an Op, is derived from other figures.
type Figure struct {
	// Title heads its column. A measure that has none takes the one that the merge gives it.
	Title   string `json:"title,omitempty"`
	Part    int    `json:"part,omitempty"`
	Measure int    `json:"measure,omitempty"`
	// Adds says that the figures of several groups make a total. Zero says that a group without rows has 0.
	Adds bool `json:"adds,omitempty"`
	Zero bool `json:"zero,omitempty"`

	Op subjects.Op `json:"op,omitempty"`
	// Of and To are figures, and Within are keys, by index.
	Of     int   `json:"of,omitempty"`
	To     int   `json:"to,omitempty"`
	Within []int `json:"within,omitempty"`
	Window int   `json:"window,omitempty"`
	// Scale, if set, brings To into the magnitude of Of: it is 1000 where To is in 千円 and Of in 円.
	Scale decimal.Decimal `json:"scale,omitzero"`
	Unit  string          `json:"unit,omitempty"`
}

// Operand is a figure, or with Key one of the groups' keys, by index.
type Operand struct {
	Index int  `json:"index"`
	Key   bool `json:"key,omitempty"`
}

// Keep is a test that a row must pass.
type Keep struct {
	Operand
	Test   subjects.Test   `json:"test"`
	Values []subjects.Cell `json:"values,omitempty"`
	// Other is a figure to compare with in place of Values, once it is multiplied by any Scale.
	Other *int            `json:"other,omitempty"`
	Scale decimal.Decimal `json:"scale,omitzero"`
}

// Sort is one key of an order.
type Sort struct {
	Operand
	Descending bool `json:"descending,omitempty"`
}

// IsPlain reports whether each row is made of one group of one part, and of nothing else.
func (d Derivation) IsPlain() bool {
	return d.Parts == 1 && !slices.ContainsFunc(d.Figures, func(f Figure) bool { return f.Op != "" })
}

// Derived returns how a part's table is made. A part that no Query was bound to, such as one that a
// model planned, says all of that in its reading.
func (p Part) Derived() Derivation {
	if p.Derivation != nil {
		return *p.Derivation
	}
	r := *p.Reading
	d := Derivation{Parts: 1}
	for i, measure := range r.Measures {
		d.Figures = append(d.Figures, Figure{Measure: i, Adds: p.Adds(measure)})
		d.Shown = append(d.Shown, i)
	}
	if r.Share != nil {
		d.Shown = append(d.Shown, len(d.Figures))
		d.Figures = append(d.Figures, Figure{Op: subjects.OpShare, Title: "%", Unit: "%"})
		if len(r.Share.Of) > 0 {
			d.Keep = append(d.Keep, Keep{Operand: Operand{Key: true}, Test: subjects.In, Values: r.Share.Of})
		}
	}
	for _, t := range r.Thresholds {
		if r.Over == "" {
			d.Keep = append(d.Keep, KeepOf(t))
		}
	}
	if r.Rank != nil {
		d.Order = []Sort{{Operand{Index: r.Rank.Measure}, r.Rank.Descending}}
		d.Limit = r.Rank.Limit
		for key := range r.Rank.Within {
			d.Within = append(d.Within, key)
		}
	}
	d.Paired = len(r.Periods) == 2 && r.Rank == nil && len(d.Keep) == 0 && !slices.ContainsFunc(r.By, Timed)
	return d
}

// Adds reports whether the figures that a measure gives for the part's groups make a total.
func (p Part) Adds(measure subjects.Measure) bool {
	r := p.Reading
	counted := measure.Op == subjects.OpSum || measure.Op == subjects.OpCount
	overDates := p.Balance && slices.ContainsFunc(r.By, Timed)
	return counted && (r.Over == "" || r.Over == subjects.OpSum) && !overDates && !r.Overlapping
}

// KeepOf is the test that a threshold makes of a measure.
func KeepOf(t subjects.Threshold) Keep {
	return Keep{Operand: Operand{Index: t.Measure}, Test: t.Test, Values: []subjects.Cell{subjects.Number(t.Value.String())}}
}

// Threshold returns a test as a source can apply it, if it compares one figure with one number.
func (k Keep) Threshold() (subjects.Threshold, bool) {
	if k.Key || len(k.Values) != 1 || k.Test == subjects.In || k.Test == subjects.NotIn {
		return subjects.Threshold{}, false
	}
	return subjects.Threshold{Measure: k.Index, Test: k.Test, Value: json.Number(k.Values[0].String())}, true
}

// Passes reports whether a figure passes a test against the Values, which are numbers.
func (k Keep) Passes(figure decimal.Decimal) bool {
	orders := make([]int, len(k.Values))
	for i, value := range k.Values {
		orders[i] = figure.Cmp(NumberOf(value).Decimal)
	}
	return Holds(k.Test, orders...)
}

// Holds reports whether a test holds of a value that is there, given how it compares with each of the test's own.
func Holds(test subjects.Test, orders ...int) bool {
	switch test {
	case subjects.In:
		return slices.Contains(orders, 0)
	case subjects.NotIn:
		return !slices.Contains(orders, 0)
	case subjects.Above:
		return orders[0] > 0
	case subjects.AtLeast:
		return orders[0] >= 0
	case subjects.Below:
		return orders[0] < 0
	case subjects.AtMost:
		return orders[0] <= 0
	default:
		return test == subjects.NotEmpty
	}
}

// maxExponent keeps a number such as 1e999999999 from being written out.
const maxExponent = 400

// NumberOf returns a cell's number, if it has one that can be computed with.
func NumberOf(cell subjects.Cell) decimal.NullDecimal {
	if !cell.IsNumber() {
		return decimal.NullDecimal{}
	}
	value, err := decimal.NewFromString(cell.String())
	if err != nil || max(value.Exponent(), -value.Exponent()) > maxExponent {
		return decimal.NullDecimal{}
	}
	return decimal.NewNullDecimal(value)
}

// grainsByLength has the shortest first.
var grainsByLength = []subjects.Grain{
	subjects.Day, subjects.Week, subjects.Month, subjects.Quarter, subjects.FiscalQuarter, subjects.Year, subjects.FiscalYear,
}

// TimeAxis returns the index of the group along which time runs, or -1. Of several it is the finest.
func TimeAxis(groups []subjects.Group) int {
	for _, grain := range grainsByLength {
		if axis := slices.IndexFunc(groups, func(group subjects.Group) bool { return group.Grain == grain }); axis >= 0 {
			return axis
		}
	}
	return -1
}
