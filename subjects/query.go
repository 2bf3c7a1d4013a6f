package subjects

import (
	"bytes"
	"encoding/json"
)

// Query says which figures or rows are wanted, by the names on the agents' cards. It names no join,
// and no source unless a name alone would fit several. Whoever makes it, the same code checks it.
//
// It has either Metrics or List.
type Query struct {
	// Metrics are computed for each group of By. A bare column takes its own operation.
	Metrics []Field `json:"metrics,omitempty"`
	// By has columns, and grains of time such as "month".
	By []string `json:"by,omitempty"`
	// List has the columns to show row by row. Distinct drops the rows that repeat.
	List     []string `json:"list,omitempty"`
	Distinct bool     `json:"distinct,omitempty"`

	Where []Condition `json:"where,omitempty"`
	// From and To are the first and the last day. Periods, in their place, each have figures of their own.
	From    Date     `json:"from,omitempty"`
	To      Date     `json:"to,omitempty"`
	Periods []Period `json:"periods,omitempty"`
	// Date is the column that days and grains refer to, where that is not the table's own.
	Date    string     `json:"date,omitempty"`
	Compare Comparison `json:"compare,omitempty"`

	// Order sorts the rows. Limit keeps the first so many, and any that tie with the last of them.
	Order []Order `json:"order,omitempty"`
	Limit int     `json:"limit,omitempty"`
	// Within names the groups of By that each have an Order and a Limit of their own.
	Within []string `json:"within,omitempty"`

	// Sources, if given, are the only ones to draw on. Each is an agent, a table, or agent.table.
	Sources []string `json:"sources,omitempty"`
	// Language is that of the table's headings and of the text: "ja", or by default "en".
	Language string `json:"language,omitempty"`
}

// Field is a name, which in JSON is a plain string, or else a figure that Op computes.
type Field struct {
	// Name is a column, written as column, table.column or agent.table.column. It is a table where
	// rows are counted or looked for.
	Name string `json:"-"`

	Op Op     `json:"op,omitempty"`
	Of *Field `json:"of,omitempty"`
	// To is the divisor of OpRatio and OpPercentage, and what OpDifference subtracts.
	To *Field `json:"to,omitempty"`
	// Per computes Of for each of these groups first. Op then makes one figure of them, such as the average per day.
	Per []string `json:"per,omitempty"`
	// Where holds for this figure alone. With Per, a condition on Of keeps some of those groups.
	Where []Condition `json:"where,omitempty"`
	// Within names the groups of By inside which OpShare and OpRank are taken.
	Within []string `json:"within,omitempty"`
	// Window is how many units of time OpMovingAverage spans.
	Window int `json:"window,omitempty"`
	// Role says whether a column whose role is in doubt is RoleAmount or RoleBalance.
	Role Role `json:"role,omitempty"`
}

// The operations that a Query applies to figures, once the sources' rows are merged.
const (
	OpRatio         Op = "ratio"
	OpPercentage    Op = "percentage" // a ratio, times 100
	OpDifference    Op = "difference"
	OpShare         Op = "share" // a percentage of the total
	OpRank          Op = "rank"  // 1 for the highest
	OpRunningTotal  Op = "running_total"
	OpMovingAverage Op = "moving_average"
	// OpChange is the difference from the period that is compared with, or else from the unit of time
	// before. OpGrowth is that as a percentage.
	OpChange Op = "change"
	OpGrowth Op = "growth"
)

// MarshalJSON implements json.Marshaler.
func (f Field) MarshalJSON() ([]byte, error) {
	if f.Op == "" {
		return json.Marshal(f.Name)
	}
	type object Field
	return json.Marshal(object(f))
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Field) UnmarshalJSON(data []byte) error {
	*f = Field{}
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &f.Name)
	}
	type object Field
	return json.Unmarshal(data, (*object)(f))
}

// Condition keeps the rows, or the groups, whose Field passes Test.
type Condition struct {
	Field  Field  `json:"field"`
	Test   Test   `json:"test"`
	Values []Cell `json:"values,omitempty"`
	// Other is a second column or figure to compare with, in place of Values.
	Other *Field `json:"other,omitempty"`
	// Keeps is by default Groups for one of the Query's metrics or a computed figure, and otherwise Rows.
	Keeps Scope `json:"keeps,omitempty"`

	// With Some or None, Field is a table, and these say which of its rows count.
	Where []Condition `json:"where,omitempty"`
	From  Date        `json:"from,omitempty"`
	To    Date        `json:"to,omitempty"`
}

// Scope is what a Condition is tested on.
type Scope string

// The scopes.
const (
	KeepsRows   Scope = "rows"   // each row of the source, before anything is added up
	KeepsGroups Scope = "groups" // each row of the answer, after its figures are computed
)

// Comparison says what a Query's figures are compared with.
type Comparison string

// The comparisons. Those that start with Previous take the same days, moved back by one such unit.
const (
	ComparePeriods  Comparison = "periods" // the later of two Periods with the earlier
	CompareValues   Comparison = "values"  // the first of the two values that Where keeps with the second
	PreviousYear    Comparison = "previous_year"
	PreviousQuarter Comparison = "previous_quarter"
	PreviousMonth   Comparison = "previous_month"
	PreviousWeek    Comparison = "previous_week"
	PreviousDay     Comparison = "previous_day"
)

// Order sorts by a metric, a group or a listed column.
type Order struct {
	Field      Field `json:"field"`
	Descending bool  `json:"descending,omitempty"`
}

// Basis is the weakest thing that an answer's figures rest on.
type Basis string

// The bases, from the strongest.
const (
	BasisDeclared  Basis = "declared"  // the configuration, a database's own keys, or the Query itself
	BasisInferred  Basis = "inferred"  // a role, a key or a total that was worked out from names and values
	BasisGenerated Basis = "generated" // SQL by a model, Genie or Select AI
)

// MaxChoices bounds Answer.Choices.
const MaxChoices = 5

// Choice is something to ask in place of a question that was declined. It has a Query or a Question,
// and needs no thread.
type Choice struct {
	Label    string `json:"label"`
	Query    *Query `json:"query,omitempty"`
	Question string `json:"question,omitempty"`
}
