// Package reason names why a resource is not in sync. docs/conditions.md says what to do about each.
package reason

import (
	"errors"
	"fmt"
)

// A Reason is the reason of a false Synced condition.
type Reason string

// The reasons.
const (
	AlreadyExists       Reason = "AlreadyExists"
	AwaitingApproval    Reason = "AwaitingApproval"
	CreateInterrupted   Reason = "CreateInterrupted"
	InvalidSpec         Reason = "InvalidSpec"
	NotConverging       Reason = "UpdateNotConverging"
	NotFound            Reason = "ExternalResourceNotFound"
	ProviderConfig      Reason = "ProviderConfigNotReady"
	ReplacementRefused  Reason = "ReplacementRefused"
	StateLost           Reason = "StateLost"
	StateNotSaved       Reason = "StateNotSaved"
	StateUnreadable     Reason = "StateUnreadable"
	WaitingForReference Reason = "WaitingForReference"
)

// Settled reports whether trying again is of no use until something changes.
func (r Reason) Settled() bool {
	return r != "" && r != ProviderConfig && r != StateNotSaved && r != WaitingForReference
}

// An Error is an error with a reason.
type Error struct {
	Reason Reason
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error with reason r.
func (r Reason) Errorf(format string, args ...any) error {
	return &Error{Reason: r, Err: fmt.Errorf(format, args...)}
}

// Of returns the reason of err, or "" if it has none.
func Of(err error) Reason {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Reason
	}
	return ""
}
