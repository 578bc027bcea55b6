package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"

	"github.com/ramjet-io/ramjet/runtime/internal/controller"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
)

// gcPercent is below Go's default, because a controller mostly waits and is limited by its memory.
const gcPercent = 50

// Main runs the provider with the command line's flags, and exits.
func Main(p Provider) {
	name := filepath.Base(os.Args[0])
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	o := Flags(flags)
	err := flags.Parse(os.Args[1:])
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = Run(ctx, p, o)
		stop()
	}
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Run runs the provider's controllers until ctx ends, and then until what they have begun is recorded.
func Run(ctx context.Context, p Provider, o *Options) error {
	if err := o.complete(); err != nil {
		return err
	}
	all, err := p.catalog()
	if err != nil {
		return err
	}
	c := &o.controller
	if c.Catalog, err = o.narrow(all); err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	level := slog.LevelInfo
	if o.debug {
		level = slog.LevelDebug
	}
	c.Log = logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	c.Lease, c.Credentials, c.InProcess = o.lease(), p.settingsHook(), p.InProcess != nil
	c.ProviderConfigs = c.ProviderConfigs && !p.OmitConfigs
	if c.Launch, err = o.launcher(ctx, p.InProcess); err != nil {
		return err
	}
	if c.Client, err = kube.Connect(ctx, o.kubeconfig); err != nil {
		return err
	}
	webhook, err := controller.StartWebhook(ctx, *c, o.CRDs != nil)
	if err != nil {
		return err
	}
	defer webhook.Close()
	if o.CRDs != nil {
		if err := controller.InstallCRDs(ctx, c.Client, c.Catalog, o.CRDs, webhook); err != nil {
			return err
		}
	}
	return controller.Run(ctx, *c)
}

// launcher finds the provider's binary, unless it is linked in, and checks that it is the right one.
func (o *Options) launcher(ctx context.Context, linked InProcess) (launch plugin.Launcher, err error) {
	c := o.controller.Catalog
	binary := plugin.Binary{Path: o.Binary, Name: c.Descriptor.Name, Log: o.controller.Log}
	if o.pluginLog != "" {
		// The file stays open for as long as the process runs.
		if binary.RawLog, err = os.OpenFile(o.pluginLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return nil, fmt.Errorf("--unsafe-plugin-log: %w", err)
		}
	}
	if linked != nil {
		// Providers write request bodies and credentials to the standard logger.
		log.SetOutput(cmp.Or(binary.RawLog, io.Discard))
		return linked.Launch, nil
	}
	if binary.Path == "" {
		if binary.Path, err = c.FindBinary(); err != nil {
			return nil, err
		}
	}
	if kinds := c.Descriptor.Kinds; len(kinds) > 0 {
		if err := binary.Check(ctx, kinds[0].Resource); err != nil {
			return nil, err
		}
	}
	return binary.Launch, nil
}
