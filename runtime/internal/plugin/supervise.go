package plugin

import (
	"context"
	"errors"
	"time"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

const (
	checkInterval = 5 * time.Second
	pingTimeout   = 5 * time.Second
	// maxMissedPings is generous, because killing a plugin that is merely starved of CPU interrupts its operations.
	maxMissedPings = 3
	// checkOnlyIdle is how long a plugin waits for a first resource after its settings were checked.
	checkOnlyIdle = 3 * time.Second
	// A plugin is replaced when it has grown by growthAllowance beyond twice its early size.
	growthAllowance = 128 << 20
	minAge          = time.Minute
)

// run starts, watches and ends one instance.
func (p *Pool) run(in *instance, config Config) {
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		in.end()
		delete(p.running, in)
		p.wakeWaiters()
	}()
	life, end := context.WithCancelCause(context.Background())
	defer end(nil)
	go func() { <-in.stop; end(ErrClosed) }()

	ctx, cancel := context.WithTimeoutCause(life, configureTimeout, errors.New("configuring it took too long"))
	in.conn, in.err = p.launch(ctx, config.Tenant != "")
	if in.err == nil {
		defer in.conn.Close()
		in.capabilities, in.err = configure(ctx, in.conn, config.Settings)
	}
	cancel()
	close(in.ready)
	if in.err != nil {
		select {
		case <-life.Done():
		case <-time.After(p.failureMemory):
		}
		p.kill(in, "it could not be configured")
		return
	}
	p.supervise(life, in)
}

func (p *Pool) supervise(life context.Context, in *instance) {
	ticker := time.NewTicker(p.checkInterval)
	defer ticker.Stop()
	var earlySize int64
	for missed := 0; ; {
		select {
		case <-life.Done():
			return
		case <-ticker.C:
		}
		ctx, cancel := context.WithTimeout(life, p.pingTimeout)
		err := in.conn.Ping(ctx)
		silent := ctx.Err() != nil
		cancel()
		if err != nil {
			if missed++; life.Err() == nil && (!silent || missed >= maxMissedPings) {
				p.log.Info("Replacing a plugin that crashed or hangs")
				p.kill(in, "it does not answer")
			}
			continue
		}
		missed = 0
		size := in.conn.Memory()
		if earlySize == 0 {
			earlySize = size
		}
		p.recycle(in, size > 2*earlySize+growthAllowance)
	}
}

func (p *Pool) recycle(in *instance, grown bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle, age := p.limits.Idle, time.Since(in.started)
	if !in.serving {
		idle = min(idle, checkOnlyIdle)
	}
	switch {
	case len(in.leases) == 0 && time.Since(in.lastUsed) > idle:
		p.retire(in, "it is idle")
	case len(in.leases) > 0 && len(p.running) >= p.limits.Instances:
		// Its successor would have to wait for a long operation to end.
	case age > p.limits.Age:
		p.retire(in, "it is old")
	case grown && age > minAge:
		p.retire(in, "it has grown")
	}
}

// kill ends an instance whatever it is doing.
func (p *Pool) kill(in *instance, why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retire(in, why)
	in.end()
}

// interrupt cancels every call in flight. The provider is of no use afterwards.
func (in *instance) interrupt() {
	if <-in.ready; in.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	// A plugin that ignores this is killed in the end.
	_ = in.conn.Call(ctx, StopProvider, &wire.StopProvider_Request{}, &wire.StopProvider_Response{})
}
