package figurecheck

import "testing"

func TestACounterIsTheSources(t *testing.T) {
	expect(t, "Stock of fridges", []Source{tableOf("stock:台", "143").shown()}, map[reason][]string{
		sound:     {"在庫は143台です。", "143売れ残りました。", "There are 143 units.", "There are {c1} fridges."},
		wrongUnit: {"在庫は143ケースです。", "在庫は{c1}件です。", "在庫は143箱です。", "There are 143 boxes.", "There are {c1} cases."},
	})
}
