package artifact

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/cache"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/plugin"
	"github.com/tfprov/tfprov/internal/slim"
)

// doubt is a reason to build whole what was to be slim.
type doubt struct{ error }

// errSavesLittle is no reason to say anything: nobody asked for a slim build.
var errSavesLittle = errors.New("less than a third would be left out")

// cutKey is all that decides what is cut from a commit.
func (r Request) cutKey() string {
	r.Stamp, r.Origin = build.Identity{}, Origin{Commit: r.Origin.Commit, MissingSubmodules: r.Origin.MissingSubmodules}
	r.Slim = &Slim{Keep: r.Slim.Keep, Rules: r.Slim.Rules}
	return cache.Key(r.text(), build.InputsFormat)
}

// outline gives a slim request's cut, perhaps without its overlay. Its error is a doubt, unless the command must end.
func (m *Maker) outline(ctx context.Context, request Request) (build.Cut, error) {
	if why := request.Recipe.CannotSlim(request.Settings); why != "" {
		if request.Slim.IfWorthwhile {
			return build.Cut{}, doubt{errSavesLittle}
		}
		return build.Cut{}, doubt{errors.New(why)}
	}
	cut, err := m.recallCut(ctx, request)
	if err == nil && request.Slim.IfWorthwhile && !cut.Summary.IsWorthwhile() {
		return cut, doubt{errSavesLittle}
	}
	return cut, err
}

// recallCut analyses a commit once for each set of types.
func (m *Maker) recallCut(ctx context.Context, request Request) (build.Cut, error) {
	if request.Origin.Kind == Folder || request.dependsOn() != "" {
		return m.cut(ctx, request)
	}
	key := request.cutKey()
	if cut, known := m.cuts[key]; known {
		return cut, nil
	}
	dir, unlock, err := m.Cache.Entry(ctx, cache.Lookups, "slim-"+key, "the same analysis", m.Report)
	if err != nil {
		return build.Cut{}, err
	}
	defer unlock()
	record := filepath.Join(dir, "cut.json")
	if cut, err := atomicfile.ReadJSON[build.Cut](record); err == nil && cut.Inputs != "" {
		return cut, nil
	}
	cut, err := m.cut(ctx, request)
	if err != nil {
		return build.Cut{}, err
	}
	if m.cuts == nil {
		m.cuts = map[string]build.Cut{}
	}
	m.cuts[key] = cut
	_ = atomicfile.WriteJSON(record, cut) // at worst it is analysed again
	return cut, nil
}

func (m *Maker) cut(ctx context.Context, request Request) (cut build.Cut, err error) {
	builder, err := m.builderFor(ctx, request)
	if err != nil {
		return build.Cut{}, err
	}
	scratch, err := m.Scratch.NewDir(ctx, "slim")
	if err != nil {
		return build.Cut{}, err
	}
	defer os.RemoveAll(scratch)
	err = m.withSource(ctx, request, func(job build.Job) error {
		name := "packed-outlines-" + cache.Key(request.Recipe.ImportPath)
		outlines, unlock, err := m.Cache.Entry(ctx, cache.Lookups, name, "an analysis of the same provider", m.Report)
		if err != nil {
			return err
		}
		defer unlock()
		if cut, err = builder.Cut(ctx, job, request.Slim.Keep, scratch, outlines); err != nil && ctx.Err() == nil {
			return doubt{err}
		}
		return err
	})
	return cut, err
}

// makeSlim returns a doubt if the request is better built whole.
func (m *Maker) makeSlim(ctx context.Context, request Request) (Artifact, error) {
	if err := request.Slim.Check(); err != nil {
		return Artifact{}, err
	}
	cut, err := m.outline(ctx, request)
	if err != nil {
		return Artifact{}, err
	}
	request.Slim = &Slim{Keep: request.Slim.Keep, Rules: request.Slim.Rules}
	packages, types := cut.Summary.Packages, request.Slim.Keep.Count()
	m.Report.Notef("Slim build for %s: %d of %d packages", types, packages.Kept, packages.Whole)

	made, err := m.obtain(ctx, request, RecallFailure, &cut)
	if failure, failed := errors.AsType[*build.CompileError](err); failed && ctx.Err() == nil {
		return Artifact{}, doubt{failure}
	}
	return made, err
}

// compileSlim compiles the cut, and asks the binary whether it serves every type.
// A failure of either is a CompileError, since it would be the same next time.
func (m *Maker) compileSlim(ctx context.Context, made Artifact, cut build.Cut, scratch string) (build.Result, error) {
	request := made.Request
	if !cut.HasOverlay() {
		var err error
		if cut, err = m.cut(ctx, request); err != nil {
			return build.Result{}, err
		}
	}
	result, err := m.compile(ctx, request, &cut, scratch, made.Path)
	if failure, failed := errors.AsType[*build.CompileError](err); failed {
		return build.Result{}, slimFailure(diag.Errorf("what is left of it does not compile").
			Because(failure.Evidence...))
	}
	if err != nil {
		return build.Result{}, err
	}
	if request.Target() != platform.Host() {
		return result, m.checkTwin(ctx, request)
	}
	schemas, err := plugin.ReadSchemas(ctx, made.Path, m.Env, scratch)
	if err != nil {
		return build.Result{}, errors.Join(ctx.Err(), doubt{diag.Errorf("the slim build fails: %w", err)})
	}
	if missing := request.Slim.Keep.NotAmong(schemas.Types()); len(missing) > 0 {
		return build.Result{}, slimFailure(diag.Errorf("the slim build does not serve %s", diag.Join(missing)).
			Because(nearMisses(missing, schemas.Types())...))
	}
	return result, nil
}

func slimFailure(problem *diag.Problem) error { return &build.CompileError{Problem: problem} }

func nearMisses(missing, served slim.Types) []string {
	var lines []string
	for _, name := range missing.Names() {
		if near := diag.Nearest(name, served.Names()); len(near) > 0 && near[0] != name {
			lines = append(lines, "it has "+near[0])
		}
	}
	return lines
}

// checkTwin stands in for asking a binary that this machine cannot start.
func (m *Maker) checkTwin(ctx context.Context, request Request) error {
	m.Report.Notef("A binary for %s cannot be asked for its schema here, so one for this machine is", request.Target())
	request.Recipe = request.Recipe.ForHost()
	request.Settings = build.SettingsIn(m.installedGo(ctx).Env, request.Target())
	_, err := m.makeSlim(ctx, request)
	return err
}

// sayWhole explains a fall-back.
func (m *Maker) sayWhole(reason doubt) {
	if !errors.Is(reason.error, errSavesLittle) {
		m.Report.Notef("Building whole: %v", reason.error)
	}
}

// preview says what a slim request would compile. It is nil if the build would be whole.
func (m *Maker) preview(ctx context.Context, request Request) (*build.CutSummary, error) {
	cut, err := m.outline(ctx, request)
	if reason, doubted := errors.AsType[doubt](err); doubted {
		m.sayWhole(reason)
		return nil, nil
	}
	return &cut.Summary, err
}
