package derive

import (
	"slices"

	"github.com/yoriai/yoriai/aggregator/internal/merge"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// crossed returns the parts with each bridge taken, and without those that only say where the bridges lead.
func (in Input) crossed() ([]Part, error) {
	parts := slices.Clone(in.Parts)
	for _, bridge := range in.Bridges {
		// With some of the stores unknown, each region would have too little.
		if in.Parts[bridge.Through].lacksGroups() || bridge.Known > 0 && in.Parts[bridge.Known].lacksGroups() {
			return nil, merge.ErrCutShort
		}
		parts[bridge.Part] = cross(parts[bridge.Part], in.Parts[bridge.Through], bridge, in.leftOut(bridge))
	}
	if len(in.Bridges) > 0 {
		parts = parts[:in.Bridges[0].Through]
	}
	return parts, nil
}

func (p Part) lacksGroups() bool { return p.Flawed[0] || p.Cut }

// leftOut returns a test of whether a bridge's filters drop a value that it does not lead anywhere.
func (in Input) leftOut(bridge plan.Bridge) func(id string) bool {
	if bridge.Known == 0 {
		return func(string) bool { return bridge.Filters }
	}
	known := map[string]bool{}
	for _, group := range in.Parts[bridge.Known].Groups {
		known[merge.Identify(group.Keys)] = true
	}
	return func(id string) bool { return known[id] }
}

// cross adds up a part's groups by where their last key leads. One that leads nowhere gets null keys.
func cross(part, through Part, bridge plan.Bridge, leftOut func(id string) bool) Part {
	leadsTo := map[string]merge.Group{}
	for _, group := range through.Groups {
		leadsTo[merge.Identify(group.Keys[:1])] = group
	}
	last := len(part.By) - 1
	crossed := part
	crossed.By, crossed.Keys, crossed.Groups = part.By[:last], slices.Clone(part.Keys[:last]), nil
	for i, key := range bridge.Keys {
		crossed.Keys[key] = through.Keys[i+1]
	}
	places := map[string]int{}
	for _, group := range part.Groups {
		value := merge.Identify(group.Keys[last:])
		end, known := leadsTo[value]
		if !known && leftOut(value) {
			continue
		}
		group.Keys, group.Order = slices.Clone(group.Keys[:last]), slices.Clone(group.Order[:last])
		for i, key := range bridge.Keys {
			group.Keys[key], group.Order[key] = subjects.Cell{}, subjects.Cell{}
			if known {
				group.Keys[key], group.Order[key] = end.Keys[i+1], end.Order[i+1]
			}
		}
		id := identify(group.Period, group.Keys)
		if at, seen := places[id]; seen {
			crossed.Groups[at].Figures = added(crossed.Groups[at].Figures, group.Figures)
		} else {
			places[id], crossed.Groups = len(crossed.Groups), append(crossed.Groups, group)
		}
	}
	return crossed
}

func added(totals, more []merge.Figure) []merge.Figure {
	totals = slices.Clone(totals)
	for i, figure := range more {
		if figure.Valid {
			totals[i] = exact(totals[i].Decimal.Add(figure.Decimal))
		}
	}
	return totals
}
