package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/yoriai/yoriai/internal/consume"
	"github.com/yoriai/yoriai/pipeline"
)

// watchEvery is how often the configuration file is looked at. Polling also sees a file that is replaced
// by a rename or through a link, as editors and Kubernetes do, and one on a network's disk.
const watchEvery = 500 * time.Millisecond

// stampOf changes whenever a file is saved or touched, or a link to it leads elsewhere.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "missing"
	}
	target, _ := filepath.EvalSymlinks(path)
	return fmt.Sprintln(target, info.Size(), info.ModTime().UnixNano())
}

// watcher turns changes of the configuration file into configurations.
type watcher struct {
	path string
	// loaded is the stamp that the file had before it was last loaded.
	loaded string
	load   func() (*pipeline.Config, error)
	log    *slog.Logger
}

// run sends each version that loads, until ctx ends.
func (w watcher) run(ctx context.Context, changes chan<- *pipeline.Config) {
	for seen := w.loaded; consume.Sleep(ctx, watchEvery); {
		previous := seen
		seen = stampOf(w.path)
		// A file that has changed since the last look may be half written.
		if seen == w.loaded || seen != previous {
			continue
		}
		w.loaded = seen
		cfg, err := w.load()
		if err != nil {
			w.log.Error("refused the new configuration; the old one goes on", "error", err)
			continue
		}
		select {
		case changes <- cfg:
		case <-ctx.Done():
		}
	}
}
