package clone

import (
	"context"
	"slices"

	"github.com/tfprov/tfprov/internal/diag"
)

// Line is a stretch of first-parent history, oldest commit first.
type Line []Commit

// Between returns the first-parent history that leads to the later of two revisions. It starts at the
// last commit on that line that the earlier revision contains: usually the earlier revision itself.
func (r *Repository) Between(ctx context.Context, a, b Revision) (Line, error) {
	if a.Commit == b.Commit {
		return nil, diag.Usagef("%s and %s are the same commit", a.Ref, b.Ref).Next("give two different commits")
	}
	older, newer := &ancestry{Repository: r, from: a}, &ancestry{Repository: r, from: b}
	for _, side := range []*ancestry{older, newer} {
		if err := r.ensure(ctx, r.origin, side.from.tip); err != nil {
			return nil, err
		}
		if err := side.read(); err != nil {
			return nil, err
		}
	}
	if older.line[0].when.After(newer.line[0].when) {
		older, newer = newer, older
	}
	for {
		meets := slices.IndexFunc(newer.line, func(c Commit) bool { return older.contains[c.Hash] })
		switch {
		case meets == 0: // equal or false dates put them the wrong way round
			older, newer = newer, older
			continue
		case meets > 0:
			line := slices.Clone(newer.line[:meets+1])
			slices.Reverse(line)
			return line, nil
		case older.complete() && newer.complete():
			return nil, diag.Errorf("%s and %s share no history", a.Ref, b.Ref).Next("give two commits of one line of development")
		}
		// Deepen the side whose known history ends later.
		side := newer
		if newer.complete() || !older.complete() && older.last().when.After(newer.last().when) {
			side = older
		}
		if err := side.deepen(ctx); err != nil {
			return nil, err
		}
	}
}

// ancestry is as much of one revision's history as the store holds.
type ancestry struct {
	*Repository
	from     Revision
	line     Line          // first parents, newest first
	contains map[Hash]bool // through all parents
}

func (a *ancestry) last() Commit { return a.line[len(a.line)-1] }

func (a *ancestry) complete() bool { return len(a.last().parents) == 0 }

func (a *ancestry) read() error {
	a.line, a.contains = nil, map[Hash]bool{}
	for next := []Hash{a.from.Commit}; len(next) > 0 && a.store.has(next[0]); next = a.last().parents {
		commit, err := a.store.commit(next[0])
		if err != nil {
			return err
		}
		a.line = append(a.line, commit)
	}
	for queue := []Hash{a.from.Commit}; len(queue) > 0; queue = queue[1:] {
		if !a.contains[queue[0]] {
			a.contains[queue[0]] = true
			commit, _ := a.store.commit(queue[0]) // the edge of what was fetched has no known parents
			queue = append(queue, commit.parents...)
		}
	}
	return nil
}

// deepen fetches the next stretch of first parents, about as long as what is known already.
func (a *ancestry) deepen(ctx context.Context) error {
	depth := min(max(16, len(a.line)), 128)
	next := a.last().parents[0]
	if err := a.origin.fetchTip(ctx, a.store, commitTip(next), depth); err != nil {
		if a.origin.isLocal() && ctx.Err() == nil {
			return diag.Errorf("the history of %s stops at %s", a.spec.Location(), a.last().Hash.Short()).Next("run `git fetch --unshallow` there, or give the repository's URL")
		}
		return err
	}
	var arrived []Hash
	for parents := []Hash{next}; len(parents) > 0 && len(arrived) < depth && !a.store.has(parents[0]); {
		commit, err := a.store.commit(parents[0])
		if err != nil {
			break // the server's own history ends here
		}
		arrived, parents = append(arrived, commit.Hash), commit.parents
	}
	if err := a.store.keep(arrived...); err != nil {
		return err
	}
	return a.read()
}
