package delimited

import (
	"slices"
	"strings"
)

// ending is the last lines of a large file, parted into the table's own rows and what follows them.
type ending struct {
	// rows is text, and more says that something other than blank lines comes after it.
	rows string
	more bool
	// total is a last row that may be the sum of the others. It is not among rows.
	total record
	notes []string
}

// readEnding reads, as Inspect would, text that starts after so many lines. unlabelled says that a row
// above it starts with a blank.
func (l *layout) readEnding(text string, lines int, unlabelled bool) (ending, error) {
	var last record
	s := newSplitter(strings.NewReader(text), l.delimiter)
	s.lines.Number = lines
	notes, err := l.rowsOf(s, func(r record) error {
		unlabelled = unlabelled || last.line > 0 && last.cells[0] == ""
		last = record{r.line, slices.Clone(r.cells)}
		return nil
	})
	if err != nil || last.line == 0 || hasLoneCR(text) {
		return ending{}, ErrNotPlain
	}
	end, rows := ending{notes: notes}, last.line-lines
	if isTotal(last) || !unlabelled && isBare(last) {
		end.total, rows = last, rows-1
	}
	rest := text
	for range rows {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	end.rows, end.more = text[:len(text)-len(rest)], strings.Trim(rest, "\r\n") != ""
	return end, nil
}

func hasLoneCR(text string) bool { return strings.Count(text, "\r") != strings.Count(text, "\r\n") }
