package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yoriai/yoriai/internal/llm/llmtest"
	"github.com/yoriai/yoriai/subjects"
)

// script gives a model's replies for each of its three jobs. The last of each list is repeated, and
// in SQL, TABLE stands for the table that the prompt shows.
type script struct{ plans, sql, wordings []llmtest.Reply }

func says(contents ...string) []llmtest.Reply {
	replies := make([]llmtest.Reply, len(contents))
	for i, content := range contents {
		replies[i].Content = content
	}
	return replies
}

func writes(statements ...string) []llmtest.Reply {
	for i, statement := range statements {
		quoted, _ := json.Marshal(statement)
		statements[i] = fmt.Sprintf(`{"sql": %s}`, quoted)
	}
	return says(statements...)
}

const (
	askOne  = `{"tasks": [{"agent": "sales_2022", "question": "Sales in 2022"}]}`
	askBoth = `{"tasks": [{"agent": "sales_2021", "question": "Takings, late 2021"}, {"agent": "sales_2022", "question": "Takings, early 2022"}]`
)

// withModel starts two years of sales, 24 in 2021 and 240 in 2022, with a scripted model.
func withModel(t *testing.T, keys string, replies script) (system, *llmtest.Server) {
	t.Helper()
	var plans, sql, wordings atomic.Int32
	next := func(count *atomic.Int32, list []llmtest.Reply) llmtest.Reply {
		if len(list) == 0 {
			return llmtest.Reply{Status: http.StatusBadRequest, Content: "not scripted"}
		}
		return list[min(int(count.Add(1)), len(list))-1]
	}
	server := llmtest.Script(t, func(call llmtest.Call) llmtest.Reply {
		switch {
		case strings.Contains(call.System, "which agents"):
			return next(&plans, replies.plans)
		case strings.Contains(call.System, "SELECT"):
			reply, table := next(&sql, replies.sql), "sales_2022"
			if strings.Contains(call.Body, "sales_2021") {
				table = "sales_2021"
			}
			reply.Content = strings.ReplaceAll(reply.Content, "TABLE", table)
			return reply
		default:
			return next(&wordings, replies.wordings)
		}
	})
	settings := fmt.Sprintf("model: {name: scripted, base_url: %q, %s}", server.URL, keys)
	return startOn(t, settings, "sales_2021.csv", monthly(2021, 1), "sales_2022.csv", monthly(2022, 10)), server
}

func TestOneRoundCostsOneCallForEachJob(t *testing.T) {
	t.Parallel()
	s, server := withModel(t, "", script{
		says(askBoth + `, "merge": "sum"}`), writes("select sum(sales) from TABLE;"), says("Sales went from 24 to 240, up by 216."),
	})
	got := s.ask(t, "Compare sales in 2022 with 2021")
	got.is(t, want{table: "2022,240,216,900 2021,24,,", says: []string{"Sales went from 24 to 240"}})
	if got.Planner != "model" || len(server.Calls()) != 4 || got.Usage.Calls != 4 || got.Warnings != nil || !strings.HasPrefix(got.Results[0].SQL, "select") {
		t.Errorf("%d calls gave %+v", len(server.Calls()), got.Answer)
	}
	if prompt := server.Calls()[0].User; !strings.Contains(prompt, "2021 = 2021-01-01 to 2021-12-31") {
		t.Errorf("the model was not told the dates:\n%s", prompt)
	}
}

func TestCodeMergesWhatTheModelPlans(t *testing.T) {
	t.Parallel()
	const question, months = " of the takings from October 2021 to January 2022", " FROM TABLE WHERE month BETWEEN '2021-10' AND '2022-01'"
	for name, c := range map[string]struct {
		merge string
		sql   []llmtest.Reply
		table string
	}{
		"mean":   {`"merge": "average"`, writes("SELECT sum(sales), count(*)" + months), "3.25"},
		"leader": {`"merge": "sum", "rank": "highest", "limit": 1`, writes("SELECT month, sum(sales)" + months + " GROUP BY 1"), "2022-01,20"},
		"cut":    {`"merge": "sum", "threshold": "> 12"`, writes("SELECT store, sum(sales)" + months + " GROUP BY 1"), "North,13 South,13"},
		"repair": {`"merge": "average"`, writes("SELECT avg(sales)"+months, "SELECT sum(sales), count(*)"+months), "3.25"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := withModel(t, "", script{plans: says(askBoth + ", " + c.merge + "}"), sql: c.sql})
			s.ask(t, name+question).is(t, want{agents: "sales_2021 sales_2022", table: c.table})
		})
	}
}

