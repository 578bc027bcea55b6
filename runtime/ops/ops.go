// Package ops provides the commands that work on existing resources: import,
// discover, plan and state. Compiled providers do not link it.
package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// ErrChanges ends a plan that succeeded and is not empty.
var ErrChanges = errors.New("the plan has changes")

// A BinaryFinder returns the plugin of the project in dir. Given is the value of --provider-binary.
type BinaryFinder func(cmd *cobra.Command, dir, given string) (string, error)

// Commands returns the commands.
func Commands(find BinaryFinder) []*cobra.Command {
	return []*cobra.Command{importCommand(find), discoverCommand(find), planCommand(find), stateCommand(find)}
}

// A session has the flags that all the commands share.
type session struct {
	find                                BinaryFinder
	binary, kubeconfig, namespace, home string
}

func newSession(cmd *cobra.Command, find BinaryFinder) *session {
	s, flags := &session{find: find}, cmd.Flags()
	flags.StringVar(&s.binary, "provider-binary", "", "the Terraform provider's plugin `FILE`, in place of the project's")
	flags.StringVarP(&s.namespace, "namespace", "n", "", "the objects' `NAMESPACE`")
	flags.StringVar(&s.home, "provider-namespace", state.DefaultHome, "the controller's `NAMESPACE`, which has the state of cluster-scoped objects")
	return s
}

// newClusterSession is newSession for a command that reads the cluster.
func newClusterSession(cmd *cobra.Command, find BinaryFinder) *session {
	s := newSession(cmd, find)
	cmd.Flags().StringVar(&s.kubeconfig, "kubeconfig", "", "the cluster's `FILE`, in place of KUBECONFIG")
	return s
}

// open loads the projects in dirs, or the one here. The caller closes them.
func (s *session) open(cmd *cobra.Command, dirs []string) (*workspace.Workspace, error) {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	if len(dirs) > 1 && s.binary != "" {
		return nil, errors.New("--provider-binary goes with one project only")
	}
	w := &workspace.Workspace{Namespace: s.namespace, Home: s.home}
	if cmd.Flags().Lookup("kubeconfig") != nil {
		w.Cluster = sync.OnceValues(func() (*kube.Client, error) { return kube.Connect(cmd.Context(), s.kubeconfig) })
		rules := clientcmd.NewDefaultClientConfigLoadingRules()
		rules.ExplicitPath = s.kubeconfig
		// A broken kubeconfig is reported on connecting.
		current, _, _ := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{}).Namespace()
		w.Namespace = cmp.Or(w.Namespace, current)
	}
	w.Namespace = cmp.Or(w.Namespace, "default")
	for _, name := range []string{w.Namespace, w.Home} {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return nil, fmt.Errorf("%q is not the name of a namespace", name)
		}
	}
	var err error
	w.Projects, err = workspace.Open(dirs, func(_ context.Context, dir string) (string, error) { return s.find(cmd, dir, s.binary) })
	return w, err
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// tell prints a line that is no part of the result.
func tell(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
