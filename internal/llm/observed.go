package llm

import (
	"cmp"
	"context"

	openai "github.com/sashabaranov/go-openai"

	"github.com/yoriai/yoriai/internal/observe"
	"github.com/yoriai/yoriai/subjects"
)

// tracedNames are the names that OpenTelemetry gives providers, where they differ from ours.
var tracedNames = map[string]string{azure: "azure.ai.openai", gemini: "gcp.gemini"}

// record begins the record of one request. Call what it returns with the outcome.
func (e *endpoint) record(ctx context.Context, call observe.Call) func(observe.Reply, *failure) {
	call.Provider = cmp.Or(tracedNames[e.server.name], e.server.name)
	done := observe.Calling(ctx, call)
	return func(reply observe.Reply, failed *failure) {
		if failed != nil {
			done(reply, failed.public())
		} else {
			done(reply, nil)
		}
	}
}

func (p prompt) spoken() []subjects.Message {
	var messages []subjects.Message
	for _, m := range p.messages {
		messages = append(messages, subjects.Message{Role: m.Role, Content: withCalls(m.Content, m.ToolCalls)})
	}
	return messages
}

func withCalls(text string, calls []openai.ToolCall) string {
	for _, call := range calls {
		text += "\n" + call.Function.Name + "(" + call.Function.Arguments + ")"
	}
	return text
}
