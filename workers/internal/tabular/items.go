package tabular

import (
	"context"
	"fmt"
	"slices"

	"github.com/yoriai/yoriai/subjects"
)

// checkItems declines to add up a 値 over dates where its 項目 names a balance or a rate. Other items
// of the same column may be flows, so only the rows that are asked about can tell.
func (c *compiler) checkItems(ctx context.Context) error {
	item := slices.IndexFunc(c.table.Columns, func(column subjects.ColumnCard) bool { return mentions(&column, itemName) })
	sum := slices.IndexFunc(c.reading.Measures, func(m subjects.Measure) bool {
		return m.Op == subjects.OpSum && c.column(m.Column).Assumed && isPlainFigure(m.Column)
	})
	if item < 0 || sum < 0 || c.doubt != "" || !c.env.Calendar.AddsOverTime(c.reading, c.table) {
		return nil
	}
	name := c.table.Columns[item].Name
	found, err := c.query(ctx, fmt.Sprintf("SELECT DISTINCT %s FROM %s%s", c.quoted(name), c.from, clause(" WHERE ", c.conditions(c.reading.Periods), " AND ")), maxValues)
	for _, row := range found.Rows {
		label := row[0].String()
		role, ratio := roleByName(&subjects.ColumnCard{Column: subjects.Column{Name: unitInLabel.ReplaceAllString(label, ""), Unit: headingUnit(label)}})
		if ratio || role == subjects.RoleBalance {
			c.doubt = c.language.Sprintf("%[1]s に残高や率があり、期間で足し合わせられません。一つの時点か推移を質問するか、設定の columns.%[2]s.role に balance(残高)か amount(足せる)を指定してください。",
				"Here %[1]s names a balance or a rate, which does not add up over dates. Ask for one date or for the trend; or set columns.%[2]s.role to balance or amount.", name, c.reading.Measures[sum].Column)
		}
	}
	return err
}
