package figurecheck_test

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yoriai/yoriai/aggregator/internal/figurecheck"
)

var (
	seed    = flag.Uint64("seed", 3, "seed of the measured answers")
	answers = flag.Int("answers", 900, "how many right answers to measure, each with a corrupted twin")
	misses  = flag.Bool("misses", false, "log each answer that is judged wrongly")
)

// written is a figure as a writer puts it: digits × 10^power, then a unit.
type written struct {
	digits string
	power  int
	unit   string
	hedged bool
}

func (f written) value() float64 {
	value, _ := strconv.ParseFloat(f.digits, 64)
	return value * math.Pow10(f.power)
}

// write gives a value exactly, or rounded in one of the ways that people round.
func (w *world) write(value float64, unit string) written {
	value = math.Abs(value)
	f := written{digits: w.digits(value), unit: unit}
	switch round := w.IntN(2) == 0; {
	case unit == "%" && w.places == 0:
		f.digits = strconv.FormatFloat(value, 'f', w.IntN(2), 64)
	case round && value >= 1e4:
		f.power = int(math.Log10(value)) / 3 * 3
		if w.ja {
			f.power = int(math.Log10(value)) / 4 * 4
		}
		scaled, places := value/math.Pow10(f.power), w.IntN(2)
		if scaled < 10 {
			places++
		}
		f.digits, f.hedged = strconv.FormatFloat(scaled, 'f', places, 64), w.IntN(2) == 0
	case round && value >= 1000:
		f.digits, f.hedged = w.digits(math.Round(value/100)*100), true
	case round && w.places == 2:
		f.digits = strconv.FormatFloat(value, 'f', 1, 64)
	}
	return f
}

var thousands = regexp.MustCompile(`^(\d+)(\d{3})`)

func (w *world) spell(f written) string {
	text := f.digits
	n, err := strconv.Atoi(text)
	switch style := w.IntN(6); {
	case style == 0 && err == nil && n > 1 && n < 20 && !w.ja:
		text = strings.Fields("two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")[n-2]
	case style == 0 && err == nil && n > 0 && n < 10000 && w.ja:
		text = ""
		for i, name := range []string{"千", "百", "十", ""} {
			if digit := n / int(math.Pow10(3-i)) % 10; digit > 1 || digit == 1 && name == "" {
				text += string([]rune("〇一二三四五六七八九")[digit]) + name
			} else if digit == 1 {
				text += name
			}
		}
	case style == 1 && w.ja:
		text = strings.Map(func(r rune) rune { return r - '0' + '０' }, text)
	case style == 2 && w.ja && err == nil && n > 1e4 && n < 1e8 && f.power == 0:
		text = strconv.Itoa(n/1e4) + "万" + strings.TrimLeft(strconv.Itoa(n%1e4), "0")
	case style > 2:
		for thousands.MatchString(text) {
			text = thousands.ReplaceAllString(text, "$1,$2")
		}
	}
	text += map[int]string{3: " thousand", 4: "万", 6: " million", 8: "億", 9: " billion", 12: "兆"}[f.power]
	switch {
	case w.ja || f.unit == "%":
		text += f.unit
	case f.unit == "yen" && text[0] <= '9' && w.IntN(3) == 0:
		text = "¥" + text
	case f.unit != w.unit || w.IntN(4) > 0:
		text += " " + f.unit
	}
	if f.hedged {
		text = w.say(pick(w.Rand, "約", "およそ"), pick(w.Rand, "about ", "roughly ")) + text
	}
	return text
}

// corruptions change a figure as models do. One that does not apply leaves the figure as it is.
var corruptions = map[string]func(*world, written) written{
	"one digit": func(w *world, f written) written {
		digits := []byte(f.digits)
		if i := w.IntN(len(digits)); digits[i] != '.' {
			digits[i] = '1' + byte(w.IntN(9))
		}
		f.digits = string(digits)
		return f
	},
	"swapped digits": func(w *world, f written) written {
		digits := []byte(f.digits)
		if i := w.IntN(len(digits)); i > 0 && digits[i] > '0' && digits[i-1] != '.' {
			digits[i], digits[i-1] = digits[i-1], digits[i]
		}
		f.digits = string(digits)
		return f
	},
	"ten times or a tenth": func(w *world, f written) written {
		value, _ := strconv.ParseFloat(f.digits, 64)
		f.digits = strconv.FormatFloat(value*pick(w.Rand, 10, 0.1), 'g', 12, 64)
		return f
	},
	"万 for 億, million for billion": func(_ *world, f written) written {
		f.power = map[int]int{3: 6, 4: 8, 6: 9, 8: 4, 9: 6}[f.power]
		return f
	},
	"another row's value": func(w *world, f written) written { return w.write(pick(w.Rand, w.values...), f.unit) },
	"another unit": func(w *world, f written) written {
		f.unit = pick(w.Rand, "%", w.say("ドル", "dollars"), "kW")
		return f
	},
}

const (
	madeUpTotal       = "a made-up total"
	derivedPercentage = "a derived percentage"
	reversed          = "a rise called a fall"
)

var (
	slot = regexp.MustCompile(`<([abhlTDR])>`)
	turn = regexp.MustCompile(`<([^<>/]+)/([^<>/]+)>`)
)

