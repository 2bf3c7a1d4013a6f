package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// object is a JSON object that keeps the order of its members. A server that enforces a schema makes
// the model write the properties in the schema's order, so a map would change the reply.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

// readObject reports false for anything but a JSON object.
func readObject(text json.RawMessage) (object, bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return nil, false
	}
	var members object
	for decoder.More() {
		token, err := decoder.Token()
		name, isName := token.(string)
		var value json.RawMessage
		if err != nil || !isName || decoder.Decode(&value) != nil {
			return nil, false
		}
		members = append(members, member{name, value})
	}
	return members, true
}

// get returns nil if there is no such member.
func (o object) get(name string) json.RawMessage {
	for _, m := range o {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(names, m.name) })
}

func (o object) encode() json.RawMessage {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = string(encode(m.name)) + ":" + string(m.value)
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// encode is for values that cannot fail to marshal, such as strings and JSON that was just read.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// editSchema passes schema and every schema inside it through edit, the innermost first. It tells
// keywords from names and data, so a property that is named "maxItems" is not taken for the keyword.
func editSchema(schema json.RawMessage, edit func(keywords object) object) json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(schema, &list) == nil {
		for i := range list {
			list[i] = editSchema(list[i], edit)
		}
		return encode(list)
	}
	keywords, ok := readObject(schema)
	if !ok {
		return schema
	}
	for i, keyword := range keywords {
		switch keyword.name {
		case "properties", "patternProperties", "$defs", "definitions":
			named, _ := readObject(keyword.value)
			for j := range named {
				named[j].value = editSchema(named[j].value, edit)
			}
			keywords[i].value = named.encode()
		case "items", "prefixItems", "contains", "additionalProperties", "propertyNames",
			"anyOf", "oneOf", "allOf", "not", "if", "then", "else":
			keywords[i].value = editSchema(keyword.value, edit)
		}
	}
	return edit(keywords).encode()
}

// strictKeywords are those that OpenAI's strict mode accepts.
var strictKeywords = []string{
	"type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "definitions",
	"properties", "required", "additionalProperties", "items", "minItems", "maxItems",
	"pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
}

// qualifiesAsStrict reports whether OpenAI can enforce schema. It refuses a request that asks it to
// enforce any other.
func qualifiesAsStrict(schema json.RawMessage) bool {
	root, _ := readObject(schema)
	strict := string(root.get("type")) == `"object"` && root.get("anyOf") == nil
	editSchema(schema, func(keywords object) object {
		strict = strict && strictNode(keywords)
		return keywords
	})
	return strict
}

// strictNode judges one schema, apart from those inside it.
func strictNode(keywords object) bool {
	types := string(keywords.get("type"))
	switch {
	case len(keywords.without(strictKeywords...)) > 0:
		return false
	case keywords.get("$ref") != nil:
		return len(keywords) == 1
	case types == "":
		return keywords.get("anyOf") != nil
	case strings.Contains(types, "array") && keywords.get("items") == nil:
		return false
	case !strings.Contains(types, "object"):
		return true
	}
	var required []string
	if json.Unmarshal(keywords.get("required"), &required) != nil {
		return false
	}
	properties, _ := readObject(keywords.get("properties"))
	return string(keywords.get("additionalProperties")) == "false" && len(properties.without(required...)) == 0
}

// nestSchema prepares a whole schema to be a part of another. References start from the root, so it
// returns the definitions that the new root must hold in "$defs". Their names start with prefix.
func nestSchema(schema json.RawMessage, prefix string) (nested json.RawMessage, definitions object) {
	refersToRoot := false
	root, _ := readObject(editSchema(schema, func(keywords object) object {
		var target string
		if json.Unmarshal(keywords.get("$ref"), &target) != nil {
			return keywords
		}
		name, defined := strings.CutPrefix(strings.Replace(target, "#/definitions/", "#/$defs/", 1), "#/$defs/")
		if defined {
			name = "_" + name
		} else {
			name = strings.TrimPrefix(target, "#")
			refersToRoot = true
		}
		return append(keywords.without("$ref"), member{"$ref", encode("#/$defs/" + prefix + name)})
	}))
	for _, keyword := range []string{"$defs", "definitions"} {
		named, _ := readObject(root.get(keyword))
		for _, m := range named {
			definitions = append(definitions, member{prefix + "_" + m.name, m.value})
		}
	}
	nested = root.without("$defs", "definitions", "$schema").encode()
	if refersToRoot {
		definitions = append(definitions, member{prefix, nested})
		nested = object{{"$ref", encode("#/$defs/" + prefix)}}.encode()
	}
	return nested, definitions
}

// keywordsIn lists the keywords of schema and of every schema inside it, with repeats.
func keywordsIn(schema json.RawMessage) []string {
	var names []string
	editSchema(schema, func(keywords object) object {
		for _, keyword := range keywords {
			names = append(names, keyword.name)
		}
		return keywords
	})
	return names
}

// withoutKeywords returns a schema that allows all that schema does, and has none of the dropped keywords.
// References and constants are written another way, so that nothing is lost with them.
func withoutKeywords(schema json.RawMessage, dropped []string) json.RawMessage {
	if len(dropped) == 0 {
		return schema
	}
	if slices.Contains(dropped, "$ref") || slices.Contains(dropped, "$defs") || slices.Contains(dropped, "definitions") {
		root, _ := readObject(schema)
		schema = inline(root.without("$defs", "definitions").encode(), root, nil)
	}
	return editSchema(schema, func(keywords object) object {
		if value := keywords.get("const"); value != nil && slices.Contains(dropped, "const") {
			keywords = append(keywords.without("enum"), member{"enum", encode([]json.RawMessage{value})})
		}
		return keywords.without(dropped...)
	})
}

// inline replaces each reference in schema by its target in root. Open are the references that are
// being replaced. One that recurs cannot be written out, so it keeps only its target's type.
func inline(schema json.RawMessage, root object, open []string) json.RawMessage {
	return editSchema(schema, func(keywords object) object {
		var reference string
		if json.Unmarshal(keywords.get("$ref"), &reference) != nil {
			return keywords
		}
		target := root
		for _, name := range strings.Split(reference, "/")[1:] {
			target, _ = readObject(target.get(name))
		}
		if slices.Contains(open, reference) {
			target = slices.DeleteFunc(slices.Clone(target), func(m member) bool { return m.name != "type" })
		}
		body := target.without("$defs", "definitions").encode()
		inlined, _ := readObject(inline(body, root, slices.Concat(open, []string{reference})))
		for _, sibling := range keywords.without("$ref") {
			inlined = append(inlined.without(sibling.name), sibling)
		}
		return inlined
	})
}
