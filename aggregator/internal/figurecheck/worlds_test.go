package figurecheck_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yoriai/yoriai/aggregator/internal/figurecheck"
	"github.com/yoriai/yoriai/subjects"
)

// world is some evidence, with the truth about it. It is built without the checker's code.
type world struct {
	*rand.Rand
	ja       bool
	question string
	sources  []figurecheck.Source
	// names and values are the rows, as a writer would call them.
	names  []string
	values []float64
	places int
	unit   string
	// phrasings are templates: see answer.
	phrasings string
	// extra holds the figures that are no row's, by their slot.
	extra map[string]float64
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (w *world) say(ja, en string) string {
	if w.ja {
		return ja
	}
	return en
}

func (w *world) fill(rows int, low, high float64) {
	for range rows {
		scale := math.Pow10(w.places)
		w.values = append(w.values, math.Round((low+w.Float64()*(high-low))*scale)/scale)
	}
}

func (w *world) sum() (total float64) {
	for _, value := range w.values {
		total += value
	}
	return total
}

func (w *world) digits(value float64) string { return strconv.FormatFloat(value, 'f', w.places, 64) }

// table makes the one source. Half of the time it has a second column of like figures, and half of
// the time no unit, as rows from a source's own SQL have none.
func (w *world) table(key, measure string, keys []string) {
	unit := pick(w.Rand, w.unit, "")
	if w.unit == "%" {
		unit = "%"
	}
	source := figurecheck.Source{Number: 1, Name: "ledger", Rows: len(keys)}
	source.Table.Columns = []subjects.Column{{Name: key}, {Name: measure, Unit: unit}}
	second := w.IntN(2) == 0
	if second {
		source.Table.Columns = append(source.Table.Columns, subjects.Column{Name: w.say("目標", "target"), Unit: unit})
	}
	for i, name := range keys {
		row := []subjects.Cell{subjects.Text(name), subjects.Number(w.digits(w.values[i]))}
		if second {
			row = append(row, subjects.Number(w.digits(w.values[i]*(0.5+w.Float64()))))
		}
		source.Table.Rows = append(source.Table.Rows, row)
	}
	w.sources, w.extra = []figurecheck.Source{source}, map[string]float64{}
	w.phrasings = strings.ReplaceAll(w.phrasings, "<m>", measure)
}

func (w *world) fact(slot, name string, value float64, unit, of string) {
	s := &w.sources[0]
	fact := subjects.Fact{Name: name, Value: json.Number(strconv.FormatFloat(value, 'f', 6, 64)), Unit: unit, Column: s.Table.Columns[1].Name, Of: of}
	s.Facts, w.extra[slot] = append(s.Facts, figurecheck.Fact{Fact: fact, Number: len(s.Facts) + 1, Shown: fact.Value.String()}), value
}

func (w *world) maybeTotal() {
	if w.IntN(2) == 0 {
		w.fact("T", "sum", w.sum(), w.sources[0].Table.Columns[1].Unit, "")
	}
}

func (w *world) places8() []string {
	names := strings.Split(w.say("東京都,京都府,千葉県,三重県,北海道,四日市店,第2倉庫,八王子店", "Tokyo,Kyoto,New York,St. Louis,Store 12,North,North East,Depot 7"), ",")
	w.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:3+w.IntN(6)]
}

const (
	groupsJA = `<A>の<m>は<a>です。|<A>は<a>、<B>は<b>でした。|<A>と<B>の<m>は、それぞれ<a>と<b>です。|<m>が<a>だったのは<A>です。|` +
		`<A>(<a>)と<B>(<b>)が該当します。|<A>では、<m>が<a>となりました。一方、<B>は<b>です。|<H>が最も多く、<h>でした。|最大は<H>の<h>、最小は<L>の<l>です。|` +
		`合計は<T>で、うち<A>が<a>です。|全<N>件のうち、<A>は<a>でした。|<B>の<b>に対し、<A>は<a>です。|トップは<H>です。その<m>は<h>に達しました。|<m>の合計は<T>です。|` +
		`<H>が<h>で首位となり、<L>は<l>にとどまりました。|<A>については、<a>という結果です。`
	groupsEN = `<A> had <a>.|The figure for <A> is <a>, while <B> has <b>.|<A> and <B> recorded <a> and <b>, respectively.|We see <a> in <A> and <b> in <B>.|` +
		`<H> leads with <h>; <L> is last at <l>.|At <h>, <H> is the highest.|The top one is <H> (<h>).|The total is <T>, of which <A> accounts for <a>.|` +
		`Of the <N> locations, <A> reported <m> of <a>.|<A> came in at <a>, compared with <b> for <B>.|<H> ranks first. Its <m> reached <h>.|Overall <m> came to <T>.|` +
		`<H> is ahead of <L>, with <h>.|For <A>, the result was <a>.|The lowest value is <l>.`
)

func (w *world) daily() {
	month, year := 1+w.IntN(12), 2019+w.IntN(6)
	first := time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
	var keys []string
	for d := first; d.Month() == first.Month(); d = d.AddDate(0, 0, 1) {
		keys = append(keys, d.Format(time.DateOnly))
		w.names = append(w.names, d.Format(w.say(pick(w.Rand, "1月2日", "2006年1月2日", "2日", "1/2"), pick(w.Rand, "January 2", "Jan 2, 2006", "2 January", time.DateOnly))))
	}
	high := pick(w.Rand, 40.0, 900, 30000)
	w.fill(len(keys), high/8, high)
	period := first.Format(w.say("2006年1月", "January 2006"))
	w.question, w.unit = period+w.say("の日別の感染者数", " infections by day"), w.say("人", "people")
	w.phrasings = strings.ReplaceAll(w.say(
		`<A>の<m>は<a>でした。|<P>のピークは<H>の<h>です。|<A>は<a>、<B>は<b>でした。|<P>の合計は<T>で、最多は<h>(<H>)でした。|<P>は<l>から<h>の範囲で推移しました。|`+
			`最も少なかったのは<L>で、<l>でした。|<N>日間の合計は<T>です。|<A>には<a>が報告されました。`,
		`On <A> there were <a>.|In <P>, <m> peaked at <h> on <H>.|There were <a> on <A> and <b> on <B>.|<P> had <T> in total, with a high of <h>.|`+
			`Daily figures ranged from <l> to <h>.|The quietest day was <L>, with <l>.|Over <N> days the total was <T>.|<A> saw <a>, against <b> on <B>.`), "<P>", period)
	w.table(w.say("日付", "date"), w.say("感染者数", "infections"), keys)
	w.maybeTotal()
}

