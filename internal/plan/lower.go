package plan

import (
	"slices"

	"github.com/yoriai/yoriai/subjects"
)

// Lower returns the share of r that one source computes, in a form that merges with other sources'.
//
// Its rows hold the listed columns, or else the period's label if it has several periods, its groups,
// and its measures, with an average as a sum and a count. Time is grouped by the source's own
// finest unit that fits, and rolled up later. Thresholds and rankings are left for after the merge,
// unless the source is alone: then it applies them too, so that many groups need not travel.
func Lower(r subjects.Reading, stored subjects.Grain, alone bool) subjects.Reading {
	low := subjects.Reading{
		Filters: r.Filters, Related: r.Related, Periods: r.Periods, DateColumn: r.DateColumn,
		Columns: r.Columns, Distinct: r.Distinct, Measures: r.Measures, By: slices.Concat(r.By, r.Per),
	}
	if len(r.Measures) == 0 {
		// The first rows of the whole are among the first rows of the parts.
		low.Rank, low.Latest = r.Rank, r.Latest
		return low
	}
	// A source may give groups in different units, if nothing will add or compare them.
	low.Overlapping = r.Overlapping && r.Rank == nil && r.Share == nil && !r.Compare && len(r.Per)+len(r.Thresholds) == 0 && len(r.Periods) < 2
	exact := r.Over == "" && r.Share == nil && !r.Latest && !r.Zeros
	for i, group := range low.By {
		switch {
		case !Timed(group):
		case r.Latest:
			low.By[i].Grain = stored
		default:
			low.By[i].Grain = lowerGrain(group.Grain, stored)
			exact = exact && low.By[i].Grain == group.Grain
		}
	}
	// A balance travels with its date, since only the merge can tell which source has the last one.
	if r.Latest && !slices.ContainsFunc(low.By, Timed) {
		low.Latest, low.By = true, append(low.By, subjects.Group{Column: r.DateColumn, Grain: stored})
	}
	if NeedsValues(r, alone) {
		low.By = append(low.By, subjects.Group{Column: r.Measures[0].Column})
		low.Measures = []subjects.Measure{{Op: subjects.OpCount}}
	} else if alone && exact {
		low.Thresholds, low.Rank = r.Thresholds, r.Rank
	}
	return low
}

// LowerAsked is Lower for a source that is asked in words. It gives every group, since a ranking or a
// threshold of its own could not be checked. It gives years as they are, which takes fewer rows than months.
func LowerAsked(r subjects.Reading, stored subjects.Grain) subjects.Reading {
	finer := func(group subjects.Group) bool { return Timed(group) && group.Grain != subjects.Year }
	if !r.Latest && stored != subjects.FiscalYear && !slices.ContainsFunc(slices.Concat(r.By, r.Per), finer) {
		stored = subjects.Year
	}
	return Lower(r, stored, false)
}

// NeedsValues reports whether r's one measure cannot be made from the sources' own figures. Each
// value then travels with the number of times that it occurs.
func NeedsValues(r subjects.Reading, alone bool) bool {
	if len(r.Measures) != 1 {
		return false
	}
	// A source groups by days and by months itself. Any other unit of time is made of those afterwards.
	isRolledUp := func(g subjects.Group) bool {
		return Timed(g) && (r.Latest || g.Grain != subjects.Day && g.Grain != subjects.Month)
	}
	op := r.Measures[0].Op
	return op == subjects.OpMedian || (op == subjects.OpDistinct && (!alone || slices.ContainsFunc(slices.Concat(r.By, r.Per), isRolledUp)))
}

func lowerGrain(asked, stored subjects.Grain) subjects.Grain {
	switch {
	case stored == subjects.Year || stored == subjects.FiscalYear:
		return stored
	case asked == subjects.Day || asked == subjects.Week || asked == subjects.Weekday:
		return subjects.Day
	default:
		return subjects.Month
	}
}

// Width is how many columns a measure takes in a source's rows.
func Width(op subjects.Op) int {
	if op == subjects.OpAverage {
		return 2
	}
	return 1
}

// Timed reports whether a group is one of time.
func Timed(group subjects.Group) bool { return group.Grain != "" }
