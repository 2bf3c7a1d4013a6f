// Package llm asks chat and embedding models on any OpenAI-compatible server. Of a chat model it assumes
// only text in and text out: it budgets the prompt itself, learns what the server refuses, and repairs
// unusable replies.
package llm

import (
	"cmp"
	"context"
	"math"
	"strings"
	"sync/atomic"

	"github.com/yoriai/yoriai/subjects"
)

// maxShortenings is how often a prompt is halved for a server that finds it too long.
const maxShortenings = 4

// Client is safe for concurrent use.
//
// Its methods return the usage of every completed call, with an error too. A failure of the model is
// a *subjects.Error with CodeModelError, which holds no credentials. If ctx ends, the error is ctx.Err().
type Client struct {
	config   Config
	endpoint *endpoint
	// dialect is the last one that needed a correction and then worked, or else the first guess.
	dialect atomic.Pointer[dialect]
	// noTools says that the server has refused native tool calls.
	noTools atomic.Bool
}

// New checks the configuration, without using the network.
func New(config Config) (*Client, error) {
	if err := config.validateChat(); err != nil {
		return nil, chatAPI.misconfigured(err)
	}
	endpoint, err := newEndpoint(config, chatAPI)
	if err != nil {
		return nil, chatAPI.misconfigured(err)
	}
	config.Timeout = endpoint.timeout
	config.ContextTokens = cmp.Or(config.ContextTokens, endpoint.server.contextTokens)
	c := &Client{config: config, endpoint: endpoint}
	c.dialect.Store(new(firstDialect(config, endpoint.server)))
	return c, nil
}

// Name is the model's name.
func (c *Client) Name() string { return c.config.Name }

// Required reports whether a failure of the model is final, instead of handing over to the rules.
func (c *Client) Required() bool { return c.config.OnFailure == "fail" }

// CrossCheck reports whether rules that read the whole question may overrule the model.
func (c *Client) CrossCheck() bool { return c.config.CrossCheck == nil || *c.config.CrossCheck }

// Close releases idle connections.
func (c *Client) Close() { c.endpoint.http.CloseIdleConnections() }

// Text returns the model's reply without its thinking. One that is empty or cut off is an error.
func (c *Client) Text(ctx context.Context, req Request) (string, subjects.Usage, error) {
	talk := c.begin(req)
	got, err := talk.next(ctx)
	switch {
	case err != nil:
		return "", talk.usage, err
	case got.cutOff:
		return "", talk.usage, c.errorf("was cut off at its token cap: raise model.thinking_tokens or model.context_tokens")
	case got.text == "":
		return "", talk.usage, c.errorf("gave an empty reply: check that model.name is a chat model")
	}
	return got.text, talk.usage, nil
}

func (c *Client) errorf(format string, args ...any) *subjects.Error {
	return subjects.Errorf(subjects.CodeModelError, "the model %s "+format, append([]any{c.Name()}, args...)...)
}

// conversation is one Request and its repairs.
type conversation struct {
	client      *Client
	request     Request
	corrections []correction
	// limit bounds the prompt's flexible part once the server has found it too long.
	limit int
	usage subjects.Usage
	// refused says that the server would not take the request in any dialect.
	refused bool
}

func (c *Client) begin(req Request) *conversation {
	req.MaxTokens = cmp.Or(max(req.MaxTokens, 0), defaultReplyTokens)
	return &conversation{client: c, request: req, limit: math.MaxInt}
}

// next gets one reply within one timeout, changing the request where that can cure a refusal.
func (t *conversation) next(parent context.Context) (reply, error) {
	c := t.client
	ctx, cancel := context.WithTimeout(parent, c.config.Timeout)
	defer cancel()

	known := *c.dialect.Load()
	d, shortenings := known, 0
	p := t.prompt(d)
	for {
		if p.tokens+p.replyTokens > c.config.ContextTokens {
			return reply{}, c.errorf("needs about %d tokens for this question, but has %d: give it a larger context, and set model.context_tokens",
				p.tokens+p.replyTokens, c.config.ContextTokens)
		}
		got, failed := persist(ctx, func() (reply, *failure) { return c.attempt(ctx, p, d) })
		t.usage.Add(got.usage)
		switch {
		case parent.Err() != nil:
			return reply{}, parent.Err()
		case got.declined:
			return reply{}, c.errorf("or its content filter declined to answer: word the question differently")
		case got.cutOff && got.text == "" && got.calls == nil && !got.padded && d.thinkingTokens == 0:
			d.thinkingTokens = defaultThinkingTokens // it spent the whole cap on thinking
			p = t.prompt(d)
		case failed == nil:
			if d != known {
				c.dialect.Store(&d)
			}
			return got, nil
		case failed.cure == shorten && shortenings < maxShortenings:
			refused := p.tokens
			t.limit, shortenings = p.flexible/2, shortenings+1
			if p = t.prompt(d); p.tokens >= refused {
				return reply{}, failed.public()
			}
		case failed.cure == rephrase:
			refused := d
			if d = d.corrected(failed.said, c.config, len(p.schema) > 0); d == refused {
				t.refused = true
				return reply{}, failed.public()
			}
		default:
			t.refused = strings.Contains(failed.said, "tool")
			return reply{}, failed.public()
		}
	}
}

// prompt keeps half of the context for the prompt, whatever the reply may want. Thinking may also
// use what the prompt leaves.
func (t *conversation) prompt(d dialect) prompt {
	total := t.client.config.ContextTokens
	wanted := t.request.MaxTokens + d.thinkingTokens
	reserved := min(wanted, total/2)
	p := compose(t.request, t.corrections, total-reserved, t.limit)
	// A question that cannot shrink may still fit beside a shorter reply.
	p.replyTokens = max(min(wanted, total-p.tokens), reserved/2, 1)
	return p
}
