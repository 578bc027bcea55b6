// Command ramjet-widget runs the project in WIDGET_PROJECT with the widget provider linked in.
package main

import (
	"log"
	"os"

	"github.com/ramjet-io/ramjet/bench/internal/widget"
	"github.com/ramjet-io/ramjet/runtime"
	"github.com/ramjet-io/ramjet/runtime/sdkv2"
)

func main() {
	provider, err := runtime.Load(os.DirFS(os.Getenv("WIDGET_PROJECT")))
	if err != nil {
		log.Fatal(err)
	}
	provider.InProcess = sdkv2.Link(widget.Provider)
	runtime.Main(provider)
}
