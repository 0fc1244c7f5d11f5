// Package project reads what a Terraform project requires, and plans edits to its files.
// It evaluates no expressions and keeps nothing from the state but provider addresses.
package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// MaxModuleDepth is far beyond real projects, which nest a handful of levels.
const MaxModuleDepth = 64

// Use is one module's demand for a provider.
type Use struct {
	Module          string // "" for the root, else module.a.module.b
	LocalName       string
	Implied         bool // no required_providers entry gives a source
	Doubtful        bool // implied, but the entry may be in a file that could not be read
	InProviderBlock bool // the constraint is a provider block's version argument
	Constraint      provider.Constraint
	At              diag.Place
}

// Who names the module in a message.
func (u Use) Who() string { return cmp.Or(u.Module, "the root module") }

// Need is everything that asks for one address.
type Need struct {
	Address provider.Address
	Uses    []Use
	InState bool
}

// Constraint is what all the modules demand together.
func (n Need) Constraint() provider.Constraint {
	var all provider.Constraint
	for _, use := range n.Uses {
		all = all.And(use.Constraint)
	}
	return all
}

// IsDoubtful reports whether the project may turn out not to need the address, once all of its files can be read.
func (n Need) IsDoubtful() bool {
	return !n.InState && !slices.ContainsFunc(n.Uses, func(u Use) bool { return !u.Doubtful })
}

// Against lists, with file and line, the constraints that rule a version out.
func (n Need) Against(v provider.Version) []string {
	if n.Constraint().Allows(v) {
		return nil
	}
	var lines []string
	for _, use := range n.Uses {
		if use.Constraint.String() != "" && !use.Constraint.Allows(v) {
			lines = append(lines, use.At.String()+": "+use.Who()+" requires "+use.Constraint.String())
		}
	}
	return lines
}

// Project is a root module, the modules below it and its local state.
type Project struct {
	Dir     string
	DataDir string // .terraform
	CLI     tfcli.CLI
	Needs   []Need
	// Uninstalled are the remote modules that init has not fetched, so their needs are unknown.
	Uninstalled []string
	Backend     Backend
	StateFile   string
	// Problems are with files that could not be read. All the others still count.
	Problems []error

	root *module
}

// Backend is where the state is kept: "" or "local", "cloud", "s3" and so on.
type Backend struct {
	Kind string
	At   diag.Place
	path string
}

// IsLocal reports whether the state is a file in the project.
func (b Backend) IsLocal() bool { return b.Kind == "" || b.Kind == "local" }

// MayRunRemotely reports whether plans may run on another machine.
func (b Backend) MayRunRemotely() bool { return b.Kind == "cloud" || b.Kind == "remote" }

// Load reads the project in dir, an absolute path, as the CLI would.
func Load(dir string, cli tfcli.CLI, env platform.Env) Project {
	p := Project{Dir: dir, CLI: cli, DataDir: cmp.Or(env.Get("TF_DATA_DIR"), ".terraform")}
	p.DataDir = p.abs(p.DataDir)
	w := walker{Project: &p, installed: p.installedModules(), visited: map[string]bool{}}
	p.root = w.visit(dir, nil, nil)
	p.Backend = p.root.backend
	p.readState(env)
	slices.SortFunc(p.Needs, func(a, b Need) int { return a.Address.Compare(b.Address) })
	return p
}

func (p *Project) abs(path string) string { return platform.Below(p.Dir, path) }

// IsEmpty reports whether the folder has no configuration file.
func (p *Project) IsEmpty() bool { return len(p.root.files) == 0 && len(p.Problems) == 0 }

// IsOpenTofuOnly reports whether all of the folder's configuration is in files that Terraform ignores.
func IsOpenTofuOnly(dir string) bool {
	return len(configFiles(dir, provider.Terraform)) == 0 && len(configFiles(dir, provider.OpenTofu)) > 0
}

// Need finds what asks for an address.
func (p *Project) Need(a provider.Address) (Need, bool) {
	if i := slices.IndexFunc(p.Needs, func(n Need) bool { return n.Address == a }); i >= 0 {
		return p.Needs[i], true
	}
	return Need{Address: a}, false
}

func (p *Project) need(a provider.Address) *Need {
	i := slices.IndexFunc(p.Needs, func(n Need) bool { return n.Address == a })
	if i < 0 {
		i, p.Needs = len(p.Needs), append(p.Needs, Need{Address: a})
	}
	return &p.Needs[i]
}

// installedModules maps the keys of module calls, such as "a.b", to where init put them.
func (p *Project) installedModules() map[string]string {
	manifest, _ := atomicfile.ReadJSON[struct{ Modules []struct{ Key, Dir string } }](filepath.Join(p.DataDir, "modules", "modules.json"))
	dirs := map[string]string{}
	for _, m := range manifest.Modules {
		dirs[m.Key] = p.abs(filepath.FromSlash(m.Dir))
	}
	return dirs
}

type walker struct {
	*Project
	installed map[string]string
	visited   map[string]bool
}

// visit reads each folder once, however many calls lead to it.
func (w walker) visit(dir string, names, ancestors []string) *module {
	resolved := platform.Resolve(dir)
	w.visited[resolved] = true
	m := readModule(dir, w.CLI)
	w.Problems = append(w.Problems, m.problems...)
	for _, r := range m.requirements() {
		if len(names) > 0 {
			r.Module = moduleAddress(names)
		}
		if !r.address.IsBuiltIn() {
			need := w.need(r.address)
			need.Uses = append(need.Uses, r.Use)
		}
	}
	ancestors = append(slices.Clip(ancestors), resolved)
	for _, call := range m.calls {
		path := append(slices.Clip(names), call.name)
		child := w.installed[strings.Join(path, ".")]
		if local := filepath.ToSlash(call.source); strings.HasPrefix(local, "./") || strings.HasPrefix(local, "../") {
			child = filepath.Join(dir, call.source)
		}
		switch {
		case !platform.IsDir(child):
			w.Uninstalled = append(w.Uninstalled, moduleAddress(path))
		case slices.Contains(ancestors, platform.Resolve(child)):
			w.Problems = append(w.Problems, diag.Errorf("%s: module %q calls a module that contains it", call.at, call.name).Next("break the cycle"))
		case len(path) > MaxModuleDepth:
			w.Problems = append(w.Problems, diag.Errorf("%s: modules nest deeper than the limit of %d", call.at, MaxModuleDepth).Next("flatten them"))
		case !w.visited[platform.Resolve(child)]:
			w.visit(child, path, ancestors)
		}
	}
	return m
}

func moduleAddress(names []string) string { return "module." + strings.Join(names, ".module.") }
