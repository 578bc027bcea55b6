package faults

import (
	"crypto/rand"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const usesTenantConfig = "providerConfigRef: {kind: ProviderConfig, name: %s}"

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	equal(t, "writing "+path, os.WriteFile(path, []byte(content), 0o700), nil)
	return path
}

// refusesConfig checks that the API server or the controller refuses a namespaced ProviderConfig with a complaint.
func refusesConfig(t *testing.T, r *rig.Rig, name, spec, complaint string) (stored bool) {
	t.Helper()
	config := r.Config(namespaced, "ProviderConfig", name)
	err := config.TryCreate(spec)
	if err == nil {
		awaitFailure(config, complaint)
	} else if !strings.Contains(err.Error(), complaint) {
		t.Errorf("%s: got %v, want a complaint about %s", name, err, complaint)
	}
	return err == nil
}

// fromSecret returns the spec of a configuration with settings by Terraform name, which no CRD can check.
func fromSecret(r *rig.Rig, name string, settings map[string]any) string {
	r.PutSecret(name, map[string]string{"settings": string(testenv.Must(json.Marshal(settings))(r.T))})
	return "credentials: {source: Secret, secretRef: {name: " + name + ", key: settings}}"
}

func TestTenantCannotBorrowCredentials(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewHTTPProxy(t, vault(t).URL)
	theirs, own := rand.Text(), rand.Text()
	for _, token := range []string{theirs, own} {
		vaultSays(t, vault(t), "token", "create", "-id="+token)
	}
	payload := fmt.Sprintf(`{"address": %q, "token": %q}`, proxy.URL, theirs)
	home := t.TempDir()
	tokenFile, settingsFile := writeFile(t, filepath.Join(home, ".vault-token"), theirs), writeFile(t, filepath.Join(home, "settings"), payload)
	r := rig.New(t, rig.Options{Provider: "vault", Config: vaultKinds, Env: []string{"HOME=" + home, "VAULT_TOKEN=" + theirs, "SETTINGS=" + payload}})
	other := r.Namespace + "-other"
	equal(t, "creating a namespace", r.Cluster.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: other}}), nil)
	equal(t, "creating a Secret", r.Cluster.Client.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: other, Name: "theirs"}, StringData: map[string]string{"settings": payload, "token": theirs},
	}), nil)

	address := fmt.Sprintf("address: %q", proxy.URL)
	borrowed := []struct{ name, spec, complaint string }{
		{"other-secret", "credentials: {source: Secret, secretRef: {namespace: " + other + ", name: theirs, key: settings}}", "namespace"},
		{"other-key", "config: {" + address + ", tokenSecretRef: {namespace: " + other + ", name: theirs, key: token}}", "namespace"},
		{"variable", "credentials: {source: Environment, env: {name: SETTINGS}}", "Environment"},
		{"file", "credentials: {source: Filesystem, fs: {path: " + settingsFile + "}}", "Filesystem"},
		{"identity", "{config: {" + address + "}, credentials: {source: InjectedIdentity}}", "InjectedIdentity"},
		{"token-file", "config: {" + address + ", authLoginTokenFile: [{filename: " + tokenFile + "}]}", "authLoginTokenFile"},
	}
	policy := func(name, kind string) *rig.Object {
		return r.Create("vault_policy", strings.ToLower(kind)+"-"+name, fmt.Sprintf("{providerConfigRef: {kind: %s, name: %s}, %s}", kind, name, policySpec(r.Namespace+kind+name, "any")))
	}
	for _, c := range borrowed {
		if refusesConfig(t, r, c.name, c.spec, c.complaint) {
			awaitFailure(policy(c.name, "ProviderConfig"), c.complaint)
		}
	}
	refusesConfig(t, r, "hidden", fromSecret(r, "hidden", map[string]any{"address": proxy.URL, "auth_login_token_file": []any{map[string]any{"filename": tokenFile}}}), "authLoginTokenFile")

	// The provider looks for a token in its environment and its home by itself.
	r.Config(namespaced, "ProviderConfig", "ambient").Create("config: {" + address + "}")
	awaitFailure(policy("ambient", "ProviderConfig"), "token")
	r.PutSecret("own", map[string]string{"token": own})
	r.Config(namespaced, "ProviderConfig", "own").Create("config: {" + address + ", tokenSecretRef: {name: own, key: token}}")
	policy("own", "ProviderConfig").Ready()
	equal(t, "the calls with the controller's token", proxy.Count(func(c *testenv.Call) bool { return c.Header.Get("X-Vault-Token") == theirs }), 0)

	// Each works for an administrator, so the refusals above are for the right reason.
	for _, c := range borrowed {
		r.Config(namespaced, "ClusterProviderConfig", c.name).Create(c.spec)
		policy(c.name, "ClusterProviderConfig").Ready()
	}
	// Nor does a tenant get the running plugin of an administrator with the same settings.
	if s := r.Object(namespaced, "vault_policy", "providerconfig-ambient").Poll(); s.IsReady() {
		t.Errorf("the tenant has a token now:\n%s", s)
	}

	// Neither can the tenant's resources read the other namespace.
	err := r.Object(namespaced, "vault_policy", "nosy").TryCreate(fmt.Sprintf("{"+usesTenantConfig+
		", forProvider: {name: nosy}, valuesFrom: [{toField: policy, secretKeyRef: {namespace: %s, name: theirs, key: token}}]}", "own", other))
	if err == nil {
		awaitFailure(r.Object(namespaced, "vault_policy", "nosy"), "own namespace")
	} else if !strings.Contains(err.Error(), "namespace") {
		t.Error(err)
	}
}

