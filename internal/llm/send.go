package llm

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/yoriai/yoriai/internal/observe"
)

// Three attempts wait at most 0.9 s in all, unless the server asks for longer: rules are ready to take over.
const (
	maxAttempts  = 3
	firstBackoff = 300 * time.Millisecond
)

// persist makes an attempt, and more after passing faults for as long as ctx allows.
func persist[T any](ctx context.Context, try func() (T, *failure)) (T, *failure) {
	backoff := firstBackoff
	for attempt := 1; ; attempt++ {
		got, failed := try()
		if failed == nil || failed.cure != tryAgain || attempt == maxAttempts {
			return got, failed
		}
		if !pause(ctx, cmp.Or(failed.retryAfter, backoff/2)+rand.N(backoff/2)) {
			return got, failed
		}
		backoff *= 2
	}
}

// pause waits, and reports whether ctx is still alive. It does not begin a wait that ctx cannot outlast.
func pause(ctx context.Context, wait time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= wait {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// begin prepares one attempt, with the token of the moment.
func (e *endpoint) begin() (*roundTrip, *failure) {
	token, err := e.token()
	if err != nil {
		return nil, failf(giveUp, "%s cannot be used (%v): check the program that renews it", e.key("token_file"), err)
	}
	return &roundTrip{endpoint: e, bearer: token}, nil
}

// library returns a client that sends through t, which knows the address: it may have a query.
func (t *roundTrip) library() *openai.Client {
	config := openai.DefaultConfig(t.bearer)
	config.BaseURL, config.HTTPClient = "", t
	return openai.NewClientWithConfig(config)
}

func (t *conversation) attempt(ctx context.Context, p prompt) (got reply, failed *failure) {
	c := t.client
	done := c.endpoint.record(ctx, observe.Call{Operation: "chat", Model: c.Name(), MaxTokens: p.replyTokens, Messages: p.spoken})
	defer func() {
		done(observe.Reply{ID: got.id, Model: got.model, FinishReason: got.reason, Text: withCalls(got.text, got.calls), Usage: got.usage}, failed)
	}()
	trip, failed := c.endpoint.begin()
	if failed != nil {
		return reply{}, failed
	}
	trip.extra = t.dialect.extraFields(p.replyTokens)
	trip.extra["messages"] = signedMessages(p.messages, t.request.signatures, t.dialect)
	response, err := trip.library().CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model:           c.endpoint.model,
		Tools:           t.form.tools(t.request.tools),
		ResponseFormat:  t.form.responseFormat(t.request.Schema),
		ReasoningEffort: c.config.ReasoningEffort,
	})
	switch {
	case err != nil && !trip.begun:
		return reply{}, failf(giveUp, "%s cannot be asked this way (%v): check model.name and model.reasoning_effort", c.Name(), err)
	case err != nil && trip.status == 0:
		return reply{}, trip.unreachable(err)
	case err != nil || len(response.Choices) == 0:
		return reply{}, trip.refused(c.endpoint.model)
	}
	got = readReply(response, trip.body)
	// A server that enforces a schema from the first token may take the whole reply for thinking.
	if t.request.wantsObject && got.text == "" && !got.cutOff {
		got.text = finalObject(got.reasoning)
	}
	return got, nil
}
