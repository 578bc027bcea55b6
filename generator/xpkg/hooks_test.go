package xpkg

import (
	"path/filepath"
	"testing"

	"github.com/ramjet-io/ramjet/templates"
)

func TestHooks(t *testing.T) {
	scaffolding := must(templates.Render(templates.Project{Name: "demo"}))["hooks/hooks.go"]
	for _, tc := range []struct {
		file, content string
		counts        bool
	}{
		{"hooks/doc.go", "\ufeff// A comment.\r\npackage hooks\r\n", false},
		{"hooks/hooks_test.go", "package hooks\nvar x = 1", false},
		{"reconcilers/ec2/zz_reconcilers.go", "package ec2\nvar x = 1", false},
		{"hooks/hooks.go", "package hooks\nfunc Customize(p *runtime.Provider) { p.Credentials = nil }", true},
		{"hooks/link.go", "package hooks\nimport _ \"example.com/more\"", true},
		{"hooks/broken.go", "package hooks\nfunc (", true},
		{"reconcilers/ec2/vpc.go", "package ec2\nfunc init() { VPC.ImportID = nil }", true},
		{"cmd/provider/extra.go", "package main\nvar _ = setUp()", true},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "hooks", "hooks.go"), scaffolding)
		want := write(t, filepath.Join(dir, tc.file), []byte(tc.content))
		if !tc.counts {
			want = ""
		}
		check(t, tc.file, want, must(Hooks(dir)))
	}
}
