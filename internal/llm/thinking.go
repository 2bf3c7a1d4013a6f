package llm

import (
	"encoding/json"
	"regexp"
	"strings"
)

const thinkingNames = `(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad)`

// thinkingMark matches a mark that opens thinking, in its first group, or one that closes it. Besides
// tags, it knows the marks of Magistral, Kimi, OpenThinker and gpt-oss.
var thinkingMark = regexp.MustCompile(`(?i)` +
	`(<` + thinkingNames + `(?:\s[^<>]*)?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>)` +
	`|</` + thinkingNames + `>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final[^{]*?<\|message\|>`)

// withoutThinking removes the blocks of thinking from a reply. One that is never closed runs to the end.
func withoutThinking(text string) string {
	var kept strings.Builder
	from, depth := 0, 0
	for _, match := range thinkingMark.FindAllStringSubmatchIndex(text, -1) {
		start, end, opens := match[0], match[1], match[2] >= 0
		if depth == 0 && insideObject(text[from:], start-from) {
			continue // the mark is data
		}
		switch {
		case opens && depth == 0:
			kept.WriteString(text[from:start])
			depth++
		case opens && closedLater(text[end:], depth+1):
			depth++
		case opens:
			// The thinking only mentions a tag.
		case depth == 0:
			// Some chat templates open the block in the prompt, so the reply only closes it.
			kept.Reset()
		default:
			depth--
		}
		from = end
	}
	if depth == 0 {
		kept.WriteString(text[from:])
	}
	return strings.TrimSpace(kept.String())
}

// closedLater reports whether text has enough closing marks for so many open blocks.
func closedLater(text string, blocks int) bool {
	for _, match := range thinkingMark.FindAllStringSubmatch(text, 2*blocks) {
		if match[1] == "" {
			blocks--
		}
	}
	return blocks <= 0
}

// insideObject reports whether the byte at position is within a whole JSON object.
func insideObject(text string, position int) bool {
	spans := outermostBraces(text[:position])
	if len(spans) == 0 {
		return false
	}
	start := strings.LastIndex(text[:position], spans[len(spans)-1])
	var whole json.RawMessage
	err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&whole)
	return err == nil && start+len(whole) > position
}

// finalObject returns the JSON object that thinking ends with, or "". An object with more words
// after it is a draft, which the model may have rejected.
func finalObject(thinking string) string {
	thinking = strings.TrimRight(thinking, "` \t\r\n")
	spans := outermostBraces(thinking)
	if len(spans) == 0 {
		return ""
	}
	last := spans[len(spans)-1]
	if !isJSONObject(last) || !strings.HasSuffix(thinking, last) {
		return ""
	}
	return last
}
