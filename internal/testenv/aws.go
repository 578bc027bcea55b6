package testenv

import (
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
)

// A Moto is a local stand-in for AWS.
type Moto struct {
	URL     string
	process *Process
	front   *HTTPServer
}

// StartMoto starts an empty moto server.
func StartMoto() (*Moto, error) {
	process, address, err := startServer("moto_server", func(cmd *exec.Cmd, a Address) {
		cmd.Args = append(cmd.Args, "-H", loopback, "-p", a.port())
	}, answers("/moto-api/"))
	if err != nil {
		return nil, err
	}
	// moto has no locks, and now and then fails a call that overlaps another.
	var one sync.Mutex
	forward := forwardTo(&url.URL{Scheme: "http", Host: address.String()})
	front, err := startHTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		one.Lock()
		defer one.Unlock()
		forward.ServeHTTP(w, r)
	}))
	if err != nil {
		process.Close()
		return nil, err
	}
	return &Moto{URL: front.URL, process: process, front: front}, nil
}

// Close stops the server.
func (m *Moto) Close() {
	m.front.Close()
	m.process.Close()
}

// awsServices are the endpoints that [AWSSettings] always sets.
var awsServices = strings.Fields(`acm apigateway autoscaling cloudwatch dynamodb ec2 ecr ecs eks elasticache elb elbv2
	events iam kinesis kms lambda logs rds route53 s3 s3control secretsmanager sns sqs ssm sts`)

// AWSSettings returns the aws provider's settings, by Terraform name, for moto
// or a proxy in front of it. They set the endpoints of the common services and
// of any more given. Calls to other services fail without leaving the machine.
func AWSSettings(endpoint string, more ...string) map[string]any {
	endpoints := map[string]any{}
	for _, service := range append(more, awsServices...) {
		endpoints[service] = endpoint
	}
	return map[string]any{
		"region":                  "us-east-1",
		"access_key":              "moto-access-key",
		"secret_key":              "moto-secret-key",
		"skip_metadata_api_check": "true",
		"s3_use_path_style":       true,
		"max_retries":             int64(1),
		"endpoints":               []any{endpoints},
		"http_proxy":              endpoint,
		"https_proxy":             endpoint,
	}
}

// AWSAction returns the operation of a call to AWS, such as "CreateVpc". It is
// empty for services that tell operations by method and path, such as S3.
func (c *Call) AWSAction() string {
	if target := c.Header.Get("X-Amz-Target"); target != "" {
		return target[strings.LastIndexByte(target, '.')+1:]
	}
	if c.Header.Get("Smithy-Protocol") != "" {
		_, operation, _ := strings.Cut(c.URL.Path, "/operation/")
		return operation
	}
	if strings.HasPrefix(c.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(c.Body))
		return form.Get("Action")
	}
	return c.URL.Query().Get("Action")
}

// AWSAction matches the calls of one AWS operation.
func AWSAction(action string) Match {
	return func(c *Call) bool { return c.AWSAction() == action }
}

// AWSWrite matches the calls to AWS that may change something.
func AWSWrite(c *Call) bool {
	action := c.AWSAction()
	if action == "" {
		return c.Method != http.MethodGet && c.Method != http.MethodHead
	}
	for _, verb := range []string{"Get", "Describe", "List", "Head", "Search", "Lookup", "BatchGet", "AssumeRole"} {
		if strings.HasPrefix(action, verb) {
			return false
		}
	}
	return true
}

// AWSRead matches the calls that [AWSWrite] does not.
func AWSRead(c *Call) bool { return !AWSWrite(c) }
