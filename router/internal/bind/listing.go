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
		q := subjects.Query{Metrics: []subjects.Field{query.Name(metric.Name)}}
		if _, refusal := One(q, in); refusal != nil {
			entry.Problem = refusal.Text
		}
		for _, group := range likelyGroups(metric, in) {
			q.By = []string{group}
			if _, refusal := One(q, in); refusal == nil {
				entry.By = append(entry.By, group)
			}
		}
		listed = append(listed, entry)
	}
	return listed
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
