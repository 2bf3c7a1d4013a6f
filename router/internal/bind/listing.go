package bind

import (
	"slices"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// Metrics lists the declared metrics, each with the groups by which a Query for it binds.
func Metrics(in Input) (listed []subjects.ListedMetric) {
	for _, metric := range in.Declared().Metrics() {
		entry := subjects.ListedMetric{Metric: *metric}
		if refusal := refusalBy(metric, in); refusal != nil {
			entry.Problem = refusal.Text
		}
		for _, group := range likelyGroups(metric, in) {
			if refusalBy(metric, in, group) == nil {
				entry.By = append(entry.By, group)
			}
		}
		listed = append(listed, entry)
	}
	return listed
}

// refusalBy returns why a metric cannot be had by some groups, or nil. It may need months as well, if its
// sources have different dates.
func refusalBy(metric *subjects.Metric, in Input, groups ...string) *Refusal {
	q := subjects.Query{Metrics: []subjects.Field{query.Name(metric.Name)}, By: groups}
	_, refusal := One(q, in)
	if refusal == nil || refusal.Unfit {
		return refusal
	}
	q.By = append(q.By, string(subjects.Month))
	_, refusal = One(q, in)
	return refusal
}

// likelyGroups are the dimensions, three units of time, and the labels in words that a metric's first table reaches.
func likelyGroups(metric *subjects.Metric, in Input) (groups []string) {
	const most = 40
	sources := in.Declared().SourcesOf(metric)
	if len(sources) == 0 {
		return nil
	}
	wide := meaning.Joined(sources[0])
	var shared []string
	for i := range in.Shared.Dimensions {
		groups = append(groups, in.Shared.Dimensions[i].Name)
		shared = append(shared, meaning.ColumnsOf(&in.Shared.Dimensions[i], sources[0], &wide)...)
	}
	groups = append(groups, string(subjects.Day), string(subjects.Month), string(subjects.Year))
	for _, column := range wide.Columns {
		if meaning.IsLabel(&column) && column.Type == subjects.TypeText && !column.Deletes && !slices.Contains(shared, column.Name) && !slices.Contains(groups, column.Name) {
			groups = append(groups, column.Name)
		}
	}
	return groups[:min(len(groups), most)]
}
