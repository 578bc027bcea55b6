package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// completeProjects makes the shell offer folders for every command's DIR argument.
func completeProjects(cmd *cobra.Command) {
	if strings.Contains(cmd.Use, "DIR") && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
	}
	for _, sub := range cmd.Commands() {
		completeProjects(sub)
	}
}

// These fail only for a flag that does not exist, which then has nothing to complete.

func completeFolders(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagDirname(flag)
	}
}

func completeChoices(cmd *cobra.Command, flag string, choices ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
