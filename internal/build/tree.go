package build

import (
	"os"
	"path"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/platform"
)

// tree reads a checkout by slash-separated relative paths.
type tree struct {
	root   string
	target platform.Target
	tags   []string
	own    bool // the user's folder, which may refer to files outside it
}

func (t tree) path(elem ...string) string {
	return filepath.Join(t.root, filepath.FromSlash(path.Join(elem...)))
}

// read returns nil for anything but a regular file, and for one outside a stranger's tree.
func (t tree) read(elem ...string) []byte {
	file := t.path(elem...)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !t.own && !platform.Host().OS.Within(file, t.root) {
		return nil
	}
	data, _ := os.ReadFile(file)
	return data
}

// nearest finds the folder at or above dir that holds the file, or "".
func (t tree) nearest(dir, file string) string {
	for ; !platform.Exists(t.path(dir, file)); dir = path.Dir(dir) {
		if dir == "." {
			return ""
		}
	}
	return dir
}
