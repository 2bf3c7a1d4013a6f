package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/yoriai/yoriai/internal/observe"
	"github.com/yoriai/yoriai/subjects"
)

// EmbeddingConfig is the `embedding` section of the configuration. The keys up to Timeout mean what
// those of Config do.
type EmbeddingConfig struct {
	Name       string            `yaml:"name"`
	Provider   string            `yaml:"provider"`
	BaseURL    string            `yaml:"base_url"`
	APIKey     string            `yaml:"api_key"`
	TokenFile  string            `yaml:"token_file"`
	Headers    map[string]string `yaml:"headers"`
	Deployment string            `yaml:"deployment"`
	APIVersion string            `yaml:"api_version"`
	CAFile     string            `yaml:"ca_file"`
	Proxy      string            `yaml:"proxy"`
	Timeout    time.Duration     `yaml:"timeout"`

	// Dimensions asks a model that can shorten its vectors for this many.
	Dimensions int `yaml:"dimensions"`
	// QueryPrefix goes before a question and PassagePrefix before stored text, for models such as e5.
	QueryPrefix   string `yaml:"query_prefix"`
	PassagePrefix string `yaml:"passage_prefix"`
}

func (c EmbeddingConfig) connection() Config {
	return Config{
		Name: c.Name, Provider: c.Provider, BaseURL: c.BaseURL, APIKey: c.APIKey, TokenFile: c.TokenFile, Headers: c.Headers,
		Deployment: c.Deployment, APIVersion: c.APIVersion, CAFile: c.CAFile, Proxy: c.Proxy, Timeout: c.Timeout,
	}
}

// MaxBatch is the most texts in one request. Their vectors fit the limit on a response up to some
// 5,000 dimensions.
const MaxBatch = 32

const (
	maxDimensions = 65535
	// A text is not halved below this many characters: a server that refuses so few has another fault.
	minEmbeddedChars = 64
)

// Embedder turns text into vectors. It is safe for concurrent use, and fails as Client does.
type Embedder struct {
	config   EmbeddingConfig
	endpoint *endpoint
}

// Embedding is the vector of one text.
type Embedding struct {
	// Vector is finite, and not all zeros.
	Vector []float32
	// Shortened says that the server refused the whole text, so the vector stands for its start.
	Shortened bool
	Usage     subjects.Usage
}

// NewEmbedder checks the configuration, without using the network.
func NewEmbedder(config EmbeddingConfig) (*Embedder, error) {
	if config.Dimensions < 0 || config.Dimensions > maxDimensions {
		return nil, embeddingsAPI.misconfigured(errors.New("dimensions is out of range: set it to the size of the stored vectors"))
	}
	endpoint, err := newEndpoint(config.connection(), embeddingsAPI)
	if err != nil {
		return nil, embeddingsAPI.misconfigured(err)
	}
	return &Embedder{config: config, endpoint: endpoint}, nil
}

// Name is the model's name.
func (e *Embedder) Name() string { return e.config.Name }

// Host is where its server is.
func (e *Embedder) Host() string { return e.endpoint.base.Host }

// Identity is the same for two embedders whose stored vectors can stand in for each other.
func (e *Embedder) Identity() string {
	return fmt.Sprintf("%q %q %d %q", e.config.Name, e.config.Deployment, e.config.Dimensions, e.config.PassagePrefix)
}

// Close releases idle connections.
func (e *Embedder) Close() { e.endpoint.http.CloseIdleConnections() }

// Query embeds a question.
func (e *Embedder) Query(ctx context.Context, text string) (Embedding, error) {
	return e.embed(ctx, e.config.QueryPrefix, text)
}

// Passage embeds text as it would be for storing.
func (e *Embedder) Passage(ctx context.Context, text string) (Embedding, error) {
	return e.embed(ctx, e.config.PassagePrefix, text)
}

