package compose

import (
	"github.com/yoriai/yoriai/aggregator/internal/figurecheck"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// checkedText returns a result's text, unless it stands beside rows that do not bear it out. Such
// text is written by the source's own model, and is trusted no more than ours.
func (s *section) checkedText(result subjects.Result) string {
	if result.Text == "" || len(result.Columns) == 0 || result.Agent == plan.Combiner {
		return result.Text
	}
	fault := figurecheck.Summary(result.Text, result.Question, s.rowsOf(result))
	if fault == nil {
		return result.Text
	}
	s.warn(subjects.CodeModelOverruled, s.l.Sprintf("%s が付けた要約は、行から確認できないため省きました: %s",
		"The summary that %s wrote is left out, since its rows do not bear it out: %s", result.Agent, fault.Reason(s.l)))
	return ""
}
