package generate

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

type report struct {
	From, To  string
	Unsettled int
	Changes   []struct{ Class, Group, Kind, Field string }
	Settle    []struct{ Way, Config string }
}

func copyProject(t *testing.T, dir string) string {
	t.Helper()
	to := t.TempDir()
	must(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

func TestUpgradeToTheSameRelease(t *testing.T) {
	dir := newProject(t, "random")
	before := snapshot(t, dir)
	for _, flags := range [][]string{nil, {"--binary", binary(t, "random")}} {
		got := exits(t, 0, append([]string{"upgrade", dir}, flags...)...).Stdout
		if got != "random 3.9.0: no change to the API\n" || !maps.Equal(before, snapshot(t, dir)) {
			t.Errorf("with the flags %q it printed %q, or changed a file", flags, got)
		}
	}
}

// TestBumps holds the report against a comparison of the two sets of CRDs, which knows nothing of the generator.
func TestBumps(t *testing.T) {
	// Going back to an old release is a small bump with many breaks.
	bumps := [][2]string{{"random@3.1.0", "random@3.9.0"}, {"random@3.9.0", "random@3.1.0"}}
	if testenv.FullSize() {
		bumps = append(bumps, [2]string{"aws@5.100.0", "aws@6.46.0"}, [2]string{"google@6.49.2", "google@7.33.0"})
	}
	for _, bump := range bumps {
		t.Run(bump[0], func(t *testing.T) {
			old := newProject(t, bump[0])
			dir, next := copyProject(t, old), binary(t, bump[1])
			result, _ := testenv.Run(exec.Command(testenv.Must(testenv.Ramjet())(t), "upgrade", dir, "--binary", next, "--dry-run", "--output", "json"))
			var r report
			must(t, json.Unmarshal([]byte(result.Stdout), &r))
			if !strings.HasSuffix(bump[0], "@"+r.From) || !strings.HasSuffix(bump[1], "@"+r.To) || result.ExitCode != 3*min(r.Unsettled, 1) {
				t.Errorf("the report is from %s to %s with %d breaks, and the exit code %d", r.From, r.To, r.Unsettled, result.ExitCode)
			}
			if r.Unsettled > 0 {
				if got := exits(t, 3, "upgrade", dir, "--binary", next, "--output", "markdown").Stdout; !strings.Contains(got, "### Breaking") {
					t.Errorf("the Markdown is %.200q", got)
				}
			}
			if !maps.Equal(snapshot(t, old), snapshot(t, dir)) {
				t.Fatal("a dry run or a refused upgrade changed a file")
			}
			for _, s := range r.Settle {
				if s.Way == "accept" {
					configure(t, dir, s.Config)
				}
			}
			exits(t, 0, "upgrade", dir, "--binary", next)
			exits(t, 0, "generate", dir, "--check")
			checkNoBreakIsMissed(t, old, dir, r)
		})
	}
}

func checkNoBreakIsMissed(t *testing.T, oldDir, newDir string, r report) {
	reported := map[string][]string{}
	for _, c := range r.Changes {
		if c.Class == "breaking" {
			reported[c.Kind+"."+c.Group] = append(reported[c.Kind+"."+c.Group], fieldOf(c.Field))
		}
	}
	found := 0
	for _, file := range testenv.Must(filepath.Glob(filepath.Join(oldDir, "package/crds/*")))(t) {
		newFile := filepath.Join(newDir, "package/crds", filepath.Base(file))
		data, err := os.ReadFile(newFile)
		// The namespaced kinds have the same fields, and the report names the others.
		if strings.Contains(filepath.Base(file), ".m.") || string(data) == read(t, file) {
			continue
		}
		old, breaks := readCRD(t, file), []string{""}
		if err == nil {
			breaks = compareCRDs(old, readCRD(t, newFile))
		}
		found += len(breaks)
		kind := old.Spec.Names.Kind + "." + old.Spec.Group
		for _, path := range breaks {
			field := fieldOf(path)
			if !slices.ContainsFunc(reported[kind], func(f string) bool { return f == field || f != "" && strings.HasPrefix(field, f+".") }) {
				t.Errorf("the report misses %s of %s", path, kind)
			}
		}
	}
	if (found == 0) != (r.Unsettled == 0) {
		t.Errorf("the CRDs have %d breaks and the report %d", found, r.Unsettled)
	}
	t.Logf("the report has %d breaks among %d changes; the CRDs differ by %d, counting spec and status apart", r.Unsettled, len(r.Changes), found)
}

// fieldOf reduces a path in spec or status to the Terraform field that it belongs to.
func fieldOf(path string) string {
	steps := slices.DeleteFunc(strings.Split(path, "."), func(step string) bool { return step == "*" })
	steps = steps[min(2, len(steps)):]
	for i := range steps {
		for _, suffix := range []string{"SecretRef", "Refs", "Ref", "Selector"} {
			steps[i] = strings.TrimSuffix(steps[i], suffix)
		}
	}
	return strings.Join(steps, ".")
}

// compareCRDs returns the paths at which an object of the old CRD may be refused or lose a value.
func compareCRDs(oldCRD, newCRD *extv1.CustomResourceDefinition) (breaks []string) {
	if !reflect.DeepEqual(oldCRD.Spec.Names, newCRD.Spec.Names) || oldCRD.Spec.Versions[0].Name != newCRD.Spec.Versions[0].Name {
		return []string{""}
	}
	old, next := flatten(oldCRD), flatten(newCRD)
	parent := func(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }
	tighter := func(was, now *int64, sign int64) bool { return now != nil && (was == nil || sign**now > sign**was) }
	for path, was := range old {
		switch now, around := next[path], next[parent(path)]; {
		case now == nil:
			if around != nil && around.XPreserveUnknownFields == nil {
				breaks = append(breaks, path)
			}
		case now.Type != was.Type && now.Type != "", tighter(was.MinItems, now.MinItems, 1), tighter(was.MaxItems, now.MaxItems, -1),
			now.XListType != nil && was.XListType == nil && strings.HasPrefix(path, "spec."):
			breaks = append(breaks, path)
		}
	}
	// Only some nested fields have a rule, so a new one there need not be a new demand.
	for _, rule := range next["spec"].XValidations {
		path, isRequired := strings.CutSuffix(rule.Message, " is a required parameter")
		had := slices.ContainsFunc(old["spec"].XValidations, func(r extv1.ValidationRule) bool { return r.Message == rule.Message })
		path = strings.ReplaceAll(path, "[*]", ".*")
		if isRequired && !had && (parent(path) == "spec.forProvider" || old[path] == nil && old[parent(path)] != nil && old[parent(path)].XPreserveUnknownFields == nil) {
			breaks = append(breaks, path)
		}
	}
	return breaks
}

// TestInterruptedUpgrade signals the command at times spread over its run.
func TestInterruptedUpgrade(t *testing.T) {
	old, next := newProject(t, "random@3.1.0"), binary(t, "random")
	configure(t, old, `accept: "*"`)
	upgraded := copyProject(t, old)
	took := exits(t, 0, "upgrade", upgraded, "--binary", next).Wall
	before, after := snapshot(t, old), snapshot(t, upgraded)
	const steps = 8
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		for step := range steps {
			dir := copyProject(t, old)
			cmd := exec.Command(testenv.Must(testenv.Ramjet())(t), "upgrade", dir, "--binary", next)
			must(t, cmd.Start())
			time.Sleep(took * time.Duration(steps+step) / (2 * steps))
			_ = cmd.Process.Signal(signal) // It may have finished.
			_ = cmd.Wait()
			if signal == syscall.SIGKILL {
				exits(t, 0, "generate", dir, "--check")
			}
			if got := snapshot(t, dir); !maps.Equal(got, before) && !maps.Equal(got, after) {
				t.Errorf("%v at step %d leaves neither the old project nor the new one", signal, step)
			}
		}
	}
}
