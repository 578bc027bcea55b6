package object

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition returns a condition that is true or false as of now.
func Condition(t xpv2.ConditionType, holds bool, reason xpv2.ConditionReason, message string) xpv2.Condition {
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	return xpv2.Condition{Type: t, Status: status, Reason: reason, Message: message, LastTransitionTime: metav1.Now()}
}

// KeepTransitions gives each condition whose status is as it was the time it had then.
func KeepTransitions(now []xpv2.Condition, before *xpv2.ConditionedStatus) {
	for i, c := range now {
		if was := before.GetCondition(c.Type); was.Status == c.Status && !was.LastTransitionTime.IsZero() {
			now[i].LastTransitionTime = was.LastTransitionTime
		}
	}
}
