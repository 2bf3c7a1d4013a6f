package wire

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yoriai/yoriai/subjects"
)

func FuzzQuestion(f *testing.F) {
	for _, seed := range []string{
		"", "東京の売上", "\uFEFF weather\n", "\x93\x8c", "{", `{"question": 7, "id": "q"}`, `{"id": "a.b", "question": "x"}`,
		`{"sql": " select 1 ", "agents": ["\u30ab\u3099"]}`, `{"question": "\ud800", "timeout": "-1s"}`,
		`{"question": "x", "as_of": "2023-04-01", "timeout": "30s", "history": [{"role": "user"}], "input": {"a": "<"}, "config": null}`,
		`{"query": {"metrics": ["a", {"op": "count"}], "by": [], "where": [{"field": "a", "test": ">", "values": [1.50]}]}}`, `{"query": {"filter": 1}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		q, refusal := Question(data)
		if !utf8.ValidString(q.Question) || len(q.Question) > subjects.MaxQuestionBytes || (q.ID != "" && subjects.CheckID(q.ID) != nil) {
			t.Fatalf("%+v is not fit to store", q)
		}
		if Timeout(q) <= 0 || Timeout(q) > maxTimeout {
			t.Fatalf("a run of %+v would have %v", q, Timeout(q))
		}
		written, err := json.Marshal(q)
		switch {
		case err != nil:
			t.Fatal(err)
		case refusal != nil && (refusal.Code == "" || refusal.Message == ""):
			t.Fatalf("the refusal %#v explains nothing", refusal)
		case refusal == nil && len(written) <= subjects.MaxMessageBytes && Fingerprint(written) != Fingerprint(data):
			t.Fatalf("written again as %s, it is another question", written)
		}
	})
}

func TestFingerprintIsOfWhatIsAsked(t *testing.T) {
	for other, same := range map[string]bool{
		" weather\n": true,
		`{"id": "q", "timeout": "5s", "question": "weather"}`: true,
		`{"question": "weather", "agents": ["sky"]}`:          false,
		`{"question": "weather", "as_of": "2023-04-01"}`:      false,
		`{"question": "weather", "thread": "t"}`:              false,
	} {
		if (Fingerprint([]byte(other)) == Fingerprint([]byte("weather"))) != same {
			t.Errorf("%s: want same to be %v", other, same)
		}
	}
}

func TestFitResultKeepsWhatItCan(t *testing.T) {
	const limit = 2000
	long := strings.Repeat("語<", limit)
	for name, tc := range map[string]struct {
		result subjects.Result
		status subjects.ResultStatus
	}{
		"text":     {subjects.Result{Text: long}, subjects.ResultOK},
		"escapes":  {subjects.Result{Text: strings.Repeat("<", limit/3)}, subjects.ResultOK},
		"rows":     {subjects.Result{Rows: make([][]subjects.Cell, limit)}, subjects.ResultOK},
		"passages": {subjects.Result{Passages: make([]subjects.Passage, limit)}, subjects.ResultOK},
		"columns":  {subjects.Result{Columns: []subjects.Column{{Name: long}}}, subjects.ResultFailed},
	} {
		tc.result.Status = subjects.ResultOK
		got := FitResult(tc.result, limit)
		if size := Size(got); size > limit || !got.Truncated || got.Status != tc.status || (tc.status == subjects.ResultOK && size < limit/2) {
			t.Errorf("%s: %d bytes, truncated %v, status %s", name, size, got.Truncated, got.Status)
		}
	}
}
