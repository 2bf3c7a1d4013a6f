package tabular

import (
	"slices"
	"testing"

	"github.com/yoriai/yoriai/subjects"
)

func TestAModelsColumnsTakeTheirRolesFromTheCard(t *testing.T) {
	column := func(name string, role subjects.Role) subjects.ColumnCard {
		return subjects.ColumnCard{Column: subjects.Column{Name: name}, Role: role}
	}
	card := subjects.Card{Tables: []subjects.TableCard{{Name: "shops", Columns: []subjects.ColumnCard{
		column("code", subjects.RoleLabel), column("day", subjects.RoleTime),
		column("sales", subjects.RoleAmount), column("stock", subjects.RoleBalance),
	}}}}
	for statement, want := range map[string][]subjects.Role{
		"SELECT s.code, SUM(sales) AS a, AVG(sales) AS b FROM shops s GROUP BY 1":         {"label", "amount", "rate"},
		"SELECT MAX(day), SUM(stock) FROM shops WHERE day = (SELECT MAX(day) FROM shops)": {"time", "balance"},
		"SELECT sales / 1000, sales + stock, SUM(code) FROM shops":                        {"", "", ""},
	} {
		columns := make([]subjects.Column, len(want))
		giveUnitsAndRoles(card, statement, columns)
		if !slices.EqualFunc(columns, want, func(c subjects.Column, role subjects.Role) bool { return c.Role == role }) {
			t.Errorf("%s: got %+v, want %q", statement, columns, want)
		}
	}
}
