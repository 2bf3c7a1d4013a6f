package tabular

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/llm"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers"
	"github.com/yoriai/yoriai/workers/internal/sqlguard"
)

// sqlRepairs is how often a statement that is refused or fails goes back to the model.
const sqlRepairs = 2

type draft struct {
	SQL string `json:"sql"`
	// Missing says what the tables lack, where there is no SQL.
	Missing string `json:"missing"`
}

// byModel answers with SQL that the model writes. Where the rules read the question too, their
// result is what the model's is checked against, and what stands in if it fails.
func (a *agent) byModel(ctx context.Context, card subjects.Card, task subjects.Task) (subjects.Result, error) {
	if task.Reading == nil {
		result, err := a.write(ctx, card, task, nil)
		result.Warnings = append(result.Warnings, a.warnOfMarksIn(result.SQL, lang.Language(task.Language))...)
		return result, err
	}
	read, err := a.byReading(ctx, card, task)
	if err != nil || read.Status == subjects.ResultNeedsInput {
		return read, err
	}
	asking, cancel := llm.Share(ctx)
	defer cancel()
	written, err := a.write(asking, card, task, read.Columns)
	read.Usage = written.Usage
	l := lang.Language(task.Language)
	switch {
	case ctx.Err() != nil:
		return read, ctx.Err()
	case err != nil && a.env.Model.Required():
		return written, err
	case err != nil:
		read.Warnings = append(read.Warnings, subjects.Warning{Code: subjects.CodeModelFallback, Message: l.Sprintf(
			"SQL はモデルではなくルールが書きました: %s", "The rules wrote the SQL in the model's place: %s", llm.Reason(err))})
		return read, nil
	}
	if len(written.Columns) == len(read.Columns) {
		written.Columns = read.Columns
		written = tidy(written, *task.Reading)
		if sameRows(written.Rows, read.Rows) {
			read.SQL = written.SQL
			return read, nil
		}
	}
	// What the owner declared is not the model's to overrule.
	settled := leavesOutDeleted(*task.Reading) || a.followsDeclarations(card, task)
	if !a.env.Model.CrossCheck() && len(written.Columns) == len(read.Columns) && !settled {
		written.Generated = true
		return written, nil
	}
	read.Warnings = append(read.Warnings, subjects.Warning{Code: subjects.CodeModelOverruled, Message: l.Sprintf(
		"モデルの SQL はルールと違う結果になったため、ルールの結果を使いました: %s", "The model's SQL gave other rows than the rules', which were used: %s",
		lang.Clip(written.SQL+written.Text, 500))})
	return read, nil
}

// leavesOutDeleted reports whether the answer will say that deleted rows were left out. The question
// does not ask for that, so a model's rows that differ cannot be trusted to have done it.
func leavesOutDeleted(reading subjects.Reading) bool {
	filters := slices.Clone(reading.Filters)
	for _, related := range reading.Related {
		filters = append(filters, related.Filters...)
	}
	return slices.ContainsFunc(filters, func(f subjects.Filter) bool { return f.Deleted })
}

// Write has env's model answer one question about db, which stays open. review sees the result of each
// statement that runs, and may add to it. Its error goes back to the model to be repaired.
func Write(ctx context.Context, db Database, env workers.Env, question string, hidden bool, review func(*subjects.Result) error) (subjects.Result, error) {
	schema, err := db.Schema(ctx)
	if err != nil {
		return subjects.Result{}, err
	}
	options, err := Options{MaxRows: MostRows, HideValues: hidden, Columns: rolesIn(schema)}.Settled()
	if err != nil {
		return subjects.Result{}, err
	}
	a := &agent{db: db, options: options, env: env, review: review}
	card, err := a.describe(ctx)
	if err != nil {
		return subjects.Result{}, err
	}
	return a.write(ctx, card, subjects.Task{Question: question}, nil)
}

// rolesIn declares the roles that the columns of earlier results came with, so that none is guessed
// again. Dates are left to be described, which also finds how they are written.
func rolesIn(schema Schema) map[string]ColumnOptions {
	roles := []subjects.Role{subjects.RoleLabel, subjects.RoleAmount, subjects.RoleBalance, subjects.RoleRate}
	declared := map[string]ColumnOptions{}
	for _, table := range schema.Tables {
		for _, column := range table.Columns {
			if role := column.Column.Role; slices.Contains(roles, role) {
				declared[table.Name+"."+column.Name] = ColumnOptions{Role: role}
			}
		}
	}
	return declared
}

