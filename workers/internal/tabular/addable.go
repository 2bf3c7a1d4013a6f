package tabular

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers/internal/sqlguard"
)

// columnIn is a column with its table.
type columnIn struct {
	*subjects.ColumnCard
	table *subjects.TableCard
}

// columnsNamed finds the columns of these names in the tables that a statement reads.
func columnsNamed(card subjects.Card, statement string, names []string) (found []columnIn) {
	words := sqlguard.Words(statement)
	for t, table := range card.Tables {
		for c, column := range table.Columns {
			if slices.Contains(names, strings.ToLower(column.Name)) && slices.Contains(words, strings.ToLower(table.Name)) {
				found = append(found, columnIn{&table.Columns[c], &card.Tables[t]})
			}
		}
	}
	return found
}

// figuresNamed is columnsNamed for figures alone.
func figuresNamed(card subjects.Card, statement string, names []string) []columnIn {
	return slices.DeleteFunc(columnsNamed(card, statement, names), func(c columnIn) bool { return !isFigure(c.ColumnCard) })
}

func isFigure(column *subjects.ColumnCard) bool {
	return column.Role != subjects.RoleLabel && column.Role != subjects.RoleTime
}

// checkSums sends back a model's statement that adds up a ratio, a balance over dates, or figures in several units.
func (a *agent) checkSums(ctx context.Context, card subjects.Card, task subjects.Task, result subjects.Result) error {
	// An average that is to be merged travels as a sum.
	averages := task.Merge == subjects.OpAverage ||
		task.Reading != nil && slices.ContainsFunc(task.Reading.Measures, func(m subjects.Measure) bool { return m.Op == subjects.OpAverage })
	for _, sum := range sqlguard.Sums(result.SQL) {
		if averages || sum.Averaged {
			continue
		}
		for _, column := range figuresNamed(card, result.SQL, sum.Names) {
			name := sqlguard.QuoteName(column.Name)
			if column.Ratio {
				return fmt.Errorf("%s is a rate, and is never added up: list it or use AVG, or else say that it has no total", name)
			}
			if err := a.checkOverlaps(ctx, result, sum, column.table); err != nil {
				return err
			}
			if unit := column.table.UnitColumn; unit != "" && isInUnitsOf(column.table, column.table.Column(unit), column.ColumnCard) && a.addsAcross(ctx, result, sum, unit, nil) {
				return fmt.Errorf("the rows of %s are in several units: keep to one value of %s, or group by it", name, sqlguard.QuoteName(unit))
			}
			if column.Role != subjects.RoleBalance && column.Suspect == "" {
				continue
			}
			for _, date := range datesOfRows(column.table) {
				switch {
				case !a.addsAcross(ctx, result, sum, date, nil):
				case column.Suspect != "":
					return fmt.Errorf("%s may be a balance: group by %s or keep to one value of it, or else say that columns.%s.role must be set", name, sqlguard.QuoteName(date), column.Name)
				default:
					return fmt.Errorf("%s is a balance, and is never added up over dates: group by %[2]s, or keep to its latest value in the period and select %[2]s too",
						name, sqlguard.QuoteName(date))
				}
			}
		}
	}
	return nil
}

// checkOverlaps sends back a sum that a total has been let into beside other rows, or that has rows which may overlap.
func (a *agent) checkOverlaps(ctx context.Context, result subjects.Result, sum sqlguard.Sum, table *subjects.TableCard) error {
	for _, column := range table.Columns {
		var problem string
		switch name := sqlguard.QuoteName(column.Name); {
		case len(column.Totals) > 0 && a.addsAcross(ctx, result, sum, column.Name, column.Totals):
			problem = name + " has " + totalsHint(column)
		case len(column.Overlaps) > 0 && a.addsAcross(ctx, result, sum, column.Name, column.Overlaps):
			problem = overlapsHint(column)
		default:
			continue
		}
		return a.complaint(problem, "")
	}
	return nil
}

// datesOfRows names the columns that tell one thing's rows apart in time.
func datesOfRows(table *subjects.TableCard) (names []string) {
	for _, column := range table.Columns {
		if column.Periodic {
			names = append(names, column.Name)
		}
	}
	// Where each thing has one row, its date is only when that row was last changed.
	if date := table.Column(table.DateColumn); date != nil && (len(table.Key) == 0 || slices.Contains(table.Key, date.Name)) {
		names = append(append(names, date.Name), date.Time.Parts()...)
	}
	return names
}

// addsAcross reports whether a sum takes in rows that differ in a column, with one of some values if any are
// given. It runs the statement again with such sums blanked, which no way of writing the conditions can mislead.
func (a *agent) addsAcross(ctx context.Context, result subjects.Result, sum sqlguard.Sum, column string, some []string) bool {
	statement, name := result.SQL, sqlguard.QuoteName(column)
	sound := fmt.Sprintf("COUNT(DISTINCT CASE WHEN (%s) <> 0 THEN %s END) <= 1", sum.Argument, name)
	if some != nil {
		sound += fmt.Sprintf(" OR COUNT(CASE WHEN (%s) <> 0 AND %s IN (%s) THEN 1 END) = 0", sum.Argument, name, literals(some))
	}
	rerun := func(otherwise string) (subjects.Rows, error) {
		return a.query(ctx, fmt.Sprintf("%sCASE WHEN %s THEN %s ELSE %s END%s",
			statement[:sum.Start], sound, statement[sum.Start:sum.End], otherwise, statement[sum.End:]), a.options.MaxRows)
	}
	blanked, err := rerun("NULL")
	switch {
	case err != nil:
		// A subquery has left the column behind.
		return some == nil && !slices.Contains(sqlguard.Words(statement), strings.ToLower(column))
	case len(blanked.Rows) != len(result.Rows) || !result.Truncated && nulls(blanked.Rows) > nulls(result.Rows):
		return true
	case !cutsRows(statement) || a.db.Dialect().Failure == "":
		return false
	}
	// A sum that only ranks leaves no blank to see, so it is made to fail instead.
	_, err = rerun(a.db.Dialect().Failure)
	return errors.Is(err, &subjects.Error{Code: subjects.CodeSQLError})
}

func nulls(rows [][]subjects.Cell) (n int) {
	for _, row := range rows {
		for _, cell := range row {
			if cell.IsNull() {
				n++
			}
		}
	}
	return n
}

func cutsRows(statement string) bool {
	words := sqlguard.Words(statement)
	return slices.ContainsFunc(cutsGroups, func(word string) bool { return slices.Contains(words, word) })
}
