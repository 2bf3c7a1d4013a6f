package tabular

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

var (
	// overlapName is a value that says it holds, is held in or is computed from other rows, but not which.
	overlapName = regexp.MustCompile(`.(?:合計|小計|総計|総数|[ _・]計)$|^総(?:人口|額|量|面積|世帯)| (?:sub)?total$` +
		`|(?:産業|規模|学歴|年齢|男女|部門|品目|地方|地域|[業部課店国県市区町村郡期年月類])計$` +
		`|平均値?$|^\(?(?:対?前[年月期].{0,3}[比差]|対前[年月期]|増減率|構成比)|^(?:eu|ea) ?-?\d\d(?:$|\D)|^euro area|^european union.*\d\d|^oecd`)

	partValue = regexp.MustCompile(`^\(?うち|再掲|^(?:of which|darunter|davon|dont) `)

	monthValue    = regexp.MustCompile(`^(?:.{1,5}年度? ?)?\d\d?月$|^\d{4}(?:[-/.]|-?m)\d\d?$|^(?:` + monthWord + `)\.?(?: \d{4})?$`)
	quarterValue  = regexp.MustCompile(`^(?:.{1,5}年度? ?|\d{4}[ -]?)?(?:\d\d?月? ?[~〜–-] ?\d\d?月期?|第[1-4]四半期|q[1-4]|[1-4]q)(?: \d{4})?$`)
	halfYearValue = regexp.MustCompile(`^(?:.{1,5}年度? ?|\d{4}[ -]?)?(?:[上下]半?期|h[12])(?: \d{4})?$`)
	yearValue     = regexp.MustCompile(`^(?:(?:\d{4}|(?:令和|平成|昭和)(?:\d\d?|元))年度?計?|\d{4}|年間|通[年期]|累計|year|annual|full year|ytd)$`)

	bandValue = regexp.MustCompile(`^(\d+)[歳人]? ?(?:[~〜–-]|to|bis) ?(\d+) ?(?:歳|人|years|jahre|ans)?$|^(\d+)(?:[歳人]以上|\+|(?: years)? (?:and|or) over)$`)
	bandName  = regexp.MustCompile(`年齢|年代|規模|(?:^| )(?:age|alter|altersgruppe|âge)(?: |$)`)

	regionValue     = regexp.MustCompile(`^(?:(?:東北|[北南]?関東|甲信越|北陸|中部|東海|近畿|関西|中国|四国|九州)(?:地方|ブロック)?|首都圏|[東西]日本)$`)
	prefectureValue = regexp.MustCompile(`^(?:.{2,3}県|東京都|大阪府|京都府)$`)
	federalValue    = regexp.MustCompile(`^(?:(?:west|ost)?deutschland|(?:früheres )?bundesgebiet|(?:alte|neue) (?:bundes)?länder)$`)
	stateValue      = regexp.MustCompile(`^(?:baden-württemberg|bayern|brandenburg|hessen|niedersachsen|nordrhein-westfalen|saarland|sachsen|thüringen)$`)

	// A bareFigure may be anything, as its row's item says.
	bareFigure = regexp.MustCompile(`^(?:値|数値|value|obs value)$`)
)

const monthWord = `jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?`

// overlapping returns the values of a label that, by their words alone, are not to be added to the others.
func overlapping(table *subjects.TableCard, column *subjects.ColumnCard) (found []string) {
	plain := plainlyOverlapping(table, column)
	for _, value := range column.Values {
		if overlapName.MatchString(lang.Fold(value)) || slices.Contains(plain, value) {
			found = append(found, value)
		}
	}
	return found
}

// plainlyOverlapping returns those that cannot be the names of ordinary things: parts of others, and wider
// periods, places and bands among narrower ones.
func plainlyOverlapping(table *subjects.TableCard, column *subjects.ColumnCard) (found []string) {
	if holdsIndicators(table, column) {
		return slices.Clone(column.Values)
	}
	values := make([]string, len(column.Values))
	for i, value := range column.Values {
		values[i] = lang.Fold(value)
	}
	coarser := slices.Concat(
		aboveFinest(values, monthValue, quarterValue, halfYearValue, yearValue),
		aboveFinest(values, prefectureValue, regionValue),
		aboveFinest(values, stateValue, federalValue))
	if named(column, bandName) {
		coarser = append(coarser, widerBands(values)...)
	}
	for i, value := range values {
		if partValue.MatchString(value) || slices.Contains(coarser, value) {
			found = append(found, column.Values[i])
		}
	}
	return found
}

// holdsIndicators reports whether a label says what each row's one figure is: sales here, employees there.
func holdsIndicators(table *subjects.TableCard, column *subjects.ColumnCard) bool {
	return named(column, itemName) && table.UnitColumn == "" &&
		slices.ContainsFunc(table.Columns, func(c subjects.ColumnCard) bool { return isFigure(&c) && bareFigure.MatchString(lang.Spoken(c.Name)) })
}

// aboveFinest returns the values of the levels above the first that has several: the quarters among months.
func aboveFinest(values []string, levels ...*regexp.Regexp) (coarser []string) {
	finest := false
	for _, level := range levels {
		of := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !level.MatchString(v) })
		if finest {
			coarser = append(coarser, of...)
		}
		finest = finest || len(of) > 1
	}
	return coarser
}

// widerBands returns the bands that hold another, as 65歳以上 holds 75歳以上.
func widerBands(values []string) (wider []string) {
	type band struct {
		value    string
		from, to int
	}
	var bands []band
	for _, value := range values {
		if m := bandValue.FindStringSubmatch(value); m != nil {
			from, _ := strconv.Atoi(m[1] + m[3])
			to, err := strconv.Atoi(m[2])
			if err != nil {
				to = math.MaxInt
			}
			bands = append(bands, band{value, from, to})
		}
	}
	for _, outer := range bands {
		if slices.ContainsFunc(bands, func(b band) bool {
			return outer.from <= b.from && b.to <= outer.to && (outer.from != b.from || outer.to != b.to)
		}) {
			wider = append(wider, outer.value)
		}
	}
	return wider
}
