package bind

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// Covers reports whether the table of one Query has all that the table of another has: the same rows, and each
// of its figures. They may spell their names differently, and the first may show more.
func Covers(q, other subjects.Query, in Input) bool {
	own, refusal := Bind(q, in)
	others, otherRefusal := Bind(other, in)
	return refusal == nil && otherRefusal == nil && slices.EqualFunc(own, others, func(a, b Binding) bool {
		return outlineOf(a).covers(outlineOf(b))
	})
}

// outline is what a Binding computes, written so that equal work reads the same.
type outline struct {
	// rows says which rows the table has, and order how they are sorted.
	rows, order string
	columns     []string
}

func (o outline) covers(other outline) bool {
	lacks := func(column string) bool { return !slices.Contains(o.columns, column) }
	return o.rows == other.rows && (o.order == other.order || other.order == "") && !slices.ContainsFunc(other.columns, lacks)
}

func outlineOf(b Binding) outline {
	first := b.Parts[0]
	d := first.Derivation
	if d == nil {
		return outlineOfList(first)
	}
	var o outline
	// A key that tells namesakes apart is one more column, and makes no other rows.
	groups, keys := namedGroups(first, first.Reading.By[:len(b.Query.By)])
	operand := func(of plan.Operand) string {
		if of.Key {
			return encoded(first.Reading.By[of.Index])
		}
		return b.figureOutline(of.Index)
	}
	tests := slices.Clone(groups)
	for _, keep := range d.Keep {
		test := fmt.Sprint(operand(keep.Operand), keep.Test, sortedTexts(keep.Values))
		if keep.Other != nil {
			test += b.figureOutline(*keep.Other)
		}
		tests = append(tests, test)
	}
	for _, order := range d.Order {
		o.order += fmt.Sprint(operand(order.Operand), order.Descending)
	}
	if d.Limit > 0 {
		tests = append(tests, fmt.Sprint(o.order, d.Limit, b.groupsAt(d.Within)))
	}
	slices.Sort(tests)
	o.rows, o.columns = strings.Join(tests, "\n"), keys
	for _, shown := range d.Shown {
		// A comparison shows each change anyway.
		op := d.Figures[shown].Op
		if first.Reading.Compare && (op == subjects.OpChange || op == subjects.OpGrowth) {
			shown = d.Figures[shown].Of
		}
		o.columns = append(o.columns, b.figureOutline(shown))
	}
	if first.Reading.Compare {
		o.columns = append(o.columns, "difference")
	}
	return o
}

func outlineOfList(p Part) outline {
	o := outline{rows: rowsOutline(p) + fmt.Sprint(p.Reading.Distinct), columns: p.Reading.Columns}
	if rank := p.Reading.Rank; rank != nil {
		o.order = encoded(rank)
		if rank.Limit > 0 {
			o.rows += o.order
		}
	}
	return o
}

// namedGroups parts the groups into those that name things, and the keys that stand beside such a name.
func namedGroups(p Part, by []subjects.Group) (groups, keys []string) {
	wide := meaning.Joined(p.Sources[0].Source)
	for _, group := range by {
		hop, own := wide.Origin(group.Column)
		isKey := hop >= 0 && own != wide.Hops[hop].Table.NameColumn && slices.Contains(wide.Hops[hop].Keys, own)
		if isKey && slices.Contains(by, subjects.Group{Column: wide.Hops[hop].Borrowed(wide.Hops[hop].Table.NameColumn)}) {
			keys = append(keys, encoded(group))
		} else {
			groups = append(groups, encoded(group))
		}
	}
	return groups, keys
}

func (b Binding) groupsAt(places []int) []string {
	var by []subjects.Group
	for _, place := range places {
		by = append(by, b.Parts[0].Reading.By[place])
	}
	groups, _ := namedGroups(b.Parts[0], by)
	slices.Sort(groups)
	return groups
}

func (b Binding) figureOutline(index int) string {
	figure := b.Parts[0].Derivation.Figures[index]
	switch figure.Op {
	case "":
		p := b.Parts[figure.Part]
		r := p.Reading
		text := rowsOutline(p) + encoded(r.Measures[figure.Measure])
		if r.Over != "" {
			per, _ := namedGroups(p, r.Per)
			text += fmt.Sprint(r.Over, per, encoded(r.Thresholds))
		}
		return text
	case plan.OpNumber:
		return figure.Scale.String()
	case subjects.OpRatio, subjects.OpPercentage, subjects.OpDifference, plan.OpPlus, plan.OpTimes:
		return fmt.Sprint(figure.Op, "(", b.figureOutline(figure.Of), b.figureOutline(figure.To), ")")
	default:
		return fmt.Sprint(figure.Op, "(", b.figureOutline(figure.Of), b.groupsAt(figure.Within), figure.Window, ")")
	}
}

// rowsOutline says which rows of which sources a part reads.
func rowsOutline(p Part) string {
	r := p.Reading
	facts := []string{r.DateColumn, fmt.Sprint(r.Latest)}
	for _, source := range slices.Concat(p.Lanes...) {
		facts = append(facts, source.Name())
	}
	for _, filter := range r.Filters {
		facts = append(facts, fmt.Sprint(filter.Column, filter.Test, sortedTexts(filter.Values), filter.Other))
	}
	for _, related := range r.Related {
		facts = append(facts, encoded(related))
	}
	for _, period := range r.Periods {
		facts = append(facts, fmt.Sprint(period.From, "/", period.To))
	}
	slices.Sort(facts)
	return strings.Join(facts, ";")
}

func sortedTexts(cells []subjects.Cell) []string {
	return slices.Sorted(slices.Values(query.Texts(cells)))
}

func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
