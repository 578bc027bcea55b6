package main

import (
	"fmt"
	goruntime "runtime"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/release"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print Ramjet's version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "ramjet %s %s %s\n", release.Version(), plugincache.Platform, goruntime.Version())
			return err
		},
	}
}
