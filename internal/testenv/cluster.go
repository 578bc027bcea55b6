package testenv

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// The cluster's users. Both are administrators; they differ so that the audit
// log can leave out what the test itself does.
const (
	testUser       = "test"
	controllerUser = "controller"
)

// ClusterOptions are the optional parts of a [Cluster].
type ClusterOptions struct {
	// Audit records the requests made with Kubeconfig; see [Cluster.Requests].
	Audit bool
	// ControllerManager runs the namespace and garbage-collector controllers,
	// without which namespaces never go and owner references do nothing.
	ControllerManager bool
}

// A Cluster is etcd and kube-apiserver. No pod runs in it.
//
// It starts the binaries that envtest uses, but not through envtest, which
// hides their process ids and leaves them running when a test is killed.
type Cluster struct {
	// Kubeconfig is the file for the controller under test.
	Kubeconfig string
	// Config and Client are for the test itself, without rate limit or cache.
	// Client knows core types and CRDs, and takes anything else as unstructured.
	Config *rest.Config
	Client client.WithWatch

	Etcd, APIServer *Process

	dir, secret       string
	certificate       []byte
	address           Address
	controllerManager *Process
}

// StartCluster starts an empty cluster.
func StartCluster(options ClusterOptions) (*Cluster, error) {
	log.SetLogger(logr.Discard()) // Without any, controller-runtime prints a stack trace after 30 seconds.
	dir, err := os.MkdirTemp("", "ramjet-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, secret: rand.Text()}
	if err := c.start(options); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot start a cluster: %w", err)
	}
	return c, nil
}

func (c *Cluster) start(options ClusterOptions) error {
	if err := c.writeCredentials(); err != nil {
		return err
	}
	etcd, err := c.startEtcd()
	if err != nil {
		return err
	}
	if err := c.startAPIServer(etcd, options.Audit); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme)); err != nil {
		return err
	}
	c.Config = c.config(c.address)
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if c.Kubeconfig, err = c.writeKubeconfig(controllerUser, c.address); err != nil {
		return err
	}
	if options.ControllerManager {
		return c.startControllerManager()
	}
	return nil
}

func (c *Cluster) file(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) token(user string) string { return user + "-" + c.secret }

func (c *Cluster) writeCredentials() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err != nil {
		return err
	}
	c.certificate = certificate
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	var tokens []byte
	for _, user := range []string{testUser, controllerUser} {
		tokens = fmt.Appendf(tokens, "%s,%s,%[2]s,system:masters\n", c.token(user), user)
	}
	return errors.Join(
		os.WriteFile(c.file("tls.crt"), certificate, 0o600),
		os.WriteFile(c.file("tls.key"), key, 0o600),
		os.WriteFile(c.file("signing.key"), signingKey, 0o600),
		os.WriteFile(c.file("tokens.csv"), tokens, 0o600),
		os.WriteFile(c.file("audit.yaml"), []byte(auditPolicy), 0o600),
	)
}

func (c *Cluster) startEtcd() (address Address, err error) {
	c.Etcd, address, err = startServer("etcd", func(cmd *exec.Cmd, a Address) {
		cmd.Args = append(cmd.Args,
			"--data-dir="+c.file("etcd"),
			"--listen-client-urls="+a.url(),
			"--advertise-client-urls="+a.url(),
			"--listen-peer-urls="+Address(0).url(),
			"--unsafe-no-fsync",
		)
	}, answers("/health"))
	return address, err
}

func (c *Cluster) startAPIServer(etcd Address, audit bool) (err error) {
	c.APIServer, c.address, err = startServer("kube-apiserver", func(cmd *exec.Cmd, a Address) {
		cmd.Env = append(os.Environ(), "GOGC=300") // Trades memory for CPU.
		cmd.Args = append(cmd.Args,
			"--etcd-servers="+etcd.url(),
			"--bind-address="+loopback,
			"--advertise-address="+loopback,
			"--secure-port="+a.port(),
			"--tls-cert-file="+c.file("tls.crt"),
			"--tls-private-key-file="+c.file("tls.key"),
			"--token-auth-file="+c.file("tokens.csv"),
			"--authorization-mode=RBAC",
			"--service-account-issuer=https://"+a.String(),
			"--service-account-key-file="+c.file("signing.key"),
			"--service-account-signing-key-file="+c.file("signing.key"),
			"--service-cluster-ip-range=10.0.0.0/24",
			"--endpoint-reconciler-type=none",
			"--disable-admission-plugins=ServiceAccount",
			"--enable-priority-and-fairness=false",
			"--profiling=false",
		)
		if audit {
			cmd.Args = append(cmd.Args, "--audit-policy-file="+c.file("audit.yaml"), "--audit-log-path="+c.file(auditLog),
				"--audit-log-maxsize=100000") // In megabytes: never rotate.
		}
	}, func(a Address) error {
		config := c.config(a)
		config.Timeout = patience
		httpClient, err := rest.HTTPClientFor(config)
		if err != nil {
			return err
		}
		if err := getOK(httpClient, config.Host+"/readyz"); err != nil {
			return err
		}
		return getOK(httpClient, config.Host+"/api/v1/namespaces/default")
	})
	return err
}

func (c *Cluster) startControllerManager() error {
	path, err := Part("kube-controller-manager")
	if err != nil {
		return err
	}
	kubeconfig, err := c.writeKubeconfig(testUser, c.address)
	if err != nil {
		return err
	}
	c.controllerManager, err = Start(exec.Command(path,
		"--kubeconfig="+kubeconfig,
		"--controllers=namespace-controller,garbage-collector-controller",
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	))
	if err != nil {
		return err
	}
	return c.controllerManager.UntilOutput("Proceeding to collect garbage")
}

func (c *Cluster) config(a Address) *rest.Config {
	return &rest.Config{
		Host:            "https://" + a.String(),
		BearerToken:     c.token(testUser),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.certificate},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
}

func (c *Cluster) writeKubeconfig(user string, a Address) (string, error) {
	const name = "ramjet"
	path := c.file("kubeconfig-" + user + "-" + a.port())
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.config(a).Host, CertificateAuthorityData: c.certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: c.token(user)}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user}},
		CurrentContext: name,
	}, path)
}

// InstallCRDs applies the CRDs in the given files and folders, and waits until they are served.
func (c *Cluster) InstallCRDs(paths ...string) error {
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{Paths: paths, ErrorIfPathMissing: true, MaxTime: patience})
	return err
}

// Command returns a command whose KUBECONFIG is this cluster's.
func (c *Cluster) Command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig)
	return cmd
}

// Close stops the cluster and removes its files.
func (c *Cluster) Close() {
	for _, process := range []*Process{c.controllerManager, c.APIServer, c.Etcd} {
		if process != nil {
			process.Close()
		}
	}
	_ = os.RemoveAll(c.dir)
}
