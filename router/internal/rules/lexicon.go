package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// fit is how closely a phrase names something.
type fit int

const (
	partOf  fit = iota + 1 // 売上 for 売上金額, "country" for BillingCountry
	synonym                // from the glossary
	exact                  // its own name, or a synonym from configuration
)

// entry is a phrase that names something on a card: a column, a value of a column, or, with
// neither, the table.
type entry struct {
	phrase        string
	fit           fit
	column, value string
}

// maxValueLength keeps sentences in a column of comments from being taken for names.
const maxValueLength = 80

// lexicon lists every phrase that names something in a source.
func lexicon(source Source) []entry {
	var entries []entry
	add := func(e entry, f fit, phrases ...string) {
		for _, phrase := range phrases {
			if phrase != "" {
				e.phrase, e.fit = phrase, f
				entries = append(entries, e)
			}
		}
	}
	configured := func(e entry, name string) {
		for _, other := range source.Card.Synonyms[name] {
			add(e, exact, inflect(lang.Fold(other))...)
		}
	}
	named := func(e entry, f fit, name string) {
		if name == "" {
			return
		}
		add(e, f, inflect(name)...)
		if c := conceptOf(name); c != nil {
			for _, other := range c.names {
				add(e, min(f, synonym), inflect(other)...)
			}
		}
	}
	for _, name := range source.names() {
		add(entry{}, exact, lang.Fold(name))
		named(entry{}, exact, Stem(name))
		configured(entry{}, name)
		if words := strings.Fields(Stem(name)); len(words) > 1 {
			for _, word := range words {
				add(entry{}, partOf, append(inflect(word), otherNames(word)...)...)
			}
		}
	}
	for _, column := range source.Table.Columns {
		e := entry{column: column.Name}
		name := lang.Spoken(column.Name)
		if full, short, borrowed := source.borrowedNames(column.Name); borrowed {
			for _, phrase := range full {
				named(e, exact, phrase)
			}
			named(e, partOf, short)
		}
		add(e, exact, lang.Fold(column.Name))
		if isPartOfWhole(&column, source.Table) {
			name = ""
		}
		add(e, exact, strings.ReplaceAll(name, " ", ""))
		named(e, exact, name)
		configured(e, column.Name)
		if isFigure(&column) {
			add(e, exact, "amount of "+cmp.Or(name, lang.Fold(column.Name)))
			full, short := headingNames(&column, source.Table)
			for _, phrase := range full {
				named(e, exact, phrase)
			}
			for _, phrase := range short {
				named(e, partOf, phrase)
			}
		}
		if comment := lang.Fold(column.Comment); len(comment) <= 40 {
			named(e, synonym, comment)
		}
		for _, part := range parts(name, Stem(source.Table.Name), column.Role) {
			named(e, partOf, part)
		}
		// In a table of sales, the quantity is what was sold.
		if conceptOf(name) == glossary["quantity"] && ofSales(source.Table) {
			named(e, partOf, "units sold")
		}
		// Beside a column of years, 4月 is a period like any other.
		months := slices.ContainsFunc(source.Table.Columns, func(c subjects.ColumnCard) bool {
			return c.Time != nil && (c.Time.MonthColumn == column.Name || c.Time.DayColumn == column.Name)
		})
		for _, value := range column.Values {
			if e.value = value; len([]rune(value)) <= maxValueLength && (!months || slices.Contains(column.Totals, value)) {
				folded := lang.Fold(value)
				add(e, exact, folded)
				configured(e, value)
				add(e, synonym, otherNames(folded)...)
			}
		}
	}
	return entries
}

func ofSales(table *subjects.TableCard) bool {
	isSales := func(name string) bool { return conceptOf(Stem(name)) == glossary["sales"] }
	return isSales(table.Name) || slices.ContainsFunc(table.Columns, func(c subjects.ColumnCard) bool { return isSales(c.Name) })
}

// names are those that stand for the source's table.
func (s Source) names() []string {
	if len(s.Card.Tables) == 1 && s.Card.Name != s.Table.Name {
		return []string{s.Table.Name, s.Card.Name}
	}
	return []string{s.Table.Name}
}

var dated = regexp.MustCompile(`(?:\b(?:fy|q|h|r)|令和|平成)?\d+(?:年度?|月)?`)

// Stem is a table's or an agent's name without its dates: "sales" for sales_2022.
func Stem(name string) string {
	if name = lang.Spoken(name); strings.ContainsAny(name, "0123456789") {
		name = dated.ReplaceAllString(name, " ")
	}
	return strings.Join(strings.Fields(name), " ")
}

func inflect(phrase string) []string {
	head, last := "", phrase
	if i := strings.LastIndexByte(phrase, ' '); i >= 0 {
		head, last = phrase[:i+1], phrase[i+1:]
	}
	singular := head + lang.Singular(last)
	return slices.Compact([]string{phrase, singular, lang.Plural(singular)})
}

// parts are the shorter names of a column. A qualifier that changes what is measured is never
// dropped from a figure: 感染者 is 感染者数, but "cases" is not severe_cases.
func parts(name, table string, role subjects.Role) []string {
	var shorter []string
	add := func(part string) {
		if part != name && part != "" {
			shorter = append(shorter, part)
		}
	}
	words := strings.Fields(name)
	if role == subjects.RoleTime {
		// Only its verb: "order" is no name for order_date, or orders would be counted in days.
		if event, ok := strings.CutSuffix(name, "日"); ok && event != "" {
			return []string{event + "した", event + "された"}
		} else if len(words) == 2 && strings.HasSuffix(words[0], "ed") {
			return words[:1]
		}
		return nil
	}
	if len(words) > 1 {
		first, last := words[0], words[len(words)-1]
		if role == subjects.RoleLabel || lang.Singular(first) == lang.Singular(table) || slices.Contains(split("total,num,n,number"), first) {
			add(strings.TrimPrefix(strings.Join(words[1:], " "), "of "))
		}
		if slices.Contains(split("name,count,amount,qty,quantity,total,yen,jpy,usd,kg,cm,km"), last) {
			add(strings.Join(words[:len(words)-1], " "))
		}
	}
	add(trimSuffix(name, "金額", "数量", "台数", "件数", "人数", "数", "額", "高", "量", "名称", "名"))
	if table != "" && strings.ContainsFunc(table, lang.IsJapanese) {
		add(strings.TrimPrefix(name, table))
	}
	add(strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(name, "平均"), "avg "), "average "))
	for _, head := range []string{"金額", "数量", "台数", "単価"} {
		if strings.HasSuffix(name, head) {
			add(head)
		}
	}
	return shorter
}

// otherNames are the other ways to write a folded value: 東京 and Tokyo for 東京都, "dogs" for "dog".
func otherNames(value string) []string {
	// Printed tables space out short names: 青　森.
	if joined := strings.ReplaceAll(value, " ", ""); joined != value && !strings.ContainsFunc(joined, lang.InWord) {
		return append(otherNames(joined), joined)
	}
	short := trimSuffix(value, "営業所", "支店", "支社", "本社", "拠点", "倉庫", "工場", "店", "市", "区", "町", "村", "部")
	names := []string{short, strings.ReplaceAll(value, "_", " ")}
	if lang.IsJapanese([]rune(value + " ")[0]) {
		names = append(names, sameSex(value)...)
	}
	if len(value) > 2 {
		names = append(names, inflect(value)...)
	}
	if p := places[value]; p != nil {
		names = append(names, p.names...)
	} else if p := places[short]; p != nil {
		// 大阪市 may be called Osaka, but is not 大阪府.
		names = append(names, p.names[2])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == value })
}
