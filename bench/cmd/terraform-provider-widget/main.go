// Command terraform-provider-widget is the widget provider as a plugin binary.
package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/ramjet-io/ramjet/bench/internal/widget"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: widget.Provider, ProviderAddr: "registry.terraform.io/hashicorp/" + widget.Name})
}
