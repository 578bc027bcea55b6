package assess

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

const (
	// CreationGrace is how long a new resource has to appear in an eventually consistent backend, as in crossplane-runtime.
	CreationGrace = 30 * time.Second
	// strayWindow is how long after an interrupted create its request may still land in the backend.
	strayWindow = 10 * time.Minute
)

// glanceLimit bounds a look that only precedes or follows a create. Some providers wait minutes for a missing resource to appear.
const glanceLimit = 30 * time.Second

// Providers report everything as text, so what became of a request is read from that.
// An error with a status of success means a reply that could not be read, which is as good as none.
var (
	noReply = regexp.MustCompile(`(?i)deadline exceeded|context cancell?ed|request cancell?ed|i/o timeout|Client\.Timeout|timeout (awaiting|while waiting)|` +
		`connection reset|connection lost|broken pipe|\bEOF\b|bad connection|server closed|Gateway Time-?out|Bad Gateway|(status|code)\W{0,3}50[24]\b|StatusCode[:=] ?20[012]\b`)
	neverSent = regexp.MustCompile(`(?i)dial (tcp|unix)|no such host|TLS handshake`)
	conflict  = regexp.MustCompile(`(?i)already.?(exists|in.?use|owned|taken)|duplicate|conflict`)
	absent    = regexp.MustCompile(`(?i)not.?found|does.?n.?t.?exist|no.?such.?(entity|bucket|key|resource|object)|couldn.t find|could not find|(status|code)\W{0,3}404\b`)
)

// An Attempt is a create whose outcome is not recorded yet. It is written to the
// object before the provider is called, so that a crash cannot hide it.
type Attempt struct {
	ID string `json:"id"`
	// ExternalName is what the annotation held at the start.
	ExternalName string `json:"externalName,omitempty"`
	// Find says how to look for the resource. It is nil if the provider chooses its id.
	Find *lifecycle.Locator `json:"find,omitempty"`
	// Taken says that something was found there beforehand, which is not this attempt's to claim.
	Taken bool `json:"taken,omitempty"`
	// Stray is when an earlier attempt was interrupted whose request may yet land.
	Stray time.Time `json:"stray,omitzero"`
}

// AttemptOf returns the object's unrecorded create, or nil. A person settles one
// by removing the annotation that Crossplane documents.
func AttemptOf(obj *object.Managed) *Attempt {
	if obj.Annotations[meta.AnnotationKeyExternalCreatePending] == "" {
		return nil
	}
	attempt := object.Annotation[Attempt](obj, object.CreatingAnnotation)
	if attempt == nil && RecordOf(obj) == nil && meta.ExternalCreateIncomplete(obj) && meta.GetExternalName(obj) == "" {
		// Another provider's controller was interrupted before Ramjet took the object over.
		return &Attempt{ID: "foreign"}
	}
	return attempt
}

// overruled reports whether a person has since said which resource it is.
func (t *Attempt) overruled(externalName string) bool {
	return externalName != "" && externalName != t.ExternalName
}

// A sighting is the result of looking for a resource by a prediction.
type sighting struct {
	found *lifecycle.Object
	// unsure says that the provider failed, so nothing is known.
	unsure error
}

// look fails only if the provider did not answer.
func (a *Assessment) look(ctx context.Context, l *lifecycle.Locator) (*sighting, error) {
	found, err := a.Resource.Find(ctx, l)
	switch {
	case err != nil && !lifecycle.Refused(err) && !errors.Is(err, lifecycle.ErrOtherResource):
		return nil, err
	case err != nil && lifecycle.Refused(err) && absent.MatchString(err.Error()):
		return &sighting{}, nil
	case found != nil && l.Field != "" && a.madeUp(ctx, l, found):
		return &sighting{}, nil
	default:
		return &sighting{found: found, unsure: err}, nil
	}
}

