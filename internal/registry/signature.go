package registry

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
)

type signingKey struct {
	Armor string `json:"ascii_armor"`
}

// verifySignature checks a detached signature against the registry's keys, and says who signed.
func verifySignature(document, signature []byte, keys []signingKey) (string, error) {
	var ring openpgp.EntityList
	var unreadable error
	for _, k := range keys {
		entities, err := openpgp.ReadArmoredKeyRing(strings.NewReader(k.Armor))
		ring, unreadable = append(ring, entities...), errors.Join(unreadable, err)
	}
	if len(ring) == 0 {
		return "", fmt.Errorf("cannot check the signature: none of the registry's keys can be read: %w", unreadable)
	}
	check := openpgp.CheckDetachedSignature
	if bytes.HasPrefix(signature, []byte("-----BEGIN")) {
		check = openpgp.CheckArmoredDetachedSignature
	}
	signer, err := check(ring, bytes.NewReader(document), bytes.NewReader(signature), nil)
	switch {
	case err == nil:
		return "signed with key " + signer.PrimaryKey.KeyIdString(), nil
	// These come only once the signature itself holds. Old releases outlive their keys.
	case signer != nil && (errors.Is(err, pgperrors.ErrKeyExpired) || errors.Is(err, pgperrors.ErrSignatureExpired)):
		return "signed with key " + signer.PrimaryKey.KeyIdString() + ", since expired", nil
	case errors.Is(err, pgperrors.ErrUnknownIssuer):
		return "", errors.New("bad signature: the release's checksums are not signed with a key that the registry lists")
	default:
		return "", fmt.Errorf("bad signature on the release's checksums: %w", err)
	}
}

// parseSums reads the output of sha256sum into sums by file name.
func parseSums(document []byte) map[string]string {
	sums := map[string]string{}
	for line := range strings.Lines(string(document)) {
		fields := strings.Fields(line)
		if len(fields) != 2 {
			continue
		}
		if sum, err := hex.DecodeString(fields[0]); err == nil && len(sum) == sha256.Size {
			sums[strings.TrimPrefix(fields[1], "*")] = hex.EncodeToString(sum)
		}
	}
	return sums
}