// write has the model write one statement, and runs it. layout, if not nil, is the columns to ask for.
func (a *agent) write(ctx context.Context, card subjects.Card, task subjects.Task, layout []subjects.Column) (subjects.Result, error) {
	var result subjects.Result
	_, usage, err := llm.Decode(ctx, a.env.Model, a.prompt(a.shown(card), task, layout), sqlRepairs, func(d draft) (err error) {
		statement := strings.TrimSpace(d.SQL)
		if statement == "" && strings.TrimSpace(d.Missing) != "" {
			result = subjects.Result{Status: subjects.ResultNeedsInput, Text: lang.Clip(d.Missing, 300)}
			return nil
		}
		once, err := a.db.Dialect().countOnce(card, statement)
		if err != nil {
			return a.complaint(err.Error(), statement)
		}
		result, err = a.run(ctx, once)
		switch {
		case errors.Is(err, &subjects.Error{Code: subjects.CodeSQLRefused}), errors.Is(err, &subjects.Error{Code: subjects.CodeSQLError}):
			return withOwners(a.told(err, statement), card.Tables)
		case err != nil:
			return llm.Stop(err)
		}
		if err := a.checkSums(ctx, card, task, result); err != nil || layout != nil {
			return err
		}
		if a.review == nil {
			giveUnitsAndRoles(card, statement, result.Columns)
		}
		if err := errors.Join(checkGrounded(card, task, statement), checkMergeable(task, result)); err != nil || a.review == nil {
			return err
		}
		return a.review(&result)
	})
	result.Usage = usage
	if cause, ok := errors.AsType[*subjects.Error](err); ok && (cause.Code == subjects.CodeSQLError || cause.Code == subjects.CodeSQLRefused) {
		err = subjects.Errorf(cause.Code, "the model's SQL could not be used, after %d repairs: %s", sqlRepairs, cause.Message)
	}
	if err == nil && layout == nil && len(result.Rows) == 1 && !slices.ContainsFunc(result.Rows[0], func(c subjects.Cell) bool { return !c.IsNull() }) {
		result.Status, result.Rows = subjects.ResultNoData, nil
	}
	return result, err
}

// checkGrounded catches the statements that run and yet cannot be right: one that reads no table, so
// that its figures are the model's own, and one that ignores the question's dates.
func checkGrounded(card subjects.Card, task subjects.Task, statement string) error {
	words := sqlguard.Words(statement)
	read := slices.DeleteFunc(slices.Clone(card.Tables), func(t subjects.TableCard) bool { return !slices.Contains(words, strings.ToLower(t.Name)) })
	if len(read) == 0 {
		return errors.New("the statement reads none of the tables; take every figure from them")
	}
	date := read[0].Column(read[0].DateColumn)
	if len(read) > 1 || date == nil || len(date.Time.Covers) == 0 || len(task.Periods) == 0 {
		return nil
	}
	named := slices.ContainsFunc(read[0].Columns, func(c subjects.ColumnCard) bool {
		return c.Time != nil && slices.Contains(words, strings.ToLower(c.Name))
	})
	for _, period := range task.Periods {
		everything := len(dates.Missing(dates.Hull(date.Time.Covers), []subjects.Period{period})) == 0
		if everything || named {
			return nil
		}
	}
	return fmt.Errorf("the statement does not keep to the dates %s", dates.Spans(lang.English, task.Periods...))
}

var cutsGroups = []string{"limit", "fetch", "rownum", "having"}

// checkMergeable makes sure that rows which are to be merged with other agents' can be.
func checkMergeable(task subjects.Task, result subjects.Result) error {
	if task.Merge == "" {
		return nil
	}
	if cutsRows(result.SQL) {
		return errors.New("return every group, with no LIMIT, FETCH or HAVING: those are applied after merging")
	}
	first := len(result.Columns) - plan.Width(task.Merge)
	for _, row := range result.Rows {
		if first < 0 || slices.ContainsFunc(row[first:], func(c subjects.Cell) bool { return !c.IsNumber() && !c.IsNull() }) ||
			len(task.Periods) > 1 && !slices.ContainsFunc(task.Periods, func(p subjects.Period) bool { return p.Label == row[0].String() }) {
			return errors.New(mergeLayout(task))
		}
	}
	if task.Merge == subjects.OpAverage && !slices.Contains(sqlguard.Words(result.SQL), "count") {
		return errors.New(mergeLayout(task))
	}
	return nil
}

// sameRows compares without regard to order, or to how a number is written.
func sameRows(a, b [][]subjects.Cell) bool {
	canonical := func(rows [][]subjects.Cell) []string {
		lines := make([]string, len(rows))
		for i, row := range rows {
			for _, cell := range row {
				text := cell.String()
				if number, err := decimal.NewFromString(text); err == nil && cell.IsNumber() {
					text = number.String()
				}
				lines[i] += text + "\x00"
			}
		}
		slices.Sort(lines)
		return lines
	}
	return slices.Equal(canonical(a), canonical(b))
}
