package figurecheck

import "testing"

func TestATotalGainsNoQualifier(t *testing.T) {
	expect(t, "Sales", []Source{total()}, map[reason][]string{
		sound:        {"Sales were {f1}.", "全店の売上は{f1}です。"},
		unknownClaim: {"Sales are expected to be {f1}.", "Sales were {f1}, above target.", "天候の影響で{f1}でした。", "Median sales were {f1}."},
		wrongKind:    {"Sales were more than {f1}.", "Sales were {f1} per store.", "1日あたりの売上は{f1}です。", "There was a loss of {f1}."},
		unknownName:  {"新宿店の売上は{f1}です。"},
	})
}

func TestATotalIsOfItsOwnRows(t *testing.T) {
	chosen := total()
	chosen.Of = map[string][]string{"region": {"Kanto"}}
	expect(t, "Sales in Kanto", []Source{chosen}, map[reason][]string{
		sound:      {"All stores in Kanto had {f1}."},
		wrongOwner: {"All stores had {f1}."},
	})
	expect(t, "Sales by site", []Source{sites()}, map[reason][]string{
		sound:      {"Tokyo, Osaka and Fukuoka together had {f1}.", "東京、大阪、福岡の順です。"},
		wrongOwner: {"Tokyo and Osaka together had {f1}."},
		wrongRank:  {"東京、福岡、大阪の順です。"},
	})
}

func TestNoChangeAndOnlyAreChecked(t *testing.T) {
	expect(t, "Compare 2022 with 2021", []Source{tableOf("year,sales:yen", "2021,320", "2022,240")}, map[reason][]string{
		sound:          {"Sales did not grow.", "売上は増えていません。"},
		wrongDirection: {"Sales did not fall.", "売上は減っていません。", "Sales were flat.", "売上は横ばいです。"},
	})
	changes := tableOf("site,sales:yen,change:%", "Tokyo,300,5", "Osaka,200,-3", "Fukuoka,100,-8")
	expect(t, "Growth by site", []Source{changes}, map[reason][]string{
		sound:          {"Only Tokyo grew.", "Only Osaka and Fukuoka fell.", "Osaka fell only 3%."},
		wrongDirection: {"Only Osaka fell.", "減少したのは福岡だけです。"},
	})
}

func TestAPassageIsNotDenied(t *testing.T) {
	expect(t, "返送料", passageOf("返送料は当社が負担する。旅費は7営業日以内に精算しなければならない。"), map[reason][]string{
		sound:          {"返送料は当社が負担します。", "旅費は7営業日以内に精算します。"},
		wrongDirection: {"返送料は当社が負担しません。"},
		wrongUnit:      {"旅費は7日以内に精算します。"},
	})
}
