package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"time"
)

const (
	maxDocumentSize = 32 << 20
	maxRedirects    = 10
	attempts        = 3
)

var (
	errNotFound = errors.New("not found")
	errStalled  = errors.New("the server stopped sending")
)

// web makes the requests to registries and mirrors.
type web struct {
	client *http.Client
	tokens func() (*tokens, error)
	// patience is how long a server may stay silent, and backoff the first wait before a retry.
	patience, backoff time.Duration
}

// A resource is a URL, and the host whose token goes with it, if any.
type resource struct {
	url       *url.URL
	tokenHost string
}

// String leaves out the query, which is often a signature.
func (r resource) String() string {
	return (&url.URL{Scheme: r.url.Scheme, Host: r.url.Host, Path: r.url.Path}).String()
}

func (r resource) join(parts ...string) resource {
	return resource{url: r.url.JoinPath(parts...), tokenHost: r.tokenHost}
}

// follow resolves a link in the document at r. The token stays with r's host.
func (r resource) follow(link string) (resource, error) {
	u, err := r.url.Parse(link)
	if err != nil || link == "" {
		return resource{}, fmt.Errorf("%s has a missing or malformed link", r)
	}
	if u.Host != r.url.Host {
		return resource{url: u}, nil
	}
	return resource{url: u, tokenHost: r.tokenHost}, nil
}

func newWeb(transport http.RoundTripper) *web {
	return &web{
		client: &http.Client{Transport: transport, CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if len(via) >= maxRedirects {
				return errors.New("too many redirects")
			}
			// net/http would pass the token on to other ports and to subdomains.
			if req.URL.Host != via[0].URL.Host {
				req.Header.Del("Authorization")
			}
			return checkScheme(req.URL)
		}},
		tokens:   sync.OnceValues(loadTokens),
		patience: time.Minute,
		backoff:  250 * time.Millisecond,
	}
}

func checkScheme(u *url.URL) error {
	if u.Scheme == "https" || u.Scheme == "http" && isLoopback(u) {
		return nil
	}
	return fmt.Errorf("refusing %s: only https is used, or http on loopback", resource{url: u})
}

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

// A response is a successful answer, whose body fails if the server falls silent.
type response struct {
	// from is where the answer came from, after redirects.
	from  resource
	size  int64
	read  func([]byte) (int, error)
	close func()
}

func (r *response) Read(p []byte) (int, error) { return r.read(p) }

// open asks for r, again if the server is busy.
func (w *web) open(ctx context.Context, r resource) (*response, error) {
	if err := checkScheme(r.url); err != nil {
		return nil, err
	}
	token, err := w.token(ctx, r.tokenHost)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		resp, status, err := w.try(ctx, r, token)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot reach %s: %w", r, err)
		case status == http.StatusOK:
			return resp, nil
		case attempt == attempts || status != http.StatusTooManyRequests && status < http.StatusInternalServerError:
			return nil, statusError(r, status, token)
		}
		select {
		case <-time.After(w.backoff << (attempt - 1)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (w *web) token(ctx context.Context, host string) (string, error) {
	if host == "" {
		return "", nil
	}
	tokens, err := w.tokens()
	if err != nil {
		return "", err
	}
	return tokens.forHost(ctx, host)
}

func (w *web) try(ctx context.Context, r resource, token string) (*response, int, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(w.patience, func() { cancel(errStalled) })
	stop := func() {
		watchdog.Stop()
		cancel(nil)
	}
	req := (&http.Request{Method: http.MethodGet, URL: r.url, Header: http.Header{"User-Agent": {"ramjet"}}}).WithContext(ctx)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := w.client.Do(req)
	if err != nil {
		stop()
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // The wrapper repeats the URL, with its query.
		}
		return nil, 0, err
	}
	finish := func() {
		_ = resp.Body.Close()
		stop()
	}
	if resp.StatusCode != http.StatusOK {
		finish()
		return nil, resp.StatusCode, nil
	}
	from := resource{url: resp.Request.URL}
	if from.url.Host == r.url.Host {
		from.tokenHost = r.tokenHost
	}
	return &response{from: from, size: resp.ContentLength, close: finish, read: func(p []byte) (int, error) {
		watchdog.Reset(w.patience)
		return resp.Body.Read(p)
	}}, resp.StatusCode, nil
}

// A deniedError is an answer of 401 or 403.
type deniedError struct{ error }

func statusError(r resource, status int, token string) error {
	answer := fmt.Sprintf("%s answered %d %s", r, status, http.StatusText(status))
	switch {
	case status == http.StatusNotFound:
		return fmt.Errorf("%w at %s", errNotFound, r)
	case status != http.StatusUnauthorized && status != http.StatusForbidden || r.tokenHost == "":
		return errors.New(answer)
	case token != "":
		return deniedError{fmt.Errorf("%s: the token for %s was refused", answer, r.tokenHost)}
	default:
		return deniedError{fmt.Errorf("%s: %s", answer, tokenHint(r.tokenHost))}
	}
}

// document returns a small file, and where it came from.
func (w *web) document(ctx context.Context, r resource) ([]byte, resource, error) {
	resp, err := w.open(ctx, r)
	if err != nil {
		return nil, r, err
	}
	defer resp.close()
	data, err := io.ReadAll(io.LimitReader(resp, maxDocumentSize+1))
	if err == nil && len(data) > maxDocumentSize {
		err = fmt.Errorf("it is larger than %d MiB", maxDocumentSize>>20)
	}
	if err != nil {
		return nil, r, fmt.Errorf("cannot read %s: %w", r, err)
	}
	return data, resp.from, nil
}

// decode reads a JSON document into v, and returns where it came from.
func (w *web) decode(ctx context.Context, r resource, v any) (resource, error) {
	data, from, err := w.document(ctx, r)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return r, fmt.Errorf("%s is not the JSON that the protocol has there: %w", r, err)
	}
	return from, nil
}

// download streams r to a new file.
func (w *web) download(ctx context.Context, r resource, path string, m *meter) error {
	resp, err := w.open(ctx, r)
	if err != nil {
		return err
	}
	defer resp.close()
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	m.start(resp.size)
	n, err := io.Copy(io.MultiWriter(f, m), io.LimitReader(resp, maxPackageSize+1))
	m.finish()
	switch err = errors.Join(err, f.Close()); {
	case err != nil:
		return fmt.Errorf("the download of %s was interrupted after %s, and nothing was kept: %w", r, megabytes(n), err)
	case n > maxPackageSize:
		return fmt.Errorf("%s is larger than %d GiB", r, maxPackageSize>>30)
	}
	return nil
}
