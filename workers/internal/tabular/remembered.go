package tabular

import (
	"context"
	"sync"

	"github.com/yoriai/yoriai/subjects"
)

// maxRemembered bounds the counts that are kept of one version of a source. Each is a few cells.
const maxRemembered = 256

// remembered has the counts behind warnings, by their statements. It goes with the description that holds it.
type remembered struct {
	mu   sync.Mutex
	rows map[string]subjects.Rows
}

func (r *remembered) load(statement string) (subjects.Rows, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rows, known := r.rows[statement]
	return rows, known
}

func (r *remembered) store(statement string, rows subjects.Rows) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows == nil || len(r.rows) >= maxRemembered {
		r.rows = map[string]subjects.Rows{}
	}
	r.rows[statement] = rows
}

// queryOnce is query for the counts behind a warning, which the caller must not change. They take a pass over
// the table, and are the same however a question groups its rows. So a source that has versions, as a file
// does, is asked once for each.
func (a *agent) queryOnce(ctx context.Context, statement string, maxRows int) (subjects.Rows, error) {
	described := a.described.Load()
	if described == nil || described.version == "" || described.version != a.db.Version() {
		return a.query(ctx, statement, maxRows)
	}
	if rows, known := described.counts.load(statement); known {
		return rows, nil
	}
	rows, err := a.query(ctx, statement, maxRows)
	if err == nil && a.db.Version() == described.version {
		described.counts.store(statement, rows)
	}
	return rows, err
}
