package bind

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// figures is a Query taken apart, before any table is chosen.
type figures struct {
	// derivation lacks what depends on the tables: each measure's part, and units.
	derivation plan.Derivation
	// fields are what each of its figures was asked as.
	fields   []subjects.Field
	measures []measure
	// rows are the conditions that hold of every table's rows.
	rows []subjects.Condition
}

// measure is a figure that a table's rows give.
type measure struct {
	// figure is its index in the derivation, and field is what it was asked as.
	figure int
	field  subjects.Field
	// name is a column, a table whose rows are counted, or "" for the rows of any.
	name string
	// declared says that name is a metric's.
	declared bool
	// op is "" where the column is to take its own.
	op   subjects.Op
	role subjects.Role
	rows []subjects.Condition
	// With per, op is applied to each such group, and over to those that pass the thresholds.
	per        []string
	over       subjects.Op
	thresholds []subjects.Condition
}

// takeApart sorts a Query's fields into measures and what is derived from them.
func (b *binder) takeApart() *figures {
	q, f := b.query, &figures{}
	d := &f.derivation
	for _, metric := range q.Metrics {
		d.Shown = append(d.Shown, b.figure(f, metric))
	}
	for i, condition := range q.Where {
		// A metric has no value for a row. The Query then says so, for those who read it without the cards.
		ofMetric := condition.Keeps == "" && b.declaredIn(condition.Field) != nil && !query.Relates(condition)
		if len(q.List) == 0 && ofMetric && !query.KeepsGroups(q, condition) {
			b.query.Where = slices.Clone(b.query.Where)
			b.query.Where[i].Keeps = subjects.KeepsGroups
		}
		if len(q.List) == 0 && (query.KeepsGroups(q, condition) || ofMetric) {
			d.Keep = append(d.Keep, b.keep(f, condition))
		} else {
			f.rows = append(f.rows, condition)
		}
	}
	if len(q.List) > 0 {
		return f
	}
	for _, order := range q.Order {
		d.Order = append(d.Order, plan.Sort{Operand: b.operand(f, order.Field), Descending: order.Descending})
	}
	d.Limit, d.Within = q.Limit, b.keys(q.Within)
	d.Definitions = b.definitions(f)
	if slices.ContainsFunc(q.By, func(name string) bool { return b.Declared().Dimension(name) != nil }) {
		for _, name := range q.By {
			d.Keys = append(d.Keys, b.Declared().Label(name, b.l))
		}
	}
	if q.Limit > 0 && len(q.Order) == 0 {
		b.ask("どの行を残すかを決める順序がありません。", "A limit needs an order that says which rows come first.").
			offer(b.changed(func(q *subjects.Query) { q.Order = []subjects.Order{{Field: q.Metrics[0], Descending: true}} }))
	}
	return f
}

// figure adds a field to the derivation, unless it is there, and returns its index.
func (b *binder) figure(f *figures, field subjects.Field) int {
	if known := slices.IndexFunc(f.fields, func(other subjects.Field) bool { return query.Same(field, other) }); known >= 0 {
		return known
	}
	var figure plan.Figure
	switch metric := b.declaredIn(field); {
	case metric != nil && metric.Formula != "":
		formula, _ := meaning.ParseFormula(metric.Formula)
		figure = plan.Figure{Op: plan.OpFormula, Of: b.figure(f, b.fieldOf(formula, field.Where))}
	case field.Op == opInBase:
		figure = plan.Figure{Op: plan.OpFormula, Of: b.figure(f, *field.Of)}
	case field.Op == plan.OpNumber:
		figure = plan.Figure{Op: plan.OpNumber, Scale: decimal.RequireFromString(field.Name)}
	case !query.IsMeasure(field):
		figure = plan.Figure{Op: field.Op, Within: b.keys(field.Within), Window: field.Window}
		figure.Of = b.figure(f, b.narrowed(*field.Of, field.Where))
		if field.To != nil {
			figure.To = b.figure(f, b.narrowed(*field.To, field.Where))
		}
	}
	index := len(f.fields)
	f.fields = append(f.fields, field)
	f.derivation.Figures = append(f.derivation.Figures, figure)
	if figure.Op == "" {
		m := b.measureOf(field)
		m.figure = index
		f.measures = append(f.measures, m)
	}
	return index
}

