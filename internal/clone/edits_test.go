package clone

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/testenv"
)

func TestDiffersOnlyBy(t *testing.T) {
	commit := func(files testenv.Files) func(*world) {
		return func(w *world) { w.repo.Commit("Change", files) }
	}
	for name, tc := range map[string]struct {
		change func(*world)
		want   []string // nil if the edits are not known
	}{
		"an edit":        {commit(testenv.Files{"gone/file": "y"}), []string{"gone/file true x y"}},
		"a new folder":   {commit(testenv.Files{"a/b/c": "new"}), []string{"a/b/c false  new"}},
		"a refused edit": {commit(testenv.Files{"gone/file": "y", "a/refused": "new"}), nil},
		"a removed folder": {func(w *world) {
			w.repo.Git("rm", "-rq", "gone")
			w.repo.Commit("Remove", nil)
		}, []string{"gone/file false x "}},
		"a file in a folder's place": {func(w *world) {
			w.repo.Git("rm", "-rq", "gone")
			w.repo.Commit("Replace", testenv.Files{"gone": "file"})
		}, nil},
	} {
		w := newWorld(t)
		before := w.expect(w.url, "first")
		tc.change(w)
		var got []string
		isAllowed := w.checkoutHead(t).DiffersOnlyBy(before.Commit, func(e source.Edit) bool {
			got = append(got, fmt.Sprintf("%s %t %s %s", e.Name, e.InBoth, e.Before, e.After))
			return !strings.Contains(e.Name, "refused")
		})
		if isAllowed != (tc.want != nil) || isAllowed && !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %t and %q, want %q", name, isAllowed, got, tc.want)
		}
	}
}

func TestEditsThatAreNotKnown(t *testing.T) {
	w := newWorld(t)
	neverFetched := Hash(w.repo.Aside("refs/pull/1/head", "main", "Aside", testenv.Files{"which": "aside"}))
	if w.checkoutHead(t).DiffersOnlyBy(neverFetched, func(source.Edit) bool { return true }) {
		t.Error("the edits since a commit that was never fetched pass for known")
	}
	w = newWorld(t)
	w.addLinkAndSubmodule()
	if w.checkoutHead(t).DiffersOnlyBy != nil {
		t.Error("the edits of a commit with a link pass for known")
	}
}

// checkoutHead leaves the repository open until the test ends.
func (w *world) checkoutHead(t *testing.T) Checkout {
	r, spec := w.open(w.url)
	t.Cleanup(r.Close)
	rev, err := r.Resolve(t.Context(), spec.Ref)
	testenv.Must(err)
	checkout, err := r.Checkout(t.Context(), rev)
	testenv.Must(err)
	return checkout
}
