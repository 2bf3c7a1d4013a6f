package tabular

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

var (
	moneyUnit    = regexp.MustCompile(`(?i)円|ドル|[$€£¥]|usd|jpy|eur|yen|dollar`)
	moneyName    = regexp.MustCompile(`(?:額|金|売上高?|利益|費|収入|支出)$|(?:^| )(?:sales|revenue|cost|profit|amount)$`)
	quantityName = regexp.MustCompile(`(?:数|量|人口|人員)$|(?:^| )(?:count|quantity|qty|units|employees|headcount|population)$`)
	shareName    = regexp.MustCompile(`(?:率|比|割合)$|(?:^| )(?:rate|ratio|share|percent|percentage)$`)
	countedName  = regexp.MustCompile(`(件|台|個|世帯|回|日|店舗|社|事業所)数$`)
	unitName     = regexp.MustCompile(`単位$|^units?$|^uom$`)
	currencyName = regexp.MustCompile(`^(?:通貨|currency)(?:コード| code)?$`)
	// A scaledUnit is nothing else, under any heading.
	scaledUnit    = regexp.MustCompile(`^[十百千万億兆]*円$|^[十百]?[千万億兆]`)
	magnitudeUnit = regexp.MustCompile(`^[十百千万億兆]`)
	itemName      = regexp.MustCompile(`^(?:表章項目|項目|指標|indicator|measure)(?:名| name)?$`)
	// A plainFigure's name does not say what it measures.
	plainFigure = regexp.MustCompile(`^(?:値|数値|金額|人数|value|obs value|amount|\d{4}(?:年度?)?)$`)
	unitInLabel = regexp.MustCompile(`【([^【】]+)】$`)
)

// headingUnit is the unit in the brackets of a column's heading, or of one above it, or "".
func headingUnit(heading string) string {
	for _, part := range slices.Backward(strings.Split(heading, "／")) {
		unit := lang.Bracket(part)
		if m := unitInLabel.FindStringSubmatch(part); m != nil {
			unit = lang.Normalize(m[1])
		} else if knownUnit.MatchString(lang.Normalize(part)) && part != heading && strings.ContainsAny(part, "円人%％") {
			unit = lang.Normalize(part)
		}
		if stated, ok := strings.CutPrefix(unit, "単位"); ok {
			return strings.TrimLeft(stated, ": ")
		}
		if unit = strings.TrimPrefix(strings.TrimPrefix(unit, "in "), "en "); knownUnit.MatchString(unit) {
			return unit
		}
	}
	return ""
}

// shareUnit gives the units that are stated for a whole table, above it or in a column such as e-Stat's
// 人口【千人】, to the figures that they can be meant for.
func (s *survey) shareUnit() {
	stated := s.schema.Load().Units[s.table.Name]
	for _, column := range s.table.Columns {
		switch units := unitsIn(&column); {
		case len(units) == 1 && stated == "":
			stated = units[0]
		case len(units) > 1 && slices.ContainsFunc(s.table.Columns, func(c subjects.ColumnCard) bool { return isInUnitsOf(s.table, &column, &c) }):
			s.table.UnitColumn = column.Name
			for i := range s.table.Columns {
				figure := &s.table.Columns[i]
				figure.Magnitudes = isInUnitsOf(s.table, &column, figure) && slices.ContainsFunc(units, magnitudeUnit.MatchString)
			}
		}
	}
	units := strings.FieldsFunc(stated, func(r rune) bool { return strings.ContainsRune("、,・", r) })
	for i := range s.table.Columns {
		column := &s.table.Columns[i]
		if column.Role == subjects.RoleLabel || column.Role == subjects.RoleTime || column.Unit != "" {
			continue
		}
		fitting := slices.DeleteFunc(slices.Clone(units), func(unit string) bool { return !fitsUnit(column, strings.TrimSpace(unit), len(units) == 1) })
		if len(fitting) == 1 {
			if column.Unit = strings.TrimSpace(fitting[0]); isRatioUnit(column.Unit) && s.declared(s.table, column).Role == "" {
				column.Role, column.Ratio = subjects.RoleRate, true
			}
		} else if stated == "" {
			column.Unit = countedIn(column)
		}
	}
}

// isInUnitsOf reports whether a figure can be what a label gives the unit of, row by row.
func isInUnitsOf(table *subjects.TableCard, label, figure *subjects.ColumnCard) bool {
	// An amount is money only beside a quantity.
	quantities := slices.ContainsFunc(table.Columns, func(c subjects.ColumnCard) bool { return isFigure(&c) && named(&c, quantityName) })
	if !isFigure(figure) || named(figure, plainFigure) && (!quantities || !named(figure, moneyName)) {
		return isFigure(figure)
	}
	money := named(label, currencyName) || slices.ContainsFunc(label.Values, moneyUnit.MatchString)
	// amount_usd has been converted.
	if words := lang.Words(figure.Name); figure.Unit != "" || named(figure, shareName) || slices.ContainsFunc(words, moneyUnit.MatchString) {
		return false
	} else if money {
		return !named(figure, quantityName)
	}
	return figure.Role != subjects.RoleRate && !named(figure, moneyName)
}

