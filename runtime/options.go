package runtime

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/controller"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

const (
	metricsFlag = "metrics-bind-address"
	probesFlag  = "health-probe-bind-address"
	groupsFlag  = "groups"
)

// Options are the settings of a run; see [Flags].
type Options struct {
	// Binary is the plugin, from --provider-binary.
	Binary string
	// CRDs, if set, is a folder of generated CRDs to install first.
	CRDs fs.FS

	flags                             *pflag.FlagSet
	controller                        controller.Options
	debug, leaderElection, changeLogs bool
	kubeconfig, pluginLog             string
	shard, selector                   string
	groups                            []string
}

// flagVariables are the environment variables that set flags. Most are those of Upjet's providers.
var flagVariables = map[string]string{
	"provider-binary":            catalog.BinaryEnv,
	"provider-namespace":         "POD_NAMESPACE",
	"leader-election":            "LEADER_ELECTION",
	"webhook-port":               "WEBHOOK_PORT",
	"certs-dir":                  "TLS_SERVER_CERTS_DIR",
	metricsFlag:                  "METRICS_BIND_ADDRESS",
	"enable-management-policies": "ENABLE_MANAGEMENT_POLICIES",
	"enable-secret-cache":        "ENABLE_SECRET_CACHE",
	"enable-changelogs":          "ENABLE_CHANGE_LOGS",
	"changelogs-socket-path":     "CHANGELOGS_SOCKET_PATH",
}

// Flags adds a provider's flags to a set, and returns the options that they fill.
func Flags(flags *pflag.FlagSet) *Options {
	o := &Options{flags: flags}
	flags.BoolVarP(&o.debug, "debug", "d", false, "log each step, without any values")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "the cluster's kubeconfig `file` (default: as kubectl, or the pod's own)")
	flags.StringVar(&o.Binary, "provider-binary", "", "the Terraform provider's executable `file`")
	flags.StringVar(&o.controller.Home, "provider-namespace", state.DefaultHome, "the `namespace` for leases and the state of cluster-scoped resources")
	flags.DurationVar(&o.controller.Poll, "poll", 10*time.Minute, "how often each resource is checked for drift")
	flags.IntVar(&o.controller.Rate, "max-reconcile-rate", 100, "the most polls per second, and the most changes")
	flags.StringSliceVar(&o.groups, groupsFlag, nil, "serve only these short API `groups`, such as ec2,iam; . is the root group")
	flags.BoolVar(&o.controller.ProviderConfigs, "provider-configs", true, "keep the status and finalizers of ProviderConfigs")

	flags.IntVar(&o.controller.Plugins.Instances, "max-plugins", 32, "the most plugin processes at once")
	flags.DurationVar(&o.controller.Plugins.Idle, "plugin-idle", 15*time.Minute, "how long an unused plugin is kept")
	flags.DurationVar(&o.controller.Plugins.Age, "plugin-lifetime", 45*time.Minute, "how long a plugin is used before it is replaced")
	flags.StringVar(&o.pluginLog, "unsafe-plugin-log", "", "append the plugin's own debug log, secrets included, to this `file`")

	flags.BoolVarP(&o.leaderElection, "leader-election", "l", false, "run only while holding a lease")
	flags.StringVar(&o.selector, "shard-selector", "", "serve only objects that match this label `selector`")
	flags.StringSliceVar(&o.controller.Namespaces, "shard-namespaces", nil, "serve only objects in these `namespaces`")
	flags.StringVar(&o.shard, "shard", "", "the shard's `name`, which ends its lease's (default: a hash of what it serves)")

	flags.StringVar(&o.controller.Metrics.Listen, metricsFlag, ":8080", "the `address` of /metrics, or 0")
	flags.StringVar(&o.controller.Probes.Listen, probesFlag, ":8081", "the `address` of /healthz and /readyz, or 0")
	flags.IntVar(&o.controller.Webhook.Port, "webhook-port", 9443, "the `port` of the conversion webhook")
	flags.StringVar(&o.controller.Webhook.Host, "webhook-host", "127.0.0.1", "the `host` at which the API server finds the webhook, for ramjet run --install-crds")
	flags.StringVar(&o.controller.Webhook.CertsDir, "certs-dir", "", "the `folder` with the webhook's tls.crt and tls.key")

	flags.BoolVar(&o.controller.ManagementPolicies, "enable-management-policies", true, "honour spec.managementPolicies")
	flags.BoolVar(&o.controller.SecretCache, "enable-secret-cache", true, "keep the Secrets that are in use in memory")
	flags.BoolVar(&o.changeLogs, "enable-changelogs", false, "send each change to Crossplane's change log sidecar")
	flags.StringVar(&o.controller.ChangeLogSocket, "changelogs-socket-path", "/var/run/changelogs/changelogs.sock", "the sidecar's socket `file`")

	for name, variable := range flagVariables {
		flags.Lookup(name).Usage += " [$" + variable + "]"
	}
	// A DeploymentRuntimeConfig that was written for an Upjet provider may pass these.
	flags.StringP("sync", "s", "", "")
	flags.Lookup("sync").Hidden = true
	for _, name := range []string{"poll-state-metric", "terraform-version", "terraform-provider-source", "terraform-provider-version"} {
		flags.String(name, "", "")
		flags.Lookup(name).Hidden = true
	}
	return o
}

