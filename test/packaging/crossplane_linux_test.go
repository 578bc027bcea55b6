package packaging

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const (
	systemNamespace = "crossplane-system"
	// family names the one role of all members, since Crossplane grants each the kinds of the others.
	family = "family"
)

// A crossplane does to a cluster what Crossplane's package and RBAC managers
// and a kubelet would, none of which can run here.
type crossplane struct {
	cluster
	api *kubernetes.Clientset
}

func newCrossplane(t *testing.T) *crossplane {
	c := &crossplane{cluster: newCluster(t)}
	c.api = testenv.Must(kubernetes.NewForConfig(c.Config))(t)
	c.apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + systemNamespace + "}}")
	testenv.Must(c.api.RbacV1().ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: family},
		Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"", "coordination.k8s.io"}, Resources: []string{"secrets", "configmaps", "events", "leases"}, Verbs: []string{"*"}},
			{APIGroups: []string{extv1.GroupName}, Resources: []string{"customresourcedefinitions"}, Verbs: []string{"get", "list", "watch"}},
		},
	}, metav1.CreateOptions{}))(t)
	return c
}

// A pod is an installed package, running.
type pod struct {
	*testenv.Process
	c    *crossplane
	crds []*extv1.CustomResourceDefinition
}

// install starts a package. Only its ProviderConfig kinds are active.
func (c *crossplane) install(file string) *pod {
	t := c.t
	t.Helper()
	name := strings.TrimSuffix(filepath.Base(file), ".xpkg")
	image := testenv.Must(tarball.ImageFromPath(file, nil))(t)
	root := unpack(t, image)
	p := &pod{c: c, crds: readCRDs(t, filepath.Join(root, "package.yaml"))}
	c.grant(p.crds)
	for _, crd := range p.crds {
		if strings.Contains(crd.Spec.Names.Kind, "ProviderConfig") {
			p.activate(crd.Name)
		}
	}

	probes := testenv.Must(testenv.FreeAddress())(t)
	cmd := c.container(root, testenv.Must(image.ConfigFile())(t).Config, c.serviceAccount(name))
	cmd.Args = append(cmd.Args, "--leader-election", "--metrics-bind-address=0", "--health-probe-bind-address="+probes.String())
	cmd.Env = append(cmd.Env, "POD_NAMESPACE="+systemNamespace, "PROVIDER_NAME="+name, "REVISION_NAME="+name+"-0123456789ab")
	p.Process = testenv.NewProcess(t, cmd)
	must(t, p.Until(func() error { return ready(probes) }))
	return p
}

func ready(probes testenv.Address) error {
	resp, err := http.Get("http://" + probes.String() + "/readyz")
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	return nil
}

// activate creates the package's CRDs of the given names, as an activation policy would.
func (p *pod) activate(names ...string) {
	p.c.t.Helper()
	var crds []*extv1.CustomResourceDefinition
	for _, crd := range p.crds {
		if slices.Contains(names, crd.Name) {
			crds = append(crds, crd.DeepCopy())
		}
	}
	if len(crds) != len(names) {
		p.c.t.Fatalf("the package lacks one of %v", names)
	}
	testenv.Must(envtest.InstallCRDs(p.c.Config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: patience}))(p.c.t)
}

// plugins counts the controller's children.
func (p *pod) plugins() int { return len(testenv.Must(p.Usage())(p.c.t).PIDs) - 1 }

// stop ends the pod, which must never have been denied anything.
func (p *pod) stop() {
	p.c.t.Helper()
	if err := p.Terminate(); err != nil || strings.Contains(p.Output(), "forbidden") {
		p.c.t.Errorf("the controller ended with %v and said:\n%s", err, p.Output())
	}
}

// grant adds the rules that Crossplane 2 renders for a package's kinds: no delete, and no wildcard.
func (c *crossplane) grant(crds []*extv1.CustomResourceDefinition) {
	roles := c.api.RbacV1().ClusterRoles()
	role := testenv.Must(roles.Get(c.t.Context(), family, metav1.GetOptions{}))(c.t)
	for _, crd := range crds {
		group, plural := []string{crd.Spec.Group}, crd.Spec.Names.Plural
		role.Rules = append(role.Rules,
			rbacv1.PolicyRule{APIGroups: group, Resources: []string{plural, plural + "/status"}, Verbs: []string{"get", "list", "watch", "update", "patch", "create"}},
			rbacv1.PolicyRule{APIGroups: group, Resources: []string{plural + "/finalizers"}, Verbs: []string{"update"}})
	}
	testenv.Must(roles.Update(c.t.Context(), role, metav1.UpdateOptions{}))(c.t)
}

