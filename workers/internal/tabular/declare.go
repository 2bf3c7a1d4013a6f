package tabular

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers/internal/declared"
	"github.com/yoriai/yoriai/workers/internal/sqlguard"
)

// definitions are the agent's declarations, bound to its tables. The card says what they are, and
// these say how to compute them.
type definitions struct {
	links []declared.Link
	// conditions are by a table's full name, and metrics by their own.
	conditions map[string]tableCondition
	metrics    map[string]declared.Bound
}

type tableCondition struct {
	declared.Expression
	key string
}

// declaring puts the declarations on a card while it is made.
type declaring struct {
	*agent
	*definitions
	declarations declared.Declarations
}

func (a *agent) newDeclaring() *declaring {
	return &declaring{
		agent: a, declarations: a.options.Declarations,
		definitions: &definitions{conditions: map[string]tableCondition{}, metrics: map[string]declared.Bound{}},
	}
}

// located makes a source's error of a fault in a declaration, with its line where that is known.
func (a *agent) located(err error) error {
	fault, isFault := errors.AsType[*declared.Fault](err)
	if !isFault {
		return err
	}
	place := ""
	if a.env.Place != nil {
		place = a.env.Place(fault.Key)
	}
	return subjects.Errorf(subjects.CodeSourceError, "%s%v", place, fault)
}