// complete reads the environment and checks the options.
func (o *Options) complete() error {
	for name, variable := range flagVariables {
		if text := os.Getenv(variable); text != "" && !o.flags.Changed(name) && (name != "provider-binary" || o.Binary == "") {
			if err := o.flags.Set(name, text); err != nil {
				return fmt.Errorf("%s: %w", variable, err)
			}
		}
	}
	if o.controller.Poll <= 0 || o.controller.Rate <= 0 || o.controller.Plugins.Instances <= 0 || o.controller.Plugins.Idle <= 0 || o.controller.Plugins.Age <= 0 {
		return errors.New("--poll, --max-reconcile-rate, --max-plugins, --plugin-idle and --plugin-lifetime must be more than zero")
	}
	var err error
	if o.controller.Selector, err = labels.Parse(o.selector); err != nil {
		return fmt.Errorf("--shard-selector: %w", err)
	}
	if problems := validation.IsDNS1123Label(cmp.Or(o.shard, "unnamed")); len(problems) > 0 {
		return fmt.Errorf("--shard: %s", problems[0])
	}
	if !o.changeLogs {
		o.controller.ChangeLogSocket = ""
	}
	o.controller.Metrics.Optional, o.controller.Probes.Optional = !o.flags.Changed(metricsFlag), !o.flags.Changed(probesFlag)
	return nil
}

// narrow returns the part of a catalog that --groups selects.
func (o *Options) narrow(all *catalog.Catalog) (*catalog.Catalog, error) {
	if !o.flags.Changed(groupsFlag) {
		return all, nil
	}
	for _, group := range o.groups {
		if !slices.ContainsFunc(all.Kinds, func(k *catalog.Kind) bool { return k.GroupName() == group }) {
			return nil, fmt.Errorf("--groups: this provider has no group %q", group)
		}
	}
	kinds := slices.DeleteFunc(slices.Clone(all.Kinds), func(k *catalog.Kind) bool { return !slices.Contains(o.groups, k.GroupName()) })
	return &catalog.Catalog{Descriptor: all.Descriptor, Kinds: kinds}, nil
}

// lease returns the name of the lease that this controller must hold, or "". Each member of a family has its own, as has each shard.
func (o *Options) lease() string {
	sharded := o.selector != "" || len(o.controller.Namespaces) > 0
	if !o.leaderElection && !sharded {
		return ""
	}
	hash := func(parts ...string) string {
		sum := sha256.Sum256([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(parts))), "\n")))
		return hex.EncodeToString(sum[:4])
	}
	c := o.controller.Catalog
	name := "ramjet-" + c.Descriptor.Root
	if len(c.Kinds) < len(c.Descriptor.Kinds) {
		var groups []string
		for _, k := range c.Kinds {
			groups = append(groups, "group "+k.Group)
		}
		name += "-" + hash(groups...)
	}
	if sharded {
		name += "-" + cmp.Or(o.shard, hash(append([]string{o.controller.Selector.String()}, o.controller.Namespaces...)...))
	}
	return name
}
