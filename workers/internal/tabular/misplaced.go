package tabular

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// missingColumn finds the name in each database's words for a column that is not there.
var missingColumn = regexp.MustCompile(`(?i)no such column: "?([^\n("]+)|unknown column '([^']+)'|column (.+?) (?:does not exist|not found)|column named "([^"]+)"|: (\S+): invalid identifier`)

// withOwners adds to an error about a missing column which tables have it. A model that has taken
// it from the wrong one otherwise tends to repeat itself.
func withOwners(err error, tables []subjects.TableCard) error {
	const mostOwners = 5
	cause, typed := errors.AsType[*subjects.Error](err)
	if !typed {
		return err
	}
	found := missingColumn.FindStringSubmatch(cause.Message)
	if found == nil {
		return err
	}
	name := strings.Join(found[1:], "")
	name = strings.Trim(name[strings.LastIndex(name, ".")+1:], `" `)
	var owners []string
	for _, table := range tables {
		if len(owners) < mostOwners && slices.ContainsFunc(table.Columns, func(c subjects.ColumnCard) bool { return strings.EqualFold(c.Name, name) }) {
			owners = append(owners, table.Name)
		}
	}
	if owners == nil {
		return err
	}
	told := *cause
	told.Message += fmt.Sprintf("; %s is a column of %s: take it from there, with a join if need be", name, strings.Join(owners, " and "))
	return &told
}
