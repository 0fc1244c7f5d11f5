package trial

import (
	"context"

	"github.com/tfprov/tfprov/internal/artifact"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/memo"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/source"
)

// shared is the work that the trials of one command do once between them. The zero value shares nothing.
type shared struct {
	staged     *memo.Table[string, string] // from an artifact's path to its staged executable
	branchings *memo.Table[branchingKey, *Branched]
}

type branchingKey struct {
	built   source.Hash
	release provider.Version
}

// sharing returns a Runner whose trials share their builds.
func (r Runner) sharing() Runner {
	r.Maker = r.Maker.Shared()
	r.shared = shared{staged: &memo.Table[string, string]{}, branchings: &memo.Table[branchingKey, *Branched]{}}
	return r
}

// in returns the Runner for one of many roots, which warnings call by the given name.
func (r Runner) in(dir, name string) Runner {
	report := diag.InRoot{Reporter: r.Report, Name: name}
	r.Report, r.Console.Report, r.Projects.Report = report, report, report
	r.Console.Dir = dir
	return r.withEnv("PWD=" + dir)
}

func (r Runner) withEnv(variable string) Runner {
	r.Console.System.Env = r.Console.System.Env.With(variable)
	r.Projects.Env = r.Projects.Env.With(variable)
	return r
}

func (p *Planner) findBranchingOnce(
	ctx context.Context, spec source.Spec, origin artifact.Origin, release provider.Version,
) (*Branched, error) {
	return p.trial.shared.branchings.Do(branchingKey{built: origin.Commit, release: release},
		func() (*Branched, error) {
			return p.findBranching(ctx, spec, origin, release)
		})
}
