package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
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
	check := c.agentMetrics()
	var metrics []subjects.Metric
	for _, e := range entries {
		var words wording
		var own struct {
			Formula string `yaml:"formula"`
			Unit    string `yaml:"unit"`
			Target  string `yaml:"target"`
		}
		if err := e.value.Decode(&words, &own); err != nil {
			return nil, err
		}
		if _, taken := check.metrics[e.key]; taken || query.IsGrain(e.key) {
			return nil, e.at.Errorf("an agent's metric, or a unit of time, has this name; choose another")
		}
		if _, err := meaning.ParseFormula(own.Formula); err != nil {
			return nil, e.value.Errorf("formula: %v", err)
		}
		metric := subjects.Metric{
			Name: e.key, Label: words.Label, Description: words.Description, Synonyms: words.Synonyms,
			Unit: own.Unit, Target: own.Target, Formula: own.Formula, Definition: own.Formula,
		}
		metrics, check.metrics[e.key] = append(metrics, metric), metric
	}
	for i, metric := range metrics {
		if _, err := check.unitOf(metric.Name, nil); err != nil {
			return nil, entries[i].value.Errorf("formula: %v", err)
		}
		if _, err := check.unitOf(metric.Target, nil); metric.Target != "" && err != nil {
			return nil, entries[i].value.Errorf("target: %v", err)
		}
	}
	return metrics, nil
}

// formulaCheck knows the metrics that the file declares.
type formulaCheck struct {
	metrics map[string]subjects.Metric
	// open says that there may be others, in a semantic model or in the file of another process.
	open bool
}

// agentMetrics reads only the names and units of the agents' metrics. Each agent checks the rest itself.
func (c *Config) agentMetrics() formulaCheck {
	check := formulaCheck{metrics: map[string]subjects.Metric{}, open: len(c.agents) == 0}
	for _, agent := range c.agents {
		var keys struct {
			Metrics       map[string]Section `yaml:"metrics"`
			SemanticModel Section            `yaml:"semantic_model"`
		}
		err := agent.only("metrics", "semantic_model").Check(&keys)
		check.open = check.open || err != nil || keys.SemanticModel.Present()
		for name, section := range keys.Metrics {
			var own struct {
				Unit string `yaml:"unit"`
			}
			_ = section.only("unit").Check(&own)
			check.metrics[name] = subjects.Metric{Name: name, Unit: own.Unit}
		}
	}
	return check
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
		names := lang.English.List(slices.Sorted(maps.Keys(f.metrics)))
		return "", fmt.Errorf("there is no metric %q; declare it, or choose from [%s]", name, lang.Clip(names, 500))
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
	metrics := c.agentMetrics().metrics
	var dimensions []subjects.Dimension
	for _, e := range entries {
		var words wording
		var own struct {
			Columns []string `yaml:"columns"`
		}
		if err := e.value.Decode(&words, &own); err != nil {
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
			Name: e.key, Label: words.Label, Description: words.Description, Synonyms: words.Synonyms, Columns: own.Columns,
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
