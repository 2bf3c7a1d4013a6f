package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/workers"
	"github.com/yoriai/yoriai/workers/files"
)

const (
	// longSeries is more files than a question of four figures may ask, were each an agent. Shorter series
	// stay an agent for each file, whose figures are merged.
	longSeries = plan.MaxTasks/4 + 1
	// shortSeries takes its place in a folder that would otherwise have too many tables.
	shortSeries = 4
)

// table is a file of a folder, with the name that it has as an agent of its own.
type table struct {
	name, path string
	source     config.Source
}

// addTables adds a folder's files, each as an agent, or as part of one where they are a long series.
func (d *Data) addTables(cfg *config.Config, folder string, tables []table) error {
	// Names are settled first, so that a file has the same one whether or not others are joined.
	named := map[string]bool{}
	taken := func(name string) bool { return named[name] || cfg.Has(name) }
	for i, t := range tables {
		if !cfg.HasSource(t.source) {
			tables[i].name = freeName(t.path, taken)
			named[tables[i].name] = true
		}
	}
	shortest := longSeries
	if len(tables) > maxTables {
		shortest = shortSeries
	}
	joined, agents := map[string]bool{}, len(tables)
	for _, series := range seriesIn(folder, tables) {
		if len(series) < shortest {
			continue
		}
		ok, err := d.join(cfg, folder, series, taken)
		if err != nil {
			return err
		}
		if ok {
			agents -= len(series) - 1
			for _, t := range series {
				joined[t.path] = true
			}
		}
	}
	if agents > maxTables {
		problem := fmt.Sprintf("%s has over %d tables; give a smaller folder", folder, maxTables)
		return config.Errorf("%s", strings.Join(append([]string{problem}, d.Notes...), ". "))
	}
	for _, t := range tables {
		if joined[t.path] || cfg.HasSource(t.source) {
			continue
		}
		if err := cfg.AddSource(t.name, t.source); err != nil {
			return err
		}
	}
	return nil
}

// seriesIn groups the table files whose paths differ only in numbers and months.
func seriesIn(folder string, tables []table) (all [][]table) {
	places := map[string]int{}
	for _, t := range tables {
		if t.source.Kind != "files" {
			continue
		}
		series := files.Series(within(folder, t.path))
		if _, known := places[series]; !known {
			places[series] = len(all)
			all = append(all, nil)
		}
		all[places[series]] = append(all[places[series]], t)
	}
	return all
}

func within(folder, path string) string {
	return strings.TrimLeft(strings.TrimPrefix(path, folder), string(filepath.Separator))
}

// join makes one agent of a series, or notes why not. Files that are named like them join it later.
func (d *Data) join(cfg *config.Config, folder string, series []table, taken func(string) bool) (bool, error) {
	first := within(folder, series[0].path)
	source := config.Source{Kind: "files", Path: folder, NamedLike: first}
	if cfg.HasSource(source) {
		return true, nil
	}
	name := freeName(sharedName(filepath.Join(folder, files.Series(first))), taken)
	env := workers.Env{Name: name, Calendar: cfg.Calendar(), Timezone: cfg.Timezone()}
	if err := files.CheckSeries(context.Background(), folder, first, env); err != nil {
		d.Notes = append(d.Notes, fmt.Sprintf("the %d files named like %s are not read as one table: %v. To ask for one table, give --data a pattern in quotes", len(series), first, err))
		return false, nil
	}
	for _, t := range series {
		if t.name != "" {
			d.Joined = append(d.Joined, JoinedFile{Name: t.name, Path: t.path, Agent: name})
		}
	}
	return true, cfg.AddSource(name, source)
}

// varying is a wildcard, with the signs that make it a date.
var varying = regexp.MustCompile(`(?i)(?:(?:^|[ _.-])(?:fy|q|r|h)|令和|平成)?(?:[*?]|\[[^\]]*\])+(?:年度|[年月日])?分?`)

// sharedName turns a pattern into the path after which its agent is named. data/sales_*.csv is named
// sales, and sales/*.csv is too.
func sharedName(pattern string) string {
	path := strings.TrimSuffix(pattern, filepath.Ext(pattern))
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		words := strings.FieldsFunc(varying.ReplaceAllString(filepath.Base(path), " "), func(r rune) bool {
			return slices.Contains([]rune(" _-.()"), r)
		})
		if len(words) > 0 {
			return filepath.Join(filepath.Dir(path), strings.Join(words, "_")+".table")
		}
	}
	return "data"
}
