package platform

import (
	"os"
	"path/filepath"
	"strings"
)

// Resolve makes path absolute and follows the symlinks in as much of it as exists.
func Resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is dir or lies below it, after following symlinks.
func (o OS) Within(path, dir string) bool {
	path, dir = Resolve(path), Resolve(dir)
	if o.FoldsCase() {
		path, dir = strings.ToLower(path), strings.ToLower(dir)
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// SamePath reports whether two paths name one place.
func (o OS) SamePath(a, b string) bool { return o.Within(a, b) && o.Within(b, a) }

// Exists reports whether something is at path, following symlinks.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether path is a folder, following symlinks.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Entries lists the paths in a folder whose names match a glob. A missing folder is empty.
// Unlike filepath.Glob, it takes the folder's own name literally.
func Entries(dir, pattern string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Below reads path as relative to dir, unless it is absolute.
func Below(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
