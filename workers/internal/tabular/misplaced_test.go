package tabular

import (
	"strings"
	"testing"

	"github.com/yoriai/yoriai/subjects"
)

func TestAMissingColumnIsTracedToItsTable(t *testing.T) {
	tables := []subjects.TableCard{{Name: "orders"}, {Name: "shops"}}
	for _, name := range []string{"City", "店 名"} {
		tables[1].Columns = append(tables[1].Columns, subjects.ColumnCard{Column: subjects.Column{Name: name}})
	}
	for message, traced := range map[string]bool{
		"SQL logic error: no such column: o.city (1)":                 true,
		"no such column: 店 名":                                         true,
		"Error 1054 (42S22): Unknown column 'o.city' in 'SELECT'":     true,
		`ERROR: column "city" does not exist (SQLSTATE 42703)`:        true,
		`Binder Error: Referenced column "city" not found in FROM`:    true,
		`Binder Error: Table "o" does not have a column named "city"`: true,
		`ORA-00904: "O"."CITY": invalid identifier`:                   true,
		"no such column: town":                                        false,
		"no such table: city":                                         false,
	} {
		got := withOwners(subjects.Errorf(subjects.CodeSQLError, "%s", message), tables).Error()
		if !strings.Contains(got, message) || strings.Contains(got, "is a column of shops:") != traced {
			t.Errorf("got %s", got)
		}
	}
}
