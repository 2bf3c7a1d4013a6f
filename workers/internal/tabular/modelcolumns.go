package tabular

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers/internal/sqlguard"
)

// giveUnitsAndRoles gives each column of a model's result the unit and the role of the table's own
// column, where it plainly has that column's values.
func giveUnitsAndRoles(card subjects.Card, statement string, columns []subjects.Column) {
	selected, calls := sqlguard.Selected(statement), sqlguard.SelectedCalls(statement)
	for i := range columns {
		var names, called []string
		if len(selected) == len(columns) {
			names, called = selected[i], calls[i]
		} else if len(selected) == 1 { // a star
			names = []string{strings.ToLower(columns[i].Name)}
		}
		var units []string
		for _, column := range figuresNamed(card, statement, names) {
			units = append(units, column.Unit)
		}
		if columns[i].Type.Numeric() {
			columns[i].Unit = agreed(units)
		}
		var roles []subjects.Role
		for _, column := range columnsNamed(card, statement, names) {
			roles = append(roles, RoleAfter(column.Role, called...))
		}
		columns[i].Role = agreed(roles)
	}
}

// RoleAfter is the role of what SQL functions, named in lower case, make of a column. It is "" where
// that is not known, as for the sum of a label.
func RoleAfter(role subjects.Role, functions ...string) subjects.Role {
	calls := func(names ...string) bool {
		return slices.ContainsFunc(functions, func(function string) bool { return slices.Contains(names, function) })
	}
	isLabel := role == subjects.RoleLabel || role == subjects.RoleTime
	switch {
	case role == "", isLabel && calls("sum", "avg", "median"):
		return ""
	case !isLabel && calls("min", "max", "avg", "median", "any_value"):
		return subjects.RoleRate
	default:
		return role
	}
}

// agreed returns the one value that all have, or else "".
func agreed[T ~string](values []T) T {
	if values = slices.Compact(values); len(values) == 1 {
		return values[0]
	}
	return ""
}
