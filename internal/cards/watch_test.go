package cards

import (
	"testing"
	"time"

	"github.com/yoriai/yoriai/internal/journal"
)

func TestACardOfTablesInFormat1IsPassedOver(t *testing.T) {
	const tables = `"card": {"name": "shop", "tables": [{"name": "customers"}]}}`
	for record, kept := range map[string]bool{
		`{"format": 1, ` + tables: false,
		`{"format": 2, ` + tables: true,
		`{"format": 1, "card": {"name": "shop", "titles": ["Policy"]}}`: true,
	} {
		agents := entries{}
		agents.apply(journal.Message{Subject: journal.CardKey("shop") + cardKey, Data: []byte(record)}, time.Now())
		if got := agents["shop"] != nil; got != kept {
			t.Errorf("%s: kept is %t", record, got)
		}
	}
}
