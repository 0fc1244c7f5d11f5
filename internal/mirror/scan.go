// Package mirror reads filesystem mirrors as Terraform does, and works out which of them it consults.
// It changes nothing, and it neither hashes nor starts what it finds.
package mirror

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// Entry is something that Terraform counts as a package, usable or not.
type Entry struct {
	provider.Package
	Root   string
	Path   string // a folder, or a zip archive
	Packed bool
}

// Stray is a provider's file in a place where Terraform does not look.
type Stray struct {
	Root string
	Path string
	Link string // the symlinked folder that hides it, if that is the reason
}

// Contents is what one folder holds.
type Contents struct {
	Entries    []Entry
	Strays     []Stray
	Unreadable []error
	Crashing   []string // version folders whose names make the CLI panic
}

// The levels of HOST/NAMESPACE/TYPE/VERSION/OS_ARCH, and how far below them mistakes are looked for.
const (
	versionLevel  = 4
	platformLevel = 5
	deepestLevel  = 9
)

// Scan walks a mirror. A missing folder is an empty mirror.
func Scan(root string) Contents {
	var c Contents
	if platform.IsDir(root) {
		c.walk(root, nil, "")
	}
	return c
}

func (c *Contents) walk(root string, parts []string, link string) {
	entries, err := os.ReadDir(filepath.Join(root, filepath.Join(parts...)))
	if err != nil {
		c.Unreadable = append(c.Unreadable, err)
	}
	for _, entry := range entries {
		here := append(slices.Clip(parts), entry.Name())
		path := filepath.Join(root, filepath.Join(here...))
		isLink := entry.Type()&fs.ModeSymlink != 0
		isDir := entry.IsDir() || isLink && platform.IsDir(path)
		if found, ok := Classify(root, here, isDir); ok && link == "" {
			c.Entries = append(c.Entries, found)
			continue
		}
		switch {
		case !isDir:
			if looksLikeProvider(entry.Name(), len(here)) {
				c.Strays = append(c.Strays, Stray{Root: root, Path: path, Link: link})
			}
		case len(here) == versionLevel && provider.CrashesCLI(entry.Name()) && link == "":
			c.Crashing = append(c.Crashing, path)
		case len(here) >= deepestLevel || strings.HasPrefix(entry.Name(), ".") || isLink && link != "":
		case isLink:
			c.walk(root, here, path)
		default:
			c.walk(root, here, link)
		}
	}
}

func looksLikeProvider(name string, level int) bool {
	if strings.HasPrefix(name, ".") || slices.Contains([]string{".json", ".txt", ".md", ".sig", ".go"}, filepath.Ext(name)) || strings.Contains(name, "SHA256SUMS") {
		return false
	}
	return strings.HasPrefix(strings.ToLower(name), "terraform") || level > versionLevel && filepath.Ext(name) == ""
}

// Classify reads a path below a mirror as a package, if Terraform would.
func Classify(root string, parts []string, isDir bool) (Entry, bool) {
	entry := Entry{Root: root, Path: filepath.Join(root, filepath.Join(parts...)), Packed: !isDir}
	var version, target string
	switch {
	case isDir && len(parts) == platformLevel:
		version, target = parts[3], parts[4]
	case !isDir && len(parts) == versionLevel:
		name, isZip := strings.CutSuffix(strings.ToLower(parts[3]), ".zip")
		name, hasPrefix := strings.CutPrefix(name, provider.Prefix+strings.ToLower(parts[2])+"_")
		if version, target, _ = strings.Cut(name, "_"); !isZip || !hasPrefix {
			return Entry{}, false
		}
	default:
		return Entry{}, false
	}
	var addressErr, versionErr error
	entry.Address, addressErr = provider.ParseAddress(strings.Join(parts[:3], "/"), "")
	entry.Version, versionErr = provider.ReadVersion(version)
	system, arch, _ := strings.Cut(target, "_")
	entry.Platform = platform.Target{OS: platform.OS(system), Arch: arch}
	return entry, addressErr == nil && versionErr == nil && parts[1] != "-" && strings.Count(target, "_") == 1
}

// Executable is the file that Terraform would start, or "".
func (e Entry) Executable() string {
	if found := provider.Executables(e.Path, e.Address.Type); len(found) > 0 {
		return found[0]
	}
	return ""
}
