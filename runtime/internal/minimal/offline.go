package minimal

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
)

const (
	callTimeout = 30 * time.Second
	// maxCrashes bounds the restarts for a provider that cannot plan without its settings.
	maxCrashes = 4
)

var errGivenUp = errors.New("the provider keeps failing without its settings")

// Offline is a provider that is never configured and inherits no credentials, so
// it reaches no backend. It starts on first use, and is not for concurrent use.
type Offline struct {
	Launch plugin.Launcher
	// Err says why the plugin cannot be started.
	Err error

	conn    plugin.Conn
	crashes map[plugin.Method]int
}

// PlansDestroy is false: nothing is ever applied.
func (*Offline) PlansDestroy() bool { return false }

// Call implements [plugin.Caller].
func (o *Offline) Call(ctx context.Context, method plugin.Method, req, resp proto.Message) error {
	if o.crashes[method] >= maxCrashes {
		return errGivenUp
	}
	if o.conn == nil && o.Err == nil {
		if o.conn, o.Err = o.Launch(ctx, true); o.Err == nil {
			_, o.Err = plugin.Greet(ctx, o.conn)
		}
	}
	if o.Err != nil {
		return o.Err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := o.conn.Call(ctx, method, req, resp)
	if _, lost := errors.AsType[*plugin.LostError](err); lost {
		if o.Close(); o.crashes == nil {
			o.crashes = map[plugin.Method]int{}
		}
		o.crashes[method]++
	}
	return err
}

// Close stops the plugin.
func (o *Offline) Close() {
	if o.conn != nil {
		o.conn.Close()
		o.conn = nil
	}
}
