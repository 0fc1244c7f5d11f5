package clone

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/testenv"
)

// addLinkAndSubmodule commits "link", which leads to "gone", and the submodule "library".
func (w *world) addLinkAndSubmodule() {
	library := testenv.NewRepo(filepath.Join(w.server.Root, "o", "library"))
	pinned := library.Commit("Pinned", testenv.Files{"file": "pinned"})
	w.repo.Commit("Declare", testenv.Files{".gitmodules": "[submodule \"a\"]\npath = library\nurl = ../library\n"})
	link := w.repo.Pipe("gone", "hash-object", "-w", "--stdin")
	w.repo.Git("update-index", "--add",
		"--cacheinfo", "160000,"+pinned+",library", "--cacheinfo", "120000,"+link+",link")
	w.repo.Git("commit", "-qm", "Add")
}

// look gives a file's content, the names in a folder, or "missing".
func look(tree source.Tree, name string) (found string) {
	files := tree.Stored
	if files == nil {
		files = os.DirFS(tree.Root)
	}
	if content, err := fs.ReadFile(files, name); err == nil {
		return string(content)
	}
	entries, err := fs.ReadDir(files, name)
	if err != nil {
		return "missing"
	}
	for _, entry := range entries {
		found += entry.Name() + " "
	}
	return found
}

func TestPeekAnswersAsACheckoutWould(t *testing.T) {
	w := newWorld(t)
	w.addLinkAndSubmodule()
	for _, tc := range []struct {
		name          string
		needsCheckout bool
	}{
		{".", false}, {"which", false}, {"gone", false}, {"gone/file", false}, {"nothing", false},
		{"which/below", false}, {"link/file", true}, {"library/file", true}, {"library", true},
	} {
		w.Fetcher = newFetcher(t.TempDir())
		r, spec := w.open(w.url)
		rev, err := r.Resolve(t.Context(), spec.Ref)
		testenv.Must(err)
		var got string
		testenv.Must(r.Peek(t.Context(), rev, func(c Checkout) error {
			got = look(c.Tree, tc.name)
			return nil
		}))
		wrote := platform.Exists(r.manifestFile())
		r.Close()
		if want := look(w.expect(w.url, "first").Tree, tc.name); got != want || wrote != tc.needsCheckout {
			t.Errorf("%s: got %q, want %q; wrote files: %t", tc.name, got, want, wrote)
		}
	}
}

func TestWrittenAgreesWithGit(t *testing.T) {
	w := newWorld(t)
	w.addLinkAndSubmodule()
	for _, round := range []string{"written", "left as it was", "mended"} {
		c := w.expect(w.url, "first")
		want := source.File{Blob: Hash(w.repo.Git("rev-parse", "HEAD:which")), Size: int64(len("first"))}
		if got := c.Written.Describe(filepath.Join(c.Root, "which")); got != want {
			t.Errorf("%s: got %v, want %v", round, got, want)
		}
		isKnown := func(name string) bool { return c.Written.Describe(filepath.Join(c.Root, name)) != source.File{} }
		if slices.ContainsFunc([]string{"link", "link/file", "gone", "nothing", "../which"}, isKnown) {
			t.Errorf("%s: it describes what is no plain file of the commit", round)
		}
		if round == "left as it was" {
			testenv.Files{"which": "edited in the cache"}.WriteTo(c.Root)
		}
	}
}

func TestCompleteOverLooksUpWhatDiffers(t *testing.T) {
	w := newWorld(t)
	base := w.expect(w.url, "first").Commit
	r, _ := w.open(w.url)
	defer r.Close()
	present, err := r.store.putFile([]byte("new"), 0o100644)
	testenv.Must(err)
	absent := present
	absent.blob[0]++
	for _, name := range []string{"which", "gone/file", "new/deep/file", "big/now-a-folder"} {
		for _, added := range []entry{present, absent} {
			files, err := r.store.snapshot(base)
			testenv.Must(err)
			delete(files, "big")
			files[name] = added
			commit, err := r.store.putCommit(files, base, name)
			testenv.Must(err)
			if got := r.store.completeOver(commit, base); got != (added == present) {
				t.Errorf("%s: complete is %t, and the blob's presence %t", name, got, added == present)
			}
		}
	}
}
