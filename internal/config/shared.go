package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// wording is what a metric and a dimension may both say of themselves.
type wording struct {
	Label       string   `yaml:"label"`
	Description string   `yaml:"description"`
	Synonyms    []string `yaml:"synonyms"`
}

// formulaKeys are those of an entry of the top-level metrics.
type formulaKeys struct {
	Words   wording `yaml:",inline"`
	Formula string  `yaml:"formula"`
	Unit    string  `yaml:"unit"`
	Target  string  `yaml:"target"`
}

// dimensionKeys are those of an entry of dimensions.
type dimensionKeys struct {
	Words   wording  `yaml:",inline"`
	Columns []string `yaml:"columns"`
}

// Shared returns the formulas and dimensions that are declared across agents.
func (c *Config) Shared() (subjects.Shared, error) {
	var shared subjects.Shared
	var err error
	if shared.Metrics, err = c.formulas(); err != nil {
		return shared, err
	}
	shared.Dimensions, err = c.dimensions(shared.Metrics)
	return shared, err
}

func (c *Config) formulas() ([]subjects.Metric, error) {
	entries, err := c.settings.Metrics.entries(0)
	if err != nil {
		return nil, err
	}
	check := c.agentMetrics(nil)
	var metrics []subjects.Metric
	for _, e := range entries {
		var own formulaKeys
		if err := e.value.Decode(&own); err != nil {
			return nil, err
		}
		if strings.HasPrefix(e.key, "_") {
			return nil, e.at.Errorf("names that start with _ are kept for the pieces of other metrics; choose another")
		}
		if own.Target == e.key {
			return nil, e.value.Errorf("target: a metric cannot be its own plan; name another")
		}
		if _, taken := check.metrics[e.key]; taken || query.IsGrain(e.key) {
			return nil, e.at.Errorf("an agent's metric, or a unit of time, has this name; choose another")
		}
		if _, err := meaning.ParseFormula(own.Formula); err != nil {
			return nil, e.value.Errorf("formula: %v", err)
		}
		metric := subjects.Metric{
			Name: e.key, Label: own.Words.Label, Description: own.Words.Description, Synonyms: own.Words.Synonyms,
			Unit: own.Unit, Target: own.Target, Formula: own.Formula, Definition: own.Formula,
		}
		metrics = append(metrics, metric)
	}
	return metrics, c.checkFormulas(check, metrics)
}

// checkFormulas adds the formulas to what check knows, and returns the first fault in them.
func (c *Config) checkFormulas(check formulaCheck, formulas []subjects.Metric) error {
	for _, metric := range formulas {
		check.metrics[metric.Name] = metric
	}
	for _, metric := range formulas {
		section := c.settings.Metrics.at(metric.Name)
		if _, err := check.unitOf(metric.Name, nil); err != nil {
			return section.Errorf("formula: %v", err)
		}
		if err := check.checkTarget(metric.Target); err != nil {
			return section.Errorf("target: %v", err)
		}
	}
	return nil
}

// formulaCheck knows the metrics that the file declares.
type formulaCheck struct {
	metrics map[string]subjects.Metric
	// open says that there may be others, in a semantic model or in the file of another process.
	open bool
}

// agentMetrics reads only the names, units and targets of the agents' metrics. Each agent checks the rest
// itself. Where cards has an agent, its semantic model and the units of its columns are known too.
func (c *Config) agentMetrics(cards map[string]subjects.Card) formulaCheck {
	check := formulaCheck{metrics: map[string]subjects.Metric{}, open: len(c.agents) == 0}
	for _, agent := range c.agents {
		card, read := cards[agent.Name]
		written, whole := agent.writtenMetrics()
		check.open = check.open || !whole && !read
		for _, metric := range slices.Concat(written, card.Metrics) {
			if !metric.Hidden {
				check.metrics[metric.Name] = subjects.Metric{Name: metric.Name, Unit: metric.Unit}
			}
		}
	}
	return check
}

