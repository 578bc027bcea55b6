// Package preview works out what applying manifests would do. It writes nothing to the cluster or to a backend.
package preview

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// A Report is the plan for a set of manifests.
type Report struct {
	Resources []*Resource `json:"resources"`
	Summary   Summary     `json:"summary"`
	// Ignored are the objects in the files that are none of the projects'.
	Ignored []string `json:"ignored,omitempty"`
}

// A Summary counts resources by what happens to them.
type Summary struct {
	Create   int `json:"create"`
	Update   int `json:"update"`
	Replace  int `json:"replace"`
	NoChange int `json:"noChange"`
	Failed   int `json:"failed"`
}

// A Resource is the plan for one manifest.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Action is empty if planning failed.
	Action  lifecycle.Action `json:"action,omitempty"`
	Changes []assess.Change  `json:"changes,omitempty"`
	// Drift is where the resource differs from a spec that may not update it.
	Drift []assess.Change `json:"drift,omitempty"`
	// Refused says why the controller will not carry the action out.
	Refused string   `json:"refused,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Error   string   `json:"error,omitempty"`

	title string
}

// An item is a manifest on its way to a plan.
type item struct {
	*Resource
	file *document.Object
	// Managed is the object as it will be once it is applied, and live as it is.
	workspace.Managed
	live *object.Managed
	// outcome is what references to it will find once it is reconciled.
	outcome *object.Managed
	// done changes only between rounds.
	done, waiting bool
}

type planner struct {
	*workspace.Workspace
	items map[kube.Ref]*item
	// collections has the items by kind and namespace.
	collections map[kube.Ref][]*item
	// promised are the connection Secrets that objects in the files ask for.
	promised map[kube.Ref]bool
}

// Run plans the managed resources among objects, so many at a time.
func Run(ctx context.Context, w *workspace.Workspace, objects []*document.Object, parallel int) (*Report, error) {
	p := &planner{Workspace: w, items: map[kube.Ref]*item{}, collections: map[kube.Ref][]*item{}, promised: map[kube.Ref]bool{}}
	report := &Report{}
	var pending []*item
	for _, obj := range w.Add(objects) {
		it, err := p.admit(obj)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", obj.Place, err)
		case it == nil:
			report.Ignored = append(report.Ignored, obj.GroupVersionKind().GroupKind().String()+" "+obj.Name)
		default:
			pending, report.Resources = append(pending, it), append(report.Resources, it.Resource)
		}
	}
	if len(pending) == 0 {
		return nil, fmt.Errorf("there is no managed resource of %s in the files", w.Projects)
	}
	each := func(do func(*item) error) error {
		var group errgroup.Group
		group.SetLimit(parallel)
		for _, it := range pending {
			group.Go(func() error { return do(it) })
		}
		return errors.Join(group.Wait(), context.Cause(ctx))
	}
	if err := each(func(it *item) error { return p.load(ctx, it) }); err != nil {
		return nil, err
	}
	// Each round plans the objects whose targets are planned. What waits in a cycle takes them as they are.
	for patient := true; len(pending) > 0; {
		if err := each(func(it *item) error { p.plan(ctx, it, patient); return nil }); err != nil {
			return nil, err
		}
		before := len(pending)
		pending = slices.DeleteFunc(pending, func(it *item) bool { it.done = !it.waiting; return it.done })
		patient = len(pending) < before
	}
	report.count()
	return report, nil
}

func (r *Report) count() {
	s := &r.Summary
	counts := map[lifecycle.Action]*int{lifecycle.Create: &s.Create, lifecycle.Update: &s.Update, lifecycle.Replace: &s.Replace, lifecycle.NoChange: &s.NoChange, "": &s.Failed}
	for _, resource := range r.Resources {
		*counts[resource.Action]++
	}
}

func (p *planner) plan(ctx context.Context, it *item, patient bool) {
	if it.waiting = false; it.Error != "" {
		return
	}
	from := &sources{planner: p, of: it, patient: patient}
	a, err := p.Assess(ctx, it.Managed, from)
	if err == nil {
		err = p.Configure(ctx, it.Managed, a)
	}
	if err == nil {
		d, unbuilt := a.Desired(ctx)
		if it.waiting = from.waiting; it.waiting {
			return
		}
		if unbuilt == nil && it.Managed.Kind.DataSource && !d.Config.IsWhollyKnown() {
			it.Action, it.Notes = lifecycle.NoChange, []string{"it is read once its inputs are known"}
			return
		}
		// An error in the manifest matters even where the controller would not get to it.
		if err = unbuilt; err == nil {
			err = p.Observe(ctx, it.Managed, a, func() error { return it.decide(ctx, a) })
		}
	}
	if it.Notes = append(it.Notes, from.missing...); err != nil {
		it.Action, it.Changes, it.Error = "", nil, it.file.Place+": "+err.Error()
	}
}

// decide does what the controller does between observing and acting.
func (it *item) decide(ctx context.Context, a *assess.Assessment) error {
	if a.Current == nil && !a.Policy.ShouldCreate() && !a.Policy.IsPaused() {
		return errors.New("the external resource does not exist, and the management policies do not allow creating it")
	}
	plan, err := a.Plan(ctx)
	if err != nil {
		return err
	}
	if a.Current != nil && !a.Policy.ShouldUpdate() {
		it.Drift, plan = it.describe(a, plan), &lifecycle.Plan{Action: lifecycle.NoChange}
	}
	switch plan.Action {
	case lifecycle.Create:
		// This fails if the name is another resource's.
		_, err = a.Prepare(ctx, plan)
	case lifecycle.Replace:
		if refusal := a.Refusal(plan); refusal != nil {
			it.Refused = refusal.Error()
		}
		plan, err = replacement(ctx, a, plan)
	case lifecycle.Update, lifecycle.NoChange:
	}
	if err != nil {
		return err
	}
	it.Action, it.Changes = plan.Action, it.describe(a, plan)
	it.annotate(a)
	it.foresee(ctx, a, plan)
	return nil
}

// replacement returns the difference between the resource and the new one that would take its place.
func replacement(ctx context.Context, a *assess.Assessment, update *lifecycle.Plan) (*lifecycle.Plan, error) {
	create, err := a.PlanCreate(ctx)
	if err != nil {
		return nil, err
	}
	plan := *update
	plan.Planned = create.Planned
	plan.Changes = slices.DeleteFunc(value.Diff(a.Resource.Body, a.Current.Value, create.Planned), func(c value.Change) bool {
		// The SDK stores an empty value for what is not set.
		return value.Empty(c.Before) && c.After.IsNull() && !update.Forces(c)
	})
	for _, c := range update.Changes {
		if c.Field.WriteOnly {
			plan.Changes = append(plan.Changes, c)
		}
	}
	return &plan, nil
}

// describe also masks what was secret until now.
func (it *item) describe(a *assess.Assessment, plan *lifecycle.Plan) []assess.Change {
	view := *a
	if it.live != nil {
		view.Object = a.Object.Copy()
		view.Object.Spec.ValuesFrom = slices.Concat(a.Object.Spec.ValuesFrom, it.live.Spec.ValuesFrom)
	}
	secrets := a.Secrets.Without(a.Object.Name + string(a.Object.Spec.ForProvider))
	changes := view.Describe(plan)
	for i, c := range changes {
		// Manifest data always marshals.
		if text, _ := json.Marshal([]any{c.Before, c.After}); secrets.Echoed(string(text)) {
			changes[i].Before, changes[i].After, changes[i].Sensitive = nil, nil, true
		}
	}
	return changes
}

func (it *item) annotate(a *assess.Assessment) {
	note := func(applies bool, text string) {
		if applies {
			it.Notes = append(it.Notes, text)
		}
	}
	changes := it.Action != lifecycle.NoChange
	note(changes && (meta.IsPaused(a.Object) || a.Policy.IsPaused()), "the object is paused, so nothing happens until it is resumed")
	note(changes && a.Object.Lifecycle().Approval == apis.ApprovalManual, "the change will wait for approval")
	note(it.Action == lifecycle.Create && a.Stored.Exists(), "the resource was deleted outside the cluster")
	note(it.Action == lifecycle.Replace && a.File.Tainted, "its create failed part of the way")
	note(a.Current != nil && a.Stored.Exists() && meta.GetExternalName(a.Object) == a.File.ExternalName && a.Stored.ExternalName != a.File.ExternalName,
		fmt.Sprintf("the object moves to another resource; %q is left as it is", storedName(a)))
	given, _ := value.ParseObject(a.Object.Spec.ForProvider)
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(a.LateInitialized)), func(name string) bool { return given[name] != nil })
	note(len(added) > 0, "to keep the resource as it is, the controller adds to spec.forProvider: "+strings.Join(added, ", "))
}

func storedName(a *assess.Assessment) string {
	if a.Stored == nil {
		return ""
	}
	return a.Stored.ExternalName
}

// foresee sets the outcome, which lacks whatever is known only afterwards.
func (it *item) foresee(ctx context.Context, a *assess.Assessment, plan *lifecycle.Plan) {
	after := *a
	name := ""
	switch {
	case plan.Action == lifecycle.NoChange && a.Current == nil:
		return
	case plan.Action == lifecycle.NoChange || it.Refused != "":
		name = a.File.ExternalName
	default:
		after.Current = &lifecycle.Object{Value: cty.UnknownAsNull(plan.Planned)}
		if text, _ := value.Text(value.Attr(plan.Planned, a.Resource.ExternalName.Field)); text != "" {
			name = strings.TrimPrefix(text, a.Resource.ExternalName.Prefix)
		} else if plan.Action == lifecycle.Update {
			name = a.File.ExternalName
		}
	}
	status, _ := after.Status(ctx)
	it.outcome = a.Object.Copy()
	// Manifest data always marshals.
	it.outcome.Status.AtProvider, _ = json.Marshal(status)
	it.outcome.SetConditions(xpv2.Available())
	meta.SetExternalName(it.outcome, name)
}
