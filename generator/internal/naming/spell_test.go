package naming

import (
	"go/build"
	"go/token"
	"io"
	"regexp"
	"strings"
	"testing"
)

func TestSpelling(t *testing.T) {
	for _, tc := range []struct{ terraform, json, goName string }{
		{"vpc_id", "vpcId", "VPCID"},
		{"subnet_ids", "subnetIds", "SubnetIds"},
		{"role_arn", "roleArn", "RoleArn"},
		{"checksum_crc32c", "checksumCrc32C", "ChecksumCrc32C"},
		{"m2ts_settings", "m2tsSettings", "M2TsSettings"},
		{"ipv6_cidr_block", "ipv6CidrBlock", "IPv6CidrBlock"},
		{"2fa_enabled", "2faEnabled", "X2FaEnabled"},
		{"_private", "private", "Private"},
		{"x-forwarded-for", "xforwardedfor", "XForwardedFor"},
		{"type", "type", "Type"},
	} {
		if got := JSON(tc.terraform); got != tc.json {
			t.Errorf("JSON(%q) = %q, want %q", tc.terraform, got, tc.json)
		}
		if got := Go(tc.terraform); got != tc.goName {
			t.Errorf("Go(%q) = %q, want %q", tc.terraform, got, tc.goName)
		}
	}
}

func FuzzSpelling(f *testing.F) {
	for _, seed := range []string{"", "_", "9", "日本", "a\"b", "func", "main", "string", "a.b"} {
		f.Add(seed)
	}
	property := regexp.MustCompile(`^[A-Za-z0-9]+$`)
	f.Fuzz(func(t *testing.T, name string) {
		if got := JSON(name); !property.MatchString(got) {
			t.Errorf("JSON(%q) = %q", name, got)
		}
		if got := Go(name); !token.IsIdentifier(got) || !token.IsExported(got) {
			t.Errorf("Go(%q) = %q", name, got)
		}
		if got := Package(name); !token.IsIdentifier(got) || got == "main" {
			t.Errorf("Package(%q) = %q", name, got)
		}
	})
}

func TestGoFileIsAlwaysBuilt(t *testing.T) {
	ctx := build.Default
	ctx.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	for _, kind := range []string{"Test", "Windows", "Arm", "JS"} {
		name := GoFile(kind, "types")
		if ok, err := ctx.MatchFile(".", name); !ok || err != nil || strings.HasSuffix(name, "_test.go") {
			t.Errorf("the go command leaves out %s (error: %v)", name, err)
		}
	}
}

func TestNamespaceClaim(t *testing.T) {
	ns := Namespace{"a2": true}
	if got := ns.Claim("a") + " " + ns.Claim("a"); got != "a a3" {
		t.Errorf("claimed %s, want a a3", got)
	}
}
