package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// provider holds the defaults for one kind of server.
type provider struct {
	name string
	// domains and port recognise it in a base URL.
	domains []string
	port    string
	// baseURL stands in for a missing one, and path for a missing path.
	baseURL, path string
	contextTokens int
}

const (
	openAI     = "openai"
	azure      = "azure"
	databricks = "databricks"
	gemini     = "gemini"
	generic    = "generic"

	// Hosted models have more room than this, but a longer prompt costs more than it helps.
	hostedContext = 32768
	localContext  = 8192
	// Ollama's own default on most machines. It cuts a longer prompt without saying so.
	ollamaContext = 4096
)

const geminiHost = "generativelanguage.googleapis.com"

var providers = []provider{
	{name: openAI, domains: []string{"api.openai.com"}, baseURL: "https://api.openai.com", path: "/v1", contextTokens: hostedContext},
	{name: azure, domains: []string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com", "openai.azure.us"}, contextTokens: hostedContext},
	{name: databricks, domains: []string{"databricks.com", "azuredatabricks.net"}, path: "/serving-endpoints", contextTokens: hostedContext},
	{name: gemini, domains: []string{geminiHost}, baseURL: "https://" + geminiHost, path: "/v1beta/openai", contextTokens: hostedContext},
	{name: "oci", domains: []string{"oci.oraclecloud.com"}, path: "/openai/v1", contextTokens: hostedContext},
	{name: "ollama", port: "11434", baseURL: "http://localhost:11434", path: "/v1", contextTokens: ollamaContext},
	{name: "llama.cpp", path: "/v1", contextTokens: localContext},
	{name: "vllm", path: "/v1", contextTokens: localContext},
	{name: generic, path: "/v1", contextTokens: localContext},
}

func providerNames() []string {
	names := make([]string, len(providers))
	for i, p := range providers {
		names[i] = p.name
	}
	return names
}

func providerNamed(name string) provider { return providers[slices.Index(providerNames(), name)] }

func providerAt(base *url.URL) provider {
	host := "." + strings.ToLower(base.Hostname())
	inDomain := func(domain string) bool { return strings.HasSuffix(host, "."+domain) }
	for _, p := range providers {
		if slices.ContainsFunc(p.domains, inDomain) || (p.port != "" && p.port == base.Port()) {
			return p
		}
	}
	if databricksInvocation.MatchString(base.Path) {
		return providerNamed(databricks) // behind a private link or a proxy
	}
	return providerNamed(generic)
}

// location is where a configuration's model is served.
type location struct {
	server provider
	// base is the URL under which the path of the API is.
	base *url.URL
	// model is what requests call the model. A deployment or a pasted URL may differ from Config.Name.
	model string
}

func locate(config Config, api api) (location, error) {
	forAzure := config.Deployment != "" || config.APIVersion != ""
	if config.Provider == "" && forAzure {
		config.Provider = azure
	}
	server := providerNamed(cmp.Or(config.Provider, openAI))
	if config.BaseURL == "" && server.baseURL == "" {
		return location{}, fmt.Errorf("base_url is missing: set it to the address of the %s endpoint", server.name)
	}
	base, err := parseURL("base_url", cmp.Or(config.BaseURL, server.baseURL), "https://api.openai.com/v1", "http", "https")
	if err != nil {
		return location{}, err
	}
	// Consoles show the whole URL, so that is what people paste.
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), api.path)
	base.RawPath, base.Fragment = "", ""
	if config.Provider == "" {
		server = providerAt(base)
	}
	base.Path = cmp.Or(base.Path, server.path)

	hosted := server.name == openAI || server.name == gemini
	if hosted && config.BaseURL == "" && config.APIKey == "" && config.TokenFile == "" {
		return location{}, fmt.Errorf("api_key is missing: set it to use %s, or set base_url to another server", base.Host)
	}
	if forAzure && server.name != azure {
		return location{}, errors.New("deployment and api_version are for Azure: remove them, or set provider to azure")
	}

	at := location{server: server, base: base, model: cmp.Or(config.Deployment, config.Name)}
	switch server.name {
	case azure:
		at.routeAzure(config.APIVersion)
	case databricks:
		err = at.routeDatabricks()
	case gemini:
		// Most of Google's examples show the address of its own API, under which this one is.
		if strings.HasSuffix(base.Path, "/v1beta") {
			base.Path += "/openai"
		}
	}
	return at, err
}

// routeAzure uses /openai/v1, which serves every model, unless a dated API version is asked for.
// It is here because go-openai's Azure mode alters deployment names.
func (l *location) routeAzure(version string) {
	query := l.base.Query()
	version = cmp.Or(version, query.Get("api-version"))
	if version != "" {
		query.Set("api-version", version)
		l.base.RawQuery = query.Encode()
	}
	// The portal shows the Responses API's address for the newer models.
	root, deployment, pasted := strings.Cut(strings.TrimSuffix(l.base.Path, "/responses"), "/deployments/")
	if pasted {
		l.model = deployment
	}
	dated := version != "" && version != "v1" && version != "preview"
	switch {
	case strings.HasSuffix(root, "/openai/v1"):
		l.base.Path = root
	case dated && pasted:
		// A gateway may have any path before the deployment, so it stays as written.
	case dated:
		l.base.Path = strings.TrimSuffix(root, "/openai") + "/openai/deployments/" + l.model
	default:
		l.base.Path = strings.TrimSuffix(root, "/openai") + "/openai/v1"
	}
}

var databricksInvocation = regexp.MustCompile(`^(.*/serving-endpoints)/([^/]+)/invocations$`)

// routeDatabricks turns the URL of one serving endpoint into the OpenAI-compatible one, where the
// request names the endpoint as its model.
func (l *location) routeDatabricks() error {
	if parts := databricksInvocation.FindStringSubmatch(l.base.Path); parts != nil {
		l.base.Path, l.model = parts[1], parts[2]
	}
	if strings.HasSuffix(l.base.Path, "/invocations") {
		return errors.New("base_url is not that of a serving endpoint: end it with /serving-endpoints/NAME/invocations")
	}
	return nil
}
