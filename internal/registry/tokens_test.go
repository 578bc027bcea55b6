package registry

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

func TestTokenSources(t *testing.T) {
	const (
		host = "my-registry.example.com"
		hcl  = "# Mine.\r\ndisable_checkpoint = true\r\nprovider_installation {\r\n direct {}\r\n}\r\ncredentials \"My-Registry.example.com\" {\r\n  token = \"TOKEN\"\r\n}\r\n"
		json = "\ufeff" + `{"credentials": {"other.example.com": {"token": "wrong"}, "my-registry.example.com": {"token": "TOKEN"}}}`
	)
	right := func(s string) string { return strings.ReplaceAll(s, "TOKEN", "right") }
	cases := map[string]struct{ files, env map[string]string }{
		"environment before files": {
			files: map[string]string{".terraformrc": hcl},
			env:   map[string]string{"TF_TOKEN_my__registry_example_com": "right"},
		},
		"terraformrc":      {files: map[string]string{".terraformrc": right(hcl)}},
		"tofurc":           {files: map[string]string{".tofurc": right(hcl)}},
		"credentials file": {files: map[string]string{".terraform.d/credentials.tfrc.json": right(json)}},
		"XDG": {
			files: map[string]string{"xdg/opentofu/credentials.tfrc.json": right(json)},
			env:   map[string]string{"XDG_CONFIG_HOME": "xdg"},
		},
		"named file alone": {
			files: map[string]string{"mine": right(hcl), ".terraform.d/credentials.tfrc.json": json},
			env:   map[string]string{"TF_CLI_CONFIG_FILE": "mine"},
		},
		"helper": {files: map[string]string{
			".terraformrc": `credentials_helper "store" { args = ["right"] }`,
			".terraform.d/plugins/terraform-credentials-store": "#!/bin/sh\n[ \"$2 $3\" = 'get " + host + "' ] && echo \"{\\\"token\\\": \\\"$1\\\"}\"\n",
		}},
	}
	s := demoServer(t)
	s.RequireToken("right")
	home := func(t *testing.T, files, env map[string]string) {
		dir := t.TempDir()
		t.Chdir(dir)
		t.Setenv("HOME", dir)
		for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "XDG_CONFIG_HOME"} {
			t.Setenv(name, "")
		}
		for name, content := range files {
			write(t, filepath.Join(dir, name), []byte(content))
		}
		for name, value := range env {
			t.Setenv(name, value)
		}
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			home(t, tc.files, tc.env)
			_, _, err := resolve(t, newClient(t, s, Options{}), host+"/acme/demo")
			must(t, err)
			_, _, err = resolve(t, newClient(t, s, Options{Mirror: "https://" + host + "/mirror/"}), "acme/demo")
			must(t, err)
		})
	}
	for content, want := range map[string]string{
		"":  "set TF_TOKEN_my__registry_example_com",
		hcl: "the token for " + host + " was refused",
		"credentials \"a.example.com\" {\n token = TOKEN\n}": ".terraformrc: it is not a valid CLI configuration: see line 2",
	} {
		home(t, map[string]string{".terraformrc": content}, nil)
		_, _, err := resolve(t, newClient(t, s, Options{}), host+"/acme/demo")
		wantError(t, err, want)
		if strings.Contains(strings.ReplaceAll(err.Error(), tokenPrefix, ""), "TOKEN") {
			t.Errorf("the error shows the token: %v", err)
		}
	}
}

func TestTokenStaysWithItsHost(t *testing.T) {
	t.Setenv("TF_TOKEN_registry_example_com", "secret")
	s := demoServer(t)
	s.Handle(archivePath, http.RedirectHandler("https://files.registry.example.com/moved.zip", http.StatusFound).ServeHTTP)
	s.Handle("/moved.zip", func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "" {
			t.Errorf("%s was sent %q", r.Host, got)
		}
		_, _ = w.Write(s.File(archivePath))
	})
	_, _, err := resolve(t, newClient(t, s, Options{}), "registry.example.com/acme/demo")
	must(t, err)

	page := resource{url: &url.URL{Scheme: "https", Host: "registry.example.com"}, tokenHost: "registry.example.com"}
	if linked, err := page.follow("https://files.example.com/a.zip"); err != nil || linked.tokenHost != "" {
		t.Errorf("a link to another host carries the token of %q (%v)", linked.tokenHost, err)
	}
}

func FuzzCLIConfig(f *testing.F) {
	f.Add(`credentials "a.example.com" { token = "t" }`)
	f.Add(`{"credentials": {"a.example.com": {"token": 1}}, "credentials_helper": {"h": {"args": []}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		err := (&tokens{byHost: map[string]string{}}).addConfig([]byte(content))
		if err != nil && !strings.HasPrefix(err.Error(), "it is not a valid CLI configuration") {
			t.Fatalf("the error may quote the file: %v", err)
		}
	})
}
