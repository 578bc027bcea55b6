package testenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

const (
	auditLog    = "audit.log"
	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
- {level: Metadata, users: [` + controllerUser + `]}
- {level: None}
`
)

// A Request is a call that the API server has answered.
type Request struct {
	// Verb is a Kubernetes verb, such as "list" or "patch".
	Verb                            string
	APIGroup, Resource, Subresource string
	Namespace, Name                 string
	Status                          int
}

// IsWrite reports whether the request tried to change something.
func (r Request) IsWrite() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
}

// Requests returns the finished requests made with Kubeconfig, oldest first. It
// needs [ClusterOptions.Audit]. A request is logged just after it is answered.
func (c *Cluster) Requests() ([]Request, error) { return c.RequestsSince(0) }

// An AuditPosition is a moment in the audit log.
type AuditPosition int64

// AuditPosition returns the end of the audit log.
func (c *Cluster) AuditPosition() (AuditPosition, error) {
	info, err := os.Stat(c.file(auditLog))
	if err != nil {
		return 0, fmt.Errorf("cannot read the audit log: %w", err)
	}
	return AuditPosition(info.Size()), nil
}

// RequestsSince is [Cluster.Requests] from a position on.
func (c *Cluster) RequestsSince(position AuditPosition) ([]Request, error) {
	log, err := os.ReadFile(c.file(auditLog))
	if err != nil {
		return nil, fmt.Errorf("cannot read the audit log: %w", err)
	}
	// The position may lie within a line that was being written.
	log = log[bytes.LastIndexByte(log[:position], '\n')+1:]
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // It is still being written.
		}
		var event struct {
			Verb           string
			ObjectRef      Request
			ResponseStatus struct{ Code int }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("cannot read the audit log: %w", err)
		}
		request := event.ObjectRef
		request.Verb, request.Status = event.Verb, event.ResponseStatus.Code
		requests = append(requests, request)
	}
	return requests, nil
}
