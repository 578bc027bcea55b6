package conversion

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/cert"
)

// Certificates are what the webhook presents, and what the API server must trust for that.
type Certificates struct {
	TLS *tls.Config
	// Authority is in PEM.
	Authority []byte
}

// LoadCertificates uses tls.crt and tls.key in a folder, as Crossplane mounts them.
// They are read for each connection, so new ones need no restart.
func LoadCertificates(dir string) (*Certificates, error) {
	certFile := filepath.Join(dir, "tls.crt")
	load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certFile, filepath.Join(dir, "tls.key"))
		return &pair, err
	}
	if _, err := load(nil); err != nil {
		return nil, fmt.Errorf("cannot load the webhook's certificate from %s: %w", dir, err)
	}
	authority, err := os.ReadFile(filepath.Join(dir, "ca.crt"))
	if errors.Is(err, fs.ErrNotExist) {
		authority, err = os.ReadFile(certFile)
	}
	return &Certificates{TLS: &tls.Config{GetCertificate: load}, Authority: authority}, err
}

// NewCertificates makes up certificates for a host name or an IP address. Their keys never leave memory.
func NewCertificates(host string) (*Certificates, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	return &Certificates{TLS: &tls.Config{Certificates: []tls.Certificate{pair}}, Authority: chain}, err
}
