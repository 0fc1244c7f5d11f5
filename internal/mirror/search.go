package mirror

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/cliconfig"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// ProjectDir is the mirror that applies only to commands started in the project's folder.
func ProjectDir(project string) string { return filepath.Join(project, "terraform.d", "plugins") }

// SharedDirs are the implied mirrors that apply to every project, in the CLI's order.
func SharedDirs(system platform.System, product provider.Product) []string {
	dirs := []string{system.UserMirror()}
	dataHome := system.Env.Get("XDG_DATA_HOME")
	if product == provider.OpenTofu && dataHome != "" && system.OS != platform.Windows {
		dirs = append(dirs, filepath.Join(dataHome, "opentofu", "plugins"))
	}
	switch system.OS {
	case platform.Windows:
		return append(dirs, filepath.Join(system.ConfigHome(), "HashiCorp", "Terraform", "plugins"))
	case platform.Darwin:
		const support = "/Library/Application Support/io.terraform/plugins"
		return append(dirs, filepath.Join(system.ConfigHome(), support), support)
	}
	dirs = append(dirs, filepath.Join(cmp.Or(dataHome, filepath.Join(system.ConfigHome(), ".local", "share")), "terraform", "plugins"))
	for dir := range strings.SplitSeq(cmp.Or(system.Env.Get("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"), ":") {
		dirs = append(dirs, filepath.Join(dir, "terraform", "plugins"))
	}
	return dirs
}

// Search is where one CLI, started in one folder, gets its providers.
type Search struct {
	// Methods have absolute paths. Without a provider_installation block they are the implied mirrors.
	Methods     []cliconfig.Method
	Block       *cliconfig.Installation // nil if there is none
	DefaultHost provider.Host
	// Known holds each folder's contents once it has been read.
	Known map[string]Contents
}

// NewSearch applies a CLI config, which may be nil, to the implied mirrors.
func NewSearch(block *cliconfig.Installation, implied []string, project string, product provider.Product) Search {
	s := Search{Block: block, DefaultHost: product.DefaultHost(), Known: map[string]Contents{}}
	if block != nil {
		s.Methods = slices.Clone(block.Methods)
	} else {
		for _, dir := range implied {
			s.Methods = append(s.Methods, cliconfig.Method{Kind: cliconfig.FilesystemMirror, Path: dir})
		}
	}
	for i, m := range s.Methods {
		if m.Kind == cliconfig.FilesystemMirror {
			s.Methods[i].Path = platform.Below(project, m.Path)
		}
	}
	return s
}

// Contents scans a folder once.
func (s Search) Contents(dir string) Contents {
	if _, ok := s.Known[dir]; !ok {
		s.Known[dir] = Scan(dir)
	}
	return s.Known[dir]
}

// Dirs are the folders searched for any address at all.
func (s Search) Dirs() []string {
	var dirs []string
	for _, m := range s.Methods {
		if m.Kind == cliconfig.FilesystemMirror && !slices.Contains(dirs, m.Path) {
			dirs = append(dirs, m.Path)
		}
	}
	return dirs
}

// Reaches reports whether the CLI would look for the address in dir.
func (s Search) Reaches(dir string, a provider.Address) bool {
	return slices.ContainsFunc(s.Methods, func(m cliconfig.Method) bool {
		return m.Kind == cliconfig.FilesystemMirror && m.Serves(a, s.DefaultHost) && platform.Host().OS.SamePath(m.Path, dir)
	})
}

// Offer is what the CLI has to choose from for one address.
type Offer struct {
	Entries []Entry // in search order
	Remote  bool    // a registry or network mirror is asked as well
}

// Offer gathers the packages for an address.
func (s Search) Offer(a provider.Address) Offer {
	var offer Offer
	for _, m := range s.Methods {
		switch {
		case !m.Serves(a, s.DefaultHost):
		case m.Kind != cliconfig.FilesystemMirror:
			offer.Remote = true
		default:
			for _, entry := range s.Contents(m.Path).Entries {
				if entry.Address == a {
					offer.Entries = append(offer.Entries, entry)
				}
			}
		}
	}
	// One package in an implied mirror, for whatever version or platform, hides the registry.
	offer.Remote = offer.Remote || s.Block == nil && len(offer.Entries) == 0
	return offer
}

// Newest returns the highest versions that the constraint allows. There are several when only
// their labels differ, and the CLI then picks one at random. It does not consider platforms either.
func (o Offer) Newest(allows func(provider.Version) bool) []provider.Version {
	var best []provider.Version
	for _, entry := range o.Entries {
		switch {
		case !allows(entry.Version) || slices.Contains(best, entry.Version):
		case len(best) == 0 || entry.Version.Rank(best[0]) > 0:
			best = []provider.Version{entry.Version}
		case entry.Version.Rank(best[0]) == 0:
			best = append(best, entry.Version)
		}
	}
	return best
}

// Packages returns the package that the CLI would take for each platform of a version.
func (o Offer) Packages(v provider.Version) []Entry {
	var found []Entry
	for _, entry := range o.Entries {
		if entry.Version == v && !slices.ContainsFunc(found, func(e Entry) bool { return e.Platform == entry.Platform }) {
			found = append(found, entry)
		}
	}
	return found
}

// Explicit is a provider_installation block that gives the same results as this search.
func (s Search) Explicit() cliconfig.Installation {
	if s.Block != nil {
		return *s.Block
	}
	var explicit cliconfig.Installation
	direct := cliconfig.Method{Kind: cliconfig.Direct}
	for _, m := range s.Methods {
		entries := s.Contents(m.Path).Entries
		if len(entries) > 0 {
			explicit.Methods = append(explicit.Methods, m)
		}
		for _, entry := range entries {
			if local := cliconfig.Pattern(entry.Address.String()); !slices.Contains(direct.Exclude, local) {
				direct.Exclude = append(direct.Exclude, local)
			}
		}
	}
	explicit.Methods = append(explicit.Methods, direct)
	return explicit
}

// Serving is the block that would make the address come from the mirror at dir alone.
func (s Search) Serving(a provider.Address, dir string) cliconfig.Installation {
	return s.Explicit().Serving(a, dir, s.DefaultHost)
}
