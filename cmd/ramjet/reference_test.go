package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

//go:generate go test -vet=off -run TestReference -update

const referenceFile = "../../docs/cli.md"

var update = flag.Bool("update", false, "rewrite "+referenceFile)

const referenceHead = `<!-- Generated from the commands' help by make generate. DO NOT EDIT. -->
# Commands

DIR is a project's folder, by default the current one. Results go to standard output, progress and errors to standard error.

| Exit code | Means |
|---|---|
| 0 | Success |
| 1 | An error |
| 2 | ` + "`plan`" + ` found changes |
| 3 | Breaking changes that ramjet.yaml does not settle |
`

func describe(page *strings.Builder, cmd *cobra.Command) {
	if cmd.Runnable() {
		about := cmd.Short + "."
		if cmd.Long != "" {
			about = cmd.Long
		}
		fmt.Fprintf(page, "\n## %s\n\n```text\n%s\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), about)
		for _, part := range []string{cmd.Example, cmd.LocalFlags().FlagUsagesWrapped(120), cmd.InheritedFlags().FlagUsagesWrapped(120)} {
			if part != "" {
				fmt.Fprintf(page, "\n%s\n", strings.TrimRight(part, "\n"))
			}
		}
		page.WriteString("```\n")
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			describe(page, sub)
		}
	}
}

func TestReference(t *testing.T) {
	cobra.EnableCommandSorting = false
	var page strings.Builder
	page.WriteString(referenceHead)
	describe(&page, rootCommand())
	page.WriteString("\n## ramjet completion\n\nPrints a completion script for `bash`, `zsh`, `fish` or `powershell`; `ramjet completion SHELL --help` says how to install it.\n")
	if *update {
		if err := os.WriteFile(referenceFile, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	written, err := os.ReadFile(referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(written), page.String()); diff != "" {
		t.Errorf("%s is stale; run make generate:\n%s", referenceFile, diff)
	}
}