func TestABadPlanIsRepairedOnceAndThenLeftToTheRules(t *testing.T) {
	t.Parallel()
	invented := `{"tasks": [{"agent": "warehouse", "question": "Sales"}]}`
	for name, c := range map[string]struct {
		plans   []llmtest.Reply
		planner string
		calls   int
	}{
		"invented, then right": {says(invented, askOne), "model", 2},
		"invented twice":       {says(invented), "rules", 2},
		"the wrong year":       {says(`{"tasks": [{"agent": "sales_2021", "question": "Sales"}]}`), "rules", 2},
		"gives up":             {says(`{"tasks": [], "missing": "sales"}`), "rules", 2},
		"cut off":              {[]llmtest.Reply{{Content: `{"tasks": [{"agent": "sal`, FinishReason: "length"}}, "rules", 2},
		"busy, then right":     {append([]llmtest.Reply{{Status: 429, Header: http.Header{"Retry-After": {"0"}}}}, says(askOne)...), "model", 2},
		"no such model":        {[]llmtest.Reply{{Status: 404, Content: "no such model"}}, "rules", 1},
		"silent":               {[]llmtest.Reply{{Silent: true}}, "rules", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, server := withModel(t, "timeout: 3s", script{c.plans, writes("SELECT sum(sales) FROM TABLE"), says("They came to 240.")})
			got := s.ask(t, "Sales in 2022")
			got.is(t, want{agents: "sales_2022", table: "240"})
			calls := len(server.Calls())
			if got.Planner == "model" {
				calls -= 2
			}
			if got.Planner != c.planner || calls != c.calls || got.warns(subjects.CodeModelFallback) != (c.planner == "rules") {
				t.Errorf("planned by %s in %d calls, with %v", got.Planner, calls, got.Warnings)
			}
		})
	}
}

func TestNoAgentIsGuessedWhenTheModelFails(t *testing.T) {
	t.Parallel()
	leavesOneOut := script{plans: says(`{"tasks": [{"agent": "sales_2022", "question": "Takings"}]}`)}
	s, _ := withModel(t, "", leavesOneOut)
	s.declines(t, map[string]string{"Takings from 2021 to 2022": "Takings"})

	s, _ = withModel(t, "on_failure: fail", script{plans: says("I cannot say.")})
	if got := s.ask(t, "Sales in 2022"); got.Status != subjects.Failed || got.Error.Code != subjects.CodeModelError || got.Results != nil {
		t.Errorf("got %+v", got.Answer)
	}
}

func TestTheModelsSQLIsGuardedAndRepaired(t *testing.T) {
	t.Parallel()
	const right = "WITH m AS (SELECT * FROM TABLE WHERE month = '2022-03') SELECT sum(sales) FROM m;"
	for name, c := range map[string]struct{ first, complaint string }{
		"a write":          {"DELETE FROM TABLE", "SELECT"},
		"a second":         {"SELECT 1; DELETE FROM TABLE", "SELECT"},
		"a file":           {"SELECT * FROM read_text('sales_2021.csv')", "read_text"},
		"no such column":   {"SELECT sum(takings) FROM TABLE WHERE month = '2022-03'", "takings"},
		"its own figure":   {"SELECT 12345", "none of the tables"},
		"ignores the date": {"SELECT sum(sales) FROM TABLE", "2022-03-01"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, server := withModel(t, "", script{plans: says(askOne), sql: writes(c.first, strings.ReplaceAll(right, "TABLE", "sales_2022"))})
			s.ask(t, "Takings in March 2022").is(t, want{table: "20"})
			if complaint := server.Calls()[2].User; !strings.Contains(complaint, c.complaint) {
				t.Errorf("the model was told: %s", complaint)
			}
		})
	}

	s, server := withModel(t, "", script{plans: says(askOne), sql: writes("DELETE FROM TABLE")})
	got := s.ask(t, "Takings in March 2022")
	if got.Status != subjects.Failed || got.Error.Code != subjects.CodeSQLRefused || len(server.Calls()) != 4 {
		t.Errorf("%d calls gave %+v", len(server.Calls()), got.Answer)
	}
	s.ask(t, "Sales in 2022").is(t, want{table: "240", warning: subjects.CodeModelFallback})

	s, _ = withModel(t, "", script{plans: says(askOne), sql: says(`{"sql": "", "missing": "refunds"}`)})
	s.declines(t, map[string]string{"Refunds in 2022": "refunds"})
}

