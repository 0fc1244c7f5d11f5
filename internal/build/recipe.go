// Package build works out how a checkout is compiled, and compiles it with plain `go build`.
// It never runs a repository's own scripts unasked, and never writes into the source.
package build

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/toolchain"
)

// Profile trades compile time against what the binary is good for.
type Profile string

// The profiles.
const (
	Fast    Profile = "fast"
	Release Profile = "release"
	Debug   Profile = "debug"
)

// Options are the user's choices. Each overrides what would be detected.
type Options struct {
	Profile Profile  `json:"profile,omitempty"`
	Package string   `json:"package,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	LDFlags string   `json:"ldflags,omitempty"`
	CGO     bool     `json:"cgo,omitempty"`
	NoStamp bool     `json:"no_stamp,omitempty"`
	Command string   `json:"command,omitempty"`
	Name    string   `json:"name"`             // the provider's type
	GOWORK  string   `json:"gowork,omitempty"` // the environment variable
}

// Recipe is how one checkout is built for one target.
// Its folders are slash-separated and relative to the checkout's root.
type Recipe struct {
	Options
	Target     platform.Target `json:"platform"`
	Top        string          `json:"top,omitempty"`         // the folder that was asked for
	Main       string          `json:"main,omitempty"`        // the main package's folder
	Module     string          `json:"module,omitempty"`      // the folder of the nearest go.mod, else Top
	ImportPath string          `json:"import_path,omitempty"` // of Module
	GOPATH     bool            `json:"gopath,omitempty"`      // there is no go.mod
	Workspace  string          `json:"workspace,omitempty"`   // the go.work that applies
	Vendor     bool            `json:"vendor,omitempty"`
	Stamps     []Stamp         `json:"stamps,omitempty"`
	// Addresses are those that the provider may be published under, likeliest first.
	Addresses []provider.Address `json:"-"`
	Origins   []Origin           `json:"-"`
	// Needs is what the source asks of the toolchain.
	Needs toolchain.Needs `json:"-"`

	outside string // see folderOutside
}

// Origin says where one part of a recipe came from.
type Origin struct {
	Part  string `json:"part"`
	Value string `json:"value"`
	From  string `json:"from"`
}

func (r *Recipe) note(part, value, from string) {
	r.Origins = append(r.Origins, Origin{part, value, from})
}

// Detect reads the checkout and runs nothing.
func Detect(c source.Tree, options Options, target platform.Target) (Recipe, error) {
	options.Profile = cmp.Or(options.Profile, Fast)
	r := Recipe{Options: options, Target: target}
	src := tree{root: c.Root, stored: c.Stored, target: target, own: c.InPlace}
	rel, err := filepath.Rel(c.Root, c.Dir)
	if err != nil {
		return Recipe{}, err
	}
	top := filepath.ToSlash(rel)
	r.Top = top
	hints := readHints(src, top)
	r.applyHints(hints)
	src.tags = r.Tags

	main, err := r.findMain(src, top, hints, c.Spec)
	if err != nil && r.Command == "" { // a build command may generate it, or not use it
		return Recipe{}, err
	}
	r.Main = cmp.Or(main.dir, top)
	if err := r.findModule(src, top, main); err != nil && r.Command == "" {
		return Recipe{}, err
	}
	if err := r.findName(c, src, main); err != nil {
		return Recipe{}, err
	}
	if r.NoStamp {
		r.note("stamp", "none", "--no-stamp")
	} else {
		r.findStamps(src, main, hints)
	}
	return r, nil
}

func (r *Recipe) applyHints(h hints) {
	switch {
	case len(r.Tags) > 0:
		r.note("tags", strings.Join(r.Tags, ","), "--tags")
	case len(h.tags) > 0:
		r.Tags = h.tags
		r.note("tags", strings.Join(r.Tags, ","), h.file)
	}
	switch {
	case r.CGO:
		r.note("cgo", "on", "--cgo")
	case h.cgo && r.Target == platform.Host(): // another target would need a C cross-compiler
		r.CGO = true
		r.note("cgo", "on", h.file)
	default:
		r.note("cgo", "off", "the default")
	}
	if r.LDFlags != "" {
		r.note("ldflags", r.LDFlags, "--ldflags")
	}
	if r.Command != "" {
		r.note("command", r.Command, "--build-command")
	}
}

func (r *Recipe) findModule(src tree, top string, main goPackage) error {
	r.Module = src.nearest(r.Main, "go.mod")
	if r.Module == "" {
		r.Module, r.GOPATH, r.ImportPath = top, true, importPathOf(src, top, main)
		r.note("mode", "GOPATH, as "+r.ImportPath, "no go.mod; the main package's imports")
		if !src.isDir(top, "vendor") {
			return diag.Errorf("the source has neither go.mod nor vendor/, " +
				"so nothing says which versions of its dependencies to use").
				Next("choose a later ref, or give your own steps with --build-command")
		}
		return nil
	}
	r.ImportPath = modfile.ModulePath(src.read(r.Module, "go.mod"))
	r.note("module", r.ImportPath, path.Join(r.Module, "go.mod"))
	vendorDir := r.Module
	if r.Workspace = r.findWorkspace(src); r.Workspace != "" {
		vendorDir = path.Dir(r.Workspace)
		r.note("workspace", r.Workspace, "it uses this module")
	}
	r.Needs = toolchain.ReadNeeds(src.read(cmp.Or(r.Workspace, path.Join(r.Module, "go.mod"))))
	r.outside = r.folderOutside(src)
	// Go itself ignores vendor/ when go.mod predates 1.14.
	if list := src.read(vendorDir, "vendor", "modules.txt"); list != nil &&
		strings.HasPrefix(string(list), "## workspace") == (r.Workspace != "") {
		r.Vendor = true
		r.note("dependencies", "vendored", path.Join(vendorDir, "vendor/modules.txt"))
	}
	return nil
}

// findWorkspace looks beyond the repository only for a user's own folder, where a go.work
// may be what brings in the very change to an SDK that they mean to test.
func (r *Recipe) findWorkspace(src tree) string {
	beyond := src.own && r.Command == ""
	dir := r.Module
	for !src.exists(dir, "go.work") && (dir != "." || beyond) && src.path(dir) != src.path(dir, "..") {
		dir = path.Join(dir, "..")
	}
	file := path.Join(dir, "go.work")
	if named, err := filepath.Rel(src.root, platform.Resolve(r.GOWORK)); beyond && filepath.IsAbs(r.GOWORK) &&
		err == nil {
		file = filepath.ToSlash(named)
	}
	work, err := modfile.ParseWork(file, src.read(file), nil)
	if r.GOWORK == "off" || err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return platform.Host().OS.SamePath(platform.Below(src.path(path.Dir(file)), use.Path), src.path(r.Module))
	}) {
		return ""
	}
	return file
}

// importPathOf finds what a tree calls itself. Its URL is no guide: most such repositories have moved since.
func importPathOf(src tree, top string, main goPackage) string {
	for _, imported := range main.imports() {
		parts := strings.Split(imported, "/")
		if !strings.Contains(parts[0], ".") || !filepath.IsLocal(imported) || src.isDir(top, "vendor", imported) {
			continue
		}
		for cut := 1; cut < len(parts); cut++ {
			if src.isDir(top, path.Join(parts[cut:]...)) {
				return path.Join(parts[:cut]...)
			}
		}
	}
	return "tfprov.invalid/provider"
}

var majorSuffix = regexp.MustCompile(`/v\d+$`)

func (r *Recipe) findName(c source.Tree, src tree, main goPackage) error {
	type clue struct{ name, from string }
	var clues []clue
	if r.Name != "" {
		clues = append(clues, clue{r.Name, "--name"})
	}
	if !c.Spec.Provider.IsZero() {
		r.addAddress(c.Spec.Provider, "the source")
		clues = append(clues, clue{c.Spec.Provider.Type, "the source"})
	}
	if address, file := main.addressLiteral(); file != "" {
		r.addAddress(address, file)
		clues = append(clues, clue{address.Type, "the address in " + file})
	}
	owner, repository := c.Spec.Names()
	names := []clue{
		{path.Base(r.Main), "the main package's folder"},
		{repository, "the source's name"},
		{path.Base(majorSuffix.ReplaceAllString(r.ImportPath, "")), "the module's name"},
	}
	if c.Spec.Dir != "" { // folders get renamed
		names[1], names[2] = names[2], names[1]
	}
	for _, named := range names {
		if name, ok := provider.TypeOf(named.name); ok {
			clues = append(clues, clue{name, named.from})
		}
	}
	if len(clues) == 0 {
		if !main.servesPlugin() && !strings.Contains(string(src.read(r.Module, "go.mod")), "hashicorp/terraform") {
			return diag.Errorf("%s is not a Terraform provider: it uses no Terraform plugin library", c.Spec).
				Next(pointAtProvider)
		}
		return diag.Errorf("cannot tell the name of the provider in %s", c.Spec).Next("give it with --name")
	}
	r.Name = clues[0].name
	r.note("name", r.Name, clues[0].from)
	if address, err := provider.ParseAddress(owner+"/"+r.Name, provider.TerraformRegistry); err == nil &&
		c.Spec.Dir == "" {
		r.addAddress(address, "the URL")
	}
	return nil
}

func (r *Recipe) addAddress(address provider.Address, from string) {
	if r.Addresses = append(r.Addresses, address); len(r.Addresses) == 1 {
		r.note("address", address.String(), from)
	}
}
