package generate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// TestBumpWorkflow runs the scaffolded workflow's script against a local Git remote and a gh that records its call.
func TestBumpWorkflow(t *testing.T) {
	dir, remote, tools := t.TempDir(), t.TempDir(), t.TempDir()
	exits(t, 0, "init", dir, "--provider", "hashicorp/random@3.1.0", "--mirror", testenv.Must(testenv.Mirror())(t))
	exits(t, 0, "generate", dir)
	must(t, os.Symlink(testenv.Must(testenv.Ramjet())(t), filepath.Join(tools, "ramjet")))
	write(t, filepath.Join(tools, "gh"), "#!/bin/bash\necho \"$*\" >>\"$RUNNER_TEMP/requests\"; cat \"${@: -1}\" >>\"$RUNNER_TEMP/requests\"\n")
	shell := func(script string) string {
		t.Helper()
		cmd := exec.Command("bash", "-e", "-c", script)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "PATH="+tools+":"+os.Getenv("PATH"), "RUNNER_TEMP="+tools, "REMOTE="+remote, "GIT_CONFIG_GLOBAL="+os.DevNull)
		return testenv.Must(testenv.Run(cmd))(t).Stdout
	}
	shell(`git init --bare "$REMOTE"; git init -b main; git remote add origin "$REMOTE"
		git add --all; git -c user.name=a -c user.email=a@example.com commit -m start`)

	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	must(t, yaml.Unmarshal([]byte(read(t, dir, ".github/workflows/bump.yaml")), &workflow))
	steps := workflow.Jobs["bump"].Steps
	bump := steps[len(steps)-1].Run

	shell(bump)
	if got := shell(`git -C "$REMOTE" show "$(git branch --show-current):ramjet.yaml"`); !strings.Contains(got, "3.9.0") {
		t.Errorf("the pushed config is:\n%s", got)
	}
	shell(bump)                       // Once merged, there is nothing to do.
	shell("git switch main\n" + bump) // Nor is there while the pull request is open.
	if got := read(t, tools, "requests"); strings.Count(got, "pr create") != 1 || !strings.Contains(got, "## random 3.1.0 to 3.9.0") {
		t.Errorf("gh got:\n%s", got)
	}
}
