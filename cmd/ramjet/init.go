package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/generator"
)

func initCommand() *cobra.Command {
	var source sourceFlags
	var project projectFlags
	var group string
	cmd := &cobra.Command{
		Use:     "init DIR (--provider SOURCE[@VERSION] | --binary FILE | --schema FILE)",
		Short:   "Start a Crossplane provider for a Terraform provider",
		Long:    "Init writes ramjet.yaml and the scaffolding of a repository into DIR. It keeps files that are already there.",
		Example: "  ramjet init provider-aws --provider hashicorp/aws\n  ramjet init provider-random --binary ./terraform-provider-random_v3.9.0",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, done, err := project.options(cmd, args)
			if err != nil {
				return err
			}
			defer done()
			p, err := source.provider(opts.Dir, generator.Provider{})
			if err != nil {
				return err
			}
			if p == (generator.Provider{Mirror: p.Mirror}) {
				return errors.New("say which Terraform provider: ramjet " + cmd.Use)
			}
			up, err := generator.Init(cmd.Context(), opts, p, group)
			if err != nil {
				return err
			}
			done()
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Started %s for %s, which has %s.\nNext: ramjet generate %[1]s\n",
				opts.Dir, strings.TrimSpace(up.Provider.Name+" "+up.Provider.Version), count(len(up.Schema.Resources), "resource type"))
			return err
		},
	}
	source.register(cmd)
	project.register(cmd)
	cmd.Flags().StringVar(&group, "group", "", "the `ROOT` of the API groups (default NAME.crossplane.io)")
	return cmd
}
