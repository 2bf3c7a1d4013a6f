package tabular

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// europeanRatio is German and French. "Quote" alone is English for a price that was offered.
const europeanRatio = `(?:\pLquote|anteil|dichte|\pLindex)(?: |$)|durchschnitt|(?:^| )(?:taux|moyenne|pourcentage|prozent)(?: |$)`

// What a number means is guessed from its column's name, as English words or Japanese endings.
var (
	labelName = regexp.MustCompile(`(?:^| )(?:id|code|no|key|zip|zipcode|phone|isbn|flag|month|quarter|week|day|date|year|fy)$|^(?:` + europeanYear + `|` + europeanMonth + `|quartal|trimestre)$|^\w+ number$|^(?:is|has) |^\w{3,}[^aeiou]id$` +
		`|(?:[^a-z]id|コード|番号|フラグ|区分|階層)$|^(?:和暦|年|年次|年度|月|日|週|四半期|日付|年月|年月日)$`)
	rateName = regexp.MustCompile(`(?:^| )(?:age|price|rate|ratio|percent|percentage|pct|share|avg|average|mean|median|per|index|score|rating|rank|ranking|grade|level|` +
		`temp|temperature|humidity|height|weight|speed|density|lat|latitude|lon|lng|longitude|min|max|minimum|maximum|margin|yield|mpg|horsepower|cylinders?)(?: |$)` +
		`|(?:率|比|割合|単価|価格|値段|定価|年齢|指数|温度|気温|湿度|身長|体重|順位|密度|緯度|経度|速度|点数|得点|評価|スコア|利回り|金利)$|平均|あたり|当たり|最高|最低|` + europeanRatio)
	// Of the rates, these have no total at all.
	ratioName = regexp.MustCompile(`(?:^| )(?:rate|ratio|percent|percentage|pct|avg|average|mean|median|index|unit price|temp|temperature|humidity|density|` +
		`lat|latitude|lon|lng|longitude|yield|per capita)(?: |$)|(?:率|比|割合|単価|指数|温度|気温|湿度|密度|緯度|経度|利回り|金利)$|平均|あたり|当たり|` + europeanRatio)
	balanceName = regexp.MustCompile(`(?:^| )(?:stock|inventory|balance|population|headcount|cumulative|on hand|outstanding|subscribers)(?: |$)` +
		`|在庫|残高|人口|累計|累積|世帯数|会員数|従業員数|社員数|在籍|入院者数|重症者数|末現在|現在高|保有(?:台数|高|量)|[総純]資産|積雪深?$|水位|貯水量` +
		// People and things that are counted as they stand on a day.
		`|(?:職員|教員|児童|生徒|学生|園児|医師|住民|組合員|従業者|就業者|雇用者|労働者|失業者|被保険者|加入者|受給者|認定者|病床|事業所|店舗|学校|学級|施設|蔵書|飼養頭)数(?:$| )` +
		`|(?:^| )(?:employees|staff|workforce|inhabitants|residents|households|unemployed|employed|employment|beds|total assets|effectifs?|habitants|chômeurs|salariés)$` +
		`|(?:einwohner(?:zahl)?|bevölkerung|bestand|beschäftigte|arbeitslose|erwerbstätige|mitarbeiter)(?: insgesamt)?$`)
	// changeName is what flows into or out of a balance.
	changeName = regexp.MustCompile(`(?:増減|増加|減少)[数額]?$| (?:change|growth)$|^(?:新規|新設|新入|延べ|増加|減少|転入|転出|採用|退職|入会|退会|入学|卒業|廃止|閉鎖)|^(?:new|hired|lost|neue) `)
	indexName  = regexp.MustCompile(`\d年? ?= ?100\b`)
	knownUnit  = regexp.MustCompile(`^(?i:(?:[十百千万億兆]*(?:円|人|台|個|件|ドル|世帯|本|枚|回|歳|日|時間|分|秒|トン|t)|(?:thousands|millions|billions)(?: of [a-z ]+)?|(?:tsd|mio|mill|mrd)\.?(?: (?:eur|euro|€))?|1[ .]?000(?: (?:eur|euro|€|t))?|(?:milliers|millions|milliards)(?: d['’]euros)?|[km]?€|ha|%|°c|[kcm]?[gml]|km2?|m2|kwh?|usd|jpy|eur|yen|\$))$`)
)

// logicalName is a comment that is itself a name, as 在庫数 is for ZAIKO_SU. The router knows the
// column by it, so it must tell the column's role as well.
func logicalName(column *subjects.ColumnCard) string {
	if len(column.Comment) > 40 || strings.Contains(lang.Spoken(column.Comment), " ") && !strings.ContainsFunc(column.Comment, lang.IsJapanese) {
		return ""
	}
	return column.Comment
}

// named reports whether a column's name, or its logical name, fits a pattern.
func named(column *subjects.ColumnCard, pattern *regexp.Regexp) bool {
	return pattern.MatchString(lang.Spoken(column.Name)) || pattern.MatchString(lang.Spoken(logicalName(column)))
}

