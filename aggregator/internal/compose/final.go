package compose

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

// final returns the sections that the answer rests on. Its status, its warnings and its text come from those alone.
func (d *Draft) final() []*section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s *section) bool { return s.aside })
}

// setAside marks the sections that a later round has superseded, and those that the tool loop only passed through.
func (d *Draft) setAside() {
	for _, s := range d.sections {
		s.aside = s.aside || s.round < d.superseded
	}
	if len(d.in.Rounds) == 0 || len(d.sections) == 0 {
		return
	}
	// Without the model's last word, it is not known which of its steps the answer needs.
	cited := d.citedBy(d.in.Rounds[len(d.in.Rounds)-1].Plan.Wording)
	if len(cited) == 0 {
		return
	}
	lastRound := d.sections[len(d.sections)-1].round
	for _, s := range slices.Backward(d.sections) {
		needed := slices.Contains(cited, s) || s.round == lastRound && s.hasData || s.isCombined()
		s.aside = s.aside || !needed && !s.leavesFailure()
	}
}

// leavesFailure reports whether one of the section's agents failed, and never replied afterwards. It may have had
// part of the answer. A statement that could not be written says nothing against its source.
func (s *section) leavesFailure() bool {
	return slices.ContainsFunc(s.results, func(result subjects.Result) bool {
		unwritten := result.Status == subjects.ResultNeedsInput ||
			result.Error != nil && (result.Error.Code == subjects.CodeSQLError || result.Error.Code == subjects.CodeSQLRefused)
		replied := slices.ContainsFunc(s.answer.Results, func(later subjects.Result) bool {
			return later.Round > result.Round && succeeded(later) && (later.Agent == result.Agent || unwritten)
		})
		return !succeeded(result) && !replied
	})
}

// isIntermediate reports whether a section only feeds a later one that has data. The text then says only where it
// came from, and what it lacks still counts.
func (s *section) isIntermediate() bool {
	fed := slices.ContainsFunc(s.final(), func(later *section) bool { return later.round > s.round && later.hasData })
	return s.isCombined() || s.part.Intermediate && s.table != nil && fed
}

// citedBy returns the sections that a wording draws on.
func (d *Draft) citedBy(wording string) (cited []*section) {
	for i, sources := range d.sources() {
		for _, source := range sources {
			if strings.Contains(wording, source.Mark()) {
				cited = append(cited, d.sections[i])
			}
		}
	}
	return cited
}
