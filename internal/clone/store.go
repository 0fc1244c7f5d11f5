package clone

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/platform"
)

const (
	// A ref here is written last, and vouches that the commit's whole snapshot is in the store.
	keptRefs = "refs/tfprov"
	maxHaves = 32
)

// store is an ordinary git folder that go-git and system git can both work on. tfprov treats it as a set of
// snapshots rather than as history, which is what lets it fetch more at any depth without corrupting it.
type store struct {
	dir     string
	objects *filesystem.Storage
	whole   map[plumbing.Hash]bool         // trees that were found to have all their objects
	trees   map[plumbing.Hash]*object.Tree // those read so far: commits have most of theirs in common
}

func openStore(dir string) (*store, error) {
	for _, sub := range []string{"objects/pack", "refs"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o755); err != nil {
			return nil, atomicfile.Explain(err)
		}
	}
	if head := filepath.Join(dir, "HEAD"); !platform.Exists(head) {
		if err := atomicfile.Write(head, []byte("ref: refs/heads/main\n"), 0o644); err != nil {
			return nil, err
		}
	}
	// The caller holds the lock, so these can only be what a killed fetch left.
	halfPacks := platform.Entries(filepath.Join(dir, "objects", "pack"), "tmp_*")
	for _, leftover := range append(halfPacks, platform.Entries(dir, "*.lock")...) {
		_ = os.Remove(leftover)
	}
	s := &store{dir: dir, whole: map[plumbing.Hash]bool{}}
	s.reopen()
	return s, nil
}

// reopen forgets what go-git has read, after system git has added to the folder.
func (s *store) reopen() {
	if s.objects != nil {
		s.close()
	}
	s.trees = map[plumbing.Hash]*object.Tree{}
	// Past the threshold, looking an object up does not read it.
	options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: int64(maxFileSize)}
	s.objects = filesystem.NewStorageWithOptions(osfs.New(s.dir), cache.NewObjectLRUDefault(), options)
}

func (s *store) close() { _ = s.objects.Close() }

func (s *store) has(commit Hash) bool {
	return platform.Exists(filepath.Join(s.dir, keptRefs, string(commit)))
}

// kept lists the complete snapshots, latest first.
func (s *store) kept() []Hash {
	entries, _ := os.ReadDir(filepath.Join(s.dir, keptRefs))
	written := map[Hash]time.Time{}
	var commits []Hash
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && plumbing.IsHash(entry.Name()) {
			written[Hash(entry.Name())] = info.ModTime()
			commits = append(commits, Hash(entry.Name()))
		}
	}
	slices.SortFunc(commits, func(a, b Hash) int { return cmp.Or(written[b].Compare(written[a]), cmp.Compare(a, b)) })
	return commits
}

