package tabular

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// datePart is a kind of column that holds what a column of years leaves out.
type datePart struct {
	// name captures what comes before the word for the part, as 対象 does in 対象月.
	name *regexp.Regexp
	// number reads a value, or gives 0.
	number func(value string) int
}

var (
	quarterPart = datePart{regexp.MustCompile(`^(.*?) ?(?:\bquarter|\bqtr|四半期|quartal|trimestre)$`), numberIn(`^(?:q([1-4])|第?([1-4])(?:q|四半期)?)$`)}
	monthPart   = datePart{regexp.MustCompile(`^(.*?) ?(?:\bmonth(?: name)?|月[度次別]?|^(?:` + europeanMonth + `))$`), dates.MonthNamed}
	dayPart     = datePart{regexp.MustCompile(`^(.*?) ?(?:\bday|日|^tag|^jour)$`), numberIn(`^(\d\d?)()日?$`)}

	// summaryValue is what stands among months for several of them.
	summaryValue = regexp.MustCompile(`計$|[上下]半?期|四半期|^(?:q[1-4]|[1-4]q|h[12]|年間|通[年期]|ytd|annual|full year)$|平均|average|total`)
)

func numberIn(pattern string) func(string) int {
	written := regexp.MustCompile(pattern)
	return func(value string) (n int) {
		if m := written.FindStringSubmatch(lang.Fold(value)); m != nil {
			n, _ = strconv.Atoi(m[1] + m[2])
		}
		return n
	}
}

// beside names the column that holds this part of a year column's dates, or returns "".
func (p datePart) beside(s *survey, year *subjects.ColumnCard) string {
	for _, column := range s.table.Columns {
		m := p.name.FindStringSubmatch(lang.Spoken(column.Name))
		if m == nil {
			m = p.name.FindStringSubmatch(lang.Spoken(logicalName(&column)))
		}
		if m == nil || column.Name == year.Name || column.Time != nil || isFigure(&column) && s.declared(s.table, &column).Role != "" {
			continue
		}
		ofThisYear := strings.HasPrefix(lang.Spoken(year.Name), m[1]) || strings.HasPrefix(lang.Spoken(logicalName(year)), m[1]) ||
			named(year, plainYearName) && partPrefix.MatchString(m[1])
		// A fiscal month's 1 may be April.
		counted := column.Type == subjects.TypeInteger && (p.name != monthPart.name || !fiscalWord.MatchString(m[1]))
		if ofThisYear && (counted || p.readsAll(&column)) {
			return column.Name
		}
	}
	return ""
}

var (
	plainYearName = regexp.MustCompile(`^(?:年|年度|年次|西暦|会計年度|year|fiscal year|fy)$`)
	fiscalWord    = regexp.MustCompile(`fiscal|会計`)
	// partPrefix leaves a month that of the row itself, as that of 入社月 or 決算月 is not.
	partPrefix = regexp.MustCompile(`^(?:対象|計上|売上|実績|集計|調査|該当|calendar|fiscal|report(?:ing)?)$`)
)

// readsAll reports whether each of a label's values is this part of a date, or sums some of them up.
func (p datePart) readsAll(column *subjects.ColumnCard) bool {
	others := p.others(column)
	return column.Type == subjects.TypeText && len(others) < len(column.Values) &&
		!slices.ContainsFunc(others, func(v string) bool { return !lang.IsTotal(v) && !summaryValue.MatchString(lang.Fold(v)) })
}

func (p datePart) others(column *subjects.ColumnCard) []string {
	return slices.DeleteFunc(slices.Clone(column.Values), func(v string) bool { return p.number(v) > 0 })
}

// splitTimelines lists the ways in which other columns might complete a column of years, the finest first.
func (s *survey) splitTimelines(year *subjects.ColumnCard, format subjects.TimeFormat) (found []subjects.Timeline) {
	if format != subjects.FormatYear && format != subjects.FormatFiscalYear {
		return nil
	}
	if month := monthPart.beside(s, year); month != "" {
		if day := dayPart.beside(s, year); day != "" {
			found = append(found, subjects.Timeline{Format: format, MonthColumn: month, DayColumn: day, Grain: subjects.Day})
		}
		return append(found, subjects.Timeline{Format: format, MonthColumn: month, Grain: subjects.Month})
	}
	// Where fiscal quarters are not the calendar's, no unit of time stands for them.
	if quarter := quarterPart.beside(s, year); quarter != "" && (format == subjects.FormatYear || s.env.Calendar.FirstMonth()%3 == 1) {
		found = append(found, subjects.Timeline{Format: format, QuarterColumn: quarter, Grain: subjects.Month, Step: subjects.Quarter})
	}
	return found
}

// summaries are the values of a column of months that stand for several, as 上期 does.
func summaries(table *subjects.TableCard, column *subjects.ColumnCard) []string {
	for _, year := range table.Columns {
		switch {
		case year.Time == nil:
		case year.Time.QuarterColumn == column.Name:
			return quarterPart.others(column)
		case year.Time.MonthColumn == column.Name:
			return monthPart.others(column)
		case year.Time.DayColumn == column.Name:
			return dayPart.others(column)
		}
	}
	return nil
}
