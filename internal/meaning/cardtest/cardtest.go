// Package cardtest has agents' cards for the tests of the stages that read them.
package cardtest

import (
	"embed"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/yoriai/yoriai/internal/dates"
	"github.com/yoriai/yoriai/subjects"
)

//go:embed *.yaml
var files embed.FS

// Clock is the day on which the tests' questions are asked.
var Clock = dates.Clock{Today: "2023-04-10"}

// For returns the cards of a golden file, which its name starts with: shop.yaml for shop-joins.txt.
func For(t testing.TB, path string) []subjects.Card {
	t.Helper()
	name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".txt"), "-")
	text, err := files.ReadFile(name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	// Cards have only the field names of their JSON.
	var tree any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(tree)
	if err != nil {
		t.Fatal(err)
	}
	var cards []subjects.Card
	if err := json.Unmarshal(encoded, &cards); err != nil {
		t.Fatal(err)
	}
	return cards
}
