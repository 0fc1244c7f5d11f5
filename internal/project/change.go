package project

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// Change is one file's content before and after. Nil means that there is no file.
type Change struct {
	Path          string
	Before, After []byte
}

// IsNone reports whether the change leaves the file as it is.
func (c Change) IsNone() bool {
	return bytes.Equal(c.Before, c.After) && (c.Before == nil) == (c.After == nil)
}

// Apply makes the changes in order, each atomically. It stops at a file that someone has changed meanwhile.
func Apply(changes []Change) error {
	for _, c := range changes {
		if current, _ := os.ReadFile(c.Path); !bytes.Equal(current, c.Before) {
			return diag.Errorf("%s changed while tfprov was working", c.Path).Next("run the command again")
		}
		var err error
		switch {
		case c.IsNone():
		case c.After == nil:
			err = atomicfile.Remove(c.Path)
		default:
			err = atomicfile.Write(c.Path, c.After, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ProvidersDir is where init links or copies the packages that it selects.
func (p *Project) ProvidersDir() string {
	if !p.CLI.HasLockFile() {
		return filepath.Join(p.DataDir, "plugins")
	}
	return filepath.Join(p.DataDir, "providers")
}

// Link does for one package what init would, so that an initialised project can use it at once.
// It reports whether that worked; if not, the project needs an init.
func (p *Project) Link(pkg provider.Package, target string) bool {
	if !p.CLI.HasLockFile() || !platform.IsDir(p.ProvidersDir()) {
		return false
	}
	link := pkg.Dir(p.ProvidersDir())
	if platform.Host().OS.SamePath(link, target) {
		return true
	}
	if info, err := os.Lstat(link); err == nil && info.IsDir() {
		return false // a copy, which init will find outdated
	}
	_ = os.Remove(link) // Symlink fails if this did
	return os.MkdirAll(filepath.Dir(link), 0o755) == nil && os.Symlink(target, link) == nil
}

// Unlink removes what init or Link made of a local build. A link left behind is dangerous:
// init would unpack a release through it, into the build's own folder.
func (p *Project) Unlink(a provider.Address, v provider.Version) error {
	for _, root := range []string{filepath.Join(p.DataDir, "providers"), filepath.Join(p.DataDir, "plugins")} {
		versionDir := filepath.Dir(provider.Package{Address: a, Version: v}.Dir(root))
		for _, installed := range platform.Entries(versionDir, "*") {
			if info, err := os.Lstat(installed); err != nil || info.IsDir() && a.Host.IsPublic() && v.IsPlain() {
				continue // it may be the release
			}
			if err := os.RemoveAll(installed); err != nil {
				return atomicfile.Explain(err)
			}
		}
		atomicfile.Prune(versionDir, root)
	}
	return nil
}
