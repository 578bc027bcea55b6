package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestEveryManagementPolicy(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	sets := []string{"*", "Observe", "Observe,Create", "Observe,Update", "Observe,Delete", "Observe,LateInitialize"}
	for _, more := range []string{
		"Create,Update", "Create,Delete", "Create,LateInitialize", "Update,LateInitialize", "Create,Update,Delete",
		"Create,Update,LateInitialize", "Create,Delete,LateInitialize", "Create,Update,Delete,LateInitialize",
	} {
		sets = append(sets, "Observe,"+more)
	}
	for i, set := range sets {
		allows := func(action string) bool { return set == "*" || slices.Contains(strings.Split(set, ","), action) }
		name := fmt.Sprintf("%s_p%d", r.Namespace, i)
		spec := fmt.Sprintf(`{managementPolicies: ["%s"], forProvider: {name: %s, connectionLimit: 1}}`, strings.ReplaceAll(set, ",", `","`), name)
		o := r.Object(schema.Namespaced, "postgresql_role", fmt.Sprint("p", i)).Create(spec, externalName, name)
		if !allows("Create") {
			o.Poll()
			equal(t, set+" made", db.query("SELECT 1 FROM pg_roles WHERE rolname = $1", name), nil)
			db.query("CREATE ROLE " + name + " CONNECTION LIMIT 1 LOGIN")
			login := o.Poll().Field("spec.forProvider.login")
			equal(t, set+" filled the spec", login == "true", allows("LateInitialize"))
		}

		o.Ready().Patch("spec: {forProvider: {connectionLimit: 2}}").Ready()
		if allows("Update") {
			db.awaitLimit(name, "2")
		} else {
			o.AwaitCondition("UpToDate", "Differs", "spec.forProvider.connectionLimit")
			db.awaitLimit(name, "1")
		}

		o.Delete().AwaitGone()
		equal(t, set+" deleted", db.query("SELECT 1 FROM pg_roles WHERE rolname = $1", name) == nil, allows("Delete"))
		if o.State() != nil {
			t.Errorf("%s left its state behind", set)
		}
	}
}

func TestDeletionPolicyOrphan(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	name := r.Namespace + "_orphan"
	o := r.Object(schema.Cluster, "postgresql_role", "orphan").Create("{deletionPolicy: Orphan, forProvider: {name: " + name + "}}").Ready()
	if o.State() == nil {
		t.Fatal("there is no state in the controller's namespace")
	}
	o.Delete().AwaitGone()
	db.awaitLimit(name, "-1")
	if o.State() != nil {
		t.Error("the state was left behind")
	}
}

func TestPauseAndPollAnnotations(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	name := r.Namespace + "_paused"
	o := r.Create("postgresql_role", "paused", "forProvider: {name: "+name+", connectionLimit: 1}").Ready()
	o.Annotate(meta.AnnotationKeyReconciliationPaused, "true").Patch("spec: {forProvider: {connectionLimit: 2}}")
	o.AwaitCondition("Synced", "ReconcilePaused")
	db.awaitLimit(name, "1")
	o.Annotate(meta.AnnotationKeyReconciliationPaused, "").Ready()
	db.awaitLimit(name, "2")

	o.Annotate(meta.AnnotationKeyPollInterval, "1s").Poll()
	for range 2 {
		db.query("ALTER ROLE " + name + " CONNECTION LIMIT 9")
		db.awaitLimit(name, "2")
	}
}

func TestFieldsThatAreLeftAlone(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	for object, spec := range map[string]string{
		"init":    "{forProvider: {name: %s, login: true}, initProvider: {connectionLimit: 4}}",
		"ignored": "{forProvider: {name: %s, login: true, connectionLimit: 4}, lifecycle: {ignoreChanges: [connectionLimit]}}",
	} {
		name := r.Namespace + "_" + object
		o := r.Create("postgresql_role", object, fmt.Sprintf(spec, name)).Ready()
		db.awaitLimit(name, "4")
		db.query("ALTER ROLE " + name + " CONNECTION LIMIT 8 NOLOGIN")
		o.Poll()
		db.await([]string{"t"}, "SELECT rolcanlogin FROM pg_roles WHERE rolname = $1", name)
		db.awaitLimit(name, "8")
		equal(t, "the generation of an object that Ramjet created", o.Get().GetGeneration(), 1)
	}
}

func TestAdoptionChangesNothing(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	name := r.Namespace + "_old"
	db.query("CREATE ROLE " + name + " LOGIN CREATEDB CONNECTION LIMIT 12")
	row := func() []string {
		return db.query("SELECT a.xmin::text || a::text FROM pg_authid a WHERE rolname = $1", name)
	}
	before := row()

	o := r.Object(schema.Namespaced, "postgresql_role", "old").Create("{managementPolicies: [Observe], forProvider: {}}", externalName, name).Ready()
	equal(t, "the observed limit", o.Get().Field("status.atProvider.connectionLimit"), "12")
	equal(t, "the observer's spec", o.Get().Field("spec.forProvider"), "{}")
	o.Patch(`spec: {managementPolicies: ["*"], forProvider: {name: ` + name + `}}`).Ready()
	equal(t, "the filled spec", o.Poll().Field("spec.forProvider.connectionLimit"), "12")
	equal(t, "the role", row(), before)

	other := r.Namespace + "_other"
	db.query("CREATE ROLE " + other + " LOGIN CREATEDB CONNECTION LIMIT 12")
	o.Patch(fmt.Sprintf("{metadata: {annotations: {%s: %s}}, spec: {forProvider: {name: %s}}}", externalName, other, other)).Ready()
	o.Delete().AwaitGone()
	db.awaitLimit(other)
	equal(t, "the role that the object left", row(), before)
}

func TestObservingByTheNameInTheSpec(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	name := r.Namespace + "_seen"
	o := r.Create("postgresql_role", "seen", "{managementPolicies: [Observe], forProvider: {name: "+name+"}}")
	o.AwaitCondition("Ready", "Unavailable")
	db.query("CREATE ROLE " + name)
	equal(t, "the external name", o.Poll().ExternalName(), name)
}

func TestANameThatIsTakenIsNotAdopted(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	name := r.Namespace + "_taken"
	db.query("CREATE ROLE " + name)
	o := r.Create("postgresql_role", "taken", "forProvider: {name: "+name+"}")
	o.AwaitCondition("Synced", "AlreadyExists", name, externalName)
	o.Delete().AwaitGone()
	db.awaitLimit(name, "-1")
}

func TestConfiguredExternalNames(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{Config: `
resources:
  postgresql_role:
    externalName: {field: name}`})
	name := r.Namespace + "named"
	o := r.Create("postgresql_role", name, "forProvider: {connectionLimit: 6}").Ready()
	equal(t, "the external name", o.Get().ExternalName(), name)
	db.awaitLimit(name, "6")
	o.Delete().AwaitGone()
	db.awaitLimit(name)
}
