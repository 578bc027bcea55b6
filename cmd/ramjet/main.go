// Command ramjet turns a Terraform provider into a Crossplane provider.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/internal/release"
	"github.com/ramjet-io/ramjet/runtime/ops"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err == nil {
		return
	}
	exit := &exitError{code: 1, err: err}
	if errors.Is(err, ops.ErrChanges) {
		exit = &exitError{code: 2}
	}
	errors.As(err, &exit)
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "ramjet:", exit.err)
	}
	os.Exit(exit.code)
}

// An exitError ends the program with its own code, silently if err is nil.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "ramjet",
		Short:         "Turn any Terraform provider into a Crossplane provider",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(initCommand(), generateCommand(), upgradeCommand(), runCommand())
	root.AddCommand(packageCommand(), versionCommand())
	root.AddCommand(ops.Commands(providerBinary)...)
	root.Version = release.Version()
	completeProjects(root)
	return root
}

// projectDir returns the optional DIR argument.
func projectDir(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