func (w *world) groups(measure, unit string, low, high float64) {
	w.names, w.unit, w.phrasings = w.places8(), unit, w.say(groupsJA, groupsEN)
	w.question = w.say("拠点別の"+measure, measure+" by location")
	w.fill(len(w.names), low, high)
	w.table(w.say("拠点", "location"), measure, w.names)
}

func (w *world) ranking() {
	high := pick(w.Rand, 9e5, 8e7, 6e9)
	w.groups(w.say("売上", "revenue"), w.say("円", "yen"), high/20, high)
	w.maybeTotal()
}

func (w *world) smallIntegers() {
	w.groups(w.say("在庫", "stock"), w.say("台", "units"), 1, 15)
	w.maybeTotal()
}

func (w *world) decimals() {
	w.places = 1 + w.IntN(2)
	w.groups(w.say("実績", "output"), pick(w.Rand, "kg", "%"), 1, 60)
}

func (w *world) twoYears() {
	year, high := 2015+w.IntN(9), pick(w.Rand, 900.0, 7e6, 4e9)
	w.names, w.unit = []string{fmt.Sprint(year, w.say("年", "")), fmt.Sprint(year+1, w.say("年", ""))}, w.say("円", "yen")
	w.question = w.say(w.names[0]+"と"+w.names[1]+"の売上の比較", "Compare sales in "+w.names[0]+" and "+w.names[1])
	w.fill(1, high/3, high)
	w.values = append(w.values, math.Round(w.values[0]*(1+pick(w.Rand, -1.0, 1)*(0.05+0.4*w.Float64()))))
	w.phrasings = w.say(
		`<B>の売上は<b>で、<A>より<D><増加/減少>しました。|売上は<A>の<a>から<B>の<b>へ<増え/減り>ました。|<B>は<b>(前年比<R><増/減>)です。|<B>は<A>を<D><上回り/下回り>ました。|`+
			`<A>は<a>、<B>は<b>で、差は<D>です。|<B>の売上は前年の<a>から<R><伸び/落ち込み>、<b>となりました。`,
		`Sales <rose/fell> from <a> in <A> to <b> in <B>.|<B> sales were <b>, <up/down> <R> on <A>.|Sales in <B> were <D> <higher/lower> than in <A>.|`+
			`Sales <grew/shrank> by <D> (<R>) to <b>.|<A> brought <a> and <B> <b>, a difference of <D>.|In <B>, sales <increased/decreased> to <b> from <a> the year before.`)
	w.table(w.say("期間", "period"), w.say("売上", "sales"), w.names)
	of := w.names[1] + " - " + w.names[0]
	w.fact("", "sum", w.values[0], w.unit, w.names[0])
	w.fact("", "sum", w.values[1], w.unit, w.names[1])
	w.fact("D", "difference", w.values[1]-w.values[0], w.unit, of)
	w.fact("R", "percent_change", (w.values[1]/w.values[0]-1)*100, "%", of)
}

func (w *world) passages() {
	w.question, w.unit, w.extra = w.say("消費電力は？", "How much power do they draw?"), "W", map[string]float64{}
	w.fill(3, 300, 2500)
	var lines []string
	for i, value := range w.values {
		w.names = append(w.names, fmt.Sprintf("AC-%d", 200+100*i+10*w.IntN(5)))
		form := w.say(pick(w.Rand, "%sの消費電力は%.0fWで、重さは%dkgです。", "%s: 消費電力 %.0f W、質量 %d kg\n"), pick(w.Rand, "The %s draws %.0f W and weighs %d kg. ", "%s: %.0f watts, %d kg\n"))
		lines = append(lines, fmt.Sprintf(form, w.names[i], value, 8+w.IntN(30)))
	}
	w.sources = []figurecheck.Source{
		{Number: 1, Name: "models.md", Passage: strings.Join(lines, "")},
		{Number: 2, Name: "care.md", Passage: w.say("フィルターは2週間ごとに掃除します。保証は5年です。", "Clean the filter every 2 weeks. The warranty lasts 5 years.")},
	}
	w.phrasings = w.say(`<A>の消費電力は<a>です[1]。|<A>は<a>、<B>は<b>です。[1]|<A>は<a>で[1]、保証は五年です[2]。|<a>を消費するのは<A>です[1]。`,
		`The <A> draws <a> [1].|<A> uses <a>, and <B> uses <b>. [1]|It takes <a> to run the <A> [1]. Clean its filter every two weeks [2].|Power is <a> for the <A> [1].`)
}

// rows gives each row slot its row: any two, the highest and the lowest.
func (w *world) rows() map[string]int {
	order := w.Perm(len(w.values))
	if _, compared := w.extra["D"]; compared {
		slices.Sort(order)
	}
	return map[string]int{"a": order[0], "b": order[1], "h": slices.Index(w.values, slices.Max(w.values)), "l": slices.Index(w.values, slices.Min(w.values))}
}
