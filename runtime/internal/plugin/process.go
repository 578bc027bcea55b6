package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

const (
	startTimeout = time.Minute
	// exitTimeout is how long a plugin may take to leave before it is killed.
	exitTimeout = 2 * time.Second
	// flowWindow is fixed, which spares gRPC a bandwidth probe after each call.
	flowWindow = 1 << 20
)

// protocol5Names lists the RPCs that protocol 5 names differently.
var protocol5Names = map[Method]Method{
	GetSchema:          "GetSchema",
	ValidateProvider:   "PrepareProviderConfig",
	ConfigureProvider:  "Configure",
	StopProvider:       "Stop",
	ValidateResource:   "ValidateResourceTypeConfig",
	ValidateDataSource: "ValidateDataSourceConfig",
}

// A Binary is a provider's executable.
type Binary struct {
	Path string
	// Name is the provider's short name, which selects its logging variable.
	Name string
	// Log gets the plugin SDK's messages at V(1), without any values.
	Log logr.Logger
	// RawLog, if set, gets everything that the plugin logs, secrets included.
	RawLog io.Writer
}

// A process is a running plugin.
type process struct {
	client  *goplugin.Client
	conn    *grpc.ClientConn
	cmd     *exec.Cmd
	service string
	output  *output
	scratch string
	// closed releases the thread that started the plugin.
	closed chan struct{}
}

// Launch is a [Launcher].
func (b Binary) Launch(ctx context.Context, isolated bool) (Conn, error) {
	path, err := b.executable()
	if err != nil {
		return nil, err
	}
	scratch, err := makeScratch()
	if err != nil {
		return nil, fmt.Errorf("the plugin needs a writable temporary folder: %w", err)
	}
	p := &process{scratch: scratch, output: &output{log: b.Log.V(1), raw: b.RawLog}, closed: make(chan struct{})}
	// The plugin outlives ctx, which can only abort its start.
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, abort)()
	p.cmd = exec.CommandContext(life, path)
	p.cmd.Cancel = func() error { killGroup(p.cmd.Process); return nil }
	p.cmd.Env = b.environment(scratch, isolated)
	if isolated {
		p.cmd.Dir = scratch
	}
	tieToParent(p.cmd)

	plugins := goplugin.PluginSet{"provider": connPlugin{}}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: goplugin.HandshakeConfig{
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Cmd:              p.cmd,
		SkipHostEnv:      true,
		AutoMTLS:         true,
		StartTimeout:     startTimeout,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off, Output: io.Discard}),
		Stderr:           p.output,
		GRPCDialOptions:  []grpc.DialOption{grpc.WithStaticStreamWindowSize(flowWindow), grpc.WithStaticConnWindowSize(flowWindow)},
	})

	started := make(chan error, 1)
	go func() {
		// Linux kills the child when the thread that forked it ends, so that thread is kept.
		runtime.LockOSThread()
		// It is never unlocked, so that a sandboxed thread ends with this goroutine.
		if isolated {
			if err := b.sandbox(path, scratch); err != nil {
				started <- err
				return
			}
		}
		started <- p.connect()
		<-p.closed
	}()
	if err = <-started; ctx.Err() != nil {
		p.Close()
		return nil, context.Cause(ctx)
	}
	if err != nil {
		p.Close()
		cause, _, _ := strings.Cut(err.Error(), "\n")
		if strings.HasPrefix(cause, "Unrecognized remote plugin message") {
			cause = "it did not answer the plugin handshake"
		}
		return nil, fmt.Errorf("%s is not a working Terraform provider for protocol 5 or 6 on %s/%s: %s%s",
			b.Path, runtime.GOOS, runtime.GOARCH, cause, p.output.crash())
	}
	return p, nil
}

