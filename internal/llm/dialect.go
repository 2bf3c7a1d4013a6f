package llm

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"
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
)

var reasoningModel = regexp.MustCompile(`^(o[134]|gpt-[56])($|[-.])`)

// dialect is how requests to one server are put. It starts as a guess, which the server's refusals correct.
type dialect struct {
	capField       string
	temperature    string
	jsonMode       string
	thinkingTokens int
}

func firstDialect(config Config, server provider) dialect {
	guess := dialect{capField: maxTokens, temperature: "0", jsonMode: jsonSchema}
	// Elsewhere, a name such as o3-tuned is only a name.
	if (server.name == openAI || server.name == azure) && reasoningModel.MatchString(config.Name) {
		guess.capField, guess.temperature, guess.thinkingTokens = maxCompletionTokens, none, defaultThinkingTokens
	}
	return dialect{
		capField:       cmp.Or(config.MaxTokensField, guess.capField),
		temperature:    cmp.Or(config.Temperature, guess.temperature),
		jsonMode:       cmp.Or(config.JSONMode, guess.jsonMode),
		thinkingTokens: cmp.Or(config.ThinkingTokens, guess.thinkingTokens),
	}
}

// corrected returns a dialect without what the server refused. It is d itself if there is none to try.
// A configured token field or temperature is never overruled.
func (d dialect) corrected(refusal string, config Config, sentSchema bool) dialect {
	switch {
	case strings.Contains(refusal, maxCompletionTokens) && d.capField == maxTokens && config.MaxTokensField == "":
		d.capField = maxCompletionTokens
	case strings.Contains(refusal, "temperature") && d.temperature != none && config.Temperature == "":
		d.temperature = none
	case sentSchema && d.jsonMode == jsonSchema:
		// Servers word this refusal in too many ways to recognise. A wrong guess is not remembered.
		d.jsonMode = jsonObject
	case sentSchema:
		d.jsonMode = none
	}
	return d
}

func (d dialect) extraFields(replyTokens int) map[string]json.Number {
	fields := map[string]json.Number{d.capField: json.Number(strconv.Itoa(replyTokens))}
	if temperature, err := strconv.ParseFloat(d.temperature, 64); err == nil {
		fields["temperature"] = json.Number(strconv.FormatFloat(temperature, 'f', -1, 64))
	}
	return fields
}

func (d dialect) responseFormat(schema json.RawMessage) *openai.ChatCompletionResponseFormat {
	switch {
	case len(schema) == 0 || d.jsonMode == none:
		return nil
	case d.jsonMode == jsonObject:
		return &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	return &openai.ChatCompletionResponseFormat{
		Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: schema, Strict: qualifiesAsStrict(schema)},
	}
}
