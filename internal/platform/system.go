package platform

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
)

// Env is a process environment. Its methods return copies.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); sameVariable(key, name) {
			return value
		}
	}
	return ""
}

// With sets variables, given as NAME=VALUE.
func (e Env) With(entries ...string) Env {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i], _, _ = strings.Cut(entry, "=")
	}
	return append(e.Without(names...), entries...)
}

// Without unsets variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(names, func(name string) bool { return sameVariable(key, name) })
	})
}

func sameVariable(a, b string) bool {
	return a == b || Host().OS == Windows && strings.EqualFold(a, b)
}

// System is a user's view of a machine. Tests pass in another OS to check its rules from anywhere.
type System struct {
	OS  OS
	Env Env
}

// Current describes the machine that tfprov runs on.
func Current() (System, error) {
	s := System{OS: Host().OS, Env: os.Environ()}
	if !filepath.IsAbs(s.ConfigHome()) {
		name := "HOME"
		if s.OS == Windows {
			name = "APPDATA"
		}
		return s, diag.Errorf("%s is %q, so there is no home folder to work in", name, s.ConfigHome()).Next("set %s to an absolute path", name)
	}
	return s, nil
}

// ConfigHome holds the main CLI config file.
func (s System) ConfigHome() string {
	if s.OS == Windows {
		return s.Env.Get("APPDATA")
	}
	return s.Env.Get("HOME")
}

// TerraformDir holds CLI config fragments and the per-user mirror.
func (s System) TerraformDir() string {
	if s.OS == Windows {
		return filepath.Join(s.ConfigHome(), "terraform.d")
	}
	return filepath.Join(s.ConfigHome(), ".terraform.d")
}

// UserMirror is the per-user mirror that every Terraform and OpenTofu version searches.
func (s System) UserMirror() string { return filepath.Join(s.TerraformDir(), "plugins") }

// CacheDir holds what tfprov can make again.
func (s System) CacheDir() string {
	if dir := s.Env.Get("TFPROV_CACHE_DIR"); dir != "" {
		return dir
	}
	return s.ownDir("cache", "Library/Caches", "XDG_CACHE_HOME", ".cache")
}

// StateDir holds what tfprov cannot make again: edit journals and state backups.
func (s System) StateDir() string {
	return s.ownDir("state", "Library/Application Support", "XDG_STATE_HOME", ".local/state")
}

func (s System) ownDir(windows, darwin, xdgVariable, xdgDefault string) string {
	switch s.OS {
	case Windows:
		return filepath.Join(cmp.Or(s.Env.Get("LOCALAPPDATA"), s.ConfigHome()), "tfprov", windows)
	case Darwin:
		return filepath.Join(s.ConfigHome(), darwin, "tfprov")
	default:
		return filepath.Join(cmp.Or(s.Env.Get(xdgVariable), filepath.Join(s.ConfigHome(), xdgDefault)), "tfprov")
	}
}
