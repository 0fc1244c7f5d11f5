package provider

import (
	"testing"
	"unicode/utf8"
)

// The libraries behind these values panic on some text, and folder names, logs and projects can hold any.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{"Zoë.example:8443/Acme/x", "caf\xe9s.example/a/b", "caf\xe9s.example/a/terraform-provider-b", "caf\xe9s.example", "a。。b",
		"1.2.3-rc1+pr7", "~> 1.2, != 1.2.4", "1.0.99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text, TerraformRegistry); err == nil && !utf8.ValidString(address.String()) {
			t.Errorf("accepted %q", address)
		}
		if host, err := ParseHost(text); err == nil {
			if address, err := ParseAddress(string(host)+"/a/b", LocalHost); address.Host != host {
				t.Errorf("%q reads back as %q: %v", host, address.Host, err)
			}
		}
		if version, err := ParseVersion(text); err == nil {
			if again, err := ReadVersion(version.String()); again != version {
				t.Errorf("%s reads back as %s: %v", version, again, err)
			}
		}
		version, _ := ReadVersion(text)
		if constraint, err := ParseConstraint(text); err == nil {
			if allowed := constraint.Allows(version); constraint.And(constraint).Allows(version) != allowed {
				t.Errorf("%s means something else when it is said twice", constraint)
			}
		}
	})
}
