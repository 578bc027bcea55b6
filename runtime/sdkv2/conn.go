package sdkv2

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/protobuf/proto"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

var (
	errClosed = errors.New("the provider was stopped")
	errExited = errors.New("the provider ended its goroutine without an answer")
)

// A conn is one instance of a linked provider.
type conn struct {
	server server
	// running ends when the provider is told to stop, and open when nobody waits for it any more.
	running, open context.Context
	stop, abandon context.CancelFunc
}

func newConn(p *sdk.Provider) *conn {
	c := &conn{server: server{provider: p, GRPCProviderServer: sdk.NewGRPCProviderServer(p)}}
	c.running, c.stop = context.WithCancel(context.Background())
	c.open, c.abandon = context.WithCancel(context.Background())
	return c
}

func (c *conn) Call(ctx context.Context, method plugin.Method, req, resp proto.Message) error {
	if method == plugin.StopProvider {
		c.interrupt()
		return nil
	}
	// A goroutine cannot be killed, so a change that was given up on might run beside its own retry.
	var impatient <-chan struct{}
	if method != plugin.ApplyChange {
		impatient = ctx.Done()
	}
	if c.open.Err() != nil {
		return &plugin.LostError{Err: errClosed}
	}
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.running, cancel)()

	// An abandoned call must not write to resp, so it fills a message of its own.
	answer, done := resp.ProtoReflect().New().Interface(), make(chan error, 1)
	go func() {
		err := errExited
		defer func() {
			if fault := recover(); fault != nil {
				err = panicked(fault)
			}
			done <- err
		}()
		err = c.server.serve(call, req, answer)
	}()
	var err error
	select {
	case err = <-done:
	case <-impatient:
		err = fmt.Errorf("the provider did not answer: %w", context.Cause(ctx))
	case <-c.open.Done():
		err = errClosed
	}
	switch {
	case errors.Is(err, plugin.ErrUnsupported):
		return err
	case err != nil:
		return &plugin.LostError{Err: err}
	}
	proto.Merge(resp, answer)
	return nil
}

// panicked describes a panic that is being recovered, with the place that raised it.
func panicked(fault any) error {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	frame, more := frames.Next()
	for more && (strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")) {
		frame, more = frames.Next()
	}
	return fmt.Errorf("the provider panicked at %s:%d: %.500v", path.Base(frame.File), frame.Line, fmt.Sprint(fault))
}

func (c *conn) interrupt() {
	c.stop()
	// This ends the context that the provider got when it was configured, and cannot fail.
	_, _ = c.server.StopProvider(context.Background(), &tfprotov5.StopProviderRequest{})
}

func (c *conn) List(context.Context, *wire.ListResource_Request, func(*wire.ListResource_Event) error) error {
	return plugin.ErrUnsupported
}

func (c *conn) Ping(context.Context) error { return nil }

func (c *conn) Memory() int64 { return 0 }

func (c *conn) Close() {
	c.interrupt()
	c.abandon()
}
