package upjet

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/bench/internal/upjet/apis"
	"github.com/ramjet-io/ramjet/bench/internal/widget"
)

type cliFlags struct{ version, providerVersion, sharedPlugin string }

// A setup turns a resource's ProviderConfig into what Upjet connects with.
type setup struct {
	base      terraform.Setup
	inProcess bool
	// clients holds a configured provider per set of credentials, to spare
	// each reconcile the cost of configuring one.
	clients sync.Map
}

func newSetup(project Project, cli cliFlags, logger logging.Logger) *setup {
	source := "hashicorp/" + project.Name
	s := &setup{inProcess: project.inProcess(), base: terraform.Setup{
		Version:     cli.version,
		Requirement: terraform.ProviderRequirement{Source: source, Version: cli.providerVersion},
	}}
	if cli.sharedPlugin != "" {
		const neverRecycle = math.MaxInt32
		s.base.Scheduler = terraform.NewSharedProviderScheduler(logger, neverRecycle, terraform.WithSharedProviderOptions(
			terraform.WithNativeProviderPath(cli.sharedPlugin),
			terraform.WithNativeProviderName("registry.terraform.io/"+source)))
	}
	return s
}

func (s *setup) forResource(ctx context.Context, kube client.Client, managed resource.Managed) (terraform.Setup, error) {
	result := s.base
	credentials, err := credentialsOf(ctx, kube, managed)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(credentials, &result.Configuration); err != nil || !s.inProcess {
		return result, err
	}
	var known bool
	if result.Meta, known = s.clients.Load(string(credentials)); !known {
		provider := widget.Provider()
		if problems := provider.Configure(ctx, sdk.NewResourceConfigRaw(result.Configuration)); problems.HasError() {
			return result, fmt.Errorf("cannot configure the provider: %v", problems)
		}
		result.Meta, _ = s.clients.LoadOrStore(string(credentials), provider.Meta())
	}
	return result, nil
}

func credentialsOf(ctx context.Context, kube client.Client, managed resource.Managed) ([]byte, error) {
	namespaced, ok := managed.(resource.ModernManaged)
	if !ok {
		return nil, fmt.Errorf("%T is not namespaced", managed)
	}
	var config apis.ClusterProviderConfig
	if err := kube.Get(ctx, client.ObjectKey{Name: namespaced.GetProviderConfigReference().Name}, &config); err != nil {
		return nil, err
	}
	if err := resource.NewProviderConfigUsageTracker(kube, &apis.ProviderConfigUsage{}).Track(ctx, namespaced); err != nil {
		return nil, err
	}
	credentials := config.Spec.Credentials
	return resource.CommonCredentialExtractor(ctx, credentials.Source, kube, credentials.CommonCredentialSelectors)
}
