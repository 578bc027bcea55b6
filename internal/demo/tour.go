package main

import (
	"context"
	_ "embed" // For the manifests.
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const (
	project      = "provider-random"
	configFile   = "config.yaml"
	manifestFile = "password.yaml"
	logFile      = "controller.log"
	passwords    = "passwords.random.m.crossplane.io"
	secret       = "demo-password"
)

var (
	//go:embed config.yaml
	config []byte
	//go:embed password.yaml
	manifest []byte
)

// A tour runs commands in one folder, and shows them as if they were typed.
type tour struct {
	ctx                     context.Context
	out                     io.Writer
	dir                     string
	ramjetPath, kubectlPath string
	cluster                 *testenv.Cluster
	controller              *testenv.Process
}

// show gives the tour, and calls then before it stops the cluster.
func show(ctx context.Context, dir string, out io.Writer, then func(*tour) error) error {
	ramjet, errRamjet := testenv.Ramjet()
	kubectl, errKubectl := testenv.Part("kubectl")
	plugin, errPlugin := testenv.Provider("random")
	t := &tour{ctx: ctx, out: out, dir: dir, ramjetPath: ramjet, kubectlPath: kubectl}
	err := errors.Join(errRamjet, errKubectl, errPlugin,
		os.WriteFile(filepath.Join(dir, configFile), config, 0o600),
		os.WriteFile(filepath.Join(dir, manifestFile), manifest, 0o600))
	if err != nil {
		return err
	}

	t.heading("Start etcd and kube-apiserver")
	if t.cluster, err = testenv.StartCluster(testenv.ClusterOptions{}); err != nil {
		return err
	}
	defer t.close()
	t.printf("Listening on %s\n", t.cluster.Config.Host)

	t.heading("Generate a Crossplane provider from the Terraform provider's binary")
	if err := t.run(t.ramjetPath, "init", project, "--binary", plugin); err != nil {
		return err
	}
	if err := t.run(t.ramjetPath, "generate", project); err != nil {
		return err
	}
	for _, step := range []func() error{t.create, t.survive} {
		if err := step(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, logFile))
			return fmt.Errorf("%w\nThe controller's log:\n%s", err, log)
		}
	}
	return then(t)
}

func (t *tour) create() error {
	t.heading("Run it, with nothing to compile")
	if err := t.startController(); err != nil {
		return err
	}
	err := t.until(func() error {
		_, err := testenv.Run(t.command(t.kubectlPath, "apply", "--dry-run=server", "-f", configFile, "-f", manifestFile))
		return err
	})
	if err != nil {
		return err
	}

	t.heading("Ask for a password")
	t.printf("$ cat %s\n%s", manifestFile, manifest)
	if err := t.kubectl("apply", "-f", configFile, "-f", manifestFile); err != nil {
		return err
	}
	return t.showReady()
}

// survive shows that the password is kept by the cluster, not by the controller.
func (t *tour) survive() error {
	before, err := t.showPassword()
	if err != nil {
		return err
	}
	t.heading("Kill the controller, and take the connection Secret away")
	t.printf("$ kill -9 %d\n", t.controller.PID())
	t.controller.Close()
	if err := t.kubectl("delete", "secret", secret); err != nil {
		return err
	}

	t.heading("Start it again")
	if err := t.startController(); err != nil {
		return err
	}
	after, err := t.showPassword()
	if err != nil {
		return err
	}
	if after != before {
		return errors.New("the password changed")
	}
	t.printf("The Secret is back, with the same password.\n")
	return t.showReady()
}

func (t *tour) cleanUp() error {
	t.heading("Clean up")
	return t.kubectl("delete", "-f", manifestFile, "--timeout=2m")
}

func (t *tour) startController() error {
	log, err := os.OpenFile(filepath.Join(t.dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{"run", project, "--install-crds"}
	t.printf("$ ramjet %s 2>>%s &\n", strings.Join(args, " "), logFile)
	cmd := t.command(t.ramjetPath, args...)
	cmd.Stdout, cmd.Stderr = log, log
	controller, err := testenv.Start(cmd)
	if err != nil {
		return err
	}
	t.controller = controller
	return nil
}

func (t *tour) showReady() error {
	if _, err := testenv.Run(t.command(t.kubectlPath, "wait", "--for=condition=Ready", "--timeout=2m", "-f", manifestFile)); err != nil {
		return err
	}
	return t.kubectl("get", passwords)
}

func (t *tour) showPassword() (string, error) {
	const key = "attribute.result"
	var connection corev1.Secret
	err := t.until(func() error {
		if err := t.cluster.Client.Get(t.ctx, client.ObjectKey{Namespace: "default", Name: secret}, &connection); err != nil {
			return err
		}
		if len(connection.Data[key]) == 0 {
			return fmt.Errorf("the Secret %s has no key %s", secret, key)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	password := string(connection.Data[key])
	t.printf("The Secret %s holds the password %s\n", secret, password)
	return password, nil
}

func (t *tour) until(check func() error) error {
	ctx, cancel := context.WithTimeout(t.ctx, 2*time.Minute)
	defer cancel()
	return t.controller.UntilContext(ctx, check)
}

func (t *tour) command(path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.ctx, path, args...)
	cmd.Dir = t.dir
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+t.cluster.Kubeconfig, "KUBECACHEDIR="+filepath.Join(t.dir, ".kube"))
	return cmd
}

func (t *tour) kubectl(args ...string) error { return t.run(t.kubectlPath, args...) }

func (t *tour) run(path string, args ...string) error {
	t.printf("$ %s %s\n", filepath.Base(path), strings.Join(args, " "))
	result, err := testenv.Run(t.command(path, args...))
	if err != nil {
		return err
	}
	t.printf("%s%s", result.Stderr, result.Stdout)
	return nil
}

func (t *tour) heading(text string) { t.printf("\n# %s\n", text) }

func (t *tour) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

func (t *tour) close() {
	if t.controller != nil {
		_ = t.controller.Terminate() // The cluster goes next, so how it ends does not matter.
		t.controller.Close()
	}
	t.cluster.Close()
}
