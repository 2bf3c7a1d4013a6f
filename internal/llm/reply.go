package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/yoriai/yoriai/subjects"
)

// reply is a completion, with the model's thinking set apart.
type reply struct {
	text  string
	calls []openai.ToolCall
	// signatures has an entry, which may be empty, for each of calls.
	signatures []string
	// reasoning is the thinking that the server sent in a field of its own.
	reasoning string
	// thought says that the model is known to have spent tokens on thinking.
	thought bool
	// cutOff says that the token cap ended it, and declined that the model or a filter would not answer.
	cutOff, declined bool
	// padded says that it ends in a run of white space, in which a JSON grammar can trap a small model.
	padded bool
	usage  subjects.Usage
	// These are only for traces.
	id, model, reason string
}

// minPadding is more white space than ends any line of prose or indented JSON.
const minPadding = 32

// cutOffReasons are OpenAI's finish reason, and what gateways pass on from Gemini and Claude.
var cutOffReasons = []string{"length", "max_tokens"}

// readReply takes the body too, for the fields that go-openai drops.
func readReply(response openai.ChatCompletionResponse, body []byte) reply {
	choice := response.Choices[0]
	var whole strings.Builder
	whole.WriteString(choice.Message.Content)
	for _, part := range choice.Message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			whole.WriteString(part.Text)
		}
	}
	content := whole.String()
	reason := strings.ToLower(string(choice.FinishReason))
	extras := readExtras(body)
	got := reply{
		id: response.ID, model: response.Model, reason: string(choice.FinishReason),
		text:       withoutThinking(content),
		calls:      choice.Message.ToolCalls,
		signatures: make([]string, len(choice.Message.ToolCalls)),
		reasoning:  cmp.Or(choice.Message.ReasoningContent, extras.reasoning()),
		cutOff:     slices.Contains(cutOffReasons, reason),
		declined:   strings.HasPrefix(reason, string(openai.FinishReasonContentFilter)) || choice.Message.Refusal != "",
		padded:     len(content)-len(strings.TrimRight(content, " \t\r\n")) >= minPadding,
	}
	for i := range min(len(got.calls), len(extras.ToolCalls)) {
		got.signatures[i] = extras.ToolCalls[i].Extra.Google.Signature
	}

	// Gemini counts its thinking in the total only.
	used := response.Usage
	output := max(used.CompletionTokens, used.TotalTokens-used.PromptTokens)
	got.usage = subjects.Usage{Calls: 1, InputTokens: used.PromptTokens, OutputTokens: output}
	counted := output > used.CompletionTokens || (used.CompletionTokensDetails != nil && used.CompletionTokensDetails.ReasoningTokens > 0)
	got.thought = counted || got.reasoning != "" || got.text != strings.TrimSpace(content)
	return got
}

// messageExtras is what servers add to OpenAI's message.
type messageExtras struct {
	// Ollama and vLLM use Reasoning, OpenRouter the details, and Databricks a part of the content.
	Reasoning string     `json:"reasoning"`
	Details   []textPart `json:"reasoning_details"`
	Content   []struct {
		Summary []textPart `json:"summary"`
	} `json:"content"`
	ToolCalls []struct {
		Extra extraContent `json:"extra_content"`
	} `json:"tool_calls"`
}

type textPart struct {
	Text string `json:"text"`
}

func readExtras(body []byte) messageExtras {
	var response struct {
		Choices []struct {
			Message messageExtras `json:"message"`
		} `json:"choices"`
	}
	// A field of another type, such as content that is a string, is skipped and the rest is still read.
	_ = json.Unmarshal(body, &response)
	if len(response.Choices) == 0 {
		return messageExtras{}
	}
	return response.Choices[0].Message
}

func (m messageExtras) reasoning() string {
	parts := m.Details
	for _, part := range m.Content {
		parts = append(parts, part.Summary...)
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return cmp.Or(m.Reasoning, text.String())
}