// keep records that these commits have arrived whole.
func (s *store) keep(commits ...Hash) error {
	if err := s.addShallow(commits); err != nil {
		return err
	}
	for _, commit := range commits {
		ref := filepath.Join(s.dir, keptRefs, string(commit))
		if err := atomicfile.Write(ref, []byte(commit+"\n"), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// addShallow tells git not to look for these commits' parents.
func (s *store) addShallow(commits []Hash) error {
	if len(commits) == 0 {
		return nil
	}
	file := filepath.Join(s.dir, "shallow")
	data, _ := os.ReadFile(file)
	lines := slices.DeleteFunc(strings.Fields(string(data)), func(line string) bool { return !plumbing.IsHash(line) })
	for _, commit := range commits {
		lines = append(lines, string(commit))
	}
	slices.Sort(lines)
	return atomicfile.Write(file, []byte(strings.Join(slices.Compact(lines), "\n")+"\n"), 0o644)
}

// complete reports whether a commit's whole snapshot is in the store, though no ref may vouch for it yet.
func (s *store) complete(hash Hash) bool { return s.completeOver(hash, "") }

// completeOver is complete for a commit that shares most of its files with another. If a ref vouches for that one,
// only what differs from it is looked up.
func (s *store) completeOver(hash, base Hash) bool {
	var vouched Commit
	if base != "" && s.has(base) {
		vouched, _ = s.commit(base) // then everything is looked up
	}
	commit, err := s.commit(hash)
	return err == nil && s.hasTree(commit.tree, vouched.tree, 0)
}

// hasTree is given the same folder of a snapshot that is known to be whole, or zero.
func (s *store) hasTree(hash, vouched plumbing.Hash, depth int) bool {
	if s.whole[hash] {
		return true
	}
	tree, err := s.tree(hash)
	if err != nil || depth > maxTreeDepth {
		return false
	}
	present := s.entriesByName(vouched)
	for _, entry := range tree.Entries {
		switch other := present[entry.Name]; {
		case entry.Mode == filemode.Submodule, entry == other:
		case entry.Mode == filemode.Dir:
			if other.Mode != filemode.Dir {
				other.Hash = plumbing.ZeroHash
			}
			if !s.hasTree(entry.Hash, other.Hash, depth+1) {
				return false
			}
		case s.objects.HasEncodedObject(entry.Hash) != nil:
			return false
		}
	}
	s.whole[hash] = true
	return true
}

// entriesByName is empty for a tree that is zero or cannot be read.
func (s *store) entriesByName(hash plumbing.Hash) map[string]object.TreeEntry {
	entries := map[string]object.TreeEntry{}
	if hash.IsZero() {
		return entries
	}
	if tree, err := s.tree(hash); err == nil {
		for _, entry := range tree.Entries {
			entries[entry.Name] = entry
		}
	}
	return entries
}

func (s *store) tree(hash plumbing.Hash) (*object.Tree, error) {
	if tree, known := s.trees[hash]; known {
		return tree, nil
	}
	tree, err := object.GetTree(s.objects, hash)
	if err == nil {
		s.trees[hash] = tree
	}
	return tree, err
}

func (s *store) read(blob plumbing.Hash) ([]byte, error) {
	_, data, err := s.readObject(plumbing.BlobObject, blob)
	return data, err
}

func (s *store) readObject(kind plumbing.ObjectType, name plumbing.Hash) (plumbing.ObjectType, []byte, error) {
	found, err := s.objects.EncodedObject(kind, name)
	if err != nil {
		return kind, nil, damaged(err)
	}
	if err := checkFileSize("a file", found.Size()); err != nil {
		return kind, nil, err
	}
	reader, err := found.Reader()
	if err != nil {
		return kind, nil, damaged(err)
	}
	defer reader.Close()
	data := make([]byte, found.Size())
	if _, err := io.ReadFull(reader, data); err != nil {
		return kind, nil, damaged(err)
	}
	if plumbing.ComputeHash(found.Type(), data) != name {
		return kind, nil, damaged(errors.New("object " + name.String() + " has the wrong content"))
	}
	return found.Type(), data, nil
}

// Commit is what a commit says of itself.
type Commit struct {
	Hash    Hash
	Subject string
	Message string
	author  string
	parents []Hash
	tree    plumbing.Hash
	when    time.Time
}

func (s *store) commit(hash Hash) (Commit, error) {
	c, err := object.GetCommit(s.objects, plumbing.NewHash(string(hash)))
	if err != nil {
		return Commit{}, damaged(err)
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	commit := Commit{Hash: hash, Subject: strings.TrimSpace(subject), Message: c.Message}
	commit.author, commit.tree, commit.when = c.Author.Email, c.TreeHash, c.Committer.When
	for _, parent := range c.ParentHashes {
		commit.parents = append(commit.parents, Hash(parent.String()))
	}
	return commit, nil
}

func (s *store) commitsStarting(prefix string) ([]Hash, error) {
	all, err := s.objects.IterEncodedObjects(plumbing.CommitObject)
	if err != nil {
		return nil, err
	}
	var found []Hash
	err = all.ForEach(func(o plumbing.EncodedObject) error {
		if name := o.Hash().String(); strings.HasPrefix(name, prefix) {
			found = append(found, Hash(name))
		}
		return nil
	})
	return found, err
}