// sandbox confines what the calling thread starts, where the kernel can.
func (b Binary) sandbox(path, scratch string) error {
	if !canSandbox() {
		b.Log.Info("The kernel offers no Landlock, so only the rules about fields keep a tenant's plugin from the controller's files")
		return nil
	}
	if err := sandboxThread(path, scratch); err != nil {
		return fmt.Errorf("cannot put it in a sandbox: %w", err)
	}
	return nil
}

func (b Binary) executable() (string, error) {
	info, err := os.Stat(b.Path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("the provider binary %s does not exist", b.Path)
	case err != nil:
		return "", fmt.Errorf("cannot use the provider binary: %w", err)
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder, not a provider binary", b.Path)
	case runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		return "", fmt.Errorf("the provider binary %s is not executable", b.Path)
	}
	return filepath.Abs(b.Path)
}

func makeScratch() (string, error) {
	if err := os.MkdirAll(os.TempDir(), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp("", "rj")
}

func (p *process) connect() error {
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	client, ok := protocol.(*goplugin.GRPCClient)
	if !ok {
		return errors.New("it does not speak gRPC")
	}
	p.conn = client.Conn
	p.service = fmt.Sprintf("/tfplugin%d.Provider/", p.client.NegotiatedVersion())
	return nil
}

func (p *process) Call(ctx context.Context, method Method, req, resp proto.Message) error {
	if old, ok := protocol5Names[method]; ok && p.service == "/tfplugin5.Provider/" {
		method = old
	}
	if p.client.Exited() {
		return &LostError{Err: fmt.Errorf("the provider plugin stopped%s", p.output.crash()), Unsent: true}
	}
	if err := p.conn.Invoke(ctx, p.service+string(method), req, resp); err != nil {
		return p.explain(ctx, err)
	}
	return nil
}

func (p *process) List(ctx context.Context, req *wire.ListResource_Request, each func(*wire.ListResource_Event) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := p.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, p.service+"ListResource")
	if err == nil {
		err = errors.Join(stream.SendMsg(req), stream.CloseSend())
	}
	for err == nil {
		var event wire.ListResource_Event
		if err = stream.RecvMsg(&event); err == nil {
			if err := each(&event); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return p.explain(ctx, err)
}

func (p *process) explain(ctx context.Context, err error) error {
	s := status.Convert(err)
	switch {
	case s.Code() == codes.Unimplemented:
		return ErrUnsupported
	case ctx.Err() != nil:
		return &LostError{Err: fmt.Errorf("the provider did not answer: %w", context.Cause(ctx))}
	case s.Code() == codes.DeadlineExceeded:
		return &LostError{Err: errors.New("the provider did not answer in time")}
	case s.Code() == codes.Unavailable || s.Code() == codes.Canceled:
		// Its last words arrive on another pipe.
		for deadline := time.Now().Add(200 * time.Millisecond); !p.client.Exited() && time.Now().Before(deadline); {
			time.Sleep(5 * time.Millisecond)
		}
		return &LostError{Err: fmt.Errorf("the provider plugin stopped%s", p.output.crash())}
	default:
		return &LostError{Err: fmt.Errorf("the provider failed: %s", s.Message())}
	}
}

func (p *process) Ping(ctx context.Context) error {
	_, err := grpc_health_v1.NewHealthClient(p.conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: goplugin.GRPCServiceName})
	if status.Code(err) == codes.Unimplemented {
		return nil
	}
	return err
}

func (p *process) Memory() int64 { return privateMemory(p.cmd.Process.Pid) }

func (p *process) Close() {
	if p.cmd.Process != nil {
		// go-plugin would wait forever for a frozen plugin to acknowledge.
		force := time.AfterFunc(exitTimeout, func() { killGroup(p.cmd.Process) })
		defer force.Stop()
	}
	p.client.Kill()
	close(p.closed)
	_ = os.RemoveAll(p.scratch)
}

// connPlugin satisfies go-plugin, which wants a typed client that Ramjet has no use for.
type connPlugin struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (connPlugin) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error { return errors.ErrUnsupported }

func (connPlugin) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
