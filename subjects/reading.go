package subjects

import "encoding/json"

// Reading is a question about one table, in typed form. Its steps apply in the order of its fields.
type Reading struct {
	Filters []Filter `json:"filters,omitempty"`
	// Related keep the rows to which rows of another table do, or do not, refer.
	Related []Related `json:"related,omitempty"`
	// Periods restrict DateColumn. Each has figures of its own.
	Periods    []Period `json:"periods,omitempty"`
	DateColumn string   `json:"date_column,omitempty"`
	// Latest keeps the last date of each period or time group, since a balance does not add up over dates.
	Latest bool `json:"latest,omitempty"`

	// Columns are listed, row by row, by a reading that has no Measures.
	Columns  []string `json:"columns,omitempty"`
	Distinct bool     `json:"distinct,omitempty"`

	// Measures are computed for each group of By and Per together.
	Measures []Measure `json:"measures,omitempty"`
	By       []Group   `json:"by,omitempty"`
	Per      []Group   `json:"per,omitempty"`
	// Overlapping says that some groups may be counted in others, so that they have no total.
	Overlapping bool `json:"overlapping,omitempty"`
	// Zeros makes a group of 0 for each day or month without rows, as is right where rows are events.
	Zeros      bool        `json:"zeros,omitempty"`
	Thresholds []Threshold `json:"thresholds,omitempty"`
	// Over folds the groups of Per into one figure: the average per day, or the number of days.
	Over Op `json:"over,omitempty"`
	// Share adds each group's percentage of the total.
	Share *Share `json:"share,omitempty"`
	Rank  *Rank  `json:"rank,omitempty"`
	// Compare asks for the difference between two periods, or else between two groups.
	Compare bool `json:"compare,omitempty"`
}

// Op is a way to make one figure of many.
type Op string

// The operations.
const (
	OpSum      Op = "sum"
	OpAverage  Op = "average"
	OpCount    Op = "count" // of rows
	OpDistinct Op = "distinct"
	OpMin      Op = "min"
	OpMax      Op = "max"
	OpMedian   Op = "median"
	// OpGiven is a figure as its source gives it for a group. It cannot be made from those of smaller groups.
	OpGiven Op = "given"
)

// Measure is a figure to compute. A count of rows has no Column.
type Measure struct {
	Op     Op     `json:"op"`
	Column string `json:"column,omitempty"`
	Unit   string `json:"unit,omitempty"`
}

// Grain is a unit of time.
type Grain string

// The grains. Weeks start on Monday.
const (
	Day           Grain = "day"
	Weekday       Grain = "weekday"
	Week          Grain = "week"
	Month         Grain = "month"
	Quarter       Grain = "quarter"
	FiscalQuarter Grain = "fiscal_quarter"
	Year          Grain = "year"
	FiscalYear    Grain = "fiscal_year"
)

// Group splits rows by a column's values or, with a Grain, by time.
type Group struct {
	Column string `json:"column"`
	Grain  Grain  `json:"grain,omitempty"`
}

// Test is a comparison.
type Test string

// The comparisons.
const (
	In      Test = "in"
	NotIn   Test = "not_in"
	Above   Test = ">"
	AtLeast Test = ">="
	Below   Test = "<"
	AtMost  Test = "<="
	// Empty passes null and empty text. It and NotEmpty take no values.
	Empty    Test = "empty"
	NotEmpty Test = "not_empty"
	// Some and None test whether rows of another table refer to a row. Only a Condition has them.
	Some Test = "some"
	None Test = "none"
)

// Filter keeps the rows whose Column passes Test. Only In and NotIn take several Values.
type Filter struct {
	Column string `json:"column"`
	Test   Test   `json:"test"`
	Values []Cell `json:"values,omitempty"`
	// Other is a second column of the same row to compare with, in place of Values.
	Other string `json:"other,omitempty"`
	// Totals says that the question did not ask for this: it leaves out rows that add up the others.
	Totals bool `json:"totals,omitempty"`
	// Deleted says likewise that it leaves out rows that are marked as deleted.
	Deleted bool `json:"deleted,omitempty"`
}

// Related keeps the rows to which some row of Table refers, or with None those to which none does.
// Table reaches the reading's own by one path of relationships.
type Related struct {
	Table string `json:"table"`
	None  bool   `json:"none,omitempty"`
	// Filters and Period say which of Table's rows count. They name columns as a reading of Table would.
	Filters    []Filter `json:"filters,omitempty"`
	Period     Period   `json:"period,omitzero"`
	DateColumn string   `json:"date_column,omitempty"`
}

// Threshold keeps the groups whose figure passes Test. Measure is an index into Measures.
type Threshold struct {
	Measure int         `json:"measure"`
	Test    Test        `json:"test"`
	Value   json.Number `json:"value"`
}

// Share asks for percentages of the total: of every group, or of those whose value is in Of.
type Share struct {
	Of []Cell `json:"of,omitempty"`
}

// Rank orders groups by a measure, or listed rows by Column, and keeps the first Limit and any that
// tie with the last of them. A Limit of 0 keeps all.
type Rank struct {
	Measure    int    `json:"measure,omitempty"`
	Column     string `json:"column,omitempty"`
	Descending bool   `json:"descending,omitempty"`
	Limit      int    `json:"limit,omitempty"`
	// Within is how many of the first groups of By each have a ranking of their own.
	Within int `json:"within,omitempty"`
}
