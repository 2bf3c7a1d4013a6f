package llm

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"

	jsonSchema = "schema"
	jsonObject = "object"
	none       = "none"

	nativeCalls = "native"
	jsonCalls   = "json"

	defaultThinkingTokens = 8192
	// minThinkingTokens is the least room that is worth asking for again.
	minThinkingTokens = 1024
)

var (
	reasoningModel = regexp.MustCompile(`^(o[134]|gpt-[56])($|[-.])`)
	// Gateways put their own prefix before the name.
	gemini3OrLater = regexp.MustCompile(`\bgemini-[3-9]`)
	capTooLarge    = regexp.MustCompile(`max_?(completion_|new_|output_?)?tokens.*(too large|exceed|greater than|less than|at most|maximum)`)
)

// dialect is how requests to one server are put. It starts as a guess, which the server's refusals correct.
type dialect struct {
	capField       string
	temperature    string
	thinkingTokens int
	// needsSignatures says that the server refuses earlier tool calls that have no thought signature.
	needsSignatures bool
}

func firstDialect(config Config, server provider) dialect {
	guess := dialect{capField: maxTokens, temperature: "0"}
	// Elsewhere, a name such as o3-tuned is only a name.
	if (server.name == openAI || server.name == azure) && reasoningModel.MatchString(config.Name) {
		guess.capField, guess.temperature, guess.thinkingTokens = maxCompletionTokens, none, defaultThinkingTokens
	}
	if server.name == gemini {
		guess.thinkingTokens = defaultThinkingTokens
	}
	// Gemini 3 takes a low temperature without complaint, but Google warns that it may then loop.
	if gemini3OrLater.MatchString(config.Name) {
		guess.temperature = none
	}
	return dialect{
		capField:        cmp.Or(config.MaxTokensField, guess.capField),
		temperature:     cmp.Or(config.Temperature, guess.temperature),
		thinkingTokens:  cmp.Or(config.ThinkingTokens, guess.thinkingTokens),
		needsSignatures: server.name == gemini,
	}
}

// corrected returns a dialect without what the server refused. It is d itself if there is none to try.
// A configured token field or temperature is never overruled, nor is configured thinking room reduced.
func (d dialect) corrected(refusal string, config Config) dialect {
	switch {
	case capTooLarge.MatchString(refusal) && d.thinkingTokens/2 >= max(minThinkingTokens, config.ThinkingTokens):
		d.thinkingTokens /= 2
	case strings.Contains(refusal, maxCompletionTokens) && d.capField == maxTokens && config.MaxTokensField == "":
		d.capField = maxCompletionTokens
	case strings.Contains(refusal, "temperature") && d.temperature != none && config.Temperature == "":
		d.temperature = none
	case signatureWords.MatchString(refusal) && strings.Contains(refusal, "missing"):
		d.needsSignatures = true
	}
	return d
}

func (d dialect) extraFields(replyTokens int) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{d.capField: encode(replyTokens)}
	if temperature, err := strconv.ParseFloat(d.temperature, 64); err == nil {
		fields["temperature"] = encode(temperature)
	}
	return fields
}
