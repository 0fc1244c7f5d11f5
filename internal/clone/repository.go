// Package clone gets a commit's files onto the disk, and is the only package that knows git.
// It does not look at what the files are for, and it never writes to a user's own clone.
package clone

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/cache"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// Hash is a git object name in full.
type Hash = source.Hash

// Fetcher holds the settings for reaching repositories.
type Fetcher struct {
	System  platform.System
	Cache   cache.Dir
	Engine  Engine
	Offline bool
	Report  diag.Reporter
}

// Checkout is source code on disk, and what is known of where it came from.
type Checkout struct {
	source.Tree
	Subject string
	Dirty   bool
	Release Release
}

// Repository is the cached copy of one repository. It stays locked until Close.
type Repository struct {
	Fetcher
	spec   source.Spec
	subdir string
	dir    string
	store  *store
	origin *connection
	refs   refs // every ref seen so far, for --offline and for version numbers
	unlock func()

	history  *graph                 // nil until a walk needs it
	others   map[string]*connection // to forks and the like, by identity
	upstream *connection            // what the source is a fork of, or nil
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// Open locks and opens the cached copy of a located source.
func (f Fetcher) Open(ctx context.Context, spec source.Spec) (*Repository, error) {
	remote, subdir, err := f.remoteOf(ctx, spec)
	if err != nil {
		return nil, err
	}
	_, name := source.Spec{Remote: remote}.Names()
	entry := unsafeInName.ReplaceAllString(name, "-") + "-" + cache.Key(remote.Identity())
	dir, unlock, err := f.Cache.Entry(ctx, cache.Repositories, entry, remote.URL, f.Report)
	if err != nil {
		return nil, err
	}
	r := &Repository{Fetcher: f, spec: spec, subdir: subdir, dir: dir, origin: f.connect(remote), unlock: unlock}
	r.refs, r.others = readRefs(r.refsFile()), map[string]*connection{}
	if r.store, err = openStore(filepath.Join(dir, "git")); err != nil {
		unlock()
		return nil, err
	}
	return r, nil
}

func (r *Repository) refsFile() string { return filepath.Join(r.dir, "refs.json") }

// Close releases the repository, after which its Checkout may change.
func (r *Repository) Close() {
	r.closeStores()
	r.unlock()
}

func (r *Repository) closeStores() {
	r.store.close()
	if r.history != nil {
		r.history.bare.close()
		r.history = nil
	}
}

// Checkout fetches a revision if need be and makes the repository's one exported tree equal to it.
func (r *Repository) Checkout(ctx context.Context, rev Revision) (checkout Checkout, err error) {
	err = r.repairing(ctx, func() error {
		checkout, err = r.checkout(ctx, rev)
		return err
	})
	return checkout, err
}

// repairing does some work again on an empty store if it finds the store damaged.
func (r *Repository) repairing(ctx context.Context, work func() error) error {
	err := work()
	if errors.Is(err, errDamaged) && !r.Offline && ctx.Err() == nil {
		r.Report.Notef("The cached copy of %s is damaged; fetching it again", r.spec.Location())
		if err = r.discardStore(); err == nil {
			err = work()
		}
	}
	return atomicfile.Explain(err)
}

func (r *Repository) slashedSubdir() string { return filepath.ToSlash(r.subdir) }

func (r *Repository) discardStore() (err error) {
	r.closeStores()
	if err := os.RemoveAll(r.store.dir); err != nil {
		return err
	}
	fresh, err := openStore(r.store.dir)
	if err == nil {
		r.store = fresh
	}
	return err
}

func (r *Repository) checkout(ctx context.Context, rev Revision) (Checkout, error) {
	if err := r.ensureRevision(ctx, rev); err != nil {
		return Checkout{}, err
	}
	commit, err := r.store.commit(rev.Commit)
	if err != nil {
		return Checkout{}, err
	}
	c := Checkout{
		Tree:    source.Tree{Spec: r.spec, Root: filepath.Join(r.dir, "tree"), Commit: rev.Commit},
		Subject: commit.Subject,
	}
	c.Spec.Ref, c.Dir = rev.Ref, filepath.Join(c.Root, r.subdir)
	if err := r.export(ctx, &c.Tree); err != nil {
		return Checkout{}, err
	}
	if !platform.IsDir(c.Dir) {
		return Checkout{}, diag.Errorf("commit %s has no folder %s", rev.Commit.Short(), r.subdir).
			Next("choose a commit that has it")
	}
	c.Release = findRelease(c, r.refs, r.describe(ctx, r.spec.Dir, rev.Commit))
	return c, nil
}

// ensure makes one commit's snapshot complete in the store.
func (r *Repository) ensure(ctx context.Context, from *connection, want tip) error {
	if r.store.has(want.Commit) {
		return nil
	}
	if !r.store.complete(want.Commit) {
		if err := from.fetchTip(ctx, r.store, want, 1); err != nil {
			return err
		}
	}
	return r.store.keep(want.Commit)
}

// errDamaged marks a failure to read what the store claims to have.
var errDamaged = errors.New("the cached repository is damaged (run: tfprov cache clean)")

func damaged(err error) error { return fmt.Errorf("%w: %w", errDamaged, err) }
