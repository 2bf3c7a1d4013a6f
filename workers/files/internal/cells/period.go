package cells

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/yoriai/yoriai/internal/dates"
)

// Period is a stretch of time that a name or a title mentions. A part that it leaves out is 0.
type Period struct {
	Year, Quarter, Month, Day int
	// Fiscal says that the year is written as a fiscal one.
	Fiscal bool
	// Span is a year such as 2011-12, as it is written, where its first day is not known.
	Span string
}

const (
	yearInName  = `(?:(?P<era>(?:令和|平成|昭和|\b[RH]) ?(?:\d\d?|元))|(?P<fiscal>\bFY) ?(?P<year>(?:19|20)?\d\d)|(?P<year>(?:19|20)\d\d))(?:(?P<fiscal>年度)|年)?`
	monthInName = `\b(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`
	partInName  = `(?:\bQ(?P<quarter>[1-4])|第?(?P<quarter>[1-4])(?:Q\b|四半期)|(?P<month>\d\d?)月|` + monthInName + `)`
)

var (
	periodInName = regexp.MustCompile(`(?i)(?:(?P<year>(?:19|20)\d\d)(?:Q(?P<quarter>[1-4])|(?P<month>[01]\d)(?P<day>[0-3]\d)?)` +
		`|` + yearInName + `(?:[ ./-]?(?P<month>\d\d?)[月./-](?P<day>\d\d?)日?|[ ./-]*` + partInName + `|[ ./-](?P<month>\d\d?))?` +
		`|` + partInName + `(?:[ ,-]*` + yearInName + `)?)[度分]?末?(?:時点|現在)?`)
	// otherTime, beside a period, makes it another: 2023上期, 2023年3月期, 4月累計, 4月-6月.
	otherTime = regexp.MustCompile(`(?i)\d|[期半週旬比]|累計|まで|以[降前]|\b(?:ytd|cum\w*|week|half|vs|since|until)\b|` + monthInName)
)

// PeriodIn finds the one period in text such as 売上_R5.4, and returns the rest of its words.
func PeriodIn(text string) (p Period, rest string, ok bool) {
	text = strings.ReplaceAll(narrow(text), "_", " ")
	at := periodInName.FindStringSubmatchIndex(text)
	if at == nil {
		return p, "", false
	}
	ok = true
	for i, group := range periodInName.SubexpNames() {
		if at[2*i] < 0 {
			continue
		}
		switch word := text[at[2*i]:at[2*i+1]]; group {
		case "era":
			// H1 and H2 are halves.
			era, known := parseShortEra(word)
			p.Year, ok = era.year, ok && known && (era.year > 1990 || !isASCII(word))
		case "year":
			p.Year = fullYear(atoi(word))
		case "fiscal":
			p.Fiscal = true
		case "quarter":
			p.Quarter = atoi(word)
		case "month", "name":
			p.Month = cmp.Or(atoi(word), monthNamed(word))
			ok = ok && p.Month >= 1 && p.Month <= 12
		case "day":
			p.Day = atoi(word)
			ok = ok && !p.Fiscal && time.Date(p.Year, time.Month(p.Month), p.Day, 0, 0, 0, 0, time.UTC).Day() == p.Day
		}
	}
	rest = wordsOf(text[:at[0]] + " " + text[at[1]:])
	return p, rest, ok && !otherTime.MatchString(rest)
}

// SpanIn is PeriodIn for a year such as 2011-12. It is given as a fiscal year if fiscal says so.
func SpanIn(text string, fiscal bool) (p Period, rest string, ok bool) {
	text = narrow(text)
	span, year := dates.YearSpan(text)
	if p = (Period{Span: span}); fiscal {
		p = Period{Year: year, Fiscal: true}
	}
	rest = wordsOf(strings.Replace(text, span, " ", 1))
	return p, rest, span != "" && !otherTime.MatchString(rest)
}

func wordsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" _-.()[]【】", r) }), " ")
}
