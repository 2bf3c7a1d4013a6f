package subjects

import "strings"

// Metric is a figure that the configuration declares. It is one operation over an expression of a table's
// rows, or else a Formula over other metrics.
type Metric struct {
	Name string `json:"name"`
	// Label is what answers call it.
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	// Definition is its SQL and its condition, or its formula, as the owner wrote them.
	Definition string `json:"definition,omitempty"`
	// Target names the metric that is its plan.
	Target string `json:"target,omitempty"`
	// Hidden says that it is only a piece of another metric, as each sum of SUM(a) / SUM(b) is.
	Hidden bool `json:"hidden,omitempty"`

	// Formula has names of metrics, numbers, + - * / and brackets. The fields below are then empty.
	Formula string `json:"formula,omitempty"`

	// Table is the full name of the one at whose grain it is computed.
	Table string `json:"table,omitempty"`
	Op    Op     `json:"op,omitempty"`
	// Role is RoleAmount or RoleBalance for a sum or a count, and otherwise RoleRate.
	Role Role `json:"role,omitempty"`
	// Date is the column that its dates refer to, if it names one. It and the columns below are named
	// as a Reading of Table would name them.
	Date string `json:"date,omitempty"`
	// Where is its own condition, as written. Only metrics that have the same one can share a Reading.
	Where string `json:"where,omitempty"`
	// Tests are the columns of that condition, and Uses those of its expression.
	Tests []string `json:"tests,omitempty"`
	Uses  []string `json:"uses,omitempty"`
}

const metricPrefix = "metric:"

// Column is the name by which a Reading of the metric's table means its expression, in a Measure or a
// Group. Such a Reading keeps only the rows that pass the metric's Where.
func (m Metric) Column() string { return metricPrefix + m.Name }

// MetricOf returns the name of the metric that a Reading's column stands for, if it stands for one.
func MetricOf(column string) (string, bool) { return strings.CutPrefix(column, metricPrefix) }

// Dimension is one thing that several sources hold under names of their own.
type Dimension struct {
	Name        string   `json:"name"`
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`
	// Columns are each agent.table.column, or agent.column for an agent of one table.
	Columns []string `json:"columns"`
}

// Shared is what the configuration declares across agents: formulas over their metrics, and dimensions.
type Shared struct {
	Metrics    []Metric    `json:"metrics,omitempty"`
	Dimensions []Dimension `json:"dimensions,omitempty"`
}

// ListedMetric is a metric as a caller can use it.
type ListedMetric struct {
	Metric
	// By has dimensions, units of time and columns that it can be grouped by.
	By []string `json:"by,omitempty"`
	// Problem is why it cannot be computed as it stands.
	Problem string `json:"problem,omitempty"`
}

// ListMetrics is the request on the Agents subject that gets the caller's metrics in place of the cards.
const ListMetrics = "metrics"
