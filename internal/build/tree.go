package build

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// tree reads a checkout by slash-separated relative paths.
type tree struct {
	root    string
	stored  fs.FS // has the files, if they are not on the disk
	written source.Written
	target  platform.Target
	tags    []string
	own     bool // the user's folder, which may refer to files outside it
}

func (t tree) path(elem ...string) string {
	return filepath.Join(t.root, filepath.FromSlash(path.Join(elem...)))
}

// Open makes the tree an fs.FS. Unlike os.DirFS it takes "..", which a user's own folder may need.
func (t tree) Open(name string) (fs.File, error) {
	if t.stored != nil {
		return t.stored.Open(path.Clean(name))
	}
	return os.Open(t.path(name))
}

// Stat does not open the file, which might be a pipe.
func (t tree) Stat(name string) (fs.FileInfo, error) {
	if t.stored != nil {
		return fs.Stat(t.stored, path.Clean(name))
	}
	return os.Stat(t.path(name))
}

func (t tree) exists(elem ...string) bool {
	_, err := t.Stat(path.Join(elem...))
	return err == nil
}

func (t tree) isDir(elem ...string) bool {
	info, err := t.Stat(path.Join(elem...))
	return err == nil && info.IsDir()
}

// entries is empty for anything but a folder.
func (t tree) entries(dir string) []fs.DirEntry {
	if !t.isDir(dir) {
		return nil
	}
	entries, _ := fs.ReadDir(t, dir)
	return entries
}

// read returns nil for anything but a regular file, and for one outside a stranger's tree.
func (t tree) read(elem ...string) []byte {
	name := path.Join(elem...)
	info, err := t.Stat(name)
	if err != nil || !info.Mode().IsRegular() || !t.own && !platform.Host().OS.Within(t.path(name), t.root) {
		return nil
	}
	data, _ := fs.ReadFile(t, name)
	return data
}

// sizeOf and versionOf take a path on the disk, and go by what was written there if they can.
func (t tree) sizeOf(path string) int64 {
	if file := t.written.Describe(path); file.Blob != "" {
		return file.Size
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (t tree) versionOf(path string) (string, error) {
	if file := t.written.Describe(path); file.Blob != "" {
		return string(file.Blob), nil
	}
	data, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

// nearest finds the folder at or above dir that holds the file, or "".
func (t tree) nearest(dir, file string) string {
	for ; !t.exists(dir, file); dir = path.Dir(dir) {
		if dir == "." {
			return ""
		}
	}
	return dir
}
