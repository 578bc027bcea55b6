package crash

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

// A subject is a resource type, with the means to count its resources in the backend. Each test names its own.
type subject struct {
	resource string
	options  rig.Options
	// spec returns the fields of a resource's spec in version "v1" or "v2".
	spec func(name, version string) string
	// replaces says that the second version is a new resource.
	replaces bool
	// secret is the connection key of a value that cannot be read again.
	secret string

	// The rest is unset if there is no backend.

	proxy *testenv.HTTPServer
	// label names a call, and says what it does. An empty label is a call that sets up the plugin.
	label   func(*testenv.Call) (string, effect)
	prepare func(name string)
	// list returns the version of each resource with a name, by id.
	list   func(name string) map[string]string
	remove func(name, id string)
}

type effect int

const (
	reads effect = iota
	writes
	destroys
)

func byMethod(c *testenv.Call) (string, effect) {
	label := "backend " + c.Method
	switch c.Method {
	case http.MethodGet:
		return label, reads
	case http.MethodDelete:
		return label, destroys
	default:
		return label, writes
	}
}

// restObject has an id that the server assigns.
func restObject(t *testing.T) *subject {
	api := testenv.NewRESTAPI(t)
	return &subject{
		resource: "restapi_object", options: rig.Options{Provider: "restapi", Settings: api.Settings()},
		spec: func(name, version string) string {
			return fmt.Sprintf(`forProvider: {path: %s, ignoreServerAdditions: true, data: '{"name":%q,"version":%q}'}`, testenv.RESTPath, name, version)
		},
		proxy: api.HTTPServer, label: byMethod,
		list: func(name string) map[string]string {
			found := map[string]string{}
			for id, object := range api.Objects() {
				if object["name"] == name {
					found[id] = fmt.Sprint(object["version"])
				}
			}
			return found
		},
	}
}

// randomPassword exists only in its state.
func randomPassword(*testing.T) *subject {
	return &subject{
		resource: "random_password", options: rig.Options{Provider: "random"}, replaces: true, secret: "attribute.result",
		spec: func(_, version string) string {
			return "forProvider: {length: 24, keepers: {version: " + version + "}}"
		},
	}
}

type vaultBackend struct {
	*testenv.Vault
	t *testing.T
}

func vaultSubject(t *testing.T, resource string) (*subject, vaultBackend) {
	vault := sharedVault(t)
	s := &subject{resource: resource, proxy: testenv.NewHTTPProxy(t, vault.URL)}
	s.options = rig.Options{
		Provider: "vault", Config: "include: [vault_mount, vault_approle_auth_backend_role_secret_id]",
		Settings: map[string]any{"address": s.proxy.URL, "token": vault.Token},
	}
	s.label = func(c *testenv.Call) (string, effect) {
		switch at := c.URL.Path; {
		case strings.Contains(at, "/auth/token/") || strings.HasSuffix(at, "/seal-status"):
			return "", reads
		case strings.HasSuffix(at, "/lookup"):
			return "backend lookup", reads
		case strings.HasSuffix(at, "/destroy"):
			return "backend destroy", destroys
		default:
			return byMethod(c)
		}
	}
	return s, vaultBackend{vault, t}
}

// ask decodes the data of the reply, if there is one, into out.
func (v vaultBackend) ask(out any, request string, args ...any) {
	v.t.Helper()
	if reply := testenv.Must(edits.AskVault(v.Vault, fmt.Sprintf(request, args...)))(v.t); reply != "" {
		if err := json.Unmarshal([]byte(reply), &struct{ Data any }{out}); err != nil {
			v.t.Fatal(err)
		}
	}
}

// vaultMount has a predictable name, and a second create of it fails.
func vaultMount(t *testing.T) *subject {
	s, vault := vaultSubject(t, "vault_mount")
	s.spec = func(name, version string) string {
		return fmt.Sprintf("forProvider: {path: %s-mount, type: kv, description: %s}", name, version)
	}
	s.list = func(name string) map[string]string {
		var mounts map[string]struct{ Description string }
		vault.ask(&mounts, "GET sys/mounts")
		found := map[string]string{}
		for at, mount := range mounts {
			if strings.HasPrefix(at, name+"-") {
				found[strings.TrimSuffix(at, "/")] = mount.Description
			}
		}
		return found
	}
	return s
}

// movingMount gets another id when it is updated.
func movingMount(t *testing.T) *subject {
	s := vaultMount(t)
	s.spec = func(name, version string) string {
		return fmt.Sprintf("forProvider: {path: %s-%s, type: kv, description: %[2]s}", name, version)
	}
	return s
}

// vaultSecretID has an id that the server assigns, and a secret that it returns once.
func vaultSecretID(t *testing.T) *subject {
	s, vault := vaultSubject(t, "vault_approle_auth_backend_role_secret_id")
	s.replaces, s.secret = true, "attribute.secret_id"
	s.spec = func(name, version string) string {
		return fmt.Sprintf(`forProvider: {roleName: %s, metadata: '{"version":%q}'}`, name, version)
	}
	s.prepare = func(name string) { vault.ask(nil, `POST auth/approle/role/%s {"bind_secret_id":true}`, name) }
	s.list = func(name string) map[string]string {
		var accessors struct{ Keys []string }
		vault.ask(&accessors, "LIST auth/approle/role/%s/secret-id", name)
		found := map[string]string{}
		for _, id := range accessors.Keys {
			var secret struct{ Metadata struct{ Version string } }
			vault.ask(&secret, `POST auth/approle/role/%s/secret-id-accessor/lookup {"secret_id_accessor":%q}`, name, id)
			found[id] = secret.Metadata.Version
		}
		return found
	}
	s.remove = func(name, id string) {
		vault.ask(nil, `POST auth/approle/role/%s/secret-id-accessor/destroy {"secret_id_accessor":%q}`, name, id)
	}
	return s
}

