// Package meaning reads what the agents' cards say of their tables: what each column is, which tables
// hold the same thing, which dates they cover, and where their relationships lead.
//
// The facts themselves are declared in the configuration, or inferred once by the worker, and travel on
// the card. This package only puts them together, and does no I/O.
package meaning

import (
	"cmp"

	"github.com/yoriai/yoriai/subjects"
)

// IsTime reports whether a column holds dates.
func IsTime(c *subjects.ColumnCard) bool { return c.Time != nil }

// IsLabel reports whether a column only filters and groups.
func IsLabel(c *subjects.ColumnCard) bool { return !IsFigure(c) && !IsTime(c) }

// IsFigure reports whether something can be computed from a column.
func IsFigure(c *subjects.ColumnCard) bool { return AddsUp(c) || c.Role == subjects.RoleRate }

// AddsUp reports whether a column has a total, on one date at least.
func AddsUp(c *subjects.ColumnCard) bool {
	return c.Role == subjects.RoleAmount || c.Role == subjects.RoleBalance
}

// StoredGrain is the stretch of time that one row's date stands for.
func StoredGrain(c *subjects.ColumnCard) subjects.Grain { return cmp.Or(c.Time.Step, c.Time.Grain) }
