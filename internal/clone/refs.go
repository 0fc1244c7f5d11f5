package clone

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// tip is what a ref points at.
type tip struct {
	Object Hash   `json:"object"` // the commit, or an annotated tag of it
	Commit Hash   `json:"commit"`
	Branch string `json:"branch,omitempty"` // for HEAD: the full name of the default branch
}

func commitTip(commit Hash) tip { return tip{Object: commit, Commit: commit} }

// refs maps full ref names to their tips.
type refs map[string]tip

// add reads one line of a ref listing, in the form of either protocol version. Other lines are skipped.
func (r refs) add(line string) {
	fields := strings.Fields(line)
	if len(fields) < 2 || !plumbing.IsHash(fields[0]) || plumbing.NewHash(fields[0]).IsZero() {
		return
	}
	name, peeled := strings.CutSuffix(fields[1], "^{}")
	t := commitTip(Hash(fields[0]))
	if peeled {
		t.Object = r[name].Object
	}
	for _, attribute := range fields[2:] {
		if commit, ok := strings.CutPrefix(attribute, "peeled:"); ok && plumbing.IsHash(commit) {
			t.Commit = Hash(commit)
		}
		if branch, ok := strings.CutPrefix(attribute, "symref-target:"); ok {
			t.Branch = branch
		}
	}
	r[name] = t
}

func (r refs) setDefaultBranch(branch string) {
	if head, ok := r["HEAD"]; ok {
		head.Branch = branch
		r["HEAD"] = head
	}
}

func (r refs) under(prefixes []string) refs {
	kept := maps.Clone(r)
	maps.DeleteFunc(kept, func(name string, _ tip) bool { return !hasAnyPrefix(name, prefixes) })
	return kept
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (r refs) objects() []Hash {
	var objects []Hash
	for _, t := range r {
		objects = append(objects, t.Object)
	}
	return objects
}

func shortName(full string) string {
	return strings.TrimPrefix(strings.TrimPrefix(full, "refs/heads/"), "refs/tags/")
}

func (r refs) hasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r[name].Commit != "" })
}
