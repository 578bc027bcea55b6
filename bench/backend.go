package main

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// A backend is where a workload's resources really are. The figures are
// counted there, so that a controller gets no credit for work it skips.
type backend interface {
	// settings are the provider's settings for an account.
	settings(account string) map[string]any
	// forProvider is the spec of a resource.
	forProvider(name string) map[string]any
	// traffic counts the reads of one resource, and the writes, so far.
	traffic() (reads, writes int)
	// resources counts those that exist.
	resources() (int, error)
	Close()
}

// httpTraffic counts the calls to a server.
type httpTraffic struct {
	server        *testenv.HTTPServer
	reads, writes atomic.Int64
}

func countTraffic(server *testenv.HTTPServer, read, write testenv.Match) *httpTraffic {
	t := &httpTraffic{server: server}
	server.Hook(testenv.After, read, func(*testenv.Call) { t.reads.Add(1) })
	server.Hook(testenv.After, write, func(*testenv.Call) { t.writes.Add(1) })
	return t
}

func (t *httpTraffic) traffic() (reads, writes int) {
	t.server.Forget() // Its record of the calls would only grow.
	return int(t.reads.Load()), int(t.writes.Load())
}

type widgetBackend struct {
	*testenv.RESTAPI
	*httpTraffic
}

func startWidgetBackend() (backend, error) {
	api, err := testenv.StartRESTAPI()
	if err != nil {
		return nil, err
	}
	read := testenv.Method(http.MethodGet)
	return widgetBackend{api, countTraffic(api.HTTPServer, read, func(c *testenv.Call) bool { return !read(c) })}, nil
}

func (w widgetBackend) settings(account string) map[string]any {
	return map[string]any{"url": w.URL + testenv.RESTPath, "token": "token-of-" + account}
}

func (widgetBackend) forProvider(name string) map[string]any {
	return map[string]any{"name": name, "size": int64(3), "tags": map[string]any{"team": "platform"}}
}

func (w widgetBackend) resources() (int, error) { return len(w.Objects()), nil }

// A roleBackend reads its traffic from PostgreSQL's log of statements.
type roleBackend struct{ *testenv.Postgres }

func startRoleBackend() (backend, error) {
	postgres, err := testenv.StartPostgres()
	if err != nil {
		return nil, err
	}
	for _, statement := range []string{"alter system set log_statement = 'all'", "select pg_reload_conf()"} {
		if _, err := postgres.Query(statement); err != nil {
			postgres.Close()
			return nil, err
		}
	}
	return roleBackend{postgres}, nil
}

func (r roleBackend) settings(string) map[string]any { return r.Settings() }

func (roleBackend) forProvider(name string) map[string]any {
	return map[string]any{"name": name, "login": true, "connectionLimit": int64(5)}
}

func (r roleBackend) traffic() (reads, writes int) {
	log := r.Process.Output()
	for _, statement := range []string{"CREATE ROLE", "ALTER ROLE", "DROP ROLE"} {
		writes += strings.Count(log, statement)
	}
	return strings.Count(log, "rolconnlimit"), writes // Only the read of a role asks for this column.
}

func (r roleBackend) resources() (int, error) {
	count, err := r.Query("select count(*) from pg_roles where starts_with(rolname, $1)", namePrefix)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count[0])
}

// A groupBackend holds IAM groups on moto, behind a proxy that counts.
type groupBackend struct {
	*httpTraffic

	moto   *testenv.Moto
	groups *atomic.Int64
}

func startGroupBackend() (backend, error) {
	moto, err := testenv.StartMoto()
	if err != nil {
		return nil, err
	}
	proxy, err := testenv.StartHTTPProxy(moto.URL)
	if err != nil {
		moto.Close()
		return nil, err
	}
	g := groupBackend{countTraffic(proxy, testenv.AWSAction("GetGroup"), testenv.AWSWrite), moto, new(atomic.Int64)}
	for action, change := range map[string]int64{"CreateGroup": 1, "DeleteGroup": -1} {
		proxy.Hook(testenv.After, testenv.AWSAction(action), func(c *testenv.Call) {
			if c.Status == http.StatusOK {
				g.groups.Add(change)
			}
		})
	}
	return g, nil
}

func (g groupBackend) settings(account string) map[string]any {
	settings := testenv.AWSSettings(g.server.URL)
	settings["access_key"] = "key-of-" + account
	return settings
}

func (groupBackend) forProvider(name string) map[string]any { return map[string]any{"name": name} }

func (g groupBackend) resources() (int, error) { return int(g.groups.Load()), nil }

func (g groupBackend) Close() {
	g.server.Close()
	g.moto.Close()
}
