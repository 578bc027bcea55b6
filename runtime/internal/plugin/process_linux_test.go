package plugin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func TestNoPluginOutlivesAKilledParent(t *testing.T) {
	const variable = "PLUGIN_PID_FILE"
	if file := os.Getenv(variable); file != "" {
		conn := testenv.Must(binaryOf(t, "random").Launch(t.Context(), false))(t)
		if err := os.WriteFile(file, fmt.Appendln(nil, pidOf(conn)), 0o600); err != nil {
			t.Fatal(err)
		}
		select {}
	}
	file := filepath.Join(t.TempDir(), "pid")
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+file, "TMPDIR="+shortTempDir(t))
	parent := testenv.NewProcess(t, cmd)
	pid := pidIn(t, file)
	if !alive(pid) || privateMemory(pid) == 0 {
		t.Fatal("the plugin is not running")
	}
	parent.Kill()
	awaitExit(t, pid)
}