// addRelationships treats the declared ones as foreign keys, before the tables are surveyed, so that
// their columns are taken for labels. One replaces a foreign key of the same columns.
func (d *declaring) addRelationships(schema *Schema, card *subjects.Card) error {
	binder := declared.NewBinder(card)
	for i, relationship := range d.declarations.Relationships {
		link, err := binder.Link(declared.RelationshipKey(i), relationship)
		if err == nil {
			err = d.addLink(schema, card, link)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *declaring) addLink(schema *Schema, card *subjects.Card, link declared.Link) error {
	for _, other := range d.links {
		if other.From == link.From && other.Is(link.Relationship) {
			return declared.Faultf(link.Key, "%s declares it already; remove one", other.Key)
		}
	}
	from, to := meaning.TableNamed(card, link.From), meaning.TableNamed(card, link.To)
	from.Relationships = slices.DeleteFunc(slices.Clone(from.Relationships), func(r subjects.Relationship) bool {
		isDeclared := slices.ContainsFunc(d.links, func(l declared.Link) bool { return l.From == link.From && l.Is(r) })
		return slices.Equal(r.Columns, link.Columns) && !isDeclared
	})
	from.Relationships = append(from.Relationships, link.Relationship)
	if len(link.Columns) == 1 {
		from.Column(link.Columns[0]).References = link.To + "." + link.Keys[0]
	}
	referred := map[ColumnID]bool{}
	maps.Copy(referred, schema.referred)
	for _, key := range link.Keys {
		referred[ColumnID{to.Schema, to.Name, key}] = true
	}
	schema.referred = referred
	d.links = append(d.links, link)
	return nil
}

// settleRelationships has the last word, after the linker has tried the keys and inferred the rest.
func (d *declaring) settleRelationships(card *subjects.Card) error {
	for _, link := range d.links {
		from := meaning.TableNamed(card, link.From)
		// An inferred way to the same table would be a second path, and neither could be followed.
		from.Relationships = slices.DeleteFunc(from.Relationships, func(r subjects.Relationship) bool { return r.Inferred && r.To == link.To })
		i := slices.IndexFunc(from.Relationships, link.Is)
		if i < 0 {
			return notUnique(link)
		}
		if link.CascadeGiven {
			from.Relationships[i].Cascade = link.Cascade
		}
	}
	return nil
}

func notUnique(link declared.Link) error {
	return declared.Faultf(link.Key+".to", "%s is not unique in %s, or that could not be found out in time, so a join might count rows twice; from is the side with many rows, and to needs every column of a key",
		strings.Join(link.Keys, ", "), link.To)
}

// bind puts the conditions and the metrics on a card whose relationships are settled.
func (d *declaring) bind(ctx context.Context, card *subjects.Card) error {
	binder := declared.NewBinder(card)
	for _, name := range slices.Sorted(maps.Keys(d.declarations.Where)) {
		if err := d.bindCondition(ctx, binder, card, name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.declarations.Metrics)) {
		if err := d.bindMetric(ctx, binder, card, name); err != nil {
			return err
		}
	}
	return nil
}

func (d *declaring) bindCondition(ctx context.Context, binder *declared.Binder, card *subjects.Card, name string) error {
	key, text := declared.WhereKey(name), d.declarations.Where[name]
	table, condition, err := binder.Condition(name, text)
	if err != nil {
		return err
	}
	if other, taken := d.conditions[table.FullName()]; taken {
		return declared.Faultf(key, "%s is of the same table; join the two with AND", other.key)
	}
	d.conditions[table.FullName()] = tableCondition{condition, key}
	table.Where = strings.TrimSpace(text)
	// The owner has said which of these rows count, so the guess must not be applied as well.
	for _, tested := range condition.Columns() {
		table.Column(tested).Deletes = false
		card.Notes = slices.DeleteFunc(card.Notes, func(note string) bool { return note == deletionNote(table, tested) })
	}
	_, err = d.try(ctx, key, "SELECT COUNT(*) FROM "+tableSQL(table)+" WHERE 1 = 0 AND "+condition.SQL(sqlguard.QuoteName))
	return err
}

func (d *declaring) bindMetric(ctx context.Context, binder *declared.Binder, card *subjects.Card, name string) error {
	bound, err := binder.Metric(name, d.declarations.Metrics[name])
	if err != nil {
		return err
	}
	for _, metric := range bound {
		d.metrics[metric.Name] = metric
		if metric.Formula != "" {
			continue
		}
		// With no rows to read this costs little, and the guard and the engine still see all of it.
		if _, err := d.tryMetric(ctx, declared.MetricKey(name), card, d.definitions, metric, "1 = 0"); err != nil {
			return err
		}
	}
	for _, metric := range bound {
		card.Metrics = append(card.Metrics, metric.Metric)
	}
	return nil
}

// tryMetric returns how many rows count towards a metric and also pass some conditions, and its figure over them.
func (a *agent) tryMetric(ctx context.Context, key string, card *subjects.Card, defined *definitions, metric declared.Bound, conditions ...string) ([]subjects.Cell, error) {
	measure := subjects.Measure{Op: metric.Op, Column: metric.Column()}
	// Not every engine has a median. An average needs the same values.
	if metric.Op == subjects.OpMedian {
		measure.Op = subjects.OpAverage
	}
	table := meaning.TableNamed(card, metric.Table)
	c := a.newCompilerWith(defined, card, table, subjects.Reading{Measures: []subjects.Measure{measure}}, lang.English)
	c.join()
	c.measure(measure)
	where := clause(" WHERE ", append(conditions, c.conditions(nil)...), " AND ")
	if c.err != nil {
		return nil, c.err
	}
	return a.try(ctx, key, fmt.Sprintf("SELECT COUNT(*), %s FROM %s%s", c.figures[0], c.from, where))
}

// try runs a statement that was made of a declaration, and blames that for a refusal or an error in its SQL.
func (a *agent) try(ctx context.Context, key, statement string) ([]subjects.Cell, error) {
	rows, err := a.query(ctx, statement, 1)
	switch {
	case errors.Is(err, &subjects.Error{Code: subjects.CodeSQLRefused}), errors.Is(err, &subjects.Error{Code: subjects.CodeSQLError}):
		return nil, declared.Faultf(key, "it cannot be run: %w; correct it, in the SQL of %s", a.told(err, statement), a.db.Dialect().Name)
	case err != nil || len(rows.Rows) == 0:
		return nil, err
	}
	return rows.Rows[0], nil
}
