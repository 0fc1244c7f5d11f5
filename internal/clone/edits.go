package clone

import (
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfprov/tfprov/internal/source"
)

// editsUpTo fetches nothing: the edits since a commit that the store lacks are not known.
func (r *Repository) editsUpTo(later Hash) source.DiffersOnlyBy {
	return func(earlier Hash, allow func(source.Edit) bool) bool {
		before, beforeErr := r.store.commit(earlier)
		after, afterErr := r.store.commit(later)
		return errors.Join(beforeErr, afterErr) == nil && r.store.allowsFolder("", before.tree, after.tree, allow)
	}
}

// allowsFolder opens only the folders that differ. The zero hash is that of a folder that is not there.
func (s *store) allowsFolder(dir string, before, after plumbing.Hash, allow func(source.Edit) bool) bool {
	earlier, earlierErr := s.entriesIn(dir, before)
	later, laterErr := s.entriesIn(dir, after)
	if errors.Join(earlierErr, laterErr) != nil {
		return false
	}
	for _, name := range earlier.differences(later) {
		if !s.allowsEntry(name, earlier[name], later[name], allow) {
			return false
		}
	}
	return true
}

func (s *store) allowsEntry(name string, before, after entry, allow func(source.Edit) bool) bool {
	mayBeFolder := func(e entry) bool { return !e.exists() || e.mode == filemode.Dir }
	if mayBeFolder(before) && mayBeFolder(after) {
		return s.allowsFolder(name, before.blob, after.blob, allow)
	}
	if before.exists() && !before.isPlain() || after.exists() && !after.isPlain() {
		return false
	}
	earlier, earlierErr := s.content(before)
	later, laterErr := s.content(after)
	edit := source.Edit{Name: name, InBoth: before.exists() && after.exists(), Before: earlier, After: later}
	return errors.Join(earlierErr, laterErr) == nil && allow(edit)
}

// entriesIn has what is directly in one folder.
func (s *store) entriesIn(dir string, hash plumbing.Hash) (snapshot, error) {
	entries := snapshot{}
	if hash.IsZero() {
		return entries, nil
	}
	tree, err := s.subtree(dir, hash)
	if err != nil {
		return nil, err
	}
	for _, e := range tree.Entries {
		entries[inFolder(dir, e.Name)] = entry{blob: e.Hash, mode: e.Mode}
	}
	return entries, nil
}
