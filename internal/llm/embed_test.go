package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yoriai/yoriai/internal/llm"
	"github.com/yoriai/yoriai/subjects"
)

const oneVector = `{"data":[{"index":0,"embedding":[0.5,-1e-3]}],"usage":{"prompt_tokens":7}}`

// embedderAt returns a client of a server that replies with what answer returns. A BaseURL is a path on it.
func embedderAt(t *testing.T, config llm.EmbeddingConfig, answer func(r *http.Request, body string) (int, string)) *llm.Embedder {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, reply := answer(r, string(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	config.Name, config.BaseURL = "m", server.URL+config.BaseURL
	embedder, err := llm.NewEmbedder(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(embedder.Close)
	return embedder
}

func TestEmbeddingRequests(t *testing.T) {
	for _, test := range []struct {
		config            llm.EmbeddingConfig
		uri, header, body string
	}{
		{llm.EmbeddingConfig{}, "/v1/embeddings", "Authorization", `{"input":["水"],"model":"m"}`},
		{llm.EmbeddingConfig{BaseURL: "/api/embeddings/", Dimensions: 2}, "/api/embeddings", "Authorization", `{"dimensions":2,"input":["水"],"model":"m"}`},
		{llm.EmbeddingConfig{Provider: "databricks", QueryPrefix: "query: "}, "/serving-endpoints/embeddings", "Authorization", `{"input":["query: 水"],"model":"m"}`},
		{llm.EmbeddingConfig{Deployment: "d"}, "/openai/v1/embeddings", "Api-Key", `{"input":["水"],"model":"d"}`},
	} {
		test.config.APIKey, test.config.PassagePrefix = "the-key", "passage: "
		got, err := embedderAt(t, test.config, func(r *http.Request, body string) (int, string) {
			if r.RequestURI != test.uri || body != test.body || !strings.HasSuffix(r.Header.Get(test.header), "the-key") {
				t.Errorf("got %s %v %s, want %+v", r.RequestURI, r.Header, body, test)
			}
			return http.StatusOK, oneVector
		}).Query(t.Context(), "水")
		if err != nil || !slices.Equal(got.Vector, []float32{0.5, -0.001}) || got.Shortened || got.Usage != (subjects.Usage{Calls: 1, InputTokens: 7}) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestEmbeddingFailuresNameTheirOwnSection(t *testing.T) {
	for name, test := range map[string]struct {
		status     int
		body, want string
		calls      int32
	}{
		"wrong key":      {401, `{"error":"bad key the-secret"}`, "embedding.api_key", 1},
		"unknown model":  {404, `{"error":"no the-secret"}`, "embedding.name", 1},
		"overloaded":     {503, "busy", "503", 3},
		"a chat server":  {501, `{"error":{"message":"Start it with --embeddings"}}`, "serves /embeddings", 1},
		"login page":     {200, "<html>", "embedding.base_url", 1},
		"no vector":      {200, `{"data":[]}`, "embedding.base_url", 1},
		"NaN":            {200, `{"data":[{"embedding":[null,null]}]}`, "usable vector", 1},
		"two vectors":    {200, `{"data":[{"embedding":[1,0]},{"embedding":[0,1]}]}`, "usable vector", 1},
		"not shortened":  {200, `{"data":[{"embedding":[1,2,3]}]}`, "gave 3 dimensions, but embedding.dimensions is 2", 1},
		"always too big": {400, `{"error":"maximum context length"}`, "larger context", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			_, err := embedderAt(t, llm.EmbeddingConfig{APIKey: "the-secret", Dimensions: 2}, func(*http.Request, string) (int, string) {
				calls.Add(1)
				return test.status, test.body
			}).Query(t.Context(), "水")
			wantModelError(t, err, test.want)
			if strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "model.") || calls.Load() != test.calls {
				t.Errorf("got %v after %d calls", err, calls.Load())
			}
		})
	}
}

func TestLongTextIsHalvedUntilItFits(t *testing.T) {
	var accepted atomic.Value
	got, err := embedderAt(t, llm.EmbeddingConfig{PassagePrefix: "passage: "}, func(_ *http.Request, body string) (int, string) {
		var request struct{ Input []string }
		if json.Unmarshal([]byte(body), &request) != nil || len(request.Input[0]) > 1000 {
			return http.StatusInternalServerError, `{"error":{"message":"input is too large to process. increase the physical batch size"}}`
		}
		accepted.Store(request.Input[0])
		return http.StatusOK, oneVector
	}).Passage(t.Context(), strings.Repeat("長", 1000))
	if err != nil || !got.Shortened || accepted.Load() != "passage: "+strings.Repeat("長", 250) {
		t.Errorf("got %+v, %v, for %q", got, err, accepted.Load())
	}
}

func TestEmbeddingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := embedderAt(t, llm.EmbeddingConfig{}, func(*http.Request, string) (int, string) {
		cancel()
		return http.StatusServiceUnavailable, ""
	}).Query(ctx, "水")
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadEmbeddingConfigurationNamesItsKey(t *testing.T) {
	for key, config := range map[string]llm.EmbeddingConfig{
		"name":       {APIKey: "k"},
		"api_key":    {Name: "m"},
		"ca_file":    {Name: "m", APIKey: "k", CAFile: "embed.go"},
		"proxy":      {Name: "m", APIKey: "k", Proxy: "::"},
		"dimensions": {Name: "m", APIKey: "k", Dimensions: -1},
	} {
		if _, err := llm.NewEmbedder(config); err == nil || !strings.HasPrefix(err.Error(), "embedding."+key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
