package plugin

import (
	"os"
	"strings"
)

const smallPlugin = 100 << 20

// environment returns the plugin's variables. Later entries win.
func (b Binary) environment(scratch string, isolated bool) []string {
	var env []string
	// A small plugin's heap is short-lived, so collecting it less often is cheap. A large one's is mostly its schema.
	if info, err := os.Stat(b.Path); err == nil && info.Size() < smallPlugin {
		env = append(env, "GOGC=200")
	}
	if isolated {
		// The cloud SDKs would otherwise fall back on the pod's or the node's identity.
		env = append(env, "HOME="+scratch, "PATH="+scratch, "AWS_EC2_METADATA_DISABLED=true", "GCE_METADATA_HOST=127.0.0.1:0")
	} else {
		env = append(env, os.Environ()...)
	}
	env = append(env, "TMPDIR="+scratch, "TF_LOG_SDK_PROTO_DATA_DIR=")

	// Left alone, providers log at trace level, which doubles the cost of a call.
	sdk, provider := "off", "off"
	switch {
	case b.RawLog != nil:
		sdk, provider = "debug", "debug"
	case b.Log.V(1).Enabled():
		sdk = "debug"
	}
	for _, suffix := range []string{"", "_PROTO", "_FRAMEWORK", "_HELPER_SCHEMA", "_MUX"} {
		env = append(env, "TF_LOG_SDK"+suffix+"="+sdk)
	}
	// A provider that does not state its address is called "provider".
	for _, name := range []string{strings.ReplaceAll(b.Name, "-", "_"), "provider"} {
		env = append(env, "TF_LOG_PROVIDER_"+strings.ToUpper(name)+"="+provider)
	}
	return env
}
