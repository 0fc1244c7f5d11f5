package clone

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfprov/tfprov/internal/source"
)

// Peek lets read look at a few of a revision's files, without writing out the thousands of others.
// If read meets a link or a submodule, it is called again with a real checkout.
// The Checkout has only its Tree, and does not say which submodules are missing.
func (r *Repository) Peek(ctx context.Context, rev Revision, read func(Checkout) error) error {
	if err := r.repairing(ctx, func() error { return r.ensureRevision(ctx, rev) }); err != nil {
		return err
	}
	if commit, err := r.store.commit(rev.Commit); err == nil {
		files := &storedFiles{store: r.store, top: commit.tree}
		tree := source.Tree{Spec: r.spec, Root: filepath.Join(r.dir, "not-written"), Commit: rev.Commit, Stored: files}
		tree.Spec.Ref, tree.Dir = rev.Ref, filepath.Join(tree.Root, r.subdir)
		if err := read(Checkout{Tree: tree}); err == nil && !files.unsure {
			return nil
		}
	}
	checkout, err := r.Checkout(ctx, rev) // it also mends a damaged store, and explains a commit that is unsafe
	if err != nil {
		return err
	}
	return read(checkout)
}

// storedFiles is an fs.FS of one commit.
type storedFiles struct {
	store *store
	top   plumbing.Hash
	// unsure is set once it has been asked for something that a checkout might answer otherwise.
	unsure bool
}

func (s *storedFiles) Open(name string) (fs.File, error) {
	found, err := s.find(name)
	if err != nil {
		s.unsure = s.unsure || !errors.Is(err, fs.ErrNotExist)
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return found.Open(name)
}

var errNeedsCheckout = errors.New("only a checkout can follow a link or a submodule")

// find gives a file with its content, or a folder with the names in it.
func (s *storedFiles) find(name string) (fstest.MapFS, error) {
	at, err := s.entry(name)
	if err != nil {
		return nil, err
	}
	if at.Mode != filemode.Dir {
		content, err := s.store.read(at.Hash)
		return fstest.MapFS{name: {Data: content}}, err
	}
	folder, err := s.store.subtree(name, at.Hash)
	if err != nil {
		return nil, err
	}
	found := fstest.MapFS{name: {Mode: fs.ModeDir}}
	for _, inside := range folder.Entries {
		listed := &fstest.MapFile{}
		if inside.Mode == filemode.Dir || inside.Mode == filemode.Submodule {
			listed.Mode = fs.ModeDir
		}
		found[path.Join(name, inside.Name)] = listed
	}
	return found, nil
}

func (s *storedFiles) entry(name string) (object.TreeEntry, error) {
	at := object.TreeEntry{Mode: filemode.Dir, Hash: s.top}
	if name == "." {
		return at, nil
	}
	for step := range strings.SplitSeq(name, "/") {
		if at.Mode != filemode.Dir {
			return at, fs.ErrNotExist
		}
		folder, err := s.store.subtree(path.Dir(name), at.Hash)
		if err != nil {
			return at, err
		}
		i := slices.IndexFunc(folder.Entries, func(e object.TreeEntry) bool { return e.Name == step })
		if i < 0 {
			return at, fs.ErrNotExist
		}
		if at = folder.Entries[i]; at.Mode == filemode.Symlink || at.Mode == filemode.Submodule {
			return at, errNeedsCheckout
		}
	}
	return at, nil
}
