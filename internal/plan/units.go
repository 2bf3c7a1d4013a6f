package plan

import (
	"slices"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// MixedUnits asks for one value of the column that gives each row its unit.
func MixedUnits(column string, l lang.Language) string {
	return l.Sprintf("単位の違う行が混ざっています。%s の値を一つ指定してください。", "These rows are in different units. Name one value of %s.", column)
}

// ShowsApart reports whether a reading groups by a column, and relates no group's figure to another's.
func ShowsApart(r subjects.Reading, column string) bool {
	return slices.Contains(r.By, subjects.Group{Column: column}) && r.Rank == nil && r.Share == nil && !r.Compare && len(r.Thresholds) == 0 && len(r.Periods) < 2
}
