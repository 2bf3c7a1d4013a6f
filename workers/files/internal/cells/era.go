package cells

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	// shortEra is R5, H30, 平成30 or R5.4, which elsewhere are codes.
	shortEra = regexp.MustCompile(`^(?i:(昭和?|平成?|令和?|[SHR])\.? ?(\d\d?|元))(?:(年度?)|(?:[./-]|年) ?(\d\d?)月?[末分]?)?$`)
	// timeName heads a column in which they are dates.
	timeName = regexp.MustCompile(`(?i)(?:年[次度別]?|月[次度別]?|[時決算]期|期間|時点|和暦|日付|区分|year|month|period|date|^fy|^column_1)(?:[(（].*)?$`)
)

// eraPeriod is a year, or a month of it.
type eraPeriod struct {
	year, month, eraStart int
	// suffix is 年 or 年度, if one was written.
	suffix string
}

func parseShortEra(text string) (eraPeriod, bool) {
	m := shortEra.FindStringSubmatch(narrow(text))
	if m == nil {
		return eraPeriod{}, false
	}
	number := atoi(strings.Replace(m[2], "元", "1", 1))
	for i, era := range eras {
		if letter := strings.ToUpper(m[1]); letter == era.letter || strings.HasPrefix(era.name, m[1]) {
			p := eraPeriod{era.firstYear + number - 1, atoi(m[4]), era.firstYear, m[3]}
			// Plans were still dated in an era after its end.
			end := 2040
			if i+1 < len(eras) {
				end = eras[i+1].firstYear + 10
			}
			return p, number > 0 && p.year <= end && (m[4] == "" || p.month >= 1 && p.month <= 12)
		}
	}
	return eraPeriod{}, false
}

// eraTally is a column read as abbreviated eras.
type eraTally struct {
	years, months tally
	// short says that some value is of that form, and sure that some is plainly of an era.
	short, sure bool
	// heisei and reiwa say that some year is from H20 to H30, or later.
	heisei, reiwa bool
	fiscal        bool
	// run is the column read with each bare number in the era above it.
	run  eraRun
	runs tally
}

func (t *eraTally) add(value example, monthForms *regexp.Regexp) {
	if t.hopeless() {
		return
	}
	_, runs := t.run.next(value.text)
	t.runs.count(runs, value)
	p, isEra := parseShortEra(value.text)
	_, isYear := eraYearOf(value.text, "")
	_, isMonth := eraMonthOf(value.text, monthForms)
	t.years.count(isYear, value)
	t.months.count(isMonth, value)
	if isEra {
		t.short, t.sure = true, t.sure || strings.ContainsAny(value.text, "昭平令元年")
		t.heisei, t.reiwa = t.heisei || p.year >= 2008 && p.year < 2019, t.reiwa || p.year >= 2019
		t.fiscal = t.fiscal || p.suffix == "年度"
	}
}

func (t *eraTally) hopeless() bool {
	return t.years.hopeless() && t.months.hopeless() && t.runs.misfits > 0
}

// eraRun reads the years of a yearbook, which names each era once: 平成30年, 令和元年, 2, 3.
type eraRun struct {
	last eraPeriod
	// direction is that in which the years have gone since the era was named.
	direction int
}

var bareYear = regexp.MustCompile(`^(\d\d?|元) ?(?:年度?)?$`)

// next refuses numbers that leap or turn back, as months under a year would.
func (r *eraRun) next(text string) (year int, ok bool) {
	if p, named := parseShortEra(text); named {
		*r = eraRun{last: p}
		return p.year, p.month == 0
	}
	m := bareYear.FindStringSubmatch(narrow(text))
	if m == nil || r.last.year == 0 {
		return 0, false
	}
	year = r.last.eraStart + atoi(strings.Replace(m[1], "元", "1", 1)) - 1
	step := year - r.last.year
	r.last.year, r.direction = year, cmp.Or(r.direction, step)
	return year, step*r.direction >= 0 && step >= -5 && step <= 5
}

// eraYearOf returns H30 as 2018年. Years may also be written in full beside it.
func eraYearOf(text, suffix string) (string, bool) {
	if p, ok := parseShortEra(text); ok {
		if p.suffix != "" {
			suffix = p.suffix
		}
		return strconv.Itoa(p.year) + suffix, p.month == 0
	}
	if len(text) == 4 && allDigits(text) && text >= "1900" && text < "2100" {
		return text + suffix, true
	}
	return parseYear(text)
}

func eraMonthOf(text string, inDigits *regexp.Regexp) (string, bool) {
	if p, ok := parseShortEra(text); ok {
		return fmt.Sprintf("%d-%02d", p.year, p.month), p.month > 0
	}
	return parseMonth(text, inDigits)
}

// shortEras reads R5 and R5.4 as dates where the heading or the values show that they are no codes.
func (s *settler) shortEras(p *Profile) (Column, bool) {
	t := &p.shortEras
	runs := !t.years.all() && t.runs.all() && timeName.MatchString(p.name)
	if !t.short || !t.years.all() && !t.months.all() && !runs {
		return Column{}, false
	}
	// H1 and H2 are halves, and S1 a semester, under any heading.
	named := timeName.MatchString(p.name) && (t.heisei || t.reiwa || t.years.fits+t.months.fits > 4 && !isASCII(p.name))
	if !named && !t.sure && (!t.heisei || !t.reiwa || isASCII(p.name)) {
		if t.months.all() {
			s.note("%q is text; if its values are months of an era, as R5.4 is, name the column 年月", p.name)
		}
		return Column{}, false
	}
	if t.months.all() {
		s.note("%q is read as months of an era, and written as in 2023-04", p.name)
		return Column{Type: Text, rewrite: func(text string) (string, bool) { return eraMonthOf(text, p.monthForms) }}, true
	}
	suffix := "年"
	if t.fiscal || s.Fiscal && !strings.Contains(p.name, "年") || strings.Contains(p.name, "年度") || strings.EqualFold(p.name, "fy") {
		suffix = "年度"
	}
	s.note("%q is read as years of an era, and written as in 2023%s", p.name, suffix)
	if runs {
		// Rows are always read from the first, which names its era.
		var run eraRun
		return Column{Type: Text, rewrite: func(text string) (string, bool) {
			year, ok := run.next(text)
			return strconv.Itoa(year) + suffix, ok
		}}, true
	}
	return Column{Type: Text, rewrite: func(text string) (string, bool) { return eraYearOf(text, suffix) }}, true
}
