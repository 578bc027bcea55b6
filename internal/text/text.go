// Package text reads files as people save them.
package text

import (
	"fmt"
	"io"
	"os"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns r's content as UTF-8 without a byte order mark. It refuses more than limit bytes.
func Read(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, utf.BOMOverride(transform.Nop)), limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return data, nil
}

// ReadFile is [Read] for a file. Its errors name the file.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := Read(f, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Printable reports whether r belongs in a line of prose. Joiners do: they are part of Persian words and of emoji.
func Printable(r rune) bool {
	return unicode.IsPrint(r) || unicode.Is(unicode.Join_Control, r)
}
