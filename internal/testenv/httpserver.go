package testenv

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A Call is an HTTP request with its reply.
type Call struct {
	Time   time.Time
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte

	// Status is zero until the call has a reply.
	Status      int
	ReplyHeader http.Header
	Reply       []byte
}

// A Match selects calls. Nil selects all.
type Match func(*Call) bool

// Method matches the calls with an HTTP method.
func Method(method string) Match {
	return func(c *Call) bool { return c.Method == method }
}

// A Stage is a point on a call's way.
type Stage int

const (
	// Before is before the backend sees the call. A hook that sets the status
	// here answers in the backend's place.
	Before Stage = iota
	// After is after the backend has done the work, before the client hears of it.
	After
)

type hook struct {
	stage Stage
	match Match
	run   func(*Call)
}

// An HTTPServer records the calls to a backend, and lets hooks disturb them.
type HTTPServer struct {
	URL string

	backend http.Handler
	server  *http.Server
	closed  chan struct{}

	mu    sync.Mutex
	hooks []*hook
	calls []*Call
}

// StartHTTPProxy starts an [HTTPServer] in front of the server at a URL.
func StartHTTPProxy(backend string) (*HTTPServer, error) {
	target, err := url.Parse(backend)
	if err != nil {
		return nil, err
	}
	return startHTTPServer(forwardTo(target))
}

func forwardTo(target *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 100},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding") // Hooks see replies as plain text.
		},
	}
}

func startHTTPServer(backend http.Handler) (*HTTPServer, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	s := &HTTPServer{URL: addressOf(listener).url(), backend: backend, closed: make(chan struct{})}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: patience}
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

func (s *HTTPServer) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method == http.MethodConnect {
		http.Error(w, "the call is incomplete, or meant for another host", http.StatusBadRequest)
		return
	}
	call := &Call{Time: time.Now(), Method: r.Method, URL: r.URL, Header: r.Header, Body: body, ReplyHeader: http.Header{}}
	record := &Call{Time: call.Time, Method: r.Method, URL: new(*r.URL), Header: r.Header.Clone(), Body: bytes.Clone(body)}
	s.mu.Lock()
	s.calls = append(s.calls, record)
	s.mu.Unlock()

	s.runHooks(Before, call)
	if call.Status == 0 {
		// Like a real backend, this one finishes its work if the client dies.
		forward := r.WithContext(context.Background())
		forward.Body, forward.ContentLength = io.NopCloser(bytes.NewReader(call.Body)), int64(len(call.Body))
		reply := httptest.NewRecorder()
		s.backend.ServeHTTP(reply, forward)
		call.Status, call.ReplyHeader, call.Reply = reply.Code, reply.Header(), reply.Body.Bytes()
		s.runHooks(After, call)
	}

	s.mu.Lock()
	record.Status, record.ReplyHeader, record.Reply = call.Status, call.ReplyHeader, call.Reply
	s.mu.Unlock()
	maps.Copy(w.Header(), call.ReplyHeader)
	if r.Method != http.MethodHead {
		w.Header().Set("Content-Length", strconv.Itoa(len(call.Reply)))
	}
	w.WriteHeader(call.Status)
	_, _ = w.Write(call.Reply)
}

func (s *HTTPServer) runHooks(stage Stage, call *Call) {
	s.mu.Lock()
	hooks := slices.Clone(s.hooks)
	s.mu.Unlock()
	for _, h := range hooks {
		if h.stage == stage && (h.match == nil || h.match(call)) {
			h.run(call)
		}
	}
}

// Calls returns the matching calls as they arrived, also those not yet answered.
func (s *HTTPServer) Calls(match Match) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	var calls []Call
	for _, call := range s.calls {
		if match == nil || match(call) {
			calls = append(calls, *call)
		}
	}
	return calls
}

// Count returns the number of matching calls.
func (s *HTTPServer) Count(match Match) int { return len(s.Calls(match)) }

// Forget drops the calls recorded so far.
func (s *HTTPServer) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = nil
}

// Hook runs a function on each matching call, until remove is called. The
// function may sleep or change the call, and runs on several calls at once.
func (s *HTTPServer) Hook(stage Stage, match Match, run func(*Call)) (remove func()) {
	added := &hook{stage, match, run}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = append(s.hooks, added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.hooks = slices.DeleteFunc(s.hooks, func(h *hook) bool { return h == added })
	}
}

// Fail answers each matching call with the given reply, until remove is called.
func (s *HTTPServer) Fail(stage Stage, match Match, status int, reply string) (remove func()) {
	return s.Hook(stage, match, func(c *Call) {
		c.Status, c.ReplyHeader, c.Reply = status, http.Header{}, []byte(reply)
	})
}

// Hold keeps matching calls waiting until release is called. Held is closed
// when the first one waits.
func (s *HTTPServer) Hold(stage Stage, match Match) (held <-chan struct{}, release func()) {
	first, released := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(first) })
	remove := s.Hook(stage, match, func(*Call) {
		announce()
		select {
		case <-released:
		case <-s.closed:
		}
	})
	return first, sync.OnceFunc(func() {
		remove()
		close(released)
	})
}

// Close stops the server and lets go of held calls. Call it once.
func (s *HTTPServer) Close() {
	_ = s.server.Close()
	close(s.closed)
}
