package clone

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// file is one exported file. Size and Written tell whether it is still as it was written.
type file struct {
	Blob    plumbing.Hash
	Mode    filemode.FileMode
	Size    int64
	Written int64
}

// manifest records the last export. Since each file is checked against it, an interrupted export
// or an edit in the cache needs no marker: the next export mends it.
type manifest struct {
	Commit Hash
	Files  map[string]file
}

// export makes the tree's folder hold exactly its commit's files, writing only those that differ.
// It fills in the submodules that it had to leave empty, and what it has written.
func (r *Repository) export(ctx context.Context, tree *source.Tree) error {
	var last manifest
	if data, err := os.ReadFile(r.manifestFile()); err != nil ||
		gob.NewDecoder(bytes.NewReader(data)).Decode(&last) != nil {
		last = manifest{}
	}
	next := last
	if last.Commit != tree.Commit {
		files := listing{Repository: r, files: make(map[string]file, len(last.Files)), folded: map[string]bool{}}
		if err := files.addCommit(ctx, project{origin: r.origin}, tree.Commit); err != nil {
			return err
		}
		next, tree.MissingSubmodules = manifest{Commit: tree.Commit, Files: files.files}, files.missing
		if len(files.missing) > 0 {
			next.Commit = "" // so that the next export tries them again
		}
	}
	tree.Written = next.writtenIn(tree.Root)
	if next.Commit != "" && !next.hasLinks() {
		tree.DiffersOnlyBy = r.editsUpTo(tree.Commit)
	}
	return r.update(ctx, tree.Root, last, next)
}

func (m manifest) hasLinks() bool {
	for _, written := range m.Files {
		if written.Mode == filemode.Symlink {
			return true
		}
	}
	return false
}

func (m manifest) writtenIn(dir string) source.Written {
	prefix := dir + string(filepath.Separator)
	return func(path string) source.File {
		name, isInside := strings.CutPrefix(path, prefix)
		written, isListed := m.Files[filepath.ToSlash(name)]
		if !isInside || !isListed || written.Mode == filemode.Symlink {
			return source.File{}
		}
		return source.File{Blob: Hash(written.Blob.String()), Size: written.Size}
	}
}

func (r *Repository) manifestFile() string { return filepath.Join(r.dir, "tree.manifest") }

func (r *Repository) update(ctx context.Context, dir string, last, next manifest) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	stale, err := sweep(dir, last.Files, next.Files)
	if err != nil || len(stale) == 0 && last.Commit == next.Commit {
		return err
	}
	if err := r.writeFiles(ctx, dir, stale, next.Files); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(next); err != nil {
		return err
	}
	return atomicfile.Write(r.manifestFile(), encoded.Bytes(), 0o644)
}

func (f file) stamped(info fs.FileInfo) file {
	f.Size, f.Written = info.Size(), info.ModTime().UnixNano()
	return f
}

// writeFiles goes through os.Root, so that no symlink in the commit can lead a write outside dir.
func (r *Repository) writeFiles(ctx context.Context, dir string, names []string, files map[string]file) error {
	if err := r.store.checkSizes(names, files); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	progress := r.Report.Progress("Writing files", len(names))
	defer progress.Done()
	made := "."
	for _, name := range names {
		data, err := r.store.read(files[name].Blob)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if parent := path.Dir(name); parent != made {
			if err := root.MkdirAll(parent, 0o755); err != nil {
				return err
			}
			made = parent
		}
		if err := r.writeFile(root, name, data, files[name].Mode); err != nil {
			return err
		}
		info, err := root.Lstat(name)
		if err != nil {
			return err
		}
		files[name] = files[name].stamped(info)
		progress.Add(1)
	}
	return nil
}

// writeFile turns a symlink into a plain file that holds its target, as git does where there are no symlinks,
// on Windows and when the target is outside the tree.
func (r *Repository) writeFile(root *os.Root, name string, data []byte, mode filemode.FileMode) error {
	if mode == filemode.Symlink && r.System.OS != platform.Windows {
		if target := string(data); !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(name), target)) {
			return root.Symlink(target, name)
		}
	}
	if mode == filemode.Executable {
		return root.WriteFile(name, data, 0o755)
	}
	return root.WriteFile(name, data, 0o644)
}
