package examples

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// Samples by a word of the field's name. Addresses come from the ranges kept for documentation.
var (
	sampleStrings = map[string]string{
		"cidr": "10.0.0.0/16", "ip": "192.0.2.1", "email": "user@example.com",
		"url": "https://example.com", "uri": "https://example.com", "endpoint": "https://example.com",
		"host": "example.com", "hostname": "example.com", "domain": "example.com", "fqdn": "example.com", "json": "{}",
	}
	sampleNumbers = map[string]int{"port": 443, "length": 16, "max": 10, "ttl": 300, "timeout": 60, "hours": 24}

	// firstChoice finds the first value that a description offers.
	firstChoice = regexp.MustCompile("(?i)(?:values?(?: are| is| include)?|one of|either):? +\\[?[\"'`]([\\w.:/-]+)[\"'`]")
)

// sample returns the nth of several distinct scalars that suit f.
func sample(f *schema.Field, kind schema.TypeKind, n int) any {
	last := strings.TrimSuffix(f.Name, "_block")
	last = last[strings.LastIndex(last, "_")+1:]
	switch kind {
	case schema.Bool:
		return n > 0
	case schema.Number:
		return json.Number(strconv.Itoa(max(sampleNumbers[last], 1) + n))
	}
	if n > 0 {
		return fmt.Sprint(defaultName, n+1)
	}
	if m := firstChoice.FindStringSubmatch(f.Description); m != nil {
		return m[1]
	}
	if s, ok := sampleStrings[strings.TrimSuffix(last, "s")]; ok {
		return s
	}
	return defaultName
}
