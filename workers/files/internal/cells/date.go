package cells

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The orders of a date written in digits.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
	YearFirst  = "ymd"
)

var orders = [...]string{DayFirst, MonthFirst, YearFirst}

// writtenDate is a date taken apart.
type writtenDate struct {
	// parts are the year, the month and the day, unless open says that their order is not known.
	parts [3]int
	open  bool
	// shortYear says that an open date has no part of four digits.
	shortYear bool
	// clock is "", or the time in ISO form. zoned says that it ends in an offset.
	clock string
	zoned bool
}

var (
	yearFirstDate = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?日?`)
	eraDate       = regexp.MustCompile(`^(?:(明治|大正|昭和|平成|令和) ?(\d\d?|元) ?[年./]|([MTSHR])[. ]?(\d\d?|元)[年./]) ?(\d\d?) ?(?:[月./] ?(\d\d?) ?日?|月$)`)
	yearLastDate  = regexp.MustCompile(`^(?:(\d\d?)[-/.](\d\d?)[-/.](\d{4})|(\d\d?)/(\d\d?)/(\d\d))`)
	dayNameDate   = regexp.MustCompile(`^(\d\d?)[ -]([A-Za-z]{3,9})\.?,?[ -](\d{4}|\d\d)`)
	nameDayDate   = regexp.MustCompile(`^([A-Za-z]{3,9})\.? (\d\d?),? (\d{4})`)
	afterDate     = regexp.MustCompile(`^(?: ?\([月火水木金土日]\))?(?:[ T]*(\d\d?)[:時](\d\d?)分?(?::?(\d\d?)(\.\d+)?秒?)? ?(?i:([AP])M)? ?(Z|UTC|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?)?$`)
)

// splitDate reads a date and the time after it. Whether that day exists is for in to say.
func splitDate(text string) (writtenDate, bool) {
	if len(text) < len("1/1/22") || len(text) > 80 {
		return writtenDate{}, false
	}
	date, rest, ok := cutDate(narrow(text))
	if !ok || rest == "" {
		return date, ok
	}
	return date, date.setClock(rest)
}

func cutDate(text string) (date writtenDate, rest string, ok bool) {
	if len(text) >= 10 && text[4] == '-' && text[7] == '-' && allDigits(text[:4]) && allDigits(text[5:7]) && allDigits(text[8:10]) {
		return writtenDate{parts: numbers(text[:4], text[5:7], text[8:10])}, text[10:], true
	}
	var m []string
	matches := func(pattern *regexp.Regexp) bool {
		m = pattern.FindStringSubmatch(text)
		return m != nil
	}
	switch {
	case matches(yearFirstDate):
		date.parts = numbers(m[1], m[2], m[3])
	case matches(yearLastDate):
		date = writtenDate{parts: numbers(m[1]+m[4], m[2]+m[5], m[3]+m[6]), open: true, shortYear: m[3] == ""}
	case matches(eraDate) && m[6] != "":
		date.parts = [3]int{eraYear(m), atoi(m[5]), atoi(m[6])}
	case matches(dayNameDate):
		date.parts = [3]int{fullYear(atoi(m[3])), monthNamed(m[2]), atoi(m[1])}
	case matches(nameDayDate):
		date.parts = [3]int{atoi(m[3]), monthNamed(m[1]), atoi(m[2])}
	default:
		return date, "", false
	}
	rest = text[len(m[0]):]
	runsOn := rest != "" && allDigits(rest[:1]) && allDigits(m[0][len(m[0])-1:])
	return date, rest, !runsOn
}

func (d *writtenDate) setClock(text string) bool {
	m := afterDate.FindStringSubmatch(text)
	if m == nil || m[1] == "" {
		return m != nil
	}
	hour, minute, second := atoi(m[1]), atoi(m[2]), atoi(m[3])
	if m[5] != "" {
		if hour > 12 {
			return false
		}
		if hour %= 12; strings.EqualFold(m[5], "P") {
			hour += 12
		}
	}
	d.zoned = m[6] != ""
	d.clock = fmt.Sprintf(" %02d:%02d:%02d%s%s", hour, minute, second, m[4], strings.Replace(m[6], "UTC", "Z", 1))
	return hour < 24 && minute < 60 && second < 60
}

// in returns the day that the date stands for in a column of this order, if there is such a day.
func (d writtenDate) in(order string) (time.Time, bool) {
	year, month, day := d.parts[0], d.parts[1], d.parts[2]
	if d.open {
		switch {
		case order == DayFirst:
			year, day = day, year
		case order == MonthFirst:
			year, month, day = day, year, month
		case !d.shortYear:
			return time.Time{}, false
		}
		if d.shortYear {
			year = fullYear(year)
		}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, year >= 1000 && int(date.Month()) == month && date.Day() == day
}

// fullYear reads two digits as POSIX does.
func fullYear(year int) int {
	switch {
	case year >= 100:
		return year
	case year >= 69:
		return 1900 + year
	}
	return 2000 + year
}

var eras = []struct {
	name, letter string
	firstYear    int
}{{"明治", "M", 1868}, {"大正", "T", 1912}, {"昭和", "S", 1926}, {"平成", "H", 1989}, {"令和", "R", 2019}}

// eraYear takes a match of eraDate. It returns 0 for the year 0.
func eraYear(m []string) int {
	year := atoi(strings.Replace(m[2]+m[4], "元", "1", 1))
	for _, era := range eras {
		if year > 0 && (m[1] == era.name || m[3] == era.letter) {
			return era.firstYear + year - 1
		}
	}
	return 0
}

var monthNames = strings.Fields("january february march april may june july august september october november december")

// monthNamed returns 0 for a word that starts no month's name.
func monthNamed(word string) int {
	word = strings.ToLower(word)
	return 1 + slices.IndexFunc(monthNames, func(name string) bool { return strings.HasPrefix(name, word) })
}

var (
	plainMonths = regexp.MustCompile(`^(\d{4})(?:/(\d\d?)|-(\d\d)| ?年 ?(\d\d?) ?月)$`)
	// looseMonths also takes 2022.3 and 2022-3, which elsewhere are a number and a code.
	looseMonths = regexp.MustCompile(`^(\d{4})(?:/(\d\d?)|[-.](\d\d?)| ?年 ?(\d\d?) ?月)$`)
	namedMonth  = regexp.MustCompile(`^([A-Za-z]{3,9})\.?[ -](\d{4})$`)
)

// parseMonth returns a month as 2006-01.
func parseMonth(text string, inDigits *regexp.Regexp) (string, bool) {
	var year, month int
	text = narrow(text)
	if m := inDigits.FindStringSubmatch(text); m != nil {
		year, month = atoi(m[1]), atoi(m[2]+m[3]+m[4])
	} else if m := namedMonth.FindStringSubmatch(text); m != nil {
		year, month = atoi(m[2]), monthNamed(m[1])
	} else if m := eraDate.FindStringSubmatch(text); m != nil && m[6] == "" {
		year, month = eraYear(m), atoi(m[5])
	}
	if year < 1800 || year > 2200 || month < 1 || month > 12 {
		return "", false
	}
	return fmt.Sprintf("%d-%02d", year, month), true
}

var wholeYear = regexp.MustCompile(`^(?:(?:(明治|大正|昭和|平成|令和) ?(\d\d?|元)|([MTSHR])(\d\d?))|(\d{4})) ?(年度?)$`)

// parseYear returns 令和4年度 as 2022年度.
func parseYear(text string) (string, bool) {
	if !strings.Contains(text, "年") {
		return "", false
	}
	m := wholeYear.FindStringSubmatch(narrow(text))
	if m == nil {
		return "", false
	}
	year := atoi(m[5])
	if year == 0 {
		year = eraYear(m)
	}
	return strconv.Itoa(year) + m[6], year >= 1000
}

// parseSerial reads the number by which a spreadsheet stores a day since March 1900.
func parseSerial(text string) (string, bool) {
	days, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), err == nil && days > 60
}

// atoi takes digits that a pattern has matched, and gives 0 for none.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

func numbers(a, b, c string) [3]int { return [3]int{atoi(a), atoi(b), atoi(c)} }
