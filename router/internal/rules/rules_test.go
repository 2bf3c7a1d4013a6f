package rules

import (
	"encoding/json"
	"testing"

	"github.com/yoriai/yoriai/internal/golden"
	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/meaning/cardtest"
)

func TestQuestions(t *testing.T) {
	golden.Each(t, "testdata/*.txt", func(t *testing.T, path string) func(string) string {
		var reader Reader
		cards := cardtest.For(t, path)
		return func(question string) string {
			matches, doubt := reader.Read(NewQuestion(question, lang.Detect(question), cardtest.Clock), cards)
			if doubt != nil {
				return "declined: " + doubt.Text
			}
			encoded, _ := json.Marshal(matches[0].Reading)
			return string(encoded)
		}
	})
}
