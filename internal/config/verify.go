package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/subjects"
)

// SharedFaults finds the formulas, targets and dimensions that name nothing, or add unlike units. It
// knows more than Load does, since cards has, by name, the agents that have been read. What rests on
// any other agent is taken to be right.
func (c *Config) SharedFaults(cards map[string]subjects.Card) (faults []error) {
	shared, err := c.Shared()
	if err != nil {
		return []error{err}
	}
	check := c.agentMetrics(cards)
	if err := c.checkFormulas(check, shared.Metrics); err != nil {
		faults = append(faults, err)
	}
	for _, agent := range c.agents {
		written, _ := agent.writtenMetrics()
		for _, metric := range written {
			if err := check.checkTarget(metric.Target); err != nil {
				faults = append(faults, agent.Errorf("metrics.%s.target: %v", metric.Name, err))
			}
		}
	}
	for _, dimension := range shared.Dimensions {
		for i, column := range dimension.Columns {
			if err := findColumn(cards, column); err != nil {
				faults = append(faults, c.settings.Dimensions.at(dimension.Name).Errorf("columns.%d: %v", i, err))
			}
		}
	}
	return faults
}

// findColumn looks for a column of a dimension on its agent's card.
func findColumn(cards map[string]subjects.Card, written string) error {
	agent, name, _ := strings.Cut(written, ".")
	card, read := cards[agent]
	// An agent that writes its own SQL may know columns that its card does not.
	if !read || len(card.Holds) > 0 || len(card.Tables) == 0 && len(card.Metrics) > 0 {
		return nil
	}
	if len(card.Tables) == 0 {
		return fmt.Errorf("%s has neither tables nor metrics; leave it out of the dimension", agent)
	}
	card.Name = agent
	wanted := &subjects.Dimension{Columns: []string{written}}
	var known []string
	for _, source := range meaning.Sources([]subjects.Card{card}) {
		for _, column := range source.Table.Columns {
			if meaning.Holds(wanted, source, column.Name) {
				return nil
			}
			known = append(known, source.Name()+"."+column.Name)
		}
	}
	if i := slices.IndexFunc(known, func(full string) bool { return strings.HasSuffix(full, "."+name) }); i >= 0 {
		return fmt.Errorf("%s has several tables; write which, as in %s", agent, known[i])
	}
	return fmt.Errorf("there is no column %.200q; %s", written, meaning.Suggest(written, known))
}

// SynonymFaults finds the keys of agents' synonyms that are no table, column, metric or value. Agents
// often share one list, so a key that several have needs to fit only one of them. One that may be a value
// which a card does not list is taken to be right, and so is one of an agent that cards lacks.
func (c *Config) SynonymFaults(cards map[string]subjects.Card) (faults []error) {
	settled := map[string]bool{}
	type stray struct {
		entry
		known []string
	}
	var strays []stray
	for _, agent := range c.agents {
		entries, _ := agent.at("synonyms").entries(0)
		if len(entries) == 0 {
			continue
		}
		known, all := meaning.Nameable(cards[agent.Name])
		known = append(known, agent.Name)
		for _, e := range entries {
			if !all || slices.Contains(known, e.key) {
				settled[e.key] = true
			} else {
				strays = append(strays, stray{e, known})
			}
		}
	}
	for _, s := range strays {
		if !settled[s.key] {
			settled[s.key] = true
			faults = append(faults, s.at.Errorf("no table, column, metric or value has this name; %s", meaning.Suggest(s.key, s.known)))
		}
	}
	return faults
}
