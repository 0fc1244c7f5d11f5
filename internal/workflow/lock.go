package workflow

import (
	"context"
	"slices"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/lockfile"
	"github.com/tfprov/tfprov/internal/mirror"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
)

// Locked is one lock entry for a local build.
type Locked struct {
	Address provider.Address `json:"address"`
	Version provider.Version `json:"version"`
	Hashes  []provider.Hash  `json:"hashes"`
	Changed bool             `json:"changed"`
}

// LockResult is the result of Lock.
type LockResult struct {
	Providers []Locked `json:"providers"`
	Effects   Effects  `json:"-"`
}

// Lock brings the entries of a project's local builds up to date, and leaves all others alone.
// With upgrade, an entry moves to the newest local version even if its own is still there.
func (s *Session) Lock(ctx context.Context, dir string, upgrade provider.Name, dryRun bool) (LockResult, error) {
	prj, err := s.loadProject(ctx, dir)
	if err != nil {
		return LockResult{}, err
	}
	if !prj.CLI.HasLockFile() {
		return LockResult{}, diag.Errorf("%s has no lock file", prj.CLI).Next("after a rebuild, run: terraform init")
	}
	unlock, err := s.lockForChange(ctx, nil, []string{dir}, dryRun)
	if err != nil {
		return LockResult{}, err
	}
	defer unlock()
	before, err := lockfile.Read(dir)
	if err != nil {
		return LockResult{}, err
	}
	_, search := s.search(prj.CLI, dir)
	result, lock := LockResult{Providers: []Locked{}, Effects: Effects{DryRun: dryRun}}, before
	var here []mirror.Entry
	for _, need := range prj.Needs {
		entry, _ := lock.Entry(need.Address)
		packages, err := choosePackages(need, entry, search.Offer(need.Address), upgrade != "" && upgrade.Matches(need.Address))
		if err != nil {
			return LockResult{}, err
		}
		if len(packages) == 0 {
			continue
		}
		locked := Locked{Address: need.Address, Version: packages[0].Version}
		if locked.Hashes, err = hashAll(packages); err != nil {
			return LockResult{}, err
		}
		// An entry that already accepts these packages may hold a teammate's hashes for other platforms.
		if locked.Changed = entry.Version != locked.Version || slices.ContainsFunc(locked.Hashes, func(h provider.Hash) bool { return !slices.Contains(entry.Hashes, h) }); locked.Changed {
			if lock, err = lock.Set(need.Address, locked.Version, locked.Hashes); err != nil {
				return LockResult{}, err
			}
		}
		result.Providers = append(result.Providers, locked)
		here = append(here, slices.DeleteFunc(packages, func(e mirror.Entry) bool { return e.Platform != prj.CLI.Platform })...)
	}
	if result.Effects.change(project.Change{Path: before.Path, Before: before.Content, After: lock.Content}); dryRun {
		return result, nil
	}
	if err := project.Apply(result.Effects.Changes); err != nil {
		return LockResult{}, err
	}
	if unlinked := slices.DeleteFunc(here, func(e mirror.Entry) bool { return !e.Packed && prj.Link(e.Package, e.Path) }); len(unlinked) > 0 {
		result.Effects.adviseInit(&prj)
	}
	return result, nil
}

// choosePackages returns the local packages that the entry should describe, or none if it is not a local build's.
func choosePackages(need project.Need, entry lockfile.Entry, offer mirror.Offer, upgrade bool) ([]mirror.Entry, error) {
	allowed := need.Constraint().Allows
	if current := offer.Packages(entry.Version); allowed(entry.Version) && !upgrade && (len(current) > 0 || offer.Remote) {
		return current, nil
	}
	newest := offer.Newest(allowed)
	switch {
	case len(newest) > 1:
		return nil, diag.Errorf("several builds of %s meet the constraints: %s", need.Address, diag.Join(newest)).Next("name one exactly in required_providers")
	case len(newest) == 1:
		return offer.Packages(newest[0]), nil
	case len(offer.Entries) > 0 && !offer.Remote:
		return nil, diag.Errorf("no local build of %s meets the constraints", need.Address).Because(need.Against(offer.Entries[0].Version)...).Next("run: tfprov doctor")
	}
	return nil, nil
}

// loadProject reads a project that must exist and be readable, whether or not there is a CLI.
func (s *Session) loadProject(ctx context.Context, dir string) (project.Project, error) {
	if err := requireFolder(dir); err != nil {
		return project.Project{}, err
	}
	cli, err := s.optionalCLI(ctx, dir)
	if err != nil {
		return project.Project{}, err
	}
	prj := project.Load(dir, cli, s.System.Env)
	return prj, usable(&prj)
}

func usable(prj *project.Project) error {
	if prj.IsEmpty() {
		return diag.Errorf("%s has no %s configuration", prj.Dir, prj.CLI.Product.Title()).Next("run tfprov in the project's folder, or name it with --chdir")
	}
	if len(prj.Problems) > 0 {
		return prj.Problems[0]
	}
	return nil
}
