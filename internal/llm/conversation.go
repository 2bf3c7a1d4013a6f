package llm

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/subjects"
)

const (
	// maxShortenings is how often a prompt is halved for a server that finds it too long.
	maxShortenings = 4
	// maxThinkingRaises is how often one conversation gets more room for thinking.
	maxThinkingRaises = 2

	cutOffRemedy = "raise model.thinking_tokens or model.context_tokens"
)

// conversation is one Request and its repairs.
type conversation struct {
	client      *Client
	request     Request
	corrections []correction
	// dialect and form start as the client knows them. It learns their changes once a reply is whole.
	dialect                     dialect
	form                        form
	dialectChanged, formChanged bool
	// limit bounds the prompt's flexible part once the server has found it too long.
	limit int
	// thinkingRaises and doubled say what room has been added after cut-offs.
	thinkingRaises int
	doubled        bool
	usage          subjects.Usage
	// refused says that the server would not take the request in any dialect or form.
	refused bool
}

func (c *Client) begin(req Request) *conversation {
	req.MaxTokens = cmp.Or(max(req.MaxTokens, 0), defaultReplyTokens)
	first := form{jsonMode: cmp.Or(c.config.JSONMode, jsonSchema)}
	return &conversation{client: c, request: req, dialect: *c.dialect.Load(), form: c.forms.recall(req, first), limit: math.MaxInt}
}

// next gets one reply within one timeout, changing the request where that can cure a refusal or a cut-off.
func (t *conversation) next(parent context.Context) (reply, error) {
	c := t.client
	ctx, cancel := context.WithTimeout(parent, c.config.Timeout)
	defer cancel()

	shortenings := 0
	p := t.prompt()
	for {
		if p.tokens+p.replyTokens > c.config.ContextTokens {
			return reply{}, c.errorf("needs about %d tokens for this question, but has %d: give it a larger context, and set model.context_tokens",
				p.tokens+p.replyTokens, c.config.ContextTokens)
		}
		got, failed := persist(ctx, func() (reply, *failure) { return t.attempt(ctx, p) })
		t.usage.Add(got.usage)
		switch {
		case parent.Err() != nil:
			return reply{}, parent.Err()
		case got.declined:
			return reply{}, c.errorf("or its content filter declined to answer: word the question differently")
		case failed == nil && !got.cutOff:
			t.remember()
			return got, nil
		case failed == nil:
			// More room would only be filled with more padding.
			if got.padded || isJSONObject(got.text) || !t.addRoom(got, p) {
				return got, nil
			}
		case failed.cure == lengthen:
			if !t.addRoom(reply{thought: true}, p) {
				return reply{}, failed.public()
			}
		case failed.cure == shorten && shortenings < maxShortenings:
			t.limit = p.flexible / 2
			shortenings++
			shorter := t.prompt()
			if shorter.tokens >= p.tokens {
				return reply{}, failed.public()
			}
			p = shorter
			continue
		case failed.cure == rephrase:
			if !t.rephrase(failed.said) {
				t.refused = true
				return reply{}, failed.public()
			}
		default:
			t.refused = strings.Contains(failed.said, "tool")
			return reply{}, failed.public()
		}
		p = t.prompt()
	}
}

// addRoom raises the cap after a reply to p was cut off, and reports whether the next one has more room.
//
// Some servers hide all sign of thinking, but then the text is far shorter than the cap. A model that
// filled the cap with text gets it doubled, once, and not the room of one that thinks: a small model
// that repeats itself would write for minutes.
func (t *conversation) addRoom(got reply, p prompt) bool {
	thought := got.thought || Tokens(withCalls(got.text, got.calls)) < p.replyTokens*3/4
	switch {
	case thought && t.thinkingRaises < maxThinkingRaises:
		t.thinkingRaises++
		t.dialect.thinkingTokens = min(max(2*t.dialect.thinkingTokens, defaultThinkingTokens), t.client.config.ContextTokens)
		t.dialectChanged = true
	case !thought && !t.doubled:
		t.doubled = true
		t.request.MaxTokens *= 2
	}
	return t.prompt().replyTokens > p.replyTokens
}

// rephrase changes one thing that the refusal may be about, and reports false if nothing is left.
func (t *conversation) rephrase(refusal string) bool {
	if d := t.dialect.corrected(refusal, t.client.config); d != t.dialect {
		t.dialect, t.dialectChanged = d, true
		return true
	}
	// A signature is no good to another model, to which the configuration may have changed since.
	signed := slices.ContainsFunc(t.request.signatures, func(signature string) bool { return signature != "" })
	if signed && signatureWords.MatchString(refusal) {
		t.request.signatures = nil
		return true
	}
	f, ok := t.form.corrected(refusal, t.request)
	if ok {
		t.form, t.formChanged = f, true
	}
	return ok
}

// remember spares later requests the corrections that this one needed.
func (t *conversation) remember() {
	if t.dialectChanged {
		t.client.dialect.Store(new(t.dialect))
	}
	if t.formChanged {
		t.client.forms.keep(t.request, t.form)
	}
}

// prompt keeps half of the context for the prompt, whatever the reply may want. Thinking may also
// use what the prompt leaves.
func (t *conversation) prompt() prompt {
	total := t.client.config.ContextTokens
	wanted := t.request.MaxTokens + t.dialect.thinkingTokens
	p := compose(t.request, t.corrections, total-min(wanted, total/2), t.limit)
	// A question that cannot shrink may still fit beside a shorter reply.
	least := min(t.request.MaxTokens, total/2) / 2
	p.replyTokens = max(min(wanted, total-p.tokens), least, 1)
	return p
}