// glance is a look that is unsure if it takes long.
func (a *Assessment) glance(ctx context.Context, l *lifecycle.Locator) (*sighting, error) {
	brief, cancel := context.WithTimeout(ctx, glanceLimit)
	defer cancel()
	seen, err := a.look(brief, l)
	if err != nil && brief.Err() != nil && ctx.Err() == nil {
		return &sighting{unsure: err}, nil
	}
	return seen, err
}

// madeUp reports whether the provider describes a name that cannot exist just as it described found.
// Some never say that a resource is missing.
func (a *Assessment) madeUp(ctx context.Context, l *lifecycle.Locator, found *lifecycle.Object) bool {
	name := "x" + strings.ToLower(rand.Text()[:12])
	decoy := lifecycle.Locator{ID: strings.ReplaceAll(l.ID, l.Name, name), Place: l.Place, Field: l.Field, Name: name}
	if l.Identity != nil || decoy.ID == l.ID {
		return false
	}
	phantom, _ := a.Resource.Find(ctx, &decoy)
	if phantom == nil {
		return false
	}
	for _, c := range value.Diff(a.Resource.Body, found.Value, phantom.Value) {
		if text, _ := value.Text(c.After); !strings.Contains(text, name) {
			return false
		}
	}
	return true
}

// recover settles a create that was interrupted: it adopts the resource, allows another try, or stops.
func (a *Assessment) recover(ctx context.Context, attempt *Attempt) error {
	if a.Resource.RepeatableCreate || attempt.Taken {
		return nil
	}
	if attempt.Find == nil {
		return a.interrupted("only its reply would have said which it is")
	}
	seen, err := a.look(ctx, attempt.Find)
	switch {
	case err != nil:
		return err
	case seen.found != nil:
		return a.claim(ctx, attempt, seen.found)
	case seen.unsure != nil && (attempt.Find.Guess || !noReply.MatchString(seen.unsure.Error()) && !neverSent.MatchString(seen.unsure.Error())):
		// A name that is known to be unique is safe to create again, but not to give up on.
		if !a.Resource.Proves(attempt.Find) || meta.WasDeleted(a.Object) {
			return a.interrupted(fmt.Sprintf("looking for it failed: %v", seen.unsure))
		}
	case seen.unsure != nil:
		return fmt.Errorf("cannot tell whether an interrupted create succeeded: %w", seen.unsure)
	case !a.Resource.Proves(attempt.Find):
		return a.interrupted(fmt.Sprintf("nothing has the id %q, but the provider may have chosen another", attempt.Find.ID))
	}
	if meta.WasDeleted(a.Object) && time.Since(meta.GetExternalCreatePending(a.Object)) < CreationGrace {
		return errors.New("waiting to see whether an interrupted create still makes a resource, which must then be deleted")
	}
	a.sighting = seen
	return nil
}

func (a *Assessment) interrupted(why string) error {
	// Not every type can be imported.
	caveat := ". You may also delete it there, then remove that annotation"
	if secrets := a.madeSecrets(); len(secrets) > 0 && !meta.WasDeleted(a.Object) {
		caveat = fmt.Sprintf(". If its %s cannot be read again, the resource is of no use: delete it there, then remove that annotation", strings.Join(secrets, ", "))
	}
	return reason.CreateInterrupted.Errorf("a create was interrupted and may have made a %s; %s. Look in the backend, then run ramjet state settle, or do as it does. "+
		"If the resource is there, set the annotation %s to its id. If not, remove the annotation %s%s",
		a.Resource.Resource, why, meta.AnnotationKeyExternalName, meta.AnnotationKeyExternalCreatePending, caveat)
}

// madeSecrets returns the secret attributes whose values are the provider's to make.
func (a *Assessment) madeSecrets() []string {
	var names []string
	for _, f := range a.Resource.Body.Fields {
		if f.Sensitive && f.Computed && (a.desired == nil || a.desired.Config.GetAttr(f.Name).IsNull()) {
			names = append(names, f.Name)
		}
	}
	return names
}

