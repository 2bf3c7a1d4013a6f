package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/pipeline"
	"github.com/yoriai/yoriai/workers/draft"
)

type initFlags struct {
	flags
	output        string
	force, schema bool
}

func initCommand() *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a first yoriai.yaml for some sources, with guesses at their meaning",
		Long: `Read the sources, and write a configuration that answers as they do now. Commented out in it are
guesses: roles, units, totals, keys, deleted rows, metrics, and columns that sources share. A model,
if one is configured, adds descriptions and synonyms. The file's JSON Schema is put beside it.

Exit status: 0 if it was written, 3 if it was but a source could not be read, 2 for a wrong call, 1 otherwise.`,
		Example: `  yoriai init --data exports
  yoriai init --config connections.yaml --output -
  yoriai init --schema`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !f.schema {
				return f.run(command.Context())
			}
			schema, err := pipeline.Schema()
			if err == nil {
				_, err = os.Stdout.Write(schema)
			}
			return err
		},
	}
	f.addSources(command)
	set := command.Flags()
	set.StringVarP(&f.output, "output", "o", defaultConfig, "write to `FILE`, or to standard output for -")
	set.BoolVar(&f.force, "force", false, "replace the file if it exists")
	set.BoolVar(&f.schema, "schema", false, "print the JSON Schema of yoriai.yaml, and read no source")
	return command
}

func (f *initFlags) run(ctx context.Context) error {
	// Reading the sources may take minutes, so this is told first.
	if err := f.checkOutput(); err != nil {
		return err
	}
	s, err := f.resolve(slog.LevelError)
	if err != nil {
		return err
	}
	if len(s.agents) == 0 {
		return config.Errorf("there are no sources; give --data PATH, --config FILE with agents in it, or --demo")
	}
	reading := newNotices(os.Stderr)
	drafted, err := pipeline.Draft(ctx, s.cfg, filepath.Dir(f.output), pipeline.Options{Logger: s.log, CacheDir: cacheDir(), Notify: reading.show})
	reading.close()
	if err != nil {
		return err
	}
	if err := f.write(drafted.Text); err != nil {
		return err
	}
	for _, remark := range drafted.Remarks {
		fmt.Fprintln(os.Stderr, "yoriai:", printable(remark))
	}
	for _, problem := range drafted.Unread {
		fmt.Fprintln(os.Stderr, "yoriai: there are no guesses for", printable(problem))
	}
	if len(drafted.Unread) > 0 {
		return exitIncomplete
	}
	return nil
}

func (f *initFlags) checkOutput() error {
	if f.output == standardOutput {
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(f.output)); err != nil || !folder.IsDir() || f.output == "" {
		return config.Errorf("--output: give a file in a folder that exists")
	}
	existing, err := os.Stat(f.output)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	source, err := os.Stat(f.configFile())
	switch {
	case existing.IsDir():
		return config.Errorf("--output: %s is a folder; name a file in it", f.output)
	case err == nil && os.SameFile(existing, source):
		return config.Errorf("%s is the configuration being read, whose comments and secrets would be lost; give another --output, or - to print the draft", f.output)
	case !f.force:
		return config.Errorf("%s exists; give --force to replace it, or another --output", f.output)
	}
	return nil
}

func (f *initFlags) write(text []byte) error {
	if f.output == standardOutput {
		_, err := os.Stdout.Write(text)
		return err
	}
	schema, err := pipeline.Schema()
	if err != nil {
		return err
	}
	if err := f.create(f.output, text); err != nil {
		return err
	}
	if err := f.create(filepath.Join(filepath.Dir(f.output), draft.SchemaFile), schema); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	fmt.Fprintf(os.Stderr, "yoriai: wrote %[1]s; take up the guesses that are right, and run `yoriai check --config %[1]s`\n", printable(f.output))
	return nil
}

// create replaces a file only with --force, even one that has appeared while the sources were read.
func (f *initFlags) create(path string, text []byte) error {
	existing := os.O_EXCL
	if f.force {
		existing = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|existing, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
