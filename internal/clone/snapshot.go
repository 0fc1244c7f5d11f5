package clone

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfprov/tfprov/internal/source"
)

// entry is a file or a submodule of a commit. The zero entry is one that is not there.
type entry struct {
	blob plumbing.Hash
	mode filemode.FileMode
}

func (e entry) exists() bool { return e != entry{} }

func (e entry) isPlain() bool { return e.mode.IsRegular() || e.mode == filemode.Executable }

// snapshot is a commit's entries by path. Unlike a listing, it is the same on every system.
type snapshot map[string]entry

func (s snapshot) set(name string, e entry) {
	if e.exists() {
		s[name] = e
	} else {
		delete(s, name)
	}
}

// missingFrom lists, in order, the paths that other lacks.
func (s snapshot) missingFrom(other snapshot) []string {
	var names []string
	for name := range s {
		if !other[name].exists() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// differences lists, in order, the paths that are not the same in other.
func (s snapshot) differences(other snapshot) []string {
	names := other.missingFrom(s)
	for name, e := range s {
		if other[name] != e {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (s snapshot) folders() map[string]bool { return foldersOf(maps.Keys(s)) }

// foldersOf has every folder that leads to one of the files, and ".".
func foldersOf(files iter.Seq[string]) map[string]bool {
	folders := map[string]bool{".": true}
	for name := range files {
		for end := strings.LastIndexByte(name, '/'); end > 0 && !folders[name[:end]]; {
			folders[name[:end]] = true
			end = strings.LastIndexByte(name[:end], '/')
		}
	}
	return folders
}

func (s *store) snapshot(hash Hash) (snapshot, error) {
	commit, err := s.commit(hash)
	if err != nil {
		return nil, err
	}
	files := snapshot{}
	return files, s.addEntries(files, &pathCount{}, "", commit.tree)
}

func (s *store) addEntries(files snapshot, count *pathCount, dir string, hash plumbing.Hash) error {
	tree, err := s.subtree(dir, hash)
	if err != nil {
		return err
	}
	for _, e := range tree.Entries {
		name := inFolder(dir, e.Name)
		if err := count.add(name); err != nil {
			return err
		}
		if e.Mode != filemode.Dir {
			files[name] = entry{blob: e.Hash, mode: e.Mode}
		} else if err := s.addEntries(files, count, name, e.Hash); err != nil {
			return err
		}
	}
	return nil
}

// content is nil for an entry that is not there.
func (s *store) content(e entry) ([]byte, error) {
	if !e.exists() {
		return nil, nil
	}
	return s.read(e.blob)
}

// entryAt looks one path up in a commit.
func (s *store) entryAt(commit Commit, name string) entry {
	tree, err := object.GetTree(s.objects, commit.tree)
	if err != nil {
		return entry{}
	}
	found, err := tree.FindEntry(name)
	if err != nil {
		return entry{}
	}
	return entry{blob: found.Hash, mode: found.Mode}
}

// compiled tells which files can affect a binary, going by the //go:embed lines of all the snapshots.
func (s *store) compiled(snapshots ...snapshot) *source.Compiled {
	var byFolder map[string][]entry
	return &source.Compiled{GoFiles: func(dir string) [][]byte {
		if byFolder == nil {
			byFolder = goFilesByFolder(snapshots)
		}
		var contents [][]byte
		for _, e := range byFolder[dir] {
			code, _ := s.content(e) // the export will report a file that cannot be read
			contents = append(contents, code)
		}
		return contents
	}}
}

func goFilesByFolder(snapshots []snapshot) map[string][]entry {
	byFolder := map[string][]entry{}
	for i, files := range snapshots {
		for name, e := range files {
			if source.IsGoCode(name) && (i == 0 || snapshots[0][name] != e) {
				byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], e)
			}
		}
	}
	return byFolder
}

func (s *store) put(o plumbing.EncodedObject) (plumbing.Hash, error) {
	if s.objects.HasEncodedObject(o.Hash()) == nil {
		return o.Hash(), nil
	}
	return s.objects.SetEncodedObject(o)
}

func (s *store) putFile(content []byte, mode filemode.FileMode) (entry, error) {
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, writeErr := blob.Write(content)
	hash, err := s.put(blob)
	return entry{blob: hash, mode: mode}, errors.Join(writeErr, err)
}

// putCommit makes a commit whose hash depends only on its files, its parent and its message.
func (s *store) putCommit(files snapshot, parent Hash, message string) (Hash, error) {
	before, err := s.commit(parent)
	if err != nil {
		return "", err
	}
	tree, err := s.putTree(files, slices.Sorted(maps.Keys(files)), "")
	if err != nil {
		return "", err
	}
	author := object.Signature{Name: "tfprov", Email: "tfprov@invalid", When: before.when.Add(time.Second).UTC()}
	commit := object.Commit{
		Author: author, Committer: author, Message: message,
		TreeHash: tree, ParentHashes: []plumbing.Hash{plumbing.NewHash(string(parent))},
	}
	encoded := &plumbing.MemoryObject{}
	if err := commit.Encode(encoded); err != nil {
		return "", err
	}
	hash, err := s.put(encoded)
	return Hash(hash.String()), err
}

// putTree takes the paths that start with prefix. Sorted as they are, they are in git's order for a tree.
func (s *store) putTree(files snapshot, names []string, prefix string) (plumbing.Hash, error) {
	var tree object.Tree
	for len(names) > 0 {
		first, _, isFolder := strings.Cut(strings.TrimPrefix(names[0], prefix), "/")
		next, taken := object.TreeEntry{Name: first, Mode: files[names[0]].mode, Hash: files[names[0]].blob}, 1
		if isFolder {
			below := prefix + first + "/"
			taken = cmp.Or(max(0, slices.IndexFunc(names, func(name string) bool {
				return !strings.HasPrefix(name, below)
			})), len(names))
			subtree, err := s.putTree(files, names[:taken], below)
			if err != nil {
				return plumbing.ZeroHash, err
			}
			next.Mode, next.Hash = filemode.Dir, subtree
		}
		tree.Entries, names = append(tree.Entries, next), names[taken:]
	}
	encoded := &plumbing.MemoryObject{}
	if err := tree.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return s.put(encoded)
}