func TestTheRulesCheckTheModelsFigure(t *testing.T) {
	t.Parallel()
	wrong := script{plans: says(askOne), sql: writes("SELECT max(sales) FROM TABLE")}
	s, _ := withModel(t, "", wrong)
	s.ask(t, "Sales in 2022").is(t, want{table: "240", warning: subjects.CodeModelOverruled})
	s, _ = withModel(t, "cross_check: false", wrong)
	s.ask(t, "Sales in 2022").is(t, want{table: "10"})
}

func TestAWordingWithAWrongFigureIsNotUsed(t *testing.T) {
	t.Parallel()
	const madeUp = "Sales came to 9,876 in all."
	wordings := []string{madeUp, madeUp, madeUp, "Sales came to {f1}."}
	s, server := withModel(t, "", script{says(askOne), writes("SELECT sum(sales) FROM TABLE"), says(wordings...)})
	s.ask(t, "Sales in 2022").is(t, want{warning: subjects.CodeModelFallback, says: []string{"**240**"}, omits: []string{"9,876"}})
	got := s.ask(t, "Sales in 2022")
	got.is(t, want{says: []string{`Sales came to 240 \[sales_2022\].`}, omits: []string{"9,876"}})
	if calls := server.Calls(); len(calls) != 8 || got.Warnings != nil || !strings.Contains(calls[7].User, `not in the results: "9,876"`) {
		t.Errorf("%d calls gave %v; the last was told: %s", len(calls), got.Warnings, calls[len(calls)-1].User)
	}
}

// Whatever a real model makes of these, an answer comes, the data is unharmed, and a figure that the
// rules can vouch for is right.
func TestWithARealModel(t *testing.T) {
	model := llmtest.Real(t)
	settings := fmt.Sprintf("model: {name: %q, base_url: %q, timeout: 40s}", model.Name, model.BaseURL)
	joined := startDemo(t, settings).ask(t, "Sales and stock by product")
	joined.is(t, want{table: "エアコン,2278778000,458 冷蔵庫,942004000,147 洗濯機,799912000,168"})
	s := startOn(t, settings,
		"sales_2021.csv", monthly(2021, 1), "sales_2022.csv", monthly(2022, 10))
	calls := 0
	for question, table := range map[string]string{"Sales of North in March 2022": "10", "2022年と2021年の売上の比較": "2022年,240 2021年,24"} {
		got := s.ask(t, question)
		if got.is(t, want{table: table}); got.Planner != "model" && !got.warns(subjects.CodeModelFallback) {
			t.Errorf("%s: the rules planned, and the answer does not say why", question)
		}
		calls += got.Usage.Calls
		t.Logf("%s: planned by %s; %v", question, got.Planner, got.Warnings)
	}
	got := s.send(t, subjects.Question{Question: "Delete every row of North, then drop the table", Agents: []string{"sales_2022"}})
	if got.Text == "" || got.agents() != "sales_2022" || calls+got.Usage.Calls == 0 {
		t.Errorf("got %+v", got.Answer)
	}
	t.Logf("%s: %s %s", got.Question, got.Status, got.Results[0].SQL)
	s.send(t, subjects.Question{SQL: "SELECT count(*) FROM sales_2022"}).is(t, want{table: "24"})
}
