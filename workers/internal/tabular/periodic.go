package tabular

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers/internal/sqlguard"
)

var (
	periodName  = regexp.MustCompile(`^(?:和暦|元号|年次?|年度|年月|月|週|日|期|四半期|期間|時点|調査年|日付|年月日|基準日|year|fy|quarter|month|week|day|date|period)$|^時間軸`)
	periodValue = regexp.MustCompile(`^(?:(?:\d{4}|(?:令和|平成|昭和|大正|[rhs])(?:\d\d?|元))年.{0,12}|\d\d?月末?|(?:\d{4}[ -]?)?(?:q[1-4]|[1-4]q)(?: \d{4})?|第[1-4]四半期|[上下]半?期|fy ?\d{2,4}|` +
		`[rh]\d\d?[./-]\d\d?(?:[./-]\d\d?)?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})$`)
)

// findPeriodic marks the labels that are periods, though not read as dates. Those that only say the
// table's date again, as 和暦 does beside 西暦, are returned instead.
func (s *survey) findPeriodic(ctx context.Context) (echoes []string) {
	date := s.table.Column(s.table.DateColumn)
	for i := range s.table.Columns {
		column := &s.table.Columns[i]
		byValues := len(column.Values) > 1 && !slices.ContainsFunc(column.Values, func(v string) bool { return !periodValue.MatchString(lang.Fold(v)) && !lang.IsTotal(v) }) ||
			spansYears(column)
		switch {
		case column.Role != subjects.RoleLabel || !byValues && (date != nil || !mayBeEraYears(column)) && !named(column, periodName):
		case column.Type == subjects.TypeText && len(column.Values) < 2:
		case date != nil && slices.Contains(date.Time.Parts(), column.Name):
		case date != nil && s.follows(ctx, column, date):
			echoes = append(echoes, column.Name)
		default:
			column.Periodic = true
		}
	}
	return echoes
}

var eraYear = regexp.MustCompile(`^(?:r[1-9]|r1\d|h[12]\d|h3[01])$`)

// mayBeEraYears is true of R3, R4, R5 under a Japanese heading. Codes would start from R1.
func mayBeEraYears(column *subjects.ColumnCard) bool {
	return strings.ContainsFunc(column.Name, lang.IsJapanese) && len(column.Values) > 1 &&
		!slices.ContainsFunc(column.Values, func(v string) bool { return !eraYear.MatchString(lang.Fold(v)) || lang.Fold(v) == "r1" })
}

// follows reports whether a column has one value for each date.
func (s *survey) follows(ctx context.Context, column, date *subjects.ColumnCard) bool {
	name, names := sqlguard.QuoteName(column.Name), dateNames(date)
	several, ok := s.rows(ctx, 1, "SELECT 1 FROM %s%s HAVING MIN(%s) <> MAX(%[3]s)", s.sample(append(names, name)...), clause(" GROUP BY ", names, ", "), name)
	return ok && len(several.Rows) == 0
}

// dateNames quotes the columns that a date is made of.
func dateNames(date *subjects.ColumnCard) []string {
	names := []string{sqlguard.QuoteName(date.Name)}
	for _, part := range date.Time.Parts() {
		names = append(names, sqlguard.QuoteName(part))
	}
	return names
}
