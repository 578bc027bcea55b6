package plugin

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr"
)

const maxCrashLine = 500

// An output takes a plugin's standard error, one line a write. Providers log
// request bodies and credentials, so only the SDK's fixed messages pass.
type output struct {
	log      logr.Logger
	raw      io.Writer
	panicked atomic.Pointer[string]
}

func (o *output) Write(line []byte) (int, error) {
	if o.raw != nil {
		_, _ = o.raw.Write(line)
	}
	switch {
	case bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: ")):
		o.panicked.CompareAndSwap(nil, new(string(line[:min(len(line), maxCrashLine)])))
	case o.log.Enabled() && bytes.HasPrefix(line, []byte("{")):
		var entry struct {
			Module   string `json:"@module"`
			Message  string `json:"@message"`
			RPC      string `json:"tf_rpc"`
			Resource string `json:"tf_resource_type"`
		}
		if json.Unmarshal(line, &entry) == nil && strings.HasPrefix(entry.Module, "sdk") {
			o.log.Info(entry.Message, "rpc", entry.RPC, "resource", entry.Resource)
		}
	}
	return len(line), nil
}

// crash returns the plugin's panic message as a suffix for an error, if it left one.
func (o *output) crash() string {
	if line := o.panicked.Load(); line != nil {
		return ": " + *line
	}
	return ""
}
