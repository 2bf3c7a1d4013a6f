package figurecheck

import "testing"

func TestAListIsInTheOrderThatItClaims(t *testing.T) {
	expect(t, "Sales by site", []Source{sites()}, map[reason][]string{
		sound:     {"From the lowest, they are Fukuoka, Osaka and Tokyo.", "少ない順に福岡（{c6}）、大阪（{c4}）です。", "多い順に東京、大阪、福岡です。"},
		wrongRank: {"From the lowest, they are Osaka, Fukuoka and Tokyo.", "低い順に東京、大阪、福岡です。", "In descending order: Tokyo, Fukuoka."},
	})
}

func TestEachRowThatIsCalledHighestIsSo(t *testing.T) {
	tied := tableOf("商品,数量", "ノート,495", "ファイル,495", "マウス,20").shown()
	expect(t, "一番売れた商品", []Source{tied}, map[reason][]string{
		sound:       {"最も多いのは、ノート（{c2}個）とファイル（{c4}個）です。"},
		wrongRank:   {"最も多いのは、ノート（{c2}個）とマウス（{c6}個）です。"},
		unknownName: {"最も多いのは、ノート（{c2}個）とボールペン（{c4}個）です。"},
	})
}
