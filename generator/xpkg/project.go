package xpkg

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	crdDir = "package/crds"
	// maxStreamSize is where Crossplane stops reading a package.yaml.
	maxStreamSize = 200 << 20
	familyLabel   = "pkg.crossplane.io/provider-family"
	// Namespaced managed resources and safe start came with Crossplane 2.
	crossplaneVersion = ">=v2.0.0-0"
	separator         = "---\n"
)

// A project is the generated files that go into packages.
type project struct {
	dir        string
	descriptor *schema.Descriptor
}

func openProject(dir string) (*project, error) {
	p := &project{dir: dir}
	data, err := p.read(schema.DescriptorDir, schema.DescriptorFile)
	if err != nil {
		return nil, err
	}
	if p.descriptor, err = schema.DecodeDescriptor(data); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, schema.DescriptorDir, schema.DescriptorFile), err)
	}
	return p, nil
}

// read returns a file with Unix line ends, so that every checkout gives the same digests.
func (p *project) read(dir, name string) ([]byte, error) {
	data, err := text.ReadFile(filepath.Join(p.dir, dir, name), maxStreamSize)
	if os.IsNotExist(err) {
		return nil, fmt.Errorf("%w: run ramjet generate", err)
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data, err
}

func (p *project) kindCRDs(kinds []schema.Names) []string {
	var files []string
	for _, kind := range kinds {
		for _, scope := range schema.Scopes() {
			files = append(files, p.descriptor.APIGroup(scope, kind.Group)+"_"+kind.Plural+".yaml")
		}
	}
	return files
}

// crds names m's files in crdDir. Those of no managed kind go with the ProviderConfig kinds.
func (p *project) crds(m member) ([]string, error) {
	files := p.kindCRDs(m.kinds)
	if m.ownsConfigs() {
		entries, err := os.ReadDir(filepath.Join(p.dir, crdDir))
		if err != nil {
			return nil, fmt.Errorf("%w: run ramjet generate", err)
		}
		rest := map[string]bool{}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".yaml" && entry.Name() != "kustomization.yaml" {
				rest[entry.Name()] = true
			}
		}
		for _, file := range p.kindCRDs(p.descriptor.Kinds) {
			delete(rest, file)
		}
		files = slices.AppendSeq(files, maps.Keys(rest))
	}
	slices.Sort(files)
	return files, nil
}

// meta is a Provider of meta.pkg.crossplane.io/v1.
type meta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Crossplane struct {
			Version string `json:"version"`
		} `json:"crossplane"`
		Capabilities []string     `json:"capabilities"`
		DependsOn    []dependency `json:"dependsOn,omitempty"`
	} `json:"spec"`
}

type dependency struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Package    string `json:"package"`
	Version    string `json:"version"`
}

func (p *project) meta(m member, opts *Options) meta {
	doc := meta{APIVersion: "meta.pkg.crossplane.io/v1", Kind: "Provider"}
	doc.Metadata.Name = m.name
	doc.Spec.Crossplane.Version = crossplaneVersion
	// The config package needs it too: without it, Crossplane grants no access to CRDs.
	doc.Spec.Capabilities = []string{"safe-start"}

	description := "Crossplane provider for the Terraform provider " + p.descriptor.Name + "."
	if m.family != "" {
		doc.Metadata.Labels = map[string]string{familyLabel: m.family}
		description = "The ProviderConfig kinds that the members of " + m.family + " share."
	}
	if !m.ownsConfigs() {
		description = "The kinds of " + p.descriptor.APIGroup(schema.Cluster, m.kinds[0].Group) + ", a member of " + m.family + "."
		// An exact version would block upgrading the members one at a time.
		doc.Spec.DependsOn = []dependency{{
			APIVersion: "pkg.crossplane.io/v1", Kind: "Provider",
			Package: opts.Registry + "/" + m.family, Version: ">=" + opts.Version,
		}}
	}
	doc.Metadata.Annotations = map[string]string{"meta.crossplane.io/description": description}
	maps.Copy(doc.Metadata.Annotations, opts.Annotations)
	return doc
}

// stream returns m's package.yaml. It begins and ends with a separator, since
// the Crossplane CLI drops the first line and the last document.
func (p *project) stream(m member, opts *Options) ([]byte, error) {
	head, err := yaml.Marshal(p.meta(m, opts))
	if err != nil {
		return nil, err
	}
	files, err := p.crds(m)
	if err != nil {
		return nil, err
	}
	parts, size := [][]byte{[]byte(separator), head, []byte(separator)}, len(head)
	for _, file := range files {
		crd, err := p.read(crdDir, file)
		if err != nil {
			return nil, err
		}
		parts = append(parts, bytes.TrimSuffix(withoutPreamble(crd), []byte("\n")), []byte("\n"+separator))
		if size += len(crd) + len(separator); size > maxStreamSize {
			return nil, fmt.Errorf("its CRDs exceed the %d MiB that Crossplane reads: set package.family or include in ramjet.yaml", maxStreamSize>>20)
		}
	}
	return bytes.Join(parts, nil), nil
}

// withoutPreamble drops leading comments and separators, which would make an empty document.
func withoutPreamble(doc []byte) []byte {
	for bytes.HasPrefix(doc, []byte("#")) || bytes.HasPrefix(doc, []byte(separator)) || bytes.HasPrefix(doc, []byte("\n")) {
		_, doc, _ = bytes.Cut(doc, []byte("\n"))
	}
	return doc
}

// descriptors returns the files that the stock controller serves m from.
func (p *project) descriptors(m member) ([]file, error) {
	index := *p.descriptor
	index.Binary = "" // A path on this machine.
	data, err := json.Marshal(index)
	if err != nil {
		return nil, err
	}
	files := []file{{path: path.Join(descriptorsPath, schema.DescriptorFile), data: data}}
	for _, kind := range m.kinds {
		data, err := p.read(schema.DescriptorDir, kind.File())
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: path.Join(descriptorsPath, kind.File()), data: data})
	}
	return files, nil
}