// RoleOf guesses what a column is from its name and its type.
func RoleOf(column subjects.Column) subjects.Role {
	card := subjects.ColumnCard{Column: column}
	a := new(agent)
	a.schema.Store(&Schema{})
	a.classify(&subjects.TableCard{}, &card)
	return card.Role
}

// classify gives a column its role and unit. Time columns are found afterwards, from their values.
func (a *agent) classify(table *subjects.TableCard, column *subjects.ColumnCard) {
	name := lang.Spoken(column.Name)
	bracket := cmp.Or(lang.Bracket(column.Name), lang.Bracket(logicalName(column)))
	if knownUnit.MatchString(bracket) {
		column.Unit = cmp.Or(column.Unit, bracket)
		// A question names 価格(円) without its unit.
		if lang.Bracket(logicalName(column)) == bracket {
			column.Comment = lang.Spoken(column.Comment)
		}
	}
	if column.Type.Numeric() {
		column.Unit = cmp.Or(column.Unit, headingUnit(column.Name))
		if strings.Contains(bracket, "%") && !strings.ContainsAny(bracket, "0123456789") {
			column.Unit = cmp.Or(column.Unit, "%") // (annual %), but not (税率10%)
		}
	}
	switch {
	case !column.Type.Numeric():
		column.Role = subjects.RoleLabel
	case column.Type == subjects.TypeInteger && (column.References != "" || named(column, labelName) && !strings.Contains(name, " per ")):
		column.Role = subjects.RoleLabel
	case column.Unit == "%" || indexName.MatchString(lang.Normalize(column.Name)) || named(column, rateName) && name != "stock level":
		column.Role = subjects.RoleRate
	case a.trait(table, column.Name) == Repeated:
		column.Role = subjects.RoleLabel
	case named(column, balanceName) && !named(column, changeName):
		column.Role = subjects.RoleBalance
	default:
		column.Role = subjects.RoleAmount
	}
	declared := a.declared(table, column)
	if column.Unit = cmp.Or(declared.Unit, column.Unit); declared.Unit == "%" && column.Role == subjects.RoleAmount {
		column.Role = subjects.RoleRate
	}
	if column.Type.Numeric() {
		column.Role = cmp.Or(declared.Role, column.Role)
	}
	column.Ratio = column.Role == subjects.RoleRate &&
		(declared.Role != "" || column.Unit == "%" || indexName.MatchString(lang.Normalize(column.Name)) || named(column, ratioName))
}

func (a *agent) declared(table *subjects.TableCard, column *subjects.ColumnCard) ColumnOptions {
	return cmp.Or(a.options.Columns[table.Name+"."+column.Name], a.options.Columns[column.Name])
}

var (
	plainDateName  = regexp.MustCompile(`^(?:date|day|datetime|timestamp|日付|年月日|日時|年月)$`)
	seriesDateName = regexp.MustCompile(`^(?:date|day|week|month|quarter|year|period|` + europeanYear + `|datum|stichtag|as of(?: date)?|snapshot(?: date)?|日付|年月日|年月|月|週|年|年度|年次|西暦|基準日|時点|棚卸日)$`)
	thingName      = regexp.MustCompile(`(?:name|title|名|名前|名称)$`)
	bookkeeping    = regexp.MustCompile(`updated|modified|deleted|更新|削除`)
)

// dateColumn chooses the column that a question's dates refer to, or "" if that would be a guess.
func (a *agent) dateColumn(table *subjects.TableCard) string {
	times := slices.DeleteFunc(slices.Clone(table.Columns), func(c subjects.ColumnCard) bool { return c.Time == nil })
	own := lang.Singular(lang.Spoken(table.Name))
	for _, preferred := range []func(subjects.ColumnCard) bool{
		func(c subjects.ColumnCard) bool {
			return slices.Contains(a.options.DateColumn, c.Name) || slices.Contains(a.options.DateColumn, table.Name+"."+c.Name)
		},
		func(c subjects.ColumnCard) bool { return !named(&c, bookkeeping) },
		func(c subjects.ColumnCard) bool { return named(&c, plainDateName) },
		// order_date in orders.
		func(c subjects.ColumnCard) bool { return own != "" && strings.HasPrefix(lang.Spoken(c.Name), own) },
		// 年度 only says again what 年 and 月 do.
		func(c subjects.ColumnCard) bool {
			return !named(&c, plainYearName) || c.Time.Format == subjects.FormatYear && len(c.Time.Parts()) > 0 ||
				!slices.ContainsFunc(table.Columns, func(other subjects.ColumnCard) bool { return other.Name != c.Name && tellsMonths(&other) })
		},
	} {
		if kept := slices.DeleteFunc(slices.Clone(times), func(c subjects.ColumnCard) bool { return !preferred(c) }); len(kept) > 0 {
			times = kept
		}
	}
	if len(times) != 1 {
		return ""
	}
	return times[0].Name
}

// tellsMonths reports whether a column plainly holds the calendar month of each row.
func tellsMonths(column *subjects.ColumnCard) bool {
	return column.Time != nil && column.Time.Format != subjects.FormatFiscalYear &&
		(len(column.Time.Parts()) > 0 || named(column, monthPart.name) && named(column, seriesDateName))
}
