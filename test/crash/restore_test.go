package crash

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

// A loss is what a backup lacks of one object.
type loss struct {
	name                           string
	scope                          schema.Scope
	state, connection, annotations bool
	// stale says that the state is from before a replacement.
	stale bool
}

var losses = []loss{
	{name: "whole"},
	{name: "cluster", scope: schema.Cluster},
	{name: "git", annotations: true, connection: true},
	{name: "stateless", state: true},
	{name: "rebuilt", scope: schema.Cluster, state: true},
	{name: "alone", state: true, connection: true},
	{name: "stale", stale: true},
}

// A migrant is an object that moves to the new cluster, with what it had in the old.
type migrant struct {
	loss
	object *rig.Object
	before rig.Snapshot
	found  map[string]string
	secret string
	saved  *corev1.Secret
}

// A move is one subject's part in a restore.
type move struct {
	*subject
	t        *testing.T
	rig      *rig.Rig
	migrants []*migrant
}

// TestRestoreIntoANewCluster runs the commands of docs/backup.md. No other test
// uses the rig's own cluster, so the backup holds only these objects.
func TestRestoreIntoANewCluster(t *testing.T) {
	t.Parallel()
	subjects := []*subject{restObject(t), randomPassword(t), vaultMount(t), vaultSecretID(t)}
	if full {
		subjects = append(subjects, awsVPC(t), awsRole(t), awsAccessKey(t))
	}
	var moves []*move
	for _, s := range subjects {
		m := &move{subject: s, t: t, rig: rig.New(t, s.options)}
		m.populate()
		moves = append(moves, m)
	}

	page := testenv.Must(os.ReadFile(filepath.Join(testenv.Must(testenv.Root())(t), "docs", "backup.md")))(t)
	scripts := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1)
	dir, kubectl := t.TempDir(), testenv.Must(testenv.Part("kubectl"))(t)
	follow := func(cluster *testenv.Cluster, script []byte) {
		cmd := cluster.Command("bash", "-e", "-o", "pipefail", "-c", string(script))
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "HOME="+dir, "PATH="+filepath.Dir(kubectl)+":"+os.Getenv("PATH"))
		testenv.Must(testenv.Run(cmd))(t)
	}
	follow(moves[0].rig.Cluster, scripts[0][1])

	cluster := collectingCluster(t)
	for _, m := range moves {
		m.rig.MoveTo(cluster)
		for _, scope := range schema.Scopes() {
			m.rig.Object(scope, m.resource, "")
		}
		if m.proxy != nil {
			m.proxy.Forget()
		}
		m.rig.Start()
	}
	follow(cluster, scripts[1][1])
	for _, m := range moves {
		m.verify()
	}
}

// populate makes the objects in the old cluster, ends its controller, and takes away what the backup is to lack.
func (m *move) populate() {
	for _, l := range losses {
		if l.stale && (!m.replaces || m.proxy == nil) {
			continue
		}
		name := m.rig.Namespace + "-" + l.name
		if m.prepare != nil {
			m.prepare(name)
		}
		spec := m.manifest(name, "v1")
		if l.scope == schema.Cluster {
			spec = strings.Replace(spec, "writeConnectionSecretToRef: {", "writeConnectionSecretToRef: {namespace: "+m.rig.Namespace+", ", 1)
		}
		m.migrants = append(m.migrants, &migrant{loss: l, object: m.rig.Object(l.scope, m.resource, name).Create(spec)})
	}
	for _, g := range m.migrants {
		name := g.object.Name
		if g.saved = g.object.Ready().State(); g.stale {
			g.object.Patch("spec: " + m.manifest(name, "v2")).Ready()
		}
		g.before, g.found, g.secret = g.object.Get(), m.found(name), m.rig.Secret(name)[m.secret]
	}
	m.rig.Kill()
	client, ctx := m.rig.Cluster.Client, m.t.Context()
	for _, g := range m.migrants {
		var err error
		switch {
		case g.state:
			g.object.LoseState()
		case g.annotations:
			g.object.Patch("metadata: {annotations: null, finalizers: null}")
		case g.stale:
			secret := g.object.State()
			secret.Data = g.saved.Data
			err = client.Update(ctx, secret)
		}
		if g.connection {
			err = client.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: m.rig.Namespace, Name: g.object.Name}})
		}
		if err != nil {
			m.t.Fatal(err)
		}
	}
}

func (m *move) verify() {
	for _, g := range m.migrants {
		name := g.object.Name
		if g.state && g.connection && m.secret != "" {
			g.object.AwaitCondition(xpv2.TypeSynced, "StateLost", "Restore")
			g.saved.ResourceVersion = ""
			if err := m.rig.Cluster.Client.Create(m.t.Context(), g.saved); err != nil {
				m.t.Fatal(err)
			}
		}
		after := g.object.Ready().Poll()
		if after.GetUID() == g.before.GetUID() || !after.IsReady() || after.ExternalName() != g.before.ExternalName() || after.Field("spec") != g.before.Field("spec") {
			m.t.Errorf("%s was\n%s\nand is now\n%s", name, g.before, after)
		}
		if found := m.found(name); !maps.Equal(found, g.found) {
			m.t.Errorf("%s %s: the backend had %v, and now has %v", m.resource, name, g.found, found)
		}
		if m.secret != "" && (g.secret == "" || m.rig.Secret(name)[m.secret] != g.secret) {
			m.t.Errorf("%s %s: the secret has changed", m.resource, name)
		}
	}
	for _, c := range m.calls(writes, destroys) {
		m.t.Errorf("%s: the restore caused %s %s %s", m.resource, c.Method, c.URL, c.Body)
	}
	for _, g := range m.migrants {
		g.object.Delete()
	}
	for _, g := range m.migrants {
		g.object.AwaitGone()
		if found := m.found(g.object.Name); len(found) > 0 {
			m.t.Errorf("%s %s is deleted, and the backend has %v", m.resource, g.object.Name, found)
		}
	}
}
