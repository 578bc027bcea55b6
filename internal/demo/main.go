// Command demo generates a provider and runs it against a local cluster.
//
//	demo       shows it, and cleans up
//	demo up    shows it, and leaves it running in the background
//	demo down  stops that
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

func main() {
	if err := run(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(command string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch command {
	case "":
		return once(ctx)
	case "up":
		return up(ctx)
	case "down":
		return down()
	case holdCommand:
		return hold(ctx)
	default:
		return fmt.Errorf("unknown command %q: give none, up or down", command)
	}
}

func once(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "ramjet-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return show(ctx, dir, os.Stdout, (*tour).cleanUp)
}