// claim takes over the resource that an interrupted create made.
func (a *Assessment) claim(ctx context.Context, attempt *Attempt, found *lifecycle.Object) error {
	// Claiming it while its inputs cannot be read would pass over a secret that is gone.
	if !meta.WasDeleted(a.Object) {
		if _, err := a.Desired(ctx); err != nil {
			return err
		}
		lost := slices.DeleteFunc(a.madeSecrets(), func(name string) bool { return !value.Empty(found.Value.GetAttr(name)) })
		if len(lost) > 0 {
			name, _ := a.Resource.Name(found, a.Settings.Public)
			return reason.CreateInterrupted.Errorf("an interrupted create made %q, but its %s may have been returned only that once. "+
				"To keep it as it is, set the annotation %s to that name and remove the annotation %s. To start again, delete this object",
				name, strings.Join(lost, ", "), meta.AnnotationKeyExternalName, meta.AnnotationKeyExternalCreatePending)
		}
	}
	return a.Record(found, state.File{Origin: state.Rebuilt, Attempt: attempt.ID})
}

// Prepare returns the attempt for a planned create. It first looks whether the
// name is taken, so that a later recovery cannot claim someone else's resource.
func (a *Assessment) Prepare(ctx context.Context, plan *lifecycle.Plan) (*Attempt, error) {
	if err := a.lookUp(ctx, plan.Planned); err != nil {
		return nil, err
	}
	attempt := &Attempt{ID: rand.Text()[:12], ExternalName: meta.GetExternalName(a.Object), Find: a.Predict(plan)}
	if attempt.Find == nil {
		return attempt, nil
	}
	if earlier := AttemptOf(a.Object); a.sighting != nil && earlier.Find.ID == attempt.Find.ID && earlier.Find.Name == attempt.Find.Name {
		if attempt.Stray = earlier.Stray; attempt.Stray.IsZero() {
			attempt.Stray = meta.GetExternalCreatePending(a.Object)
		}
		return attempt, nil
	}
	seen, err := a.glance(ctx, attempt.Find)
	if err != nil {
		return nil, err
	}
	// Settings of a parent, and the defaults of an account, exist before anyone creates them.
	ownName := attempt.Find.Field == "name" || a.Resource.NameField() != nil
	if seen.found != nil && ownName && !strings.Contains(a.Resource.Resource, "_default_") {
		return nil, reason.AlreadyExists.Errorf("a %s named %q already exists, and this object did not create it. To take it over, set the annotation %s to %q",
			a.Resource.Resource, attempt.Find.Name, meta.AnnotationKeyExternalName, attempt.Find.Name)
	}
	if attempt.Taken = seen.found != nil; seen.unsure != nil {
		// What is found later could have been there all along.
		attempt.Find = nil
	}
	return attempt, nil
}

// Predict returns how the result of a planned create could be found, or nil if it cannot or need not be.
func (a *Assessment) Predict(plan *lifecycle.Plan) *lifecycle.Locator {
	settings := a.lookups
	if settings == cty.NilVal {
		settings = a.Settings.Public
	}
	l := a.Resource.Predict(plan.Planned, settings)
	if a.Resource.RepeatableCreate || l == nil || a.hidden().Echoed(fmt.Sprint(*l)) {
		return nil
	}
	return l
}

// Unsettled reports whether a create that failed and returned nothing may have made the resource all the same.
func (a *Assessment) Unsettled(ctx context.Context, attempt *Attempt, failure error) bool {
	text := failure.Error()
	call, lost := errors.AsType[*plugin.LostError](failure)
	switch {
	case lost && call.Unsent:
		return time.Since(attempt.Stray) < strayWindow
	case lost || noReply.MatchString(text) && !neverSent.MatchString(text):
		return true
	case attempt.Find == nil || attempt.Taken:
		return false
	case time.Since(attempt.Stray) < strayWindow:
		return true
	case conflict.MatchString(text):
		return false
	}
	seen, err := a.glance(ctx, attempt.Find)
	return err == nil && seen.found != nil
}
