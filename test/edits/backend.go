package edits

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// A Backend is the server that a provider works on.
type Backend struct {
	// Settings configure the provider, by Terraform name.
	Settings map[string]any
	// Ask sends one of a suite's requests, and returns the reply. For something that
	// does not exist it is empty. A request is SQL for PostgreSQL, "SERVICE ACTION PARAMETERS"
	// for AWS, and "METHOD PATH BODY" for the others and, after the service, for S3.
	Ask func(request string) (string, error)
}

// Start starts a provider's backend, and prepares it for the suites. That of the kubernetes provider is the cluster.
func Start(t testing.TB, cluster *testenv.Cluster, suites ...*Suite) *Backend {
	t.Helper()
	var b *Backend
	switch suites[0].Provider {
	case "aws":
		moto := testenv.NewMoto(t)
		b = &Backend{Settings: testenv.AWSSettings(moto.URL), Ask: func(request string) (string, error) { return AskAWS(moto.URL, request) }}
	case "vault":
		vault := testenv.NewVault(t)
		b = &Backend{Settings: vault.Settings(), Ask: func(request string) (string, error) { return AskVault(vault, request) }}
	case "postgresql":
		db := testenv.NewPostgres(t)
		b = &Backend{Settings: db.Settings(), Ask: func(request string) (string, error) {
			rows, err := db.Query(request)
			return strings.Join(rows, "\n"), err
		}}
	default:
		config := cluster.Config
		client := testenv.Must(rest.HTTPClientFor(config))(t)
		b = &Backend{
			Settings: map[string]any{"host": config.Host, "token": config.BearerToken, "cluster_ca_certificate": string(config.CAData)},
			Ask: func(request string) (string, error) {
				return send(client, config.Host, request, http.Header{"Content-Type": {"application/json"}})
			},
		}
	}
	for _, suite := range suites {
		for _, request := range suite.Prepare {
			testenv.Must(b.Ask(request))(t)
		}
	}
	return b
}

// AskVault sends a request as [Backend.Ask] takes it.
func AskVault(vault *testenv.Vault, request string) (string, error) {
	return send(http.DefaultClient, vault.URL+"/v1/", request, http.Header{"X-Vault-Token": {vault.Token}})
}

// AskAWS sends a request, as [Backend.Ask] takes it, to moto. An action with a dot is a target of the JSON protocol.
func AskAWS(url, request string) (string, error) {
	service, request, _ := strings.Cut(request, " ")
	// moto reads the service and the region from the signature, and checks nothing else.
	header := http.Header{"Authorization": {"AWS4-HMAC-SHA256 Credential=moto-access-key/20250101/us-east-1/" + service + "/aws4_request, SignedHeaders=host, Signature=0"}}
	action, parameters, _ := strings.Cut(request, " ")
	switch {
	case service == "s3":
	case strings.Contains(action, "."):
		header.Set("X-Amz-Target", action)
		header.Set("Content-Type", "application/x-amz-json-1.1")
		request = "POST / " + cmp.Or(parameters, "{}")
	default:
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		request = "POST / Action=" + action + "&" + parameters
	}
	return send(http.DefaultClient, url, request, header)
}

func send(client *http.Client, base, request string, header http.Header) (string, error) {
	method, request, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(request, " ")
	req, err := http.NewRequest(method, base+path, strings.NewReader(body)) //nolint:noctx // The test's own time limit applies.
	if err != nil {
		return "", err
	}
	req.Header = header
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	reply := string(data)
	switch {
	case resp.StatusCode < http.StatusMultipleChoices:
		return reply, err
	case resp.StatusCode == http.StatusNotFound || strings.Contains(reply, "NotFound") || strings.Contains(reply, "No secret engine mount") || strings.Contains(reply, "No auth engine"):
		return "", err
	default:
		return "", fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, reply)
	}
}