// Passages is Passage for many texts, up to MaxBatch a request. If the server refuses a request, as
// some do for so many texts or for one long one, its halves are sent apart.
func (e *Embedder) Passages(parent context.Context, texts []string) ([]Embedding, error) {
	switch len(texts) {
	case 0:
		return nil, nil
	case 1:
		got, err := e.Passage(parent, texts[0])
		if err != nil {
			return nil, err
		}
		return []Embedding{got}, nil
	}
	if len(texts) <= MaxBatch {
		prefixed := make([]string, len(texts))
		for i, text := range texts {
			prefixed[i] = e.config.PassagePrefix + text
		}
		ctx, cancel := context.WithTimeout(parent, e.endpoint.timeout)
		defer cancel()
		switch got, failed := persist(ctx, func() ([]Embedding, *failure) { return e.attempt(ctx, prefixed...) }); {
		case parent.Err() != nil:
			return nil, parent.Err()
		case failed == nil:
			return got, nil
		case failed.cure != shorten && failed.cure != rephrase:
			return nil, failed.public()
		}
	}
	first, err := e.Passages(parent, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := e.Passages(parent, texts[len(texts)/2:])
	if err != nil {
		return nil, err
	}
	return append(first, second...), nil
}

// embed gets one vector within one timeout, halving a text that the server finds too long.
func (e *Embedder) embed(parent context.Context, prefix, text string) (Embedding, error) {
	if strings.TrimSpace(text) == "" {
		return Embedding{}, subjects.Errorf(subjects.CodeInvalidQuestion, "there is no text to search by: ask in words")
	}
	ctx, cancel := context.WithTimeout(parent, e.endpoint.timeout)
	defer cancel()
	whole := []rune(text)
	for kept := len(whole); ; kept /= 2 {
		got, failed := persist(ctx, func() ([]Embedding, *failure) { return e.attempt(ctx, prefix+string(whole[:kept])) })
		switch {
		case parent.Err() != nil:
			return Embedding{}, parent.Err()
		case failed == nil:
			got[0].Shortened = kept < len(whole)
			return got[0], nil
		case failed.cure != shorten || kept/2 < minEmbeddedChars:
			return Embedding{}, failed.public()
		}
	}
}

// attempt gets one vector for each text. The first carries the usage of all.
func (e *Embedder) attempt(ctx context.Context, texts ...string) (_ []Embedding, failed *failure) {
	var seen observe.Reply
	done := e.endpoint.record(ctx, observe.Call{Operation: "embeddings", Model: e.Name()})
	defer func() { done(seen, failed) }()
	trip, failed := e.endpoint.begin()
	if failed != nil {
		return nil, failed
	}
	response, err := trip.library().CreateEmbeddings(ctx, openai.EmbeddingRequest{
		Model:      openai.EmbeddingModel(e.endpoint.model),
		Input:      texts,
		Dimensions: e.config.Dimensions,
	})
	switch {
	case err != nil && trip.status == 0:
		return nil, trip.unreachable(err)
	case err != nil || len(response.Data) == 0:
		return nil, trip.refused(e.Name())
	}
	seen = observe.Reply{Model: string(response.Model), Usage: subjects.Usage{Calls: 1, InputTokens: response.Usage.PromptTokens}}
	slices.SortStableFunc(response.Data, func(a, b openai.Embedding) int { return a.Index - b.Index })
	got := make([]Embedding, len(response.Data))
	for i, data := range response.Data {
		switch vector, wanted := data.Embedding, e.config.Dimensions; {
		// JSON has no NaN: a server writes null for it, which is read as 0.
		case len(got) != len(texts) || !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 }):
			return nil, failf(rephrase, "the model %s did not give one usable vector for one text: check that embedding.name is an embedding model", e.Name())
		case wanted != 0 && len(vector) != wanted:
			return nil, failf(giveUp, "the model %s gave %d dimensions, but embedding.dimensions is %d: it or its server cannot "+
				"shorten vectors, so remove that key or choose another model", e.Name(), len(vector), wanted)
		}
		got[i].Vector = data.Embedding
	}
	got[0].Usage = seen.Usage
	return got, nil
}
