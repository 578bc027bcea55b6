// Command upjet-generate runs Upjet's pipeline, for both scopes, on the project
// in the working folder.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/crossplane/upjet/v2/pkg/pipeline"

	"github.com/ramjet-io/ramjet/bench/internal/upjet"
)

func main() {
	var project upjet.Project
	flag.StringVar(&project.Name, "name", "", "the provider's name")
	flag.StringVar(&project.Module, "module", "", "the project's Go module")
	flag.BoolVar(&project.Synchronous, "synchronous", false, "apply changes within the reconcile")
	schema := flag.String("schema", "", "a file with the output of providers schema -json")
	flag.Parse()

	dir, err := os.Getwd()
	if err == nil {
		project.Schema, err = os.ReadFile(*schema)
	}
	if err != nil {
		log.Fatal(err)
	}
	cluster, namespaced := project.Configs()
	pipeline.Run(cluster, namespaced, dir)
}
