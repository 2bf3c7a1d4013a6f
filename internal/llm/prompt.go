package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	openai "github.com/sashabaranov/go-openai"
)

// Exchange is one turn of a conversation.
type Exchange struct{ User, Assistant string }

// Request is one question to the model.
type Request struct {
	System string
	// Examples come before the question, as earlier turns. The last ones are dropped if room is short.
	Examples []Exchange
	// User builds the question within budget tokens, as Tokens counts them. It may be called several
	// times, with less room after a context overflow or for a repair.
	User func(budget int) string
	// Schema is a JSON Schema of the reply, which must be an object. It may nest, and have optional
	// properties, anyOf and $defs. It is added to System. Only some servers enforce it, so check the reply.
	Schema json.RawMessage
	// SchemaShown says that System already describes the reply, so that Schema is not added to it.
	SchemaShown bool
	// MaxTokens caps the reply, without thinking. The default is 1,024.
	MaxTokens int

	// turns, if set, takes the place of User.
	turns func(budget int) []openai.ChatCompletionMessage
	tools []openai.Tool
	// signatures has an entry, which may be empty, for each tool call in turns.
	signatures []string
	// wantsObject says that the reply will be read as a JSON object.
	wantsObject bool
}

const (
	defaultReplyTokens = 1024
	// What a chat template adds to each message.
	messageOverhead = 8
)

// Tokens estimates the length of text for a model, erring on the long side. Small vocabularies spend
// a token on each digit and sign, and over two on a kanji.
func Tokens(text string) int {
	const token = 12
	twelfths := 0
	for _, r := range text {
		switch {
		case r == ' ':
			twelfths += token / 4
		case unicode.IsLower(r) && r < utf8.RuneSelf:
			twelfths += token / 3
		case unicode.IsUpper(r) && r < utf8.RuneSelf:
			twelfths += token * 2 / 3
		case utf8.RuneLen(r) < 3:
			twelfths += token
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			twelfths += token * 3 / 2
		case utf8.RuneLen(r) == 3:
			twelfths += token * 9 / 4
		default:
			twelfths += token * 4
		}
	}
	return (twelfths + token - 1) / token
}

// prompt is a Request made to fit.
type prompt struct {
	messages    []openai.ChatCompletionMessage
	replyTokens int
	// tokens counts all messages, and flexible those that can shrink: the question and the examples.
	tokens, flexible int
}

// correction is an unusable reply, and what the model is told about it.
type correction struct{ reply, complaint string }

// compose gives the question first call on the room, and the examples what it leaves. The flexible
// part gets at most limit tokens.
func compose(req Request, corrections []correction, room, limit int) prompt {
	var head, tail []openai.ChatCompletionMessage
	if system := systemText(req); system != "" {
		head = append(head, message(openai.ChatMessageRoleSystem, system))
	}
	for i, c := range slices.Backward(corrections) {
		turn := []openai.ChatCompletionMessage{
			message(openai.ChatMessageRoleAssistant, Clip(c.reply, room/5)),
			message(openai.ChatMessageRoleUser, Clip(c.complaint, room/8)),
		}
		if i < len(corrections)-1 && size(tail...)+size(turn...) > room/4 {
			break
		}
		tail = append(turn, tail...)
	}

	fixed := size(head...) + size(tail...)
	for _, tool := range req.tools {
		fixed += callTokens(tool.Function.Name, tool.Function.Description+string(encode(tool.Function.Parameters)))
	}
	budget := min(room-fixed, limit)
	var question []openai.ChatCompletionMessage
	if req.turns != nil {
		question = req.turns(budget)
	} else {
		question = append(question, message(openai.ChatMessageRoleUser, req.User(max(budget-messageOverhead, 0))))
	}
	flexible := size(question...)
	for _, example := range req.Examples {
		turn := []openai.ChatCompletionMessage{
			message(openai.ChatMessageRoleUser, example.User),
			message(openai.ChatMessageRoleAssistant, example.Assistant),
		}
		if flexible+size(turn...) > budget {
			break
		}
		head, flexible = append(head, turn...), flexible+size(turn...)
	}
	return prompt{messages: slices.Concat(head, question, tail), tokens: fixed + flexible, flexible: flexible}
}

// systemText spells the schema out, because servers that enforce one seldom show it to the model.
func systemText(req Request) string {
	var schema bytes.Buffer
	if json.Compact(&schema, req.Schema) != nil {
		return req.System
	}
	// OpenAI refuses its JSON mode unless a message has the word JSON.
	text := req.System + "\n\nReply with one JSON object and nothing else."
	if !req.SchemaShown {
		text += " Its JSON Schema:\n" + schema.String()
	}
	return strings.TrimSpace(text)
}

func message(role, content string) openai.ChatCompletionMessage {
	if strings.TrimSpace(content) == "" {
		content = "(empty)" // go-openai would omit the field, which Ollama refuses
	}
	return openai.ChatCompletionMessage{Role: role, Content: content}
}

func size(messages ...openai.ChatCompletionMessage) int {
	total := 0
	for _, m := range messages {
		total += Tokens(m.Content) + messageOverhead
		for _, call := range m.ToolCalls {
			total += Tokens(call.Function.Name+call.Function.Arguments) + messageOverhead
		}
	}
	return total
}

// Clip cuts text to about limit tokens.
func Clip(text string, limit int) string {
	if Tokens(text) <= limit {
		return text
	}
	kept := []rune(text)
	for len(kept) > 0 && Tokens(string(kept)) > limit {
		kept = kept[:len(kept)*7/8]
	}
	return string(kept) + "…"
}
