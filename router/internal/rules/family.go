package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// Source is one table of one agent.
type Source struct {
	Card  *subjects.Card
	Table *subjects.TableCard
	// wide is set where Table has columns of other tables too.
	wide *plan.Wide
}

// family is the tables that have the same columns, such as one for each year. A question is read
// against all of them at once, so that a value that only one year has is known to all.
type family struct {
	sources []Source
	columns []*subjects.ColumnCard
}

func families(cards []subjects.Card) []*family {
	var all []*family
	byShape := map[string]*family{}
	for c := range cards {
		for t := range cards[c].Tables {
			source := Source{Card: &cards[c], Table: &cards[c].Tables[t]}
			shape := shapeOf(source.Table)
			if byShape[shape] == nil {
				byShape[shape] = &family{}
				all = append(all, byShape[shape])
			}
			byShape[shape].add(source)
		}
	}
	return all
}

func shapeOf(table *subjects.TableCard) string {
	columns := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = column.Name + "\x00" + string(column.Role) + "\x00" + column.Unit
		if column.Time != nil {
			columns[i] += string(column.Time.Grain)
		}
	}
	slices.Sort(columns)
	return strings.Join(columns, "\x00")
}

func (f *family) add(source Source) {
	f.sources = append(f.sources, source)
	for _, column := range source.Table.Columns {
		if known := f.column(column.Name); known != nil {
			// A value that each table holds once may still be in both.
			known.Unique = known.Unique && column.Unique && source.Table.DateColumn == ""
			known.Suspect = cmp.Or(known.Suspect, column.Suspect)
			known.Magnitudes = known.Magnitudes || column.Magnitudes
			known.MoreValues = known.MoreValues || column.MoreValues
			known.Totals = append(slices.Clip(known.Totals), column.Totals...)
			known.Overlaps = append(slices.Clip(known.Overlaps), column.Overlaps...)
			known.OfTotals = append(slices.Clip(known.OfTotals), column.OfTotals...)
			known.Values = append(slices.Clip(known.Values), column.Values...)
		} else {
			f.columns = append(f.columns, &column)
		}
	}
}

func (f *family) column(name string) *subjects.ColumnCard {
	if i := slices.IndexFunc(f.columns, func(c *subjects.ColumnCard) bool { return c.Name == name }); i >= 0 {
		return f.columns[i]
	}
	return nil
}

func (f *family) where(keep func(*subjects.ColumnCard) bool) []*subjects.ColumnCard {
	return slices.DeleteFunc(slices.Clone(f.columns), func(c *subjects.ColumnCard) bool { return !keep(c) })
}

func (f *family) table() *subjects.TableCard { return f.sources[0].Table }

// dated reports whether a period can mean anything here.
func (f *family) dated() bool {
	return len(f.where(isTime)) > 0 || slices.ContainsFunc(f.sources, func(s Source) bool { return !dates.IsOpen(s.Card.Period) })
}

// about returns the one figure that a word such as "oldest" can be about, or nil.
func (f *family) about(name string) *subjects.ColumnCard {
	return only(f.where(func(c *subjects.ColumnCard) bool {
		words := append(strings.Fields(lang.Spoken(c.Name)), lang.Spoken(c.Name))
		return isFigure(c) && slices.ContainsFunc(words, func(w string) bool { return conceptOf(w) == glossary[name] })
	}))
}

// hasEveryPrefecture reports whether the rows add up to all of Japan.
func (f *family) hasEveryPrefecture() bool {
	return slices.ContainsFunc(f.columns, func(c *subjects.ColumnCard) bool {
		seen := map[*place]bool{}
		for _, value := range c.Values {
			if p := places[strings.ToLower(value)]; p != nil && p.prefecture {
				seen[p] = true
			}
		}
		return len(seen) == prefectureCount
	})
}

func only[T any](items []*T) *T {
	if len(items) == 1 {
		return items[0]
	}
	return nil
}

func isTime(c *subjects.ColumnCard) bool { return c.Time != nil }

func isLabel(c *subjects.ColumnCard) bool { return !isFigure(c) && !isTime(c) }

func isFigure(c *subjects.ColumnCard) bool { return addsUp(c) || c.Role == subjects.RoleRate }

func addsUp(c *subjects.ColumnCard) bool {
	return c.Role == subjects.RoleAmount || c.Role == subjects.RoleBalance
}

func isNumber(value string) bool {
	return subjects.Number(strings.ReplaceAll(value, ",", "")).IsNumber()
}

// holdsNumbers reports whether a label's values are mostly numbers.
func holdsNumbers(c *subjects.ColumnCard) bool {
	numbers := 0
	for _, value := range c.Values {
		if isNumber(value) {
			numbers++
		}
	}
	return c.Type.Numeric() || (numbers > 0 && 2*numbers >= len(c.Values))
}

// writtenFigure is a number with a sign, a mark or a magnitude: 約3, $1.2M, 1億2,000万円.
var writtenFigure = regexp.MustCompile(`(?i)^[^\da-z]{0,2}\d(?:[\d,.]| \d{3})* ?(?:[kmbpr]|bn|mn|[千万億兆円人件個台※*%].{0,16})?$`)

// holdsFigures reports whether a label's values are mostly figures, however they are written.
func holdsFigures(c *subjects.ColumnCard) bool {
	others := slices.DeleteFunc(slices.Clone(c.Values), func(value string) bool { return isNumber(value) || writtenFigure.MatchString(lang.Normalize(value)) })
	return len(others) < len(c.Values) && 2*len(others) <= len(c.Values)
}

// isSpoiled reports whether a label would be figures, but for the way in which some are written.
func isSpoiled(c *subjects.ColumnCard) bool {
	return holdsFigures(c) && slices.ContainsFunc(c.Values, func(value string) bool { return !isNumber(value) && strings.Trim(value, "0123456789") != "" })
}

// ownOperation is how a column's rows make one figure when the question does not say, or "".
func ownOperation(c *subjects.ColumnCard) subjects.Op {
	if addsUp(c) {
		return subjects.OpSum
	}
	name := lang.Spoken(c.Name)
	for prefix, op := range prefixOperations {
		if strings.HasPrefix(name, prefix) {
			return op
		}
	}
	return ""
}

var prefixOperations = map[string]subjects.Op{
	"平均": subjects.OpAverage, "average ": subjects.OpAverage, "avg ": subjects.OpAverage, "mean ": subjects.OpAverage,
	"最高": subjects.OpMax, "最大": subjects.OpMax, "max ": subjects.OpMax, "最低": subjects.OpMin, "最小": subjects.OpMin, "min ": subjects.OpMin,
}

// natureOf tells money from a count of things, by a column's name and unit.
func natureOf(c *subjects.ColumnCard) nature {
	name := lang.Spoken(c.Name)
	words := append([]string{""}, strings.Fields(name)...)
	last := words[len(words)-1]
	switch {
	case strings.HasSuffix(c.Unit, "円") || strings.HasSuffix(name, "額"):
		return money
	case conceptOf(name) != nil:
		return conceptOf(name).nature
	case conceptOf(last) != nil:
		return conceptOf(last).nature
	case strings.HasSuffix(name, "数") || strings.HasSuffix(name, "数量") || slices.Contains(split("count,n,unit,value,値"), lang.Singular(last)):
		return quantity
	default:
		return thing
	}
}

func namesOf(columns []*subjects.ColumnCard) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
