package tabular

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers/internal/sqlguard"
)

// source returns the table that a reading is of, and what to select from. Where the reading has
// columns of other tables, that joins just those, and keeps rows that refer to nothing.
func source(card *subjects.Card, table *subjects.TableCard, reading subjects.Reading) (*subjects.TableCard, string) {
	borrowed := slices.DeleteFunc(plan.Uses(reading), func(name string) bool { return table.Column(name) != nil })
	if len(borrowed) == 0 {
		return table, rowsSQL(table)
	}
	wide, needed, selected := plan.Widen(card, table), map[int]bool{}, "t0.*"
	for _, name := range borrowed {
		if column := wide.Column(name); column != nil && column.Time != nil {
			hop, _ := wide.Origin(name)
			timeline := *column.Time
			for _, part := range []*string{&timeline.QuarterColumn, &timeline.MonthColumn, &timeline.DayColumn} {
				if *part != "" && wide.Column(wide.Hops[hop].Borrowed(*part)) != nil {
					*part = wide.Hops[hop].Borrowed(*part)
					borrowed = append(borrowed, *part)
				}
			}
			column.Time = &timeline
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(borrowed))) {
		hop, column := wide.Origin(name)
		selected += fmt.Sprintf(", t%d.%s AS %s", hop+1, sqlguard.QuoteName(column), sqlguard.QuoteName(name))
		for ; hop >= 0; hop = wide.Hops[hop].From {
			needed[hop] = true
		}
	}
	from := tableSQL(table) + " t0"
	for _, i := range slices.Sorted(maps.Keys(needed)) {
		hop := wide.Hops[i]
		from += fmt.Sprintf(" LEFT JOIN %s t%d ON t%[2]d.%s = t%d.%s", tableSQL(hop.To), i+1, sqlguard.QuoteName(hop.Key), hop.From+1, sqlguard.QuoteName(hop.Column))
	}
	return &wide.TableCard, "(SELECT " + selected + " FROM " + from + ") joined"
}

// checkAbsentGroups declines to say which customer has the fewest orders while some have none, since
// a join from the orders never meets those.
func (c *compiler) checkAbsentGroups(ctx context.Context, card *subjects.Card, table *subjects.TableCard) error {
	r := c.reading
	if !asksForFew(r) {
		return nil
	}
	wide := plan.Widen(card, table)
	for _, group := range slices.Concat(r.By, r.Per) {
		hop, own := wide.Origin(group.Column)
		if hop < 0 || plan.Timed(group) || slices.ContainsFunc(r.Filters, func(f subjects.Filter) bool { return f.Column == group.Column && !f.Totals }) {
			continue
		}
		other := wide.Hops[hop].To
		name, met := c.db.Dialect().exact(other.Column(own).Column), c.quoted(group.Column)
		where := append(c.conditions(r.Periods), met+" IS NOT NULL")
		absent, err := c.query(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s NOT IN (SELECT %s FROM %s%s)",
			tableSQL(other), name, met, c.from, clause(" WHERE ", where, " AND ")), 1)
		if err != nil {
			return err
		}
		if count := absent.Rows[0][0].String(); count != "0" {
			c.doubt = c.language.Sprintf("%[1]s のうち%[2]s件には該当する %[3]s の行がなく、少ない方の答えから漏れてしまいます。%[4]s 別の値を質問してください。",
				"Of %s, %s have no matching row in %s, and would be missed among the lowest. Ask for the figure by %s instead.", other.Name, count, table.Name, group.Column)
		}
	}
	return nil
}

// asksForFew reports whether a group with a count or a total of 0 would belong in the answer.
func asksForFew(r subjects.Reading) bool {
	zero := func(measure int) bool {
		return measure >= 0 && measure < len(r.Measures) &&
			slices.Contains([]subjects.Op{subjects.OpCount, subjects.OpDistinct, subjects.OpSum}, r.Measures[measure].Op)
	}
	passes := func(t subjects.Threshold) bool {
		limit, _ := t.Value.Float64()
		return zero(t.Measure) && (t.Test == subjects.Below && limit > 0 || t.Test == subjects.AtMost && limit >= 0 || t.Test == subjects.AtLeast && limit <= 0)
	}
	if len(r.Thresholds) > 0 {
		return !slices.ContainsFunc(r.Thresholds, func(t subjects.Threshold) bool { return !passes(t) })
	}
	return r.Rank != nil && r.Rank.Limit > 0 && !r.Rank.Descending && zero(r.Rank.Measure)
}
