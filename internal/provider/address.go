// Package provider has the values that name a provider package: address, version, constraint and hash.
// It does not know where packages are kept.
package provider

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfprov/tfprov/internal/diag"
)

// Host is the first part of an address.
type Host string

// The public registries, and the made-up home of local builds.
const (
	TerraformRegistry Host = "registry.terraform.io"
	OpenTofuRegistry  Host = "registry.opentofu.org"
	LocalHost         Host = "terraform.example.com"
	LocalNamespace         = "local"
)

// Prefix starts the name of every provider's executable, and of most repositories.
const Prefix = "terraform-provider-"

// IsPublic reports whether the host is one of the two public registries.
func (h Host) IsPublic() bool { return h == TerraformRegistry || h == OpenTofuRegistry }

// IsReserved reports whether the name is set aside for examples or private use, so that no public server has it.
func (h Host) IsReserved() bool {
	name, _, _ := strings.Cut(string(h), ":")
	for _, suffix := range []string{"example.com", "example.org", "example.net", "example", "local", "localhost", "localdomain", "test", "invalid"} {
		if strings.HasSuffix("."+name, "."+suffix) {
			return true
		}
	}
	return !strings.Contains(name, ".")
}

// Address is a provider's full source address, in Terraform's normal form.
type Address struct {
	Host      Host
	Namespace string
	Type      string
}

// ParseAddress reads a source address as a configuration would give it: the host and the namespace may be left out.
func ParseAddress(s string, defaultHost Host) (Address, error) {
	if !utf8.ValidString(s) { // the host library accepts such a name, then panics when it shows it
		return Address{}, diag.Usagef("invalid provider address %q", s).Next("write it in UTF-8")
	}
	parsed, err := tfaddr.ParseProviderSource(s)
	if err != nil {
		reason := err.Error()
		if detailed, ok := errors.AsType[*tfaddr.ParserError](err); ok {
			reason = detailed.Detail
		}
		return Address{}, diag.Usagef("invalid provider address %q", s).Because(reason).Next("write it as HOST/NAMESPACE/TYPE or NAMESPACE/TYPE")
	}
	a := Address{Host: Host(parsed.Hostname.ForDisplay()), Namespace: parsed.Namespace, Type: parsed.Type}
	if strings.Count(s, "/") < 2 {
		a.Host = defaultHost
	}
	if !parsed.HasKnownNamespace() || parsed.IsLegacy() {
		a.Namespace = "hashicorp"
	}
	return a, nil
}

// ParseHost reads the first part of an address.
func ParseHost(s string) (Host, error) {
	address, err := ParseAddress(s+"/namespace/type", "")
	name, _, _ := strings.Cut(string(address.Host), ":")
	if err != nil || slices.Contains(strings.Split(name, "."), "") { // normalising can empty a label
		return "", diag.Usagef("invalid host %q", s).Next("give a bare host name, such as %s", LocalHost)
	}
	return address.Host, nil
}

// ParsePart reads a namespace or a type by the rules that every Terraform version accepts.
func ParsePart(role, s string) (string, error) {
	part, err := tfaddr.ParseProviderPart(s)
	if err != nil {
		return "", diag.Usagef("invalid %s %q", role, s).Next("use only letters, digits and single dashes between them")
	}
	return part, nil
}

// ParseType reads the last part of an address.
func ParseType(s string) (string, error) {
	name, err := ParsePart("provider name", s)
	if err == nil && strings.HasPrefix(name, "terraform-") {
		return "", diag.Usagef("invalid provider name %q", s).Next("leave out the prefix: the provider in %saws is named aws", Prefix)
	}
	return name, err
}

func (a Address) String() string { return string(a.Host) + "/" + a.Namespace + "/" + a.Type }

// IsZero reports whether the address is unset.
func (a Address) IsZero() bool { return a == Address{} }

// IsBuiltIn reports whether the provider is part of the CLI.
func (a Address) IsBuiltIn() bool { return a.Host == "terraform.io" && a.Namespace == "builtin" }

// Compare orders addresses as a lock file does.
func (a Address) Compare(b Address) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Type, b.Type))
}

func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAddress(string(text), TerraformRegistry)
	return err
}

// Name is what a user types to pick a provider: a type, NAMESPACE/TYPE or a full address.
type Name string

// Matches reports whether the name could mean a. The empty name matches every address.
func (n Name) Matches(a Address) bool {
	name := strings.TrimPrefix(strings.ToLower(string(n)), Prefix)
	return name == "" || strings.HasSuffix("/"+a.String(), "/"+name)
}
