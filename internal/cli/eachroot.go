package cli

import (
	"context"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/install"
	"github.com/tfprov/tfprov/internal/roots"
	"github.com/tfprov/tfprov/internal/ui"
)

// shareAmongRoots makes the roots of a command share their builds, on the disk too.
func (s *services) shareAmongRoots() {
	s.maker = s.maker.Shared()
	s.twins = atomicfile.Twins{}
}

// eachRoot is a command that may change a project, as --recursive carries it out: in one root after the other.
type eachRoot[T any] struct {
	work    func(s *services, dir string, report diag.Reporter) (T, error)
	effects func(T) install.Effects
	text    func(*ui.UI, T)
}

func (e eachRoot[T]) run(ctx context.Context, a *app, s *services, found []roots.Root) (roots.Results[T], error) {
	s.shareAmongRoots()
	results, err := roots.Try(ctx, found, 1, func(root roots.Root) (T, error) {
		report, inRoot := diag.InRoot{Reporter: a.ui, Name: root.Name}, *s
		inRoot.projects.Report = report
		return e.work(&inRoot, root.Dir, report)
	})
	var changed []ui.RootEffects
	for _, result := range results.Roots {
		if result.Err == nil {
			changed = append(changed, ui.RootEffects{Dir: result.Dir, Effects: e.effects(result.Value)})
		}
	}
	a.ui.EffectsInRoots(changed) // after an interrupt too
	if err != nil {
		return results, err
	}
	if results.Failures() > 0 {
		a.code = exitFailure
	}
	defer ui.Failures(a.ui, results)
	return results, show(a, results, func(all roots.Results[T]) { ui.EachRoot(a.ui, all, e.text) })
}

// runBelow is run for all the roots below a folder.
func (e eachRoot[T]) runBelow(
	ctx context.Context, a *app, s *services, flags *recursiveFlags, dir string,
) (roots.Results[T], error) {
	found, err := a.findRoots(ctx, s, flags, dir)
	if err != nil {
		return roots.Results[T]{}, err
	}
	return e.run(ctx, a, s, found)
}
