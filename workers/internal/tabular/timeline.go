package tabular

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

const (
	maxDays = 100_000

	// What statistical offices in Europe call these columns.
	europeanYear  = `(?:berichts|kalender)?jahr|ann[ée]e|año|anno|ano|jaar|år|rok|time period`
	europeanMonth = `monat|mois|mes|mese|maand`
)

var (
	yearName   = regexp.MustCompile(`(?:^| )(?:year|yr)(?:$| of)|(?:年|西暦)$|^(?:年次|` + europeanYear + `)$`)
	fiscalName = regexp.MustCompile(`fiscal year|^fy$|年度$`)
	dateName   = regexp.MustCompile(`date|day|month|period|ym|日|年月`)

	// textFormats tell a column of dates by its commonest value. All the others are then checked.
	textFormats = []struct {
		pattern *regexp.Regexp
		format  subjects.TimeFormat
	}{
		{regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:$|[ T])`), subjects.FormatISO},
		{regexp.MustCompile(`^\d{4}/\d\d/\d\d(?:$| )`), subjects.FormatSlashes},
		{regexp.MustCompile(`^\d{4}-\d\d$`), subjects.FormatMonth},
		{regexp.MustCompile(`^\d{4}年$`), subjects.FormatYear},
		{regexp.MustCompile(`^\d{4}年度$`), subjects.FormatFiscalYear},
	}
)

// formats lists the ways in which a column might hold dates.
func formats(column *subjects.ColumnCard) []subjects.TimeFormat {
	if column.Type == subjects.TypeDate || column.Type == subjects.TypeTimestamp {
		return []subjects.TimeFormat{subjects.FormatNative}
	}
	digits := column.Type == subjects.TypeInteger
	if column.Type == subjects.TypeText && len(column.Values) > 0 {
		for _, known := range textFormats {
			if known.pattern.MatchString(column.Values[0]) {
				// 2022年 and 2022年3月 start alike, so every value that is known must fit.
				if slices.ContainsFunc(column.Values, func(v string) bool { return !known.pattern.MatchString(v) }) {
					return nil
				}
				if known.format == subjects.FormatMonth && spansYears(column) {
					return nil
				}
				if known.format == subjects.FormatYear && named(column, fiscalName) {
					known.format = subjects.FormatFiscalYear
				}
				return []subjects.TimeFormat{known.format}
			}
		}
		digits = !slices.ContainsFunc(column.Values, func(v string) bool { return !subjects.Number(v).IsNumber() || len(v) != len(column.Values[0]) })
	}
	switch {
	case !digits:
		return nil
	case named(column, fiscalName):
		return []subjects.TimeFormat{subjects.FormatFiscalYear}
	case named(column, yearName):
		return []subjects.TimeFormat{subjects.FormatYear}
	case named(column, dateName):
		return []subjects.TimeFormat{subjects.FormatDigits, subjects.FormatMonthDigit}
	default:
		return nil
	}
}

// spansYears tells 2010-11 and 2011-12 from months. One alone needs a heading that says so.
func spansYears(column *subjects.ColumnCard) bool {
	return !slices.ContainsFunc(column.Values, func(v string) bool { span, _ := dates.YearSpan(v); return span == "" && !lang.IsTotal(v) }) &&
		(len(column.Values) > 1 || len(column.Values) == 1 && (named(column, yearName) || named(column, fiscalName)) && !named(column, dateName))
}

// findTime makes a column one of time if all of its values are dates, and finds which they are.
func (s *survey) findTime(ctx context.Context, column *subjects.ColumnCard) {
	if column.Declared || column.Flag != nil || s.isFigureOfPeriod(column) {
		return
	}
	var candidates []subjects.Timeline
	for _, format := range formats(column) {
		candidates = append(candidates, s.splitTimelines(column, format)...)
		candidates = append(candidates, subjects.Timeline{Format: format, Grain: cmp.Or(formatGrains[format], subjects.Day)})
	}
	for _, timeline := range candidates {
		column.Time = &timeline
		found, ok := s.rows(ctx, maxDays, "SELECT DISTINCT %s FROM %s ORDER BY 1", s.timeSQL(s.table, column).unit(timeline.Grain), s.from)
		days, all := s.daysOf(found.Rows, timeline.Grain)
		if timeline.Format == subjects.FormatNative || (ok && all && len(days) > 0) {
			if column.Role, column.Unit = subjects.RoleTime, ""; len(days) > 0 && !found.Truncated {
				s.cover(&timeline, days)
				s.days[column.Name] = days
			}
			for _, part := range timeline.Parts() {
				s.table.Column(part).Role, s.table.Column(part).Unit = subjects.RoleLabel, ""
			}
			return
		}
	}
	column.Time = nil
}

var formatGrains = map[subjects.TimeFormat]subjects.Grain{
	subjects.FormatMonth: subjects.Month, subjects.FormatMonthDigit: subjects.Month,
	subjects.FormatYear: subjects.Year, subjects.FormatFiscalYear: subjects.FiscalYear,
}

// daysOf returns the first day of each unit in rows, in order, and whether every cell was one or empty.
func (a *agent) daysOf(rows [][]subjects.Cell, grain subjects.Grain) (days []subjects.Date, all bool) {
	all = true
	for _, row := range rows {
		if day, ok := a.env.Calendar.StartOf(row[0].String(), grain); ok {
			days = append(days, day)
		} else if row[0].String() != "" {
			all = false
		}
	}
	slices.Sort(days)
	return days, all
}

// coversNow looks again for a table's last date, if a task asks about later ones than the card shows.
// It returns nil if the card still holds.
func (a *agent) coversNow(ctx context.Context, card subjects.Card, task subjects.Task) ([]subjects.Period, error) {
	table := tableOf(card, task.Table)
	if table == nil || len(task.Periods) == 0 {
		return nil, nil
	}
	column := table.Column(table.DateColumn)
	if task.Reading != nil {
		column = table.Column(task.Reading.DateColumn)
	}
	if column == nil || column.Time == nil || len(column.Time.Covers) == 0 {
		return nil, nil
	}
	covers := slices.Clone(column.Time.Covers)
	end := &covers[len(covers)-1].To
	if dates.End(dates.Hull(task.Periods)) <= *end {
		return nil, nil
	}
	rows, err := a.query(ctx, fmt.Sprintf("SELECT MAX(%s) FROM %s", a.timeSQL(table, column).unit(column.Time.Grain), tableSQL(table)), 1)
	if days, _ := a.daysOf(rows.Rows, column.Time.Grain); len(days) > 0 {
		*end = max(*end, a.env.Calendar.Bucket(days[0], column.Time.Grain).To)
	}
	return covers, err
}