// narrowed hands a derived figure's own conditions on to one that it is made of.
func (b *binder) narrowed(field subjects.Field, conditions []subjects.Condition) subjects.Field {
	if len(conditions) == 0 {
		return field
	}
	if field.Op == "" && b.declaredIn(field) == nil {
		b.ask("%s に条件を付けるには、合計などの計算方法も指定してください。", "To give %s conditions of its own, name its operation too, such as sum.", field.Name)
	}
	field.Where = slices.Concat(field.Where, conditions)
	return field
}

func (b *binder) measureOf(field subjects.Field) measure {
	m := measure{field: field, name: field.Name, op: field.Op, role: field.Role, rows: field.Where}
	switch metric := b.declaredIn(field); {
	case metric != nil:
		return measure{field: field, name: metric.Name, declared: true, rows: field.Where}
	case len(field.Per) > 0:
		return b.foldOf(field)
	case field.Of != nil && field.Of.Op != "":
		b.ask("%s をさらに集計するには、何ごとの値かを指定してください。",
			"%s is already one figure. To take it further, say per what it is computed.", b.words.Title(*field.Of))
	case field.Of != nil:
		m.name = field.Of.Name
	}
	return m
}

// foldOf reads a figure that is made of groups' figures, such as an average per day.
func (b *binder) foldOf(field subjects.Field) measure {
	inner := subjects.Field{Op: subjects.OpCount}
	if field.Of != nil {
		inner = *field.Of
	}
	metric := b.declaredIn(inner)
	if !query.IsMeasure(inner) || len(inner.Per) > 0 || metric != nil && metric.Formula != "" {
		b.ask("%s は、一度には計算できません。", "%s cannot be computed in one step.", b.words.Title(field))
		return measure{field: field}
	}
	m := b.measureOf(inner)
	m.per, m.over = field.Per, field.Op
	for _, condition := range field.Where {
		if condition.Keeps != subjects.KeepsRows && query.Same(condition.Field, inner) {
			m.thresholds = append(m.thresholds, condition)
		} else {
			m.rows = append(slices.Clip(m.rows), condition)
		}
	}
	return m
}

// keys returns the places that some groups have in the Query's By.
func (b *binder) keys(names []string) (places []int) {
	for _, name := range names {
		place := slices.Index(b.query.By, name)
		if place < 0 {
			b.ask("%s は集計の区分にないため、その中での順位や構成比は求められません。", "Nothing can be taken within each %s, since it is not one of the groups.", name).
				offer(b.changed(func(q *subjects.Query) { q.By = slices.Insert(q.By, 0, name) }))
		}
		places = append(places, place)
	}
	return places
}

// operand finds what an order or a test of groups is about. A bare column stands for the one metric that is of it.
func (b *binder) operand(f *figures, field subjects.Field) plan.Operand {
	if key := slices.Index(b.query.By, field.Name); key >= 0 {
		return plan.Operand{Index: key, Key: true}
	}
	ofColumn := slices.DeleteFunc(slices.Clone(b.query.Metrics), func(metric subjects.Field) bool {
		return field.Op != "" || !query.IsMeasure(metric) || query.Subject(metric) != field.Name
	})
	if len(ofColumn) == 1 {
		field = ofColumn[0]
	}
	return plan.Operand{Index: b.figure(f, field)}
}

func (b *binder) keep(f *figures, c subjects.Condition) plan.Keep {
	keep := plan.Keep{Operand: b.operand(f, c.Field), Test: c.Test, Values: c.Values}
	switch {
	case query.Relates(c), c.Other != nil && keep.Key:
		b.ask("「%s」は、集計した後には適用できません。", "%q can be tested only on rows, and not on groups.", b.words.Condition(c))
	case c.Other != nil:
		keep.Other = new(b.figure(f, *c.Other))
	case !keep.Key:
		keep.Values = b.numbers(b.words.Title(c.Field), c.Values)
	}
	if len(b.query.By) == 0 && len(b.query.Periods) < 2 {
		b.ask("「%s」が何ごとの条件かが分かりません。", "It is not clear what %q holds of, since there are no groups.", b.words.Condition(c)).
			offer(b.changed(func(q *subjects.Query) {
				for i := range q.Where {
					q.Where[i].Keeps = subjects.KeepsRows
				}
			}))
	}
	return keep
}
