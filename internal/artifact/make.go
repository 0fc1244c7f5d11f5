package artifact

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/cache"
	"github.com/tfprov/tfprov/internal/clone"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/toolchain"
)

// Maker resolves orders and makes artifacts.
type Maker struct {
	Locator source.Locator
	Fetcher clone.Fetcher
	Cache   cache.Dir
	Scratch *cache.Scratch // artifacts last as long as this does
	Env     platform.Env
	Offline bool
	Report  diag.Reporter

	installed *toolchain.Installed // found when first needed
	shared    shared
	cuts      map[string]build.Cut // by cutKey
}

// Artifact is a provider binary.
type Artifact struct {
	Request Request
	Result  build.Result
	// Path is private: no other build and no `cache clean` can change it.
	Path string
	// Kept is the same file where it outlasts the command.
	Kept   string
	Reused bool // nothing was compiled
}

// FailurePolicy says what Make does about a request that did not compile before.
type FailurePolicy int

// The policies.
const (
	RetryFailure  FailurePolicy = iota // compile it again
	RecallFailure                      // give the earlier error
)

// Make returns the request's binary, compiling only if the cache does not have it.
// On any doubt about a slim build it makes the whole one, and the Artifact's Request says so.
func (m *Maker) Make(ctx context.Context, request Request, policy FailurePolicy) (Artifact, error) {
	if m.isShared() {
		return m.makeOnce(ctx, request, policy)
	}
	if request.Slim != nil {
		made, err := m.makeSlim(ctx, request)
		reason, doubted := errors.AsType[doubt](err)
		if !doubted || ctx.Err() != nil {
			return made, err
		}
		m.sayWhole(reason)
	}
	return m.obtain(ctx, request.Whole(), policy, nil)
}

// obtain is given the cut of a slim request.
func (m *Maker) obtain(ctx context.Context, request Request, policy FailurePolicy, cut *build.Cut) (Artifact, error) {
	scratch, err := m.Scratch.NewDir(ctx, "build")
	if err != nil {
		return Artifact{}, err
	}
	fileName := request.Target().OS.Exe(provider.Prefix + request.Recipe.Name)
	made := Artifact{Request: request, Path: filepath.Join(scratch, "out", fileName)}
	if request.Origin.Kind == Binary {
		return adopt(made)
	}

	entry, unlock, err := m.openEntry(ctx, request, cut, fileName)
	if err != nil {
		return Artifact{}, err
	}
	defer unlock()
	made.Kept = entry.binary
	repeatable := request.dependsOn() == ""
	recalls := repeatable && policy == RecallFailure && request.Origin.Kind != Folder
	if failure := entry.failure(); failure != nil && recalls {
		return Artifact{}, failure
	}
	if entry.hasBinary() && repeatable {
		// go build too finds the old binary here, and skips the link if that is current.
		if err := atomicfile.Link(entry.binary, made.Path); err != nil {
			return Artifact{}, err
		}
		made.Reused = request.Origin.Kind != Folder
	}
	if made.Reused {
		m.Report.Notef("Using the cached build for %s", request.Target())
		made.Result = entry.last.Result
	} else {
		if cut != nil {
			made.Result, err = m.compileSlim(ctx, made, *cut, scratch)
		} else {
			made.Result, err = m.compile(ctx, request, nil, scratch, made.Path)
		}
		if failure, ok := errors.AsType[*build.CompileError](err); ok && recalls {
			entry.keepFailure(failure)
		}
		if err == nil {
			err = entry.keep(made)
		}
	}
	if err != nil {
		return Artifact{}, err
	}
	if warning := made.Result.Warning(); warning != nil {
		m.Report.Warn(warning)
	}
	return made, nil
}

func (m *Maker) compile(
	ctx context.Context, request Request, cut *build.Cut, scratch, output string,
) (result build.Result, err error) {
	builder, err := m.builderFor(ctx, request)
	if err != nil {
		return build.Result{}, err
	}
	err = m.withSource(ctx, request, func(job build.Job) error {
		job.Cut = cut
		result, err = builder.Compile(ctx, job, scratch, output)
		return err
	})
	return result, err
}

// Inputs condenses the files that compiling the request would read. It compiles nothing.
func (m *Maker) Inputs(ctx context.Context, request Request) (inputs build.Inputs, err error) {
	builder, err := m.builderFor(ctx, request)
	if err != nil {
		return "", err
	}
	scratch, err := m.Scratch.NewDir(ctx, "inputs")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	err = m.withSource(ctx, request, func(job build.Job) error {
		inputs = builder.Inputs(ctx, job, scratch)
		return nil
	})
	return inputs, err
}

// withSource has the request's files on the disk while use runs.
func (m *Maker) withSource(ctx context.Context, request Request, use func(build.Job) error) error {
	job := request.job()
	if request.Origin.Kind == Folder {
		return use(job)
	}
	repository, err := m.Fetcher.Open(ctx, request.Origin.spec())
	if err != nil {
		return err
	}
	defer repository.Close()
	checkout, err := repository.Checkout(ctx, request.Origin.Revision())
	if err != nil {
		return sourceError{err}
	}
	if err := request.Origin.checkSubmodules(checkout); err != nil {
		return err
	}
	job.Root, job.Commit = checkout.Root, checkout.Commit
	job.Written, job.DiffersOnlyBy = checkout.Written, checkout.DiffersOnlyBy
	return explainComposed(ctx, repository, request.Origin, use(job))
}

// job has no Root yet, unless the origin is a folder.
func (r Request) job() build.Job {
	return build.Job{
		Root: r.Origin.Root, InPlace: r.Origin.Kind == Folder, Composed: r.Origin.Composed != nil,
		Recipe: r.Recipe, Identity: r.Stamp, Slim: r.Slim != nil,
	}
}

// installedGo takes a go that does not answer for none, as a version manager's shim without a version is.
func (m *Maker) installedGo(ctx context.Context) toolchain.Installed {
	if m.installed == nil {
		installed, err := build.FindGo(ctx, m.Env)
		if err != nil && ctx.Err() == nil {
			m.Report.Warn(err)
		}
		m.installed = &installed
	}
	return *m.installed
}

// builder has the request's Go settings. Without the path of a go command it can only say what it would run.
func (m *Maker) builder(ctx context.Context, request Request, goCommand string) build.Builder {
	return build.Builder{
		Toolchain: build.NewToolchain(goCommand, request.Go, request.Settings, m.installedGo(ctx).Env),
		Offline:   m.Offline,
		Report:    m.Report,
	}
}

// builderFor has the request's own Go, which may have to be downloaded.
func (m *Maker) builderFor(ctx context.Context, request Request) (build.Builder, error) {
	fetcher := toolchain.Fetcher{Cache: m.Cache, Offline: m.Offline, Report: m.Report}
	goCommand, err := fetcher.Locate(ctx, m.installedGo(ctx), request.Go)
	return m.builder(ctx, request, goCommand), err
}

// sourceError is a failure to get a request's commit.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }
