package upjet

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/feature"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/ratelimiter"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/providerconfig"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/crossplane-runtime/v2/pkg/statemetrics"
	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/ramjet-io/ramjet/bench/internal/upjet/apis"
)

// A Scope is what Upjet generated for cluster-scoped or for namespaced kinds.
type Scope struct {
	AddToScheme func(*runtime.Scheme) error
	Setup       func(ctrl.Manager, controller.Options) error
}

type flags struct {
	poll    time.Duration
	rate    int
	metrics string
	cli     cliFlags
}

// Main runs the provider until it is signalled.
func Main(project Project, cluster, namespaced Scope) {
	var f flags
	flag.DurationVar(&f.poll, "poll", 10*time.Minute, "how often to check each resource")
	flag.IntVar(&f.rate, "max-reconcile-rate", 10, "reconciles per second, and at once")
	flag.StringVar(&f.metrics, "metrics-bind-address", "0", "where to serve metrics")
	flag.StringVar(&f.cli.version, "terraform-version", "", "the version of the terraform on PATH")
	flag.StringVar(&f.cli.providerVersion, "terraform-provider-version", "", "the provider's version")
	flag.StringVar(&f.cli.sharedPlugin, "terraform-native-provider-path", "", "a plugin for all Terraform commands to share")
	flag.Parse()

	// Upjet's providers silence both unless they are debugging.
	log.SetOutput(io.Discard)
	ctrl.SetLogger(logr.Discard())
	if err := run(project, cluster, namespaced, f); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(project Project, cluster, namespaced Scope, f flags) error {
	rest, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(ratelimiter.LimitRESTConfig(rest, f.rate), ctrl.Options{Metrics: metricsserver.Options{BindAddress: f.metrics}})
	if err != nil {
		return err
	}
	scheme := manager.GetScheme()
	apis.AddToScheme(scheme)
	if err := errors.Join(cluster.AddToScheme(scheme), namespaced.AddToScheme(scheme)); err != nil {
		return err
	}

	logger, features := logging.NewNopLogger(), &feature.Flags{}
	features.Enable(feature.EnableBetaManagementPolicies)
	recorder, states := managed.NewMRMetricRecorder(), statemetrics.NewMRStateMetrics()
	metrics.Registry.MustRegister(recorder, states)
	common := controller.Options{
		Options: xpcontroller.Options{
			Logger:                  logger,
			GlobalRateLimiter:       ratelimiter.NewGlobal(f.rate),
			PollInterval:            f.poll,
			MaxConcurrentReconciles: f.rate,
			Features:                features,
			MetricOptions:           &xpcontroller.MetricOptions{PollStateMetricInterval: 5 * time.Second, MRMetrics: recorder, MRStateMetrics: states},
		},
		PollJitter:            f.poll / 20,
		OperationTrackerStore: controller.NewOperationStore(logger),
		WorkspaceStore:        terraform.NewWorkspaceStore(logger, terraform.WithFeatures(features), terraform.WithDisableInit(f.cli.sharedPlugin != "")),
		SetupFn:               newSetup(project, f.cli, logger).forResource,
	}
	with := func(provider *config.Provider) controller.Options {
		options := common
		options.Provider = provider
		return options
	}
	clusterConfig, namespacedConfig := project.Configs()
	err = errors.Join(
		cluster.Setup(manager, with(clusterConfig)),
		namespaced.Setup(manager, with(namespacedConfig)),
		countUsages(manager, common.Options))
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}

func countUsages(manager ctrl.Manager, options xpcontroller.Options) error {
	return ctrl.NewControllerManagedBy(manager).
		WithOptions(options.ForControllerRuntime()).
		For(&apis.ClusterProviderConfig{}).
		Watches(&apis.ProviderConfigUsage{}, &resource.EnqueueRequestForProviderConfig{}).
		Complete(providerconfig.NewReconciler(manager, apis.Kinds))
}
