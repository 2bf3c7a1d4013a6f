package files

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/yoriai/yoriai/workers"
)

// CheckSeries reads a folder's files that are named like one of them, and says why they should not be
// made one table unasked: their shapes differ, they have no dates, or their dates overlap. Large files
// are kept on disk as the agent of the same Env will want them.
func CheckSeries(ctx context.Context, folder, namedLike string, env workers.Env) error {
	var c Config
	c.File.Path, c.File.NamedLike = folder, namedLike
	opened, err := New(c, env)
	if err != nil {
		return err
	}
	defer opened.(io.Closer).Close()
	agent, ok := opened.(several)
	if !ok {
		return fmt.Errorf("%s is no folder", folder)
	}
	card, err := agent.Card(ctx)
	if err != nil {
		return err
	}
	found, err := agent.db.Findings(ctx)
	if err != nil {
		return err
	}
	// Only the dates that questions go by count. The day of an export differs even where its rows do not.
	table, dated := card.Tables[0], false
	for _, column := range table.Columns {
		overlap, compared := found.Overlaps[column.Name]
		if column.Time == nil || !compared || table.DateColumn != "" && table.DateColumn != column.Name {
			continue
		}
		if overlap != "" {
			return fmt.Errorf("%s have some of the same dates in %q", overlap, column.Name)
		}
		dated = true
	}
	if !dated {
		return errors.New("neither their rows nor their names have dates")
	}
	return nil
}