// unitsIn lists the units of a label that gives one for each row, or nothing.
func unitsIn(column *subjects.ColumnCard) (units []string) {
	for _, value := range column.Values {
		unit := unitOfRow(column, value)
		if unit == "" || column.MoreValues {
			return nil
		} else if !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

func unitOfRow(column *subjects.ColumnCard, value string) string {
	if m := unitInLabel.FindStringSubmatch(value); m != nil {
		value = m[1]
	} else if named(column, currencyName) && len(column.Values) > 1 {
		return lang.Normalize(value)
	} else if !named(column, unitName) && !named(column, currencyName) && !scaledUnit.MatchString(value) {
		return ""
	}
	if value = lang.Normalize(value); knownUnit.MatchString(value) {
		return value
	}
	return ""
}

// checkUnits declines to compute with, compare or rank rows that are in different units, and otherwise gives the result theirs.
func (c *compiler) checkUnits(ctx context.Context) error {
	r, column := c.reading, c.table.Column(c.table.UnitColumn)
	if column == nil {
		return nil
	}
	inUnits := func(name string) bool { return name != "" && isInUnitsOf(c.table, column, c.column(name)) }
	// A comparison may drop the rows of one unit, which would hide that there were two. Zero is the same in all.
	unfiltered := *c
	unfiltered.reading.Filters = slices.DeleteFunc(slices.Clone(r.Filters), func(f subjects.Filter) bool {
		return inUnits(f.Column) && slices.ContainsFunc(f.Values, func(value subjects.Cell) bool { return figureOf(value) != 0 })
	})
	compares := len(unfiltered.reading.Filters) < len(r.Filters) || r.Rank != nil && inUnits(r.Rank.Column)
	measures := slices.ContainsFunc(r.Measures, func(m subjects.Measure) bool { return m.Op != subjects.OpDistinct && inUnits(m.Column) })
	// A median travels as groups of its values.
	computes := measures || slices.ContainsFunc(r.By, func(g subjects.Group) bool { return inUnits(g.Column) })
	if apart := r.Overlapping && slices.Contains(r.By, subjects.Group{Column: column.Name}); !compares && (!computes || apart) {
		return nil
	}
	found, err := c.query(ctx, fmt.Sprintf("SELECT DISTINCT %s FROM %s%s", c.quoted(column.Name), c.from, clause(" WHERE ", unfiltered.conditions(r.Periods), " AND ")), maxValues)
	var units []string
	for _, row := range found.Rows {
		units = append(units, unitOfRow(column, row[0].String()))
	}
	slices.Sort(units)
	if units = slices.Compact(units); len(units) > 1 {
		c.doubt = plan.MixedUnits(column.Name, c.language)
	} else if len(units) == 1 && measures && len(r.Measures) == 1 {
		c.columns[len(c.columns)-plan.Width(r.Measures[0].Op)].Unit = units[0]
	}
	return err
}

// shareRole gives figures that are named 値 or 2024年 the role of what the table's one item is: 人口【千人】.
func (s *survey) shareRole() {
	for _, item := range s.table.Columns {
		if len(item.Values) != 1 || item.MoreValues || !named(&item, itemName) {
			continue
		}
		like := subjects.ColumnCard{Column: subjects.Column{Name: item.Values[0], Type: subjects.TypeDecimal}}
		s.classify(s.table, &like)
		for i := range s.table.Columns {
			column := &s.table.Columns[i]
			if column.Role == subjects.RoleAmount && plainFigure.MatchString(lang.Spoken(column.Name)) && s.declared(s.table, column).Role == "" {
				column.Role, column.Ratio = like.Role, like.Ratio
			}
		}
	}
}

func fitsUnit(column *subjects.ColumnCard, unit string, alone bool) bool {
	switch counted := countedName.FindStringSubmatch(lang.Spoken(column.Name)); {
	case named(column, shareName):
		return unit == "%"
	case unit == "%":
		return alone && !named(column, moneyName) && !named(column, quantityName)
	case column.Role == subjects.RoleRate:
		return false // a price is seldom in the thousands that its table's totals are
	case moneyUnit.MatchString(unit):
		return !named(column, quantityName)
	case counted != nil:
		return strings.HasSuffix(unit, counted[1])
	case !alone && strings.Contains(column.Name, "人口"):
		return strings.HasSuffix(unit, "人")
	}
	return !named(column, moneyName) || !strings.ContainsFunc(unit, lang.IsJapanese)
}

// countedIn guesses what a count is of. A bracket that holds no known unit may still hold a scale, so
// nothing is guessed beside one.
func countedIn(column *subjects.ColumnCard) string {
	if column.Type == subjects.TypeInteger && lang.Bracket(column.Name) == "" && lang.Bracket(logicalName(column)) == "" {
		for ending, unit := range map[string]string{"者数": "人", "人数": "人", "客数": "人", "台数": "台", "件数": "件", "個数": "個"} {
			if strings.HasSuffix(lang.Spoken(column.Name), ending) {
				return unit
			}
		}
	}
	return ""
}
