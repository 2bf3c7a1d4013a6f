package pipeline

import (
	"slices"

	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/workers/sqldb"
)

// runsReadings reports whether code writes an agent's SQL, so that reading its rows asks it no question.
func runsReadings(a config.Agent) bool {
	if a.Kind != "oracle" {
		return kinds[a.Kind].writesSQL
	}
	return !a.Has("profile")
}

// isRemote reports whether an agent's source is a server. That may never reply, whereas a file that
// is slow is being loaded.
func (p *process) isRemote(name string) bool {
	return slices.ContainsFunc(p.cfg.Agents(), func(a config.Agent) bool {
		if a.Name != name || a.Kind == "files" || a.Kind == "documents" {
			return false
		}
		var database sqldb.Config
		if a.Kind == "sql" {
			_, _ = a.Decode(&database) // it was decoded when the agent was opened
		}
		return database.Driver != "sqlite"
	})
}
