// Command plugin serves the gadget provider, in the release that ends its own file name.
package main

import (
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/ramjet-io/ramjet/test/gadget"
)

func main() {
	options := &plugin.ServeOpts{ProviderFunc: gadget.V1}
	if !strings.HasSuffix(os.Args[0], "_v1.0.0") {
		options = &plugin.ServeOpts{GRPCProviderFunc: func() tfprotov5.ProviderServer { return withSingleBlock(gadget.V2()) }}
	}
	plugin.Serve(options)
}
