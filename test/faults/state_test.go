package faults

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const privateText = "only-the-controller-knows"

// privateID is the id that the local provider gives a file with privateText.
var privateID = fmt.Sprintf("%x", sha1.Sum([]byte(privateText)))

// editedFile returns a tenant's local_file, whose state is edited while the controller is stopped.
func editedFile(t *testing.T, r *rig.Rig, name string, edit func(file, attributes map[string]any)) *rig.Object {
	t.Helper()
	o := r.Create("local_file", name, fmt.Sprintf("forProvider: {content: own, filename: %q}", filepath.Join(t.TempDir(), name))).Ready()
	r.Kill()
	var file map[string]any
	secret := o.State()
	equal(t, "reading the state", json.Unmarshal(secret.Data["state.json"], &file), nil)
	edit(file, file["attributes"].(map[string]any))
	secret.Data["state.json"] = testenv.Must(json.Marshal(file))(t)
	equal(t, "editing the state", r.Cluster.Client.Update(t.Context(), secret), nil)
	return o.Patch(fmt.Sprintf("spec: {"+usesTenantConfig+"}", "own"))
}

func TestEditedStateReachesNoFile(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "local"})
	r.Config(namespaced, "ProviderConfig", "own").Create("{}")
	private := writeFile(t, filepath.Join(t.TempDir(), "private"), privateText)
	for name, edit := range map[string]func(file, attributes map[string]any){
		"attributes": func(_, attributes map[string]any) { attributes["filename"], attributes["id"] = private, privateID },
		"renaming": func(file, attributes map[string]any) {
			attributes["filename"], file["renaming"] = "", map[string]string{"filename": private, "id": privateID}
		},
	} {
		o := editedFile(t, r, name, edit).Delete()
		r.Start()
		awaitFailure(o, "recorded spec.forProvider.filename")
		equal(t, "the file after an edit of "+name, string(testenv.Must(os.ReadFile(private))(t)), privateText)
	}
}

// Lifting the rules stands for a field that they miss.
func TestSandboxKeepsATenantFromFiles(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has Landlock")
	}
	r := rig.New(t, rig.Options{Provider: "local", Config: "resources: {local_file: {fields: {filename: {clusterOnly: false}, source: {clusterOnly: false}}}}"})
	r.Config(namespaced, "ProviderConfig", "own").Create("{}")
	dir := t.TempDir()
	private := writeFile(t, filepath.Join(dir, "private"), privateText)
	create := func(name, parameters string) *rig.Object {
		return r.Create("local_file", name, fmt.Sprintf("{"+usesTenantConfig+", forProvider: {%s}}", "own", parameters))
	}
	create("scratch", "content: own, filename: scratch").Ready()
	if strings.Contains(r.Controller.Output(), "no Landlock") {
		t.Fatal("this test needs a kernel with Landlock")
	}
	awaitFailure(create("reader", fmt.Sprintf("source: %q, filename: copy", private)), "permission denied")
	awaitFailure(create("writer", fmt.Sprintf("content: own, filename: %q", filepath.Join(dir, "new"))), "permission denied")
	o := editedFile(t, r, "remover", func(_, attributes map[string]any) { attributes["filename"], attributes["id"] = private, privateID }).Delete()
	r.Start()
	awaitFailure(o, "permission denied")
	equal(t, "the files", testenv.Must(filepath.Glob(dir+"/*"))(t), []string{private})
}
