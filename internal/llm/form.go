package llm

import (
	"crypto/sha256"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	openai "github.com/sashabaranov/go-openai"
)

// form is how one request's schemas are sent: that of its reply, or those of its tools. Unlike a
// dialect, it holds only for requests with the same schemas, since a server may refuse one schema
// and enforce the next.
type form struct {
	jsonMode string
	// dropped are the keywords that the schemas are sent without.
	dropped []string
	// noNativeCalls says that the server has refused these tools altogether.
	noNativeCalls bool
}

// The keywords that a schema can do without, in the order in which a refusal is searched for them.
// A refusal may give the path to a limit, and so name an anyOf that the server has nothing against.
var (
	limitKeywords = []string{
		"minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains",
		"minLength", "maxLength", "pattern", "format", "minProperties", "maxProperties", "propertyNames",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	}
	spareKeywords = []string{
		"$schema", "title", "default", "examples", "const", "additionalProperties", "$ref", "$defs", "definitions",
	}
	shapeKeywords = []string{"anyOf", "oneOf", "allOf", "not", "prefixItems"}
)

var keywordLike = regexp.MustCompile(`[$\w]+`)

// corrected returns the next form to try after a refusal, and false if there is none.
func (f form) corrected(refusal string, req Request) (form, bool) {
	sendsSchema := len(req.Schema) > 0 && f.jsonMode == jsonSchema
	var used []string
	for _, tool := range f.tools(req.tools) {
		used = append(used, keywordsIn(encode(tool.Function.Parameters))...)
	}
	groups := [][]string{limitKeywords, spareKeywords}
	if sendsSchema {
		used = append(used, keywordsIn(withoutKeywords(req.Schema, f.dropped))...)
		// A tool keeps its shape, which the model learns from nowhere else.
		groups = append(groups, shapeKeywords)
	}
	droppable := func(group []string) []string {
		return slices.DeleteFunc(slices.Clone(group), func(keyword string) bool {
			return !slices.Contains(used, keyword) || slices.Contains(f.dropped, keyword)
		})
	}

	// "not" is in most refusals as a plain word, which must not be taken for the keyword.
	words := keywordLike.FindAllString(strings.ReplaceAll(refusal, " not ", " "), -1)
	for _, group := range groups {
		named := slices.DeleteFunc(droppable(group), func(keyword string) bool {
			return !slices.Contains(words, strings.ToLower(keyword))
		})
		if len(named) > 0 {
			f.dropped = slices.Concat(f.dropped, named)
			return f, true
		}
	}

	// Servers word the other refusals in too many ways to recognise. A wrong guess is not remembered.
	switch limits := droppable(limitKeywords); {
	case len(limits) > 0:
		f.dropped = slices.Concat(f.dropped, limits)
	case sendsSchema:
		f.jsonMode = jsonObject
	case len(req.Schema) > 0 && f.jsonMode == jsonObject:
		f.jsonMode = none
	default:
		return f, false
	}
	return f, true
}

func (f form) responseFormat(schema json.RawMessage) *openai.ChatCompletionResponseFormat {
	switch {
	case len(schema) == 0 || f.jsonMode == none:
		return nil
	case f.jsonMode == jsonObject:
		return &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	schema = withoutKeywords(schema, f.dropped)
	return &openai.ChatCompletionResponseFormat{
		Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: schema, Strict: qualifiesAsStrict(schema)},
	}
}

func (f form) tools(tools []openai.Tool) []openai.Tool {
	sent := slices.Clone(tools)
	for i, tool := range tools {
		function := *tool.Function
		function.Parameters = withoutKeywords(encode(function.Parameters), f.dropped)
		sent[i].Function = &function
	}
	return sent
}

// maxForms bounds the memory, since a schema may be made for a single question.
const maxForms = 256

// formMemory holds the forms that needed a correction and then worked. It is safe for concurrent use.
type formMemory struct {
	mu    sync.Mutex
	forms map[[sha256.Size]byte]form
}

// recall returns first for schemas that have never needed a correction.
func (m *formMemory) recall(req Request, first form) form {
	key := schemasKey(req)
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.forms[key]; ok {
		return known
	}
	return first
}

func (m *formMemory) keep(req Request, f form) {
	key := schemasKey(req)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forms == nil || len(m.forms) >= maxForms {
		m.forms = map[[sha256.Size]byte]form{}
	}
	m.forms[key] = f
}

// schemasKey ignores the names and the number of tools, which differ from caller to caller.
func schemasKey(req Request) [sha256.Size]byte {
	var parameters []string
	for _, tool := range req.tools {
		parameters = append(parameters, string(encode(tool.Function.Parameters)))
	}
	slices.Sort(parameters)
	return sha256.Sum256([]byte(string(req.Schema) + "\x00" + strings.Join(slices.Compact(parameters), "\x00")))
}