type awsBackend struct {
	*testenv.Moto
	t *testing.T
}

func awsSubject(t *testing.T, resource, destroy string) (*subject, awsBackend) {
	moto := sharedMoto(t)
	s := &subject{resource: resource, proxy: testenv.NewHTTPProxy(t, moto.URL)}
	s.options = rig.Options{Provider: "aws", Config: "include: [aws_vpc, aws_iam_role, aws_iam_access_key]", Settings: testenv.AWSSettings(s.proxy.URL)}
	s.label = func(c *testenv.Call) (string, effect) {
		switch action := c.AWSAction(); {
		case action == "GetCallerIdentity":
			return "", reads
		case action == destroy:
			return "backend " + action, destroys
		case testenv.AWSWrite(c):
			return "backend " + action, writes
		default:
			return "backend read", reads
		}
	}
	return s, awsBackend{moto, t}
}

// ask decodes the reply, if there is one, into out.
func (a awsBackend) ask(out any, request string, args ...any) {
	a.t.Helper()
	if reply := testenv.Must(edits.AskAWS(a.URL, fmt.Sprintf(request, args...)))(a.t); reply != "" && out != nil {
		if err := xml.Unmarshal([]byte(reply), out); err != nil {
			a.t.Fatal(err)
		}
	}
}

// awsVPC has an id that the server assigns.
func awsVPC(t *testing.T) *subject {
	s, aws := awsSubject(t, "aws_vpc", "DeleteVpc")
	s.spec = func(name, version string) string {
		return fmt.Sprintf("forProvider: {cidrBlock: 10.0.0.0/16, tags: {%s: %s}}", name, version)
	}
	s.list = func(name string) map[string]string {
		var reply struct {
			VPCs []struct {
				ID      string `xml:"vpcId"`
				Version string `xml:"tagSet>item>value"`
			} `xml:"vpcSet>item"`
		}
		aws.ask(&reply, "ec2 DescribeVpcs Filter.1.Name=tag-key&Filter.1.Value.1=%s", name)
		found := map[string]string{}
		for _, vpc := range reply.VPCs {
			found[vpc.ID] = vpc.Version
		}
		return found
	}
	return s
}

// awsRole has a predictable name, and an identity.
func awsRole(t *testing.T) *subject {
	s, aws := awsSubject(t, "aws_iam_role", "DeleteRole")
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}]}`
	s.spec = func(name, version string) string {
		return fmt.Sprintf("forProvider: {name: %s, description: %s, assumeRolePolicy: '%s'}", name, version, policy)
	}
	s.list = func(name string) map[string]string {
		var reply struct {
			Versions []string `xml:"GetRoleResult>Role>Description"`
		}
		aws.ask(&reply, "iam GetRole RoleName=%s", name)
		found := map[string]string{}
		for _, version := range reply.Versions {
			found[name] = version
		}
		return found
	}
	return s
}

// awsAccessKey has an id that the server assigns, and a secret that it returns once.
func awsAccessKey(t *testing.T) *subject {
	s, aws := awsSubject(t, "aws_iam_access_key", "DeleteAccessKey")
	s.secret = "attribute.secret"
	s.spec = func(name, version string) string {
		return fmt.Sprintf("forProvider: {user: %s, status: %s}", name, map[string]string{"v1": "Active", "v2": "Inactive"}[version])
	}
	s.prepare = func(name string) { aws.ask(nil, "iam CreateUser UserName=%s", name) }
	s.list = func(name string) map[string]string {
		var reply struct {
			Keys []struct {
				ID     string `xml:"AccessKeyId"`
				Status string
			} `xml:"ListAccessKeysResult>AccessKeyMetadata>member"`
		}
		aws.ask(&reply, "iam ListAccessKeys UserName=%s", name)
		found := map[string]string{}
		for _, key := range reply.Keys {
			found[key.ID] = map[string]string{"Active": "v1", "Inactive": "v2"}[key.Status]
		}
		return found
	}
	s.remove = func(name, id string) { aws.ask(nil, "iam DeleteAccessKey UserName=%s&AccessKeyId=%s", name, id) }
	return s
}

// manifest returns the spec of a resource whose connection Secret has its own name.
func (s *subject) manifest(name, version string) string {
	spec := fmt.Sprintf("{%s, writeConnectionSecretToRef: {name: %s}", s.spec(name, version), name)
	if s.replaces {
		spec += ", lifecycle: {replacement: Allow}"
	}
	return spec + "}"
}

// found lists the resources with a name, if there is a backend.
func (s *subject) found(name string) map[string]string {
	if s.list == nil {
		return nil
	}
	return s.list(name)
}

// calls returns the provider's calls to the backend that have one of the effects.
func (s *subject) calls(effects ...effect) []testenv.Call {
	if s.proxy == nil {
		return nil
	}
	return s.proxy.Calls(func(c *testenv.Call) bool {
		_, e := s.label(c)
		return slices.Contains(effects, e)
	})
}