// answer returns a right answer and its corrupted twin, or false if the corruption does not apply.
// In a phrasing, <A> is a row's name and <a> its value, <T>, <D> and <R> are the total, difference
// and rate of change, <N> is the number of rows, and <up/down> goes with the difference.
func (w *world) answer(corruption string) (right, wrong string, ok bool) {
	rows, truth := w.rows(), maps.Clone(w.extra)
	text := strings.ReplaceAll(pick(w.Rand, strings.Split(w.phrasings, "|")...), "<N>", strconv.Itoa(len(w.values)))
	for name, row := range rows {
		text, truth[name] = strings.ReplaceAll(text, "<"+strings.ToUpper(name)+">", w.names[row]), w.values[row]
	}
	right, wrong = text, text
	slots := slot.FindAllStringSubmatch(text, -1)
	target := w.IntN(len(slots))
	for i, m := range slots {
		value, known := truth[m[1]]
		if !known {
			return "", "", false
		}
		f := w.write(value, w.unit)
		if m[1] == "R" {
			f = w.write(value, "%")
		}
		spelled := w.spell(f)
		right = strings.Replace(right, m[0], spelled, 1)
		if corrupt := corruptions[corruption]; corrupt != nil && i == target {
			bad := corrupt(w, f)
			// A unit can be wrong only where the evidence has one.
			columns := w.sources[0].Table.Columns
			ok = bad.isWrong(value) || bad.unit != f.unit && (columns == nil || columns[1].Unit != "")
			spelled = w.spell(bad)
		}
		wrong = strings.Replace(wrong, m[0], spelled, 1)
	}
	way, other := "$1", "$2"
	if w.extra["D"] < 0 {
		way, other = other, way
	}
	switch corruption {
	case reversed:
		return turn.ReplaceAllString(right, way), turn.ReplaceAllString(wrong, other), turn.MatchString(text)
	case madeUpTotal:
		total := w.write(w.sum()*(0.7+0.6*w.Float64()), w.unit)
		form := w.say(pick(w.Rand, "合計は#です[1]。", "全部で#になります[1]。"), pick(w.Rand, " The total is # [1].", " That makes # between them [1]."))
		wrong, ok = wrong+strings.Replace(form, "#", w.spell(total), 1), total.isWrong(w.sum())
	case derivedPercentage:
		share := written{digits: strconv.FormatFloat(100*truth["a"]/w.sum(), 'f', w.IntN(2), 64), unit: "%"}
		wrong, ok = wrong+w.say(w.names[rows["a"]]+"は全体の"+w.spell(share)+"を占めます[1]。", " The share of "+w.names[rows["a"]]+" is "+w.spell(share)+" [1]."), true
	}
	return turn.ReplaceAllString(right, way), turn.ReplaceAllString(wrong, way), ok
}

// isWrong reports whether f is no rounding of the truth, to the last digit that counts.
func (f written) isWrong(truth float64) bool {
	whole, decimals, _ := strings.Cut(f.digits, ".")
	last := f.power - len(decimals)
	if f.hedged && decimals == "" {
		last += len(whole) - len(strings.TrimRight(whole, "0"))
	}
	return math.Abs(f.value()-math.Abs(truth)) > math.Pow10(last)*0.500001
}

type tally struct{ hits, all int }

func (t tally) percent() float64 { return 100 * float64(t.hits) / float64(t.all) }

func TestCorruptedFiguresAreCaughtAndRightOnesPass(t *testing.T) {
	worlds := map[string]func(*world){
		"a month of days": (*world).daily, "rankings": (*world).ranking, "small integers": (*world).smallIntegers,
		"decimals": (*world).decimals, "two years": (*world).twoYears, "passages": (*world).passages,
	}
	kinds := append(slices.Sorted(maps.Keys(corruptions)), madeUpTotal, derivedPercentage, reversed)
	r, tallies := rand.New(rand.NewPCG(*seed, 0)), map[string]tally{}
	judge := func(w *world, text string, right bool, groups ...string) {
		_, fault := figurecheck.Wording(text, w.question, w.sources)
		for _, group := range groups {
			count := tallies[group]
			if count.all++; fault != nil {
				count.hits++
			}
			tallies[group] = count
		}
		if *misses && right != (fault == nil) {
			t.Log(groups[1], text, fault)
		}
	}
	for i := 0; i < *answers; {
		kind, name := kinds[i%len(kinds)], pick(r, slices.Sorted(maps.Keys(worlds))...)
		w := &world{Rand: r, ja: i%2 == 0}
		worlds[name](w)
		if right, wrong, ok := w.answer(kind); ok {
			judge(w, right, true, "refused", "refused, in "+name, "refused, "+w.say("Japanese", "English"))
			judge(w, wrong, false, "caught", "caught: "+kind, "caught, in "+name, "caught, "+w.say("Japanese", "English"))
			i++
		}
	}
	for _, group := range slices.Sorted(maps.Keys(tallies)) {
		t.Logf("%-40s %5d of %5d  %6.2f%%", group, tallies[group].hits, tallies[group].all, tallies[group].percent())
	}
	if caught, refused := tallies["caught"].percent(), tallies["refused"].percent(); caught < 99 || refused > 2 {
		t.Errorf("%.2f%% of corrupted answers were caught, and %.2f%% of right ones refused", caught, refused)
	}
}
