package testenv_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func TestDescendantsDieWithTheTest(t *testing.T) {
	if os.Getenv("RAMJET_TEST_VICTIM") != "" {
		cmd := exec.Command("sh", "-c", "sleep 600 & echo started; wait")
		cmd.Stdout = os.Stdout
		t.Fatal(testenv.NewProcess(t, cmd).Wait())
	}
	// Every descendant holds the pipe open, so it ends when the last one dies.
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout = append(os.Environ(), "RAMJET_TEST_VICTIM=1"), writer
	victim := testenv.NewProcess(t, cmd)
	if _, err := io.ReadFull(reader, make([]byte, len("started\n"))); errors.Join(err, writer.Close()) != nil {
		t.Fatal(err)
	}
	victim.Kill()
	if rest := testenv.Must(io.ReadAll(reader))(t); len(rest) > 0 {
		t.Errorf("the victim printed %q", rest)
	}
}

func TestUsageCountsChildren(t *testing.T) {
	process := testenv.NewProcess(t, exec.Command("sh", "-c", `(i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done); sleep 600 & echo done; wait`))
	if err := process.UntilOutput("done"); err != nil {
		t.Fatal(err)
	}
	if usage := testenv.Must(process.Usage())(t); usage.CPU == 0 || usage.Memory == 0 || len(usage.PIDs) != 2 {
		t.Errorf("usage is %+v, want CPU, memory and two processes", usage)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	_, missing := testenv.ProviderVersion("random", "0.0.0")
	_, failed := testenv.Run(exec.Command("sh", "-c", "echo $((6*7)) >&2; exit 3"))
	ended := testenv.NewProcess(t, exec.Command("sh", "-c", "exit 4")).UntilOutput("never")
	for want, err := range map[string]error{"make parts": missing, "exit status 3\n42": failed, "exit status 4": ended} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error is %q, want %q in it", fmt.Sprint(err), want)
		}
	}
}