// serviceAccount returns the token of a new account with the family's role.
func (c *crossplane) serviceAccount(name string) string {
	t, meta, accounts := c.t, metav1.ObjectMeta{Name: name}, c.api.CoreV1().ServiceAccounts(systemNamespace)
	testenv.Must(accounts.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: meta}, metav1.CreateOptions{}))(t)
	testenv.Must(c.api.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: family},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: systemNamespace, Name: name}},
	}, metav1.CreateOptions{}))(t)
	return testenv.Must(accounts.CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{}))(t).Status.Token
}

// container returns the image's entry point, confined to its files and run as
// its user. That takes root; others get the same programs and rights in the cluster, unconfined.
func (c *crossplane) container(root string, config v1.Config, token string) *exec.Cmd {
	t := c.t
	if os.Geteuid() != 0 {
		t.Log("Not root, so the image runs without chroot and as this user.")
		var args []string
		for _, arg := range config.Entrypoint {
			args = append(args, strings.Replace(arg, "/", root+"/", 1))
		}
		kubeconfig := testenv.Must(clientcmd.LoadFromFile(c.Kubeconfig))(t)
		kubeconfig.AuthInfos[kubeconfig.Contexts[kubeconfig.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token}
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = []string{"KUBECONFIG=" + write(t, filepath.Join(root, "kubeconfig"), testenv.Must(clientcmd.Write(*kubeconfig))(t), 0o600)}
		return cmd
	}

	certificate, key, err := cert.GenerateSelfSignedCertKey("provider", nil, nil)
	must(t, err)
	const account = "var/run/secrets/kubernetes.io/serviceaccount/"
	for name, data := range map[string][]byte{
		account + "token": []byte(token), account + "ca.crt": c.Config.CAData, account + "namespace": []byte(systemNamespace),
		"tls/server/tls.crt": certificate, "tls/server/tls.key": key,
	} {
		write(t, filepath.Join(root, name), data, 0o644)
	}
	var as syscall.Credential
	testenv.Must(fmt.Sscanf(config.User, "%d:%d", &as.Uid, &as.Gid))(t)
	if as.Uid == 0 {
		t.Error("the image runs as root")
	}
	server := testenv.Must(url.Parse(c.Config.Host))(t)
	return &exec.Cmd{
		Path: config.Entrypoint[0], Args: slices.Concat(config.Entrypoint, config.Cmd), Dir: config.WorkingDir,
		Env:         append(config.Env, "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port(), "TLS_SERVER_CERTS_DIR=/tls/server"),
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &as},
	}
}

// unpack writes an image's file system to a new folder.
func unpack(t *testing.T, image v1.Image) string {
	root := t.TempDir()
	must(t, os.Chmod(root, 0o755))
	files := mutate.Extract(image)
	defer files.Close()
	for archive := tar.NewReader(files); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return root
		}
		must(t, err)
		path := filepath.Join(root, header.Name)
		if header.Typeflag == tar.TypeDir {
			must(t, os.MkdirAll(path, 0o755))
		} else {
			must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			out := testenv.Must(os.Create(path))(t)
			_, err := io.Copy(out, archive)
			must(t, errors.Join(err, out.Close()))
		}
		if os.Geteuid() == 0 {
			must(t, os.Chown(path, header.Uid, header.Gid))
		}
		must(t, os.Chmod(path, header.FileInfo().Mode()))
	}
}

func readCRDs(t *testing.T, path string) (crds []*extv1.CustomResourceDefinition) {
	f := testenv.Must(os.Open(path))(t)
	defer f.Close()
	for documents := yaml.NewYAMLReader(bufio.NewReader(f)); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return crds
		}
		var crd extv1.CustomResourceDefinition
		must(t, errors.Join(err, yaml.Unmarshal(document, &crd)))
		if crd.Kind == "CustomResourceDefinition" {
			crds = append(crds, &crd)
		}
	}
}