// writtenMetrics returns those under the agent's own key, and reports whether it can have no others.
func (a Agent) writtenMetrics() (metrics []subjects.Metric, whole bool) {
	entries, err := a.at("metrics").entries(0)
	for _, e := range entries {
		var own struct {
			Unit   string `yaml:"unit"`
			Target string `yaml:"target"`
		}
		_ = e.value.only("unit", "target").Check(&own)
		metrics = append(metrics, subjects.Metric{Name: e.key, Unit: own.Unit, Target: own.Target})
	}
	return metrics, err == nil && !a.Has("semantic_model")
}

func (f formulaCheck) checkTarget(name string) error {
	if _, known := f.metrics[name]; name == "" || known || f.open {
		return nil
	}
	return f.noSuchMetric(name)
}

func (f formulaCheck) noSuchMetric(name string) error {
	if len(f.metrics) == 0 {
		return fmt.Errorf("there is no metric %.80q; declare it under an agent's metrics", name)
	}
	return fmt.Errorf("there is no metric %.80q; %s", name, meaning.Suggest(name, slices.Sorted(maps.Keys(f.metrics))))
}

// unitOf returns a metric's unit, or "" if that is unknown. path has the formulas that led to it.
func (f formulaCheck) unitOf(name string, path []string) (string, error) {
	metric, known := f.metrics[name]
	switch {
	case slices.Contains(path, name):
		return "", fmt.Errorf("%s is made of itself (%s); end the cycle", name, strings.Join(append(path, name), " → "))
	case len(path) >= meaning.MaxFormulaDepth:
		return "", fmt.Errorf("formulas may be %d deep at most", meaning.MaxFormulaDepth)
	case !known && !f.open:
		return "", f.noSuchMetric(name)
	case metric.Formula == "":
		return metric.Unit, nil
	}
	formula, _ := meaning.ParseFormula(metric.Formula)
	unit, err := f.unitOfFormula(formula, append(slices.Clip(path), name))
	return cmp.Or(metric.Unit, unit), err
}

func (f formulaCheck) unitOfFormula(formula *meaning.Formula, path []string) (string, error) {
	if formula.Metric != "" {
		return f.unitOf(formula.Metric, path)
	} else if formula.Operator == "" {
		return "", nil
	}
	left, leftErr := f.unitOfFormula(formula.Left, path)
	right, rightErr := f.unitOfFormula(formula.Right, path)
	switch adds := formula.Operator == "+" || formula.Operator == "-"; {
	case leftErr != nil || rightErr != nil:
		return "", cmp.Or(leftErr, rightErr)
	case !adds:
		return "", nil
	case left != "" && right != "" && meaning.UnitOf(left).Base != meaning.UnitOf(right).Base:
		return "", fmt.Errorf("%s and %s are unlike units, which cannot be added or subtracted; check each metric's unit", left, right)
	default:
		return cmp.Or(left, right), nil
	}
}

func (c *Config) dimensions(formulas []subjects.Metric) ([]subjects.Dimension, error) {
	entries, err := c.settings.Dimensions.entries(0)
	if err != nil {
		return nil, err
	}
	metrics := c.agentMetrics(nil).metrics
	var dimensions []subjects.Dimension
	for _, e := range entries {
		var own dimensionKeys
		if err := e.value.Decode(&own); err != nil {
			return nil, err
		}
		_, taken := metrics[e.key]
		if taken || query.IsGrain(e.key) || slices.ContainsFunc(formulas, func(m subjects.Metric) bool { return m.Name == e.key }) {
			return nil, e.at.Errorf("a metric, or a unit of time, has this name; choose another")
		}
		if err := c.checkColumns(own.Columns); err != nil {
			return nil, e.value.Errorf("columns: %v", err)
		}
		dimensions = append(dimensions, subjects.Dimension{
			Name: e.key, Label: own.Words.Label, Description: own.Words.Description, Synonyms: own.Words.Synonyms, Columns: own.Columns,
		})
	}
	return dimensions, nil
}

func (c *Config) checkColumns(columns []string) error {
	if len(columns) == 0 {
		return errors.New("list them, each as agent.table.column or agent.column")
	}
	for _, column := range columns {
		name, _, qualified := strings.Cut(column, ".")
		known := len(c.agents) == 0 || slices.ContainsFunc(c.agents, func(agent Agent) bool { return agent.Name == name })
		if !qualified || !known {
			return fmt.Errorf("%q does not start with the name of an agent; write agent.table.column or agent.column", column)
		}
	}
	return nil
}
