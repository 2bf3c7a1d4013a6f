package lexicon

import (
	"slices"
	"strings"
	"testing"

	"github.com/yoriai/yoriai/internal/lang"
)

func TestEachEntryIsFoldedAndHasAnExampleOfItself(t *testing.T) {
	for _, entry := range entries() {
		var own Words
		for _, phrase := range entry.Phrases {
			own.matcher.AddMarked(phrase, nil)
			if phrase == "" || lang.Fold(phrase) != strings.TrimSpace(phrase) {
				t.Errorf("%s/%s: %q of %s is not folded", entry.Language, entry.Topic, phrase, entry.Class)
			}
		}
		if !own.In(lang.Fold(entry.Example)) && !own.In(lang.Spoken(entry.Example)) {
			t.Errorf("%s/%s: %q has no phrase of %s", entry.Language, entry.Topic, entry.Example, entry.Class)
		}
	}
}

func TestAlternativesAreWrittenOut(t *testing.T) {
	if got, want := expand(`(a/b)x(/y)\(`), []string{"ax(", "axy(", "bx(", "bxy("}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMarksSayWhereAPhraseMayStand(t *testing.T) {
	for phrase, texts := range map[string]map[string]bool{
		"est":   {"est": true, "the est.": true, "west": false, "売上est": true},
		"^net":  {"net sales": true, "sales net": false},
		"id$":   {"order id": true, "id card": false, "hybrid": false},
		"grow*": {"growth": true, "regrow": false},
		"*zahl": {"anzahl": true, "zahlen": false},
		"在庫":    {"期末在庫数": true},
		"$":     {"in $ only": true},
	} {
		var words Words
		words.matcher.AddMarked(phrase, nil)
		for text, want := range texts {
			if words.In(text) != want {
				t.Errorf("%q in %q is not %v", phrase, text, want)
			}
		}
	}
}
