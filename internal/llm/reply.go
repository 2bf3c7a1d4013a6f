package llm

import (
	"regexp"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/yoriai/yoriai/subjects"
)

// reply is a completion without the model's thinking.
type reply struct {
	text  string
	calls []openai.ToolCall
	// cutOff says that the token cap ended it, and declined that the model or a filter would not answer.
	cutOff, declined bool
	// padded says that it is all white space, in which a JSON grammar can trap a small model.
	padded bool
	usage  subjects.Usage
	// These are only for traces.
	id, model, reason string
}

func readReply(response openai.ChatCompletionResponse) reply {
	choice := response.Choices[0]
	var text strings.Builder
	text.WriteString(choice.Message.Content)
	for _, part := range choice.Message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			text.WriteString(part.Text)
		}
	}
	return reply{
		id: response.ID, model: response.Model, reason: string(choice.FinishReason),
		text:     withoutThinking(text.String()),
		padded:   text.Len() > 0 && strings.TrimSpace(text.String()) == "" && choice.Message.ReasoningContent == "",
		calls:    choice.Message.ToolCalls,
		cutOff:   choice.FinishReason == openai.FinishReasonLength,
		declined: choice.FinishReason == openai.FinishReasonContentFilter || choice.Message.Refusal != "",
		usage:    subjects.Usage{Calls: 1, InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens},
	}
}

var (
	thinkBlock = regexp.MustCompile(`(?s)<think(?:ing)?>.*?(?:</think(?:ing)?>|$)`)
	// Some chat templates open the block in the prompt, so the reply only closes it.
	thinkTail = regexp.MustCompile(`(?s)^.*</think(?:ing)?>`)
)

func withoutThinking(text string) string {
	text = strings.TrimSpace(text)
	if isJSONObject(text) {
		return text // any tag in it is data
	}
	return strings.TrimSpace(thinkTail.ReplaceAllString(thinkBlock.ReplaceAllString(text, ""), ""))
}
