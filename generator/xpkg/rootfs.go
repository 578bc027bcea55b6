package xpkg

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/ramjet-io/ramjet/schema"
)

// Places in an image.
const (
	controllerPath   = "/usr/local/bin/provider"
	pluginPath       = "/plugin"
	descriptorsPath  = "/" + schema.DescriptorDir
	homePath         = "/home/provider"
	certificatesPath = "/etc/ssl/certs/ca-certificates.crt"
	streamPath       = "/package.yaml"
)

// userID is the user and group that Crossplane runs providers as.
const userID = 2000

// baseFiles returns what Go programs expect of a system: certificates, an account and a temporary folder.
func baseFiles(extraCertificates []byte) ([]file, error) {
	certificates, err := trustedCertificates(extraCertificates)
	if err != nil {
		return nil, err
	}
	return []file{
		{path: certificatesPath, data: certificates},
		{path: "/etc/passwd", data: fmt.Appendf(nil, "root:x:0:0::/root:/sbin/nologin\nprovider:x:%d:%d::%s:/sbin/nologin\n", userID, userID, homePath)},
		{path: "/etc/group", data: fmt.Appendf(nil, "root:x:0:\nprovider:x:%d:\n", userID)},
		{path: "/etc/nsswitch.conf", data: []byte("hosts: files dns\n")},
		{path: homePath, dir: true, mode: 0o755, owner: userID},
		{path: "/tmp", dir: true, mode: 0o1777},
	}, nil
}

// trustedCertificates returns Mozilla's roots, as Go ships them, and the certificates in extra.
// This machine's own store would make the image depend on where it was built.
func trustedCertificates(extra []byte) ([]byte, error) {
	var out bytes.Buffer
	add := func(der []byte) { out.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})) }
	for root := range bundle.Roots() {
		if root.Constraint == nil { // PEM cannot say that a root is trusted only in part.
			add(root.Certificate)
		}
	}
	roots := out.Len()
	// Only certificates are copied, as such files sometimes hold a key too.
	for block, rest := pem.Decode(extra); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return nil, fmt.Errorf("cannot read an extra CA certificate: %w", err)
		}
		add(block.Bytes)
	}
	if extra != nil && out.Len() == roots {
		return nil, errors.New("the file of extra CA certificates holds no PEM certificate")
	}
	return out.Bytes(), nil
}

// pluginFiles returns the plugin and what ships with it.
func (t Target) pluginFiles() ([]file, error) {
	var files []file
	if t.PluginDir != "" {
		err := fs.WalkDir(os.DirFS(t.PluginDir), ".", func(name string, entry fs.DirEntry, err error) error {
			source := filepath.Join(t.PluginDir, name)
			if err != nil || entry.IsDir() || source == t.Plugin {
				return err
			}
			info, err := os.Stat(source)
			if err != nil {
				return err
			}
			f := file{path: path.Join(pluginPath, name), source: source}
			if info.Mode()&0o100 != 0 {
				f.mode = 0o755
			}
			files = append(files, f)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return append(files, file{path: t.pluginInImage(), source: t.Plugin, mode: 0o755}), nil
}

func (t Target) pluginInImage() string { return path.Join(pluginPath, filepath.Base(t.Plugin)) }
