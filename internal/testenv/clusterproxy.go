package testenv

import (
	"context"
	"io"
	"net"
	"sync"
)

// A ClusterProxy is a path to the API server that can be cut.
type ClusterProxy struct {
	// Kubeconfig is the cluster's, but leads through the proxy.
	Kubeconfig string

	listener net.Listener
	target   Address

	mu   sync.Mutex
	link context.Context // Every connection ends with the link it came in on.
	cut  context.CancelFunc
}

// StartProxy starts a TCP proxy in front of the API server.
func (c *Cluster) StartProxy() (*ClusterProxy, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	p := &ClusterProxy{listener: listener, target: c.address}
	p.Restore()
	if p.Kubeconfig, err = c.writeKubeconfig(controllerUser, addressOf(listener)); err != nil {
		p.Close()
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forward(conn)
		}
	}()
	return p, nil
}

func (p *ClusterProxy) forward(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	link := p.link
	p.mu.Unlock()
	server, err := new(net.Dialer).DialContext(link, "tcp", p.target.String())
	if err != nil {
		return
	}
	defer server.Close()
	ctx, hangUp := context.WithCancel(link)
	defer hangUp()
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(linkWriter{link, to}, from)
		hangUp()
	}
	go pipe(server, client)
	go pipe(client, server)
	<-ctx.Done()
}

// A linkWriter lets nothing through once Cut has returned, although the
// connection is closed only a moment later.
type linkWriter struct {
	link context.Context
	to   io.Writer
}

func (w linkWriter) Write(data []byte) (int, error) {
	if err := w.link.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}

// Cut drops every connection, and each new one until Restore.
func (p *ClusterProxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// Restore lets connections through again.
func (p *ClusterProxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.link == nil || p.link.Err() != nil {
		p.link, p.cut = context.WithCancel(context.Background())
	}
}

// Close stops the proxy.
func (p *ClusterProxy) Close() {
	_ = p.listener.Close()
	p.Cut()
}
