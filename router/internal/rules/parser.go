package rules

import (
	"slices"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// parser reads one question against one family. Each step takes the tokens that it understands and
// marks them as used. One that is left at the end, or a doubt on the way, declines the question.
type parser struct {
	Question
	family *family
	tokens []*token
	score  int
	doubt  *Doubt

	sources []Source
	apart   bool
	reading subjects.Reading
	// joins says that the question is about another table, though the reading needs only the key to it.
	joins bool
	// compared are the columns of which several values were named.
	compared   []*subjects.ColumnCard
	conditions []condition
	groups     []*token // marked as groups, as in 月別
	over       []*token // marked as what is averaged over, as in 1日あたり
	counted    *token   // the groups to count, as in "how many days"
	figures    []*figure
	order      order
}

func (p *parser) parse(tokens []*token) (Match, *Doubt) {
	p.classify(tokens)
	words := p.unplaced(tokens)
	near, figures := p.asksFigure(words), p.all(columnName)
	figures = slices.DeleteFunc(figures, func(t *token) bool { return !t.isFigure() })
	about := len(p.all(columnName, tableName)) > 0
	vague := !p.has(func(t *token) bool {
		return !slices.Contains([]kind{valueName, tableName, sourceName, period, which}, t.kind)
	})
	if len(words) > 0 {
		p.cannotPlace(words)
		for _, t := range p.all(unknown) {
			p.doubt.unknown = append(p.doubt.unknown, span{t.start, t.end})
		}
	}
	for _, step := range []func(){
		p.readSources, p.readPeriods, p.readValues, p.readNumbers, p.settleColumns, p.readOrder, p.readGroups, p.readFigures, p.checkJudgement, p.compose, p.keepUnitsApart, p.checkAllUsed,
	} {
		if p.doubt == nil {
			step()
		}
	}
	if p.doubt != nil {
		p.doubt.Near, p.doubt.score, p.doubt.table = near, p.score, p.family.table().Name
		if p.doubt.About = about; len(figures) > 0 {
			p.doubt.Figure = p.text(figures[0])
		}
		return Match{}, p.doubt
	}
	return Match{Reading: p.reading, Sources: p.sources, Apart: p.apart, Vague: vague, score: p.score}, nil
}

// asksFigure reports whether the question names a figure of this family, or asks for some other
// figure of something that the family knows.
func (p *parser) asksFigure(unplaced []string) bool {
	figure := func(word string) bool {
		c := conceptOf(lang.Fold(word))
		return c != nil && c.nature != thing
	}
	return p.has((*token).isFigure) ||
		p.score > 0 && (len(p.all(counting, operation, trend)) > 0 || slices.ContainsFunc(unplaced, figure))
}

// readSources narrows the family to the tables that the question names. Names in a list each add
// their own, which are then shown apart; any other must hold as well.
func (p *parser) readSources() {
	p.sources = p.family.sources
	var lists [][]Source
	for _, t := range p.tokens {
		if t.kind != tableName && t.kind != sourceName {
			continue
		}
		if before := p.step(t, -1); before.kind == t.kind && (t.joined != unknown || t.after == "with") && len(t.tables) < len(p.sources) {
			lists[len(lists)-1], p.apart = slices.Concat(lists[len(lists)-1], t.tables), true
		} else {
			lists = append(lists, t.tables)
		}
	}
	for _, list := range lists {
		p.sources = slices.DeleteFunc(slices.Clone(p.sources), func(s Source) bool { return !slices.Contains(list, s) })
	}
	if p.take(sourceName); p.apart {
		p.take(compare)
	}
	if len(p.sources) == 0 {
		p.ask("一度に指定できる表は一つです。表ごとに質問してください。", "This names several tables at once. Ask about each by itself.")
	}
}

func (p *parser) checkAllUsed() {
	var words []string
	for _, t := range p.tokens {
		if !t.used && !slices.Contains([]kind{tableName, which, listing, whole}, t.kind) {
			words = append(words, p.shown(t))
		}
	}
	if len(words) > 0 {
		p.ask("%sをこの質問の中でどう扱えばよいか分かりません。言い換えるか、質問を分けてください。",
			"It is not clear how %s fits into this question. Reword it, or ask in parts.", p.Language.Quoted(words...))
	}
}

// ask declines a question that could mean several things. The first doubt stands.
func (p *parser) ask(ja, en string, args ...any) {
	if p.doubt == nil {
		p.doubt = &Doubt{Text: p.Language.Sprintf(ja, en, args...)}
	}
}

// refuse declines a question that this family cannot answer.
func (p *parser) refuse(ja, en string, args ...any) {
	if p.doubt == nil {
		p.ask(ja, en, args...)
		p.doubt.unfit = true
	}
}

func (p *parser) cannotPlace(words []string) {
	if p.score == 0 {
		p.refuse("%sに当たる列や値が、どの表にも見つかりません。`yoriai agents` で名前を確かめるか、設定の synonyms に登録してください。",
			"No table has a column or a value for %s. `yoriai agents` lists their names; other words go under synonyms in the configuration.",
			lang.Clip(p.Language.Quoted(words...), 300))
		return
	}
	const most = 12
	columns := namesOf(p.family.columns)
	if len(columns) > most {
		columns = append(columns[:most], "…")
	}
	p.refuse("%sに当たる列や値が見つかりません。%s の列は %s です。列や値の名前で言い換えるか、設定の synonyms に登録してください。",
		"No column or value was found for %s. %s has the columns %s. Use the data's own names, or add the word under synonyms in the configuration.",
		lang.Clip(p.Language.Quoted(words...), 300), p.family.table().Name, p.Language.List(columns))
}

func (p *parser) chooseAmong(t *token, names []string) {
	p.ask("%sは %s のどれを指しますか。その名前で指定してください。", "%s could mean any of %s. Name the one that you mean.",
		p.Language.Quoted(p.shown(t)), p.Language.List(names))
}

func (p *parser) text(t *token) string { return p.Folded[t.start:t.end] }

func (p *parser) shown(t *token) string { return p.Shown[t.start:t.end] }

// headLast reports whether a noun's modifiers come before it, as in Japanese.
func (p *parser) headLast() bool { return p.Language == lang.Japanese }

// all returns the unused tokens of these kinds.
func (p *parser) all(kinds ...kind) []*token {
	var found []*token
	for _, t := range p.tokens {
		if !t.used && slices.Contains(kinds, t.kind) {
			found = append(found, t)
		}
	}
	return found
}

// has reports whether any token, used or not, is wanted.
func (p *parser) has(wanted func(*token) bool) bool { return slices.ContainsFunc(p.tokens, wanted) }

// take uses up the tokens of these kinds, and reports whether there were any.
func (p *parser) take(kinds ...kind) bool {
	found := p.all(kinds...)
	use(found...)
	return len(found) > 0
}

func use(tokens ...*token) {
	for _, t := range tokens {
		t.used = true
	}
}

// step returns the token so many places from t. Past either end it returns a used one of no kind.
func (p *parser) step(t *token, places int) *token {
	if i := slices.Index(p.tokens, t); i >= 0 && i+places >= 0 && i+places < len(p.tokens) {
		return p.tokens[i+places]
	}
	return &token{used: true, start: -1}
}

// nearest returns the first token from t, in a direction, that is wanted, or nil.
func (p *parser) nearest(t *token, direction int, wanted func(*token) bool) *token {
	for t = p.step(t, direction); t.start >= 0; t = p.step(t, direction) {
		if wanted(t) {
			return t
		}
	}
	return nil
}

// touches reports whether nothing at all stands between t and the token before it.
func (t *token) touches() bool { return t.joined == unknown && t.after == "" }

func (t *token) is(k kind) bool { return !t.used && t.kind == k }

func (t *token) isFigure() bool { return t.is(columnName) && t.column != nil && isFigure(t.column) }

func (t *token) isLabel() bool { return t.is(columnName) && t.column != nil && isLabel(t.column) }

// isNoun reports whether t names things that can be counted, grouped or ranked.
func (t *token) isNoun() bool { return t.isLabel() || t.is(tableName) || t.is(unit) }

// settleColumns asks about any name that still fits several columns, and about a figure that was read as text.
func (p *parser) settleColumns() {
	for _, t := range p.all(columnName) {
		if t.column == nil {
			names := make([]string, len(t.columns))
			for i, e := range t.columns {
				names[i] = e.column
			}
			p.chooseAmong(t, names)
		} else if t.column.Type == subjects.TypeText && natureOf(t.column) != thing && holdsFigures(t.column) {
			p.notAFigure(t.column)
		}
	}
}
