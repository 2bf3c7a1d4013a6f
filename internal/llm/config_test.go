package llm

import (
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

func fromYAML(t *testing.T, text string) (*Client, error) {
	t.Helper()
	var config Config
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&config); err != nil {
		t.Fatal(err)
	}
	return New(config)
}

func TestBadConfigurationNamesItsKey(t *testing.T) {
	for text, key := range map[string]string{
		`{api_key: k}`:                "name",
		`{name: m}`:                   "api_key",
		`{name: m, provider: acme}`:   "provider",
		`{name: m, provider: gemini}`: "api_key",
		`{name: m, base_url: "https://a.databricks.com/serving-endpoints/e/served-models/s/invocations"}`: "base_url",
		`{name: m, provider: vllm}`:                              "base_url",
		`{name: m, base_url: "me:secret@host/v1"}`:               "base_url",
		`{name: m, api_key: k, proxy: "http://me:secret%@host"}`: "proxy",
		`{name: m, api_key: "secret\nmore"}`:                     "api_key",
		`{name: m, headers: {"X Y": secret}}`:                    "headers",
		`{name: m, token_file: token}`:                           "token_file",
		`{name: m, api_key: k, ca_file: config.go}`:              "ca_file",
		`{name: m, provider: ollama, deployment: d}`:             "deployment",
		`{name: m, timeout: -1s}`:                                "timeout",
		`{name: m, temperature: warm}`:                           "temperature",
		`{name: m, context_tokens: 8}`:                           "context_tokens",
		`{name: m, json_mode: yaml}`:                             "json_mode",
		`{name: m, on_failure: retry}`:                           "on_failure",
	} {
		if _, err := fromYAML(t, text); err == nil || !strings.Contains(err.Error(), "model."+key) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestDefaultsAndOverrides(t *testing.T) {
	plain, err := fromYAML(t, `{name: m, api_key: k}`)
	if err != nil || plain.Required() || !plain.CrossCheck() || plain.config.Timeout != time.Minute {
		t.Errorf("got %+v, %v", plain, err)
	}
	set, err := fromYAML(t, `{name: m, api_key: k, on_failure: fail, cross_check: false, timeout: 5s, temperature: 0.2}`)
	if err != nil || !set.Required() || set.CrossCheck() || set.config.Timeout != 5*time.Second || set.dialect.Load().temperature != "0.2" {
		t.Errorf("got %+v, %v", set, err)
	}
}

func TestProviderIsInferred(t *testing.T) {
	for address, want := range map[string]string{
		"https://api.openai.com/v1":                                     "openai",
		"https://acme.openai.azure.com":                                 "azure",
		"https://adb-1.azuredatabricks.net":                             "databricks",
		"https://inference.generativeai.ap-osaka-1.oci.oraclecloud.com": "oci",
		"https://generativelanguage.googleapis.com/v1beta/openai/":      "gemini",
		"https://private.example/serving-endpoints/chat/invocations":    "databricks",
		"http://gpu:11434":                                              "ollama",
		"https://notdatabricks.com":                                     "generic",
	} {
		if got, err := locate(Config{Name: "m", BaseURL: address}, chatAPI); err != nil || got.server.name != want {
			t.Errorf("%s: got %s, %v", address, got.server.name, err)
		}
	}
}
