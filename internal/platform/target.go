// Package platform holds what differs between operating systems: targets, folders, processes and memory.
// It knows nothing about providers.
package platform

import (
	"regexp"
	"runtime"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
)

// OS is an operating system, named as Go and Terraform name it.
type OS string

// The systems that have rules of their own.
const (
	Linux   OS = "linux"
	Darwin  OS = "darwin"
	Windows OS = "windows"
)

// Exe adds the suffix that executables have on this system.
func (o OS) Exe(name string) string {
	if o == Windows {
		return name + ".exe"
	}
	return name
}

// FoldsCase reports whether the system's usual filesystem treats "A" and "a" as one name.
func (o OS) FoldsCase() bool { return o == Windows || o == Darwin }

// Target is an operating system and a processor architecture.
type Target struct {
	OS   OS
	Arch string
}

// Host is the target that tfprov itself was built for.
func Host() Target { return Target{OS: OS(runtime.GOOS), Arch: runtime.GOARCH} }

var targetPattern = regexp.MustCompile(`^([a-z0-9]+)[_/]([a-z0-9]+)$`)

// ParseTarget reads "linux_amd64" or Go's "linux/amd64". It does not check that Go can build for it.
func ParseTarget(s string) (Target, error) {
	m := targetPattern.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil {
		return Target{}, diag.Usagef("invalid platform %q", s).Next("write it as OS_ARCH, such as linux_amd64 or darwin_arm64")
	}
	return Target{OS: OS(m[1]), Arch: m[2]}, nil
}

func (t Target) String() string { return string(t.OS) + "_" + t.Arch }

// IsZero reports whether the target is unset.
func (t Target) IsZero() bool { return t == Target{} }

func (t Target) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

func (t *Target) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTarget(string(text))
	return err
}