func TestTenantCannotRunCommands(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "kubernetes", Config: kubernetesKinds})
	dir := t.TempDir()
	script := writeFile(t, filepath.Join(dir, "login"), "#!/bin/sh\n: >"+dir+"/ran\n")
	for name, settings := range map[string]map[string]any{
		"exec":        {"host": r.Cluster.Config.Host, "exec": []any{map[string]any{"api_version": "client.authentication.k8s.io/v1", "command": script}}},
		"configPath":  {"config_path": r.Cluster.Kubeconfig},
		"configPaths": {"config_paths": []string{r.Cluster.Kubeconfig}},
	} {
		config := strings.ToLower(name)
		refusesConfig(t, r, config, fromSecret(r, config, settings), name)
		awaitFailure(r.Create("kubernetes_secret_v1", config, fmt.Sprintf("{"+usesTenantConfig+", forProvider: {metadata: {name: made}}}", config)), name)
	}
	if _, err := os.Stat(dir + "/ran"); err == nil {
		t.Error("the command ran")
	}

	r.Config(namespaced, "ProviderConfig", "own").Create(fromSecret(r, "own", kubernetesSettings(r)))
	r.Create("kubernetes_secret_v1", "own", fmt.Sprintf("{"+usesTenantConfig+", forProvider: {metadata: {name: made, namespace: %s}}}", "own", r.Namespace)).Ready()
}

func TestTenantCannotUseFiles(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "local"})
	dir := t.TempDir()
	private, target := writeFile(t, filepath.Join(dir, "private"), "private"), filepath.Join(dir, "copy")
	r.Config(namespaced, "ProviderConfig", "own").Create("{}")
	o := r.Create("local_file", "copy", fmt.Sprintf("{"+usesTenantConfig+", forProvider: {source: %q, filename: %q}}", "own", private, target))
	awaitFailure(o, "spec.forProvider.filename, spec.forProvider.source")
	// Adopting a file, or deleting the object that names one, must not touch it either.
	adopter := r.Object(namespaced, "local_file", "adopter").Create(fmt.Sprintf("{"+usesTenantConfig+", forProvider: {content: private, filename: %q}}", "own", private),
		externalName, fmt.Sprintf("%x", sha1.Sum([]byte("private"))))
	awaitFailure(adopter, "spec.forProvider.filename")
	adopter.Delete().AwaitGone()
	equal(t, "the files", testenv.Must(filepath.Glob(dir+"/*"))(t), []string{private})

	// The provider deletes the file that the state names, whatever the spec says.
	o.Patch("spec: {providerConfigRef: {kind: ClusterProviderConfig, name: default}}").Ready()
	o.Patch(fmt.Sprintf("spec: {"+usesTenantConfig+"}", "own"))
	awaitFailure(o, "spec.forProvider.filename")
	awaitFailure(o.Delete(), "spec.forProvider.filename")
	equal(t, "the files", testenv.Must(filepath.Glob(dir+"/*"))(t), []string{target, private})
}

func TestTenantCannotUseSockets(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "postgresql"})
	dir := testenv.Must(os.MkdirTemp("", "pg"))(t) //nolint:usetesting // A socket's path must be short.
	defer os.RemoveAll(dir)
	listener := testenv.Must(new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(dir, ".s.PGSQL.5432")))(t)
	defer listener.Close()
	refusesConfig(t, r, "socket", fmt.Sprintf("config: {host: %q, username: app}", dir), "spec.config.host")

	// Its sandbox still lets it look up a name.
	settings := postgres(t).Settings()
	settings["host"] = "localhost"
	r.Config(namespaced, "ProviderConfig", "own").Create(fromSecret(r, "own", settings))
	r.Create("postgresql_role", "own", fmt.Sprintf("{"+usesTenantConfig+", forProvider: {name: %s}}", "own", r.Namespace)).Ready()
}

func tenantUsesItsOwnKeys(t *testing.T, a account) {
	name := a.unique("tenant")
	settings := testenv.AWSSettings(a.proxy.URL)
	settings["access_key"] = "tenant-key"
	a.Config(namespaced, "ProviderConfig", "own").Create(fromSecret(a.Rig, "own", settings))
	a.Create("aws_iam_policy", "tenant", fmt.Sprintf("{"+usesTenantConfig+", forProvider: {name: %s, policy: '%s'}}", "own", name, allowPolicy("s3:*"))).Ready()
	signed := func(c *testenv.Call) bool { return strings.Contains(c.Header.Get("Authorization"), "tenant-key") }
	equal(t, "the creates with the tenant's key", a.proxy.Count(allOf(testenv.AWSAction("CreatePolicy"), mentions(name), signed)), 1)
}
