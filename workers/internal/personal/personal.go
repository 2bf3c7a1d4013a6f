// Package personal tells the values that reach or identify a person, or that open something: e-mail
// and street addresses, telephone and card numbers, and the like. They are kept from cards and prompts.
package personal

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/internal/lexicon"
)

var contactName = lexicon.Class("column-contact")

// IsName reports whether a column's name says that its values are personal. A number after it is ignored, as in address2.
func IsName(name string) bool {
	return contactName.In(strings.TrimRight(lang.Spoken(name), "0123456789 "))
}

// forms are matched against folded text. A form that a product's code may have too, such as
// 123-4567, is left to the column's name.
var forms = regexp.MustCompile(strings.Join([]string{
	// An e-mail address.
	`[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+`,
	// A telephone number: international, Japanese or North American.
	`\+\d{1,3}[ .-]?\(?\d{1,4}\)?(?:[ .-]?\d){6,10}`,
	`\b0(?:\d[-(]\d{4}|\d{2}[-(]\d{3,4}|\d{3}[-(]\d{2}|\d{4}[-(]\d)[-)]\d{4}\b`, `\b0120-\d{3}-\d{3}\b`, `\b0[5789]0\d{8}\b`,
	`(?:\(\d{3}\) ?|\b\d{3}[.-])\d{3}[.-]\d{4}\b`,
	// A postal code, a social security number, a Japanese personal number and an IBAN.
	`〒 ?\d{3}-?\d{4}`, `\b\d{3}-\d{2}-\d{4}\b`, `\b\d{4} \d{4} \d{4}(?: \d{4})?\b`, `\b(?:gb|de|fr|nl|es|it|ch|be|at|ie)\d{2}(?: ?[a-z\d]{4}){3,7}\b`,
	// A street address.
	`\b\d{1,5}[a-z]? (?:[\pL\d.']+ ){1,4}(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|parkway|pkwy)\b`, `\bp\.? ?o\.? box \d+`,
	`[\p{Han}\p{Hiragana}\p{Katakana}ー]+[市区町村][\p{Han}\p{Hiragana}\p{Katakana}ー]*(?:\d+丁目 ?\d|\d+番地|\d+番\d+号|\d+[-−ー‐]\d+)[\d番地号−ー‐-]*`,
	// A URL with a password or a token, a JSON web token, and a hardware address.
	`[a-z]+://[^\s/@]+@\S+`, `[a-z]+://\S*[?&#][\w-]*(?:token|key|sig|signature|secret|password|auth|session|code)[\w-]*=\S+`,
	`[a-z]+://\S*/[a-z\d_-]*\d[a-z\d_]{23,}\S*`, `\beyj[\w-]{10,}\.[\w-]{10,}\.[\w-]+`, `\b(?:[\da-f]{2}:){5}[\da-f]{2}\b`,
}, "|"))

// These are personal only if they pass a test of their own.
var candidates = regexp.MustCompile(`\b[3-6]\d{3}(?:[ -]?\d){10,12}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}`)

func isPersonal(candidate string) bool {
	if strings.ContainsAny(candidate, ".:") {
		_, err := netip.ParseAddr(candidate)
		return err == nil && len(candidate) >= len("1.1.1.1")
	}
	return passesLuhn(strings.NewReplacer(" ", "", "-", "").Replace(candidate))
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

// In reports whether text has a personal value, to judge by its form.
func In(text string) bool { return len(places(text)) > 0 }

func places(text string) [][]int {
	// Every form has one of these, and most labels have none.
	if !strings.ContainsAny(text, "0123456789@:０１２３４５６７８９＠") {
		return nil
	}
	folded := lang.Fold(text)
	found := forms.FindAllStringIndex(folded, -1)
	for _, at := range candidates.FindAllStringIndex(folded, -1) {
		if isPersonal(folded[at[0]:at[1]]) {
			found = append(found, at)
		}
	}
	return found
}

// Masked returns text with an ellipsis in the place of each value that In would find.
func Masked(text string) string {
	found := places(text)
	if found == nil {
		return text
	}
	normal := lang.Normalize(text)
	hidden := make([]bool, len(normal))
	for _, at := range found {
		for i := at[0]; i < at[1]; i++ {
			hidden[i] = true
		}
	}
	var masked strings.Builder
	for i := range len(normal) {
		if !hidden[i] {
			masked.WriteByte(normal[i])
		} else if i == 0 || !hidden[i-1] {
			masked.WriteString("…")
		}
	}
	return masked.String()
}
