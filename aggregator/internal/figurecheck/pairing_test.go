package figurecheck

import "testing"

func passageOf(text string) []Source { return []Source{{Number: 1, Name: "guide.md", Passage: text}} }

func TestACodeKeepsItsOwnWords(t *testing.T) {
	errors := passageOf("U2 means an unbalanced load. Spread the clothes out. U5 means a lack of water. Check that the tap is open.")
	expect(t, "What is U2?", errors, map[reason][]string{
		sound:        {"U2 is an unbalanced load, so spread the clothes out.", "U2 means the load is uneven. Check it.", "U2 is not about water."},
		wrongPairing: {"U2 means a lack of water.", "U2 is an unbalanced load. Check that the tap is open.", "For U5, spread the clothes out."},
	})
}

func TestANumberKeepsItsOwnWords(t *testing.T) {
	expect(t, "Warranty", passageOf("The warranty is 1 year for the body, and 10 years for the compressor."), map[reason][]string{
		sound:        {"The warranty on the compressor is 10 years.", "The compressor has 10 years, and the body 1 year."},
		wrongPairing: {"It is 10 years for the body, and 1 year for the compressor.", "The compressor has 1 year."},
	})
}

func TestACaseKeepsItsOwnOutcome(t *testing.T) {
	expect(t, "返送料は誰が負担する？", passageOf("初期不良の場合、返送料は当社が負担する。誤発注の場合は顧客の負担とする。"), map[reason][]string{
		sound:        {"初期不良の場合は当社が負担し、誤発注の場合は顧客が負担します。", "誤発注の場合、返送料はお客様の負担です。"},
		wrongPairing: {"誤発注の場合は当社が負担し、初期不良の場合は顧客が負担します。", "初期不良の場合、返送料は顧客が負担します。"},
	})
}

func TestASectionIsOfItsOwnDocument(t *testing.T) {
	sources := []Source{
		{Number: 1, Name: "Fridge manual > Warranty", Passage: "It lasts 10 years."},
		{Number: 2, Name: "Washer manual > Warranty", Passage: "It lasts 3 years."},
	}
	expect(t, "How long is the fridge's warranty?", sources, map[reason][]string{
		sound:        {"It is 10 years [1].", "The fridge has 10 years [1]. The washer has 3 years [2]."},
		wrongPairing: {"It is 3 years [2].", "The fridge has 3 years [2]."},
	})
}
