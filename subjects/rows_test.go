package subjects

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzATextCellIsWrittenAndReadAsAStringIs(f *testing.F) {
	for _, text := range []string{"", "Tokyo", "新宿店", `a "b" \ c`, "<&>", "line\nbreak", "\u2028", "\xff", "\x7f"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := json.Marshal(text)
		if got, err := Text(text).MarshalJSON(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
		var cell Cell
		var plain string
		quoted := []byte(`"` + text + `"`)
		if err := json.Unmarshal(quoted, &plain); err == nil && (json.Unmarshal(quoted, &cell) != nil || cell != Text(plain)) {
			t.Errorf("got %q, want %q", cell, plain)
		}
	})
}
