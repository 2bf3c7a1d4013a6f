package tabular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// guessed returns the amounts whose role was not declared.
func (s *survey) guessed() (columns []*subjects.ColumnCard) {
	for i := range s.table.Columns {
		if column := &s.table.Columns[i]; column.Role == subjects.RoleAmount && s.declared(s.table, column).Role == "" {
			columns = append(columns, column)
		}
	}
	return columns
}

// recast gives an amount another role, and says why.
func (s *survey) recast(column *subjects.ColumnCard, role subjects.Role, because string) {
	column.Role, column.Ratio, column.Suspect = role, role == subjects.RoleRate, ""
	s.notes = append(s.notes, fmt.Sprintf("%q is read as a %s, because %s; set columns.%[1]s.role to amount if it adds up", column.Name, role, because))
}

// rolesFromHeadings lets the table's title, its name and its date column's speak for the figures whose own names do not.
func (s *survey) rolesFromHeadings() {
	titles := append(slices.Clone(s.schema.Load().Titles[s.table.Name]), s.table.Comment, s.table.Name)
	says := func(matches func(string) bool) bool {
		return slices.ContainsFunc(titles, func(title string) bool { return matches(strings.Join(lang.Words(title), " ")) })
	}
	date, subject := s.table.Column(s.table.DateColumn), s.subjectOf(titles)
	timed := date != nil || slices.ContainsFunc(s.table.Columns, func(c subjects.ColumnCard) bool { return c.Periodic })
	s.findAveragesOfGroups()
	for _, column := range s.guessed() {
		switch {
		case says(func(title string) bool { return averages(title, column) }),
			subject == subjects.RoleRate && !isFlow(column) && (!named(column, quantityName) || named(column, bareFigure)):
			s.recast(column, subjects.RoleRate, "the table's title or name is that of one")
		case !timed || isFlow(column):
		case date != nil && named(date, snapshotDateName):
			s.recast(column, subjects.RoleBalance, fmt.Sprintf("%q dates a moment", date.Name))
		case says(everyMoment.MatchString):
			s.recast(column, subjects.RoleBalance, "the table's title or name dates a moment")
		case subject == subjects.RoleBalance, date != nil && named(date, baseDateName), says(oneMoment.MatchString) && !says(flowName.MatchString):
			column.Suspect = subjects.SignTitle
		}
	}
}

// findAveragesOfGroups denies a total to 年収 and its like where a count of people shows that each row stands for many.
func (s *survey) findAveragesOfGroups() {
	groups := slices.ContainsFunc(s.table.Columns, func(c subjects.ColumnCard) bool {
		return isFigure(&c) && (strings.HasSuffix(c.Unit, "人") || named(&c, peopleName))
	})
	for i := range s.table.Columns {
		if column := &s.table.Columns[i]; groups && column.Role == subjects.RoleRate && named(column, personalName) {
			column.Ratio = true
		}
	}
}

// subjectOf is the role of what a title ends in, as 部門別従業員数の推移 ends in a balance, unless that is one of the columns.
func (s *survey) subjectOf(titles []string) subjects.Role {
	for _, title := range titles {
		subject := subjects.ColumnCard{Column: subjects.Column{Name: titleTail.ReplaceAllString(lang.Spoken(title), "")}}
		// In "stock movements" the last word is the subject.
		if spoken := strings.Fields(subject.Name); len(spoken) > 1 && !slices.Contains([]string{"average", "avg", "mean", "median"}, spoken[0]) {
			subject.Name = spoken[len(spoken)-1]
		}
		role, ratio := roleByName(&subject)
		explained := slices.ContainsFunc(s.table.Columns, func(c subjects.ColumnCard) bool {
			own, _ := roleByName(&c)
			return isFigure(&c) && own == role
		})
		if !explained && (ratio || role == subjects.RoleBalance) {
			return role
		}
	}
	return ""
}

// averages reports whether a title qualifies a column's name, as 1人当たり医療費 does 医療費.
func averages(title string, column *subjects.ColumnCard) bool {
	name := lang.Spoken(column.Name)
	before, after, found := strings.Cut(title, name)
	return name != "" && found && (averagedBefore.MatchString(before) || averagedAfter.MatchString(after))
}
