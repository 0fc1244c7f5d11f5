package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	// Terraform selects providers with this library, so its quirks are the ones that count.
	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"

	"github.com/tfprov/tfprov/internal/diag"
)

// Version is a provider version. Its label, the part after "+", tells builds of one release apart.
type Version struct{ v versions.Version }

var (
	strictVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)
	// A number past 64 bits makes the version library, and with it the CLI, panic.
	hugeNumber = regexp.MustCompile(`(^|[\s,=<>~])(\d+\.){0,2}\d{20}`)
)

// ParseVersion reads a version for a new package: x.y.z, with or without a "v".
func ParseVersion(s string) (Version, error) {
	bare := strings.TrimPrefix(s, "v")
	v, err := ReadVersion(bare)
	if err != nil || !strictVersion.MatchString(bare) {
		return Version{}, diag.Usagef("invalid version %q", s).Next("write it as MAJOR.MINOR.PATCH with an optional label, such as 2.40.0 or 2.40.0+fix1")
	}
	if v.v.Same(versions.Unspecified) {
		return Version{}, diag.Usagef("invalid version %q: Terraform never selects 0.0.0", s).Next("use 0.0.1 or higher")
	}
	return v, nil
}

// ReadVersion reads a version as leniently as Terraform reads a mirror folder's name.
func ReadVersion(s string) (Version, error) {
	if CrashesCLI(s) {
		return Version{}, fmt.Errorf("a number in %q is too large", s)
	}
	v, err := versions.ParseVersion(s)
	return Version{v}, err
}

// CrashesCLI reports whether a mirror folder with this name stops every Terraform command.
func CrashesCLI(s string) bool { return hugeNumber.MatchString(s) }

// FirstVersion stands in where a provider has no release.
func FirstVersion() Version { return Version{versions.Version{Patch: 1}} }

func (v Version) String() string { return v.v.String() }

// IsZero reports whether the version is unset, which Terraform cannot tell from 0.0.0.
func (v Version) IsZero() bool { return v == Version{} }

// Label is the part after "+".
func (v Version) Label() string { return string(v.v.Metadata) }

// WithLabel replaces the label.
func (v Version) WithLabel(label string) Version {
	v.v.Metadata = versions.VersionExtra(label)
	return v
}

// LabelAsPrerelease turns 1.2.3+x into 1.2.3-x, for CLIs that ignore labels.
func (v Version) LabelAsPrerelease() Version {
	v.v.Prerelease = versions.VersionExtra(strings.Trim(string(v.v.Prerelease)+"."+v.Label(), "."))
	return v.WithLabel("")
}

// IsPrerelease reports whether the version has a "-" suffix, which only an exact constraint accepts.
func (v Version) IsPrerelease() bool { return v.v.Prerelease != "" }

// IsPlain reports whether the version is a bare x.y.z, such as a release could have.
func (v Version) IsPlain() bool { return !v.IsPrerelease() && v.Label() == "" }

// Rank orders versions as Terraform does: labels do not count.
func (v Version) Rank(other Version) int {
	switch {
	case v.v.Same(other.v):
		return 0
	case v.v.LessThan(other.v):
		return -1
	}
	return 1
}

// Compare is Rank with ties broken by label.
func (v Version) Compare(other Version) int {
	return cmp.Or(v.Rank(other), cmp.Compare(v.Label(), other.Label()))
}

func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ReadVersion(string(text))
	return err
}

// Constraint is what a configuration demands of a version. The zero value demands nothing.
type Constraint struct {
	text string
	spec constraints.IntersectionSpec
}

// ParseConstraint reads a `version` argument.
func ParseConstraint(s string) (Constraint, error) {
	if CrashesCLI(s) {
		return Constraint{}, fmt.Errorf("invalid version constraint %q: a number is too large", s)
	}
	spec, err := constraints.ParseRubyStyleMulti(s)
	if err != nil {
		return Constraint{}, fmt.Errorf("invalid version constraint %q: %w", s, err)
	}
	return Constraint{text: strings.TrimSpace(s), spec: spec}, nil
}

func (c Constraint) String() string { return c.text }

// And demands both.
func (c Constraint) And(other Constraint) Constraint {
	return Constraint{
		text: strings.Trim(c.text+", "+other.text, ", "),
		spec: append(c.spec[:len(c.spec):len(c.spec)], other.spec...),
	}
}

// Allows reports whether Terraform could select v.
func (c Constraint) Allows(v Version) bool {
	return !v.IsZero() && versions.MeetingConstraints(c.spec).Has(v.v)
}

// Exact returns the one version that the constraint names, if it does.
func (c Constraint) Exact() (Version, bool) {
	for _, s := range c.spec {
		if s.Operator == constraints.OpEqual {
			return boundary(s), true
		}
	}
	return Version{}, false
}

// Candidates are the versions at and just above each bound. If a range allows any release, it allows one of them.
func (c Constraint) Candidates() []Version {
	found := []Version{FirstVersion()}
	for _, s := range c.spec {
		at := boundary(s)
		at.v.Prerelease, at.v.Metadata = "", ""
		above := at
		above.v.Patch++
		found = append(found, at, above)
	}
	return found
}

func boundary(s constraints.SelectionSpec) Version {
	b := s.Boundary.ConstrainToZero()
	return Version{versions.Version{
		Major: b.Major.Num, Minor: b.Minor.Num, Patch: b.Patch.Num,
		Prerelease: versions.VersionExtra(b.Prerelease), Metadata: versions.VersionExtra(b.Metadata),
	}}
}
