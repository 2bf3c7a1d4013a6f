package llm

import (
	"encoding/json"
	"regexp"

	openai "github.com/sashabaranov/go-openai"
)

// placeholderSignature is what Google documents for a call that Gemini did not make itself.
const placeholderSignature = "skip_thought_signature_validator"

var signatureWords = regexp.MustCompile(`thought.?signature|extra_content`)

// extraContent is where a tool call carries Gemini's thought signature, in both directions.
type extraContent struct {
	Google struct {
		Signature string `json:"thought_signature"`
	} `json:"google"`
}

type signedCall struct {
	openai.ToolCall
	Extra extraContent `json:"extra_content,omitzero"`
}

// signedMessages encodes messages, giving their tool calls the signatures in order. Gemini signs
// and checks only the first call of a message, so only that one ever gets the placeholder.
func signedMessages(messages []openai.ChatCompletionMessage, signatures []string, d dialect) json.RawMessage {
	encoded := make([]json.RawMessage, len(messages))
	for i, m := range messages {
		encoded[i] = encode(m)
		if len(m.ToolCalls) == 0 {
			continue
		}
		calls := make([]signedCall, len(m.ToolCalls))
		for j, call := range m.ToolCalls {
			calls[j].ToolCall = call
			if len(signatures) > 0 {
				calls[j].Extra.Google.Signature = signatures[0]
				signatures = signatures[1:]
			}
		}
		if first := &calls[0].Extra.Google; d.needsSignatures && first.Signature == "" {
			first.Signature = placeholderSignature
		}
		fields, _ := readObject(encoded[i])
		encoded[i] = append(fields.without("tool_calls"), member{"tool_calls", encode(calls)}).encode()
	}
	return encode(encoded)
}
