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
		through := in.Parts[bridge.Through]
		// With some of the stores unknown, each region would have too little.
		if through.Flawed[0] || through.Cut {
			return nil, merge.ErrCutShort
		}
		parts[bridge.Part] = cross(parts[bridge.Part], through, bridge)
	}
	if len(in.Bridges) > 0 {
		first := in.Bridges[0].Through
		parts = slices.Delete(parts, first, first+len(in.Bridges))
	}
	return parts, nil
}

// cross adds up a part's groups by where their last key leads. One that leads nowhere gets null keys.
func cross(part, through Part, bridge plan.Bridge) Part {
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
		end, known := leadsTo[merge.Identify(group.Keys[last:])]
		if !known && bridge.Filters {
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
