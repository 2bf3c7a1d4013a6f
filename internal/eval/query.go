package eval

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/yoriai/yoriai/internal/wire"
	"github.com/yoriai/yoriai/subjects"
)

// query is a subjects.Query that is read from YAML, as strictly as any caller's.
type query subjects.Query

func (q *query) UnmarshalYAML(node *yaml.Node) error {
	// Decoding refuses aliases that loop or multiply, which jsonValue would follow without end.
	if err := node.Decode(new(any)); err != nil {
		return err
	}
	data, err := json.Marshal(jsonValue(node))
	if err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	read, refusal := wire.Query(data)
	if refusal != nil {
		return fmt.Errorf("line %d: %w", node.Line, refusal)
	}
	*q = query(*read)
	return nil
}

// jsonValue keeps a number's digits and a date's text, which YAML would turn into a float and a time.
func jsonValue(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return jsonValue(node.Alias)
	case yaml.MappingNode:
		object := map[string]any{}
		for i := 0; i < len(node.Content); i += 2 {
			object[node.Content[i].Value] = jsonValue(node.Content[i+1])
		}
		return object
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range node.Content {
			items = append(items, jsonValue(item))
		}
		return items
	}
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case (tag == "!!int" || tag == "!!float") && subjects.Number(node.Value).IsNumber():
		return json.Number(node.Value)
	default:
		// That includes a code such as 007, which is no number in JSON.
		return node.Value
	}
}
