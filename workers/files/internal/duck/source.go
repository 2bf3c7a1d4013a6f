package duck

import (
	"errors"
	"io/fs"
	"os"

	"github.com/yoriai/yoriai/workers/internal/sqlrows"
)

// checkSource makes sure that there is something to read.
func (c Config) checkSource() error {
	if c.several {
		_, err := list(c)
		return err
	}
	info, err := os.Stat(c.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it does not exist; check the path")
	case err == nil && !info.Mode().IsRegular():
		return errors.New("it is not a file")
	}
	return err
}

// version is cheap, and changes whenever the file, or any of the files, does.
func (c Config) version() string {
	if !c.several {
		return sqlrows.FileVersion(c.Path)
	}
	found, err := list(c)
	if err != nil {
		return err.Error()
	}
	return found.version()
}

// size is the bytes of the file, or of all the files, and how many of those are in workbooks. It is 0
// where they cannot be found.
func (c Config) size() (all, packed int64) {
	var files []member
	if c.several {
		if found, err := list(c); err == nil {
			files = found.files
		}
	} else if info, err := os.Stat(c.Path); err == nil {
		files = []member{{path: c.Path, info: info}}
	}
	for _, file := range files {
		all += file.info.Size()
		if isWorkbook(file.path) {
			packed += file.info.Size()
		}
	}
	return all, packed
}
