package gateway

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/wire"
	"github.com/yoriai/yoriai/subjects"
)

// options are a question's fields, sent beside a chat.
type options subjects.Question

func (o *options) UnmarshalJSON(data []byte) error {
	if err := checkFields(data); err != nil {
		return err
	}
	// The query is checked first, since Unmarshal would drop a mistyped key of it.
	var sent struct {
		Query json.RawMessage `json:"query"`
	}
	_ = json.Unmarshal(data, &sent)
	if _, fault := wire.OptionalQuery(sent.Query); fault != nil {
		return refuse(http.StatusBadRequest, fault.Code, "%s", fault.Message)
	}
	return json.Unmarshal(data, (*subjects.Question)(o))
}

// checkFields refuses a field that is nearly a question's. Were asof or agent ignored, as other unknown
// fields are, another question would be answered. What is not a JSON object has no fields.
func checkFields(data []byte) error {
	var known []string
	for field := range reflect.TypeFor[subjects.Question]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, name)
	}
	var sent map[string]json.RawMessage
	_ = json.Unmarshal(data, &sent)
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		for _, own := range known {
			if !strings.EqualFold(name, own) && bare(name) == bare(own) {
				return badRequest("a question has no field %.40q; write %s", name, own)
			}
		}
	}
	return nil
}

var variation = regexp.MustCompile(`(?:s|[-_ ]id)$|[-_ ]`)

func bare(field string) string { return variation.ReplaceAllString(strings.ToLower(field), "") }
