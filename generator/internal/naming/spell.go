// Package naming spells the names of a generated API: fields, Go identifiers,
// and the group, kind and plural of every resource and data source.
package naming

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	"github.com/iancoleman/strcase"
)

// acronyms maps a lower-case word to its spelling in Go names and kinds.
// Changing the list renames kinds, so it is Upjet's and stays that way.
var acronyms = func() map[string]string {
	m := map[string]string{}
	for word := range strings.FieldsSeq(`ACL ADM AI ALB AMI AMQP API APNS ASCII BGP CA CloudFormation CPU CSS DB
		DHCP DICOM DKIM DNS DNSSEC EBS EC2 EFS EIP ELB EOF FHIR FSX GCM GCP GID GraphQL GRPC GUID HAProxy HL7 HMAC
		HSM HTML HTTP HTTPS IAM ID IP IPSet IPv4 IPv6 ISCSI JSON KMS LB ML MySQL NAT NFS NodeJS OpenID PHP QPS RAM
		RDS RPC RTP SAML SIP SLA SLO SMB SMS SMTP SQL SSH SSL TCP TLS TS TTL UDP UI UID URI URL UTF8 UUID VM VoIP
		VPC VPN XML XMPP XSRF XSS`) {
		m[strings.ToLower(word)] = word
	}
	return m
}()

// JSON returns the manifest name of a Terraform field: vpc_id is vpcId. The
// result holds only ASCII letters and digits, and is never empty. Siblings can
// share it (a_1 and a1): see [Namespace].
func JSON(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		word = strcase.ToCamel(word)
		if b.Len() == 0 {
			word = strings.ToLower(word)
		}
		b.WriteString(word)
	}
	if b.Len() == 0 {
		return "field" + digest(name)
	}
	return b.String()
}

// Go returns an exported Go identifier for a Terraform name: vpc_id is VPCID.
func Go(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if acronym, ok := acronyms[strings.ToLower(word)]; ok {
			b.WriteString(acronym)
		} else {
			b.WriteString(strcase.ToCamel(word))
		}
	}
	switch s := b.String(); {
	case s == "":
		return "X" + digest(name)
	case s[0] < 'A' || s[0] > 'Z':
		return "X" + s
	default:
		return s
	}
}

// Plural returns the default plural of a kind, as Upjet spells it.
func Plural(kind string) string {
	return strings.ToLower(flect.Pluralize(kind))
}

// Ref returns the names of the reference and the selector beside the field
// with the given manifest name.
func Ref(json string, list bool) (ref, selector string) {
	if list {
		return json + "Refs", json + "Selector"
	}
	return json + "Ref", json + "Selector"
}

// A Namespace hands out distinct names, such as the properties of one object.
// Callers claim in a fixed order, so that the result is deterministic.
type Namespace map[string]bool

// Claim takes name, or else the first free one of name2, name3 and so on.
func (ns Namespace) Claim(name string) string {
	claimed := name
	for i := 2; ns[claimed]; i++ {
		claimed = fmt.Sprint(name, i)
	}
	ns[claimed] = true
	return claimed
}

// Words returns the lower-case words of a Terraform type after the provider's
// name. A type that is nothing but that name, such as external, keeps it.
func Words(resource string) []string {
	words := strings.FieldsFunc(strings.ToLower(resource), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	switch len(words) {
	case 0:
		return []string{"x" + digest(resource)}
	case 1:
		return words
	default:
		return slices.Clip(words[1:])
	}
}

// digest returns six hex digits that tell names apart where words cannot.
func digest(s string) string {
	h := fnv.New32a()
	_, _ = h.Write([]byte(s)) // A hash never fails to write.
	return fmt.Sprintf("%06x", h.Sum32()&0xffffff)
}
