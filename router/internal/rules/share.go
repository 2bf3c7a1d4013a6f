package rules

import (
	"slices"

	"github.com/yoriai/yoriai/internal/query"
	"github.com/yoriai/yoriai/subjects"
)

// composeShare reads "share by store", 東京の割合 and "the share of each product within each site".
func (p *parser) composeShare() {
	q, shares := &p.query, p.all(share)
	if len(shares) == 0 || len(q.Metrics) != 1 || len(q.Metrics[0].Per) > 0 {
		return
	}
	direction, marker := 1, shares[0]
	if p.headLast() {
		direction, marker = -1, shares[len(shares)-1]
	}
	figure := q.Metrics[0]
	own := p.conditionOfShare(marker, direction)
	grouped := len(q.By) > len(p.compared) || len(q.By) > 0 && own < 0
	switch {
	case own >= 0 && (!grouped || p.step(marker, direction).kind == valueName || p.isShareOfValue(marker, own)):
		p.shareOfSome(figure, own)
	case len(q.By) > 0:
		q.Metrics = append(q.Metrics, subjects.Field{Op: subjects.OpShare, Of: &figure, Within: p.groupsAround()})
	default:
		return
	}
	use(shares...)
}

// conditionOfShare returns the index of the condition that a share may be of, or -1: the one nearest to the word for it.
func (p *parser) conditionOfShare(marker *token, direction int) int {
	on := func(t *token) int {
		return slices.IndexFunc(p.query.Where, func(c subjects.Condition) bool {
			return t.column != nil && t.kind != unit && c.Field.Name == t.column.Name && !query.KeepsGroups(p.query, c)
		})
	}
	// In "what percentage of Tokyo's orders are cancelled", what is said last is what the share is of.
	if !p.headLast() && p.step(marker, 1).after == of && p.step(marker, 1).kind != valueName || !p.headLast() && p.saysWhatTheyAre(marker) {
		for _, t := range slices.Backward(p.tokens) {
			if t.start > marker.start && on(t) >= 0 && t.after != in {
				return on(t)
			}
		}
	}
	for _, way := range []int{direction, -direction} {
		if t := p.nearest(marker, way, func(t *token) bool { return on(t) >= 0 }); t != nil {
			return on(t)
		}
	}
	return -1
}

// saysWhatTheyAre reports whether a second value follows the one right after a share's word, with a verb between them.
func (p *parser) saysWhatTheyAre(marker *token) bool {
	first := p.step(marker, 1)
	second := p.nearest(first, 1, func(t *token) bool { return t.kind == valueName })
	return first.kind == valueName && second != nil && second.column != first.column && (second.after == apart || second.after == is)
}

// isShareOfValue tells エアコンの売上の割合を拠点別に, where the value comes right before its figure and the word for a
// share, from 東京の製品別の売上の割合, where the groups do.
func (p *parser) isShareOfValue(marker *token, own int) bool {
	direction := 1
	if p.headLast() {
		direction = -1
	}
	column := p.query.Where[own].Field.Name
	nearest := p.nearest(marker, direction, func(t *token) bool {
		return t.column != nil && t.column.Name == column || slices.Contains(p.groups, t) || t.column != nil && slices.Contains(p.query.By, t.column.Name)
	})
	return nearest != nil && nearest.column != nil && nearest.column.Name == column
}

// shareOfSome gives the share of the rows that pass one of the Query's conditions, in each of its groups.
func (p *parser) shareOfSome(figure subjects.Field, own int) {
	q := &p.query
	condition := q.Where[own]
	column := p.family.Column(condition.Field.Name)
	if condition.Test == subjects.In && column.Type == subjects.TypeText && column.Flag == nil && (len(condition.Values) == 1 || slices.Contains(p.compared, column)) {
		// The other values stay among the groups until the shares are taken.
		within := slices.DeleteFunc(slices.Clone(q.By), func(name string) bool { return name == column.Name })
		q.By = append(slices.Clone(within), column.Name)
		q.Where[own].Keeps = subjects.KeepsGroups
		q.Metrics = append(q.Metrics, subjects.Field{Op: subjects.OpShare, Of: &figure, Within: within})
		return
	}
	part := figure
	if part.Op == "" {
		part = query.Apply(subjects.OpSum, figure)
	}
	for _, c := range q.Where {
		if c.Field.Name == column.Name && !query.KeepsGroups(*q, c) {
			c.Keeps = ""
			part.Where = append(part.Where, c)
		}
	}
	q.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c subjects.Condition) bool { return c.Field.Name == column.Name && !query.KeepsGroups(*q, c) })
	q.Metrics = []subjects.Field{{Op: subjects.OpPercentage, Of: &part, To: &figure}}
}

// groupsAround returns the groups inside which shares are taken. Those that the question lists together
// divide one whole between them.
func (p *parser) groupsAround() []string {
	by := p.query.By
	if len(by) < 2 {
		return nil
	}
	var inner, marked []string
	for _, t := range p.groups {
		if before := p.step(t, -1); before.style == inside || before.kind == each && before.after == in {
			inner = append(inner, p.group(t))
		}
		marked = append(marked, p.group(t))
	}
	timed := slices.DeleteFunc(slices.Clone(by), func(name string) bool { return !query.IsGrain(name) })
	listedTogether := len(p.groups) == len(by) && p.groups[len(p.groups)-1].joined == and
	switch {
	case len(inner) > 0 && len(inner) < len(by):
		return inner
	case len(timed) > 0 && len(timed) < len(by):
		return timed
	case len(marked) < len(by):
		return marked
	case listedTogether:
		return nil
	case p.headLast():
		return marked[:len(marked)-1]
	default:
		// "Share by product for each site".
		return marked[len(marked)-1:]
	}
}
