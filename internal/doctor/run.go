package doctor

import (
	"context"
	"io"
	"os"

	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/cache"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/rehearsal"
	"github.com/tfprov/tfprov/internal/snapshot"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// Doctor carries out `tfprov doctor`.
type Doctor struct {
	System   platform.System
	Projects project.Opener
	Cache    cache.Dir
	Scratch  *cache.Scratch
	Report   diag.Reporter
	Stdin    io.Reader
}

// Diagnose examines the project in dir on this machine.
func (d Doctor) Diagnose(ctx context.Context, dir string) (Report, error) {
	s, err := d.gather(ctx, dir)
	if err != nil {
		return Report{}, err
	}
	return Judge(s), nil
}

// Verify is Diagnose with a rehearsal by the real CLI.
func (d Doctor) Verify(ctx context.Context, dir string) (Report, error) {
	_, report, err := d.rehearse(ctx, dir)
	return report, err
}

// rehearse leaves the rehearsal out where an error says why there can be none.
func (d Doctor) rehearse(ctx context.Context, dir string) (*snapshot.Snapshot, Report, error) {
	s, err := d.gather(ctx, dir)
	if err != nil {
		return nil, Report{}, err
	}
	if s.CLIProblem != nil {
		return nil, Report{}, s.CLIProblem
	}
	cacheIsMirror := !s.Flat && len(mirrorsThatAreTheCache(s)) > 0 // and a copy of the cache would be none
	if s.NoConfig || s.Unit.Problem != nil || cacheIsMirror {
		return s, Judge(s), nil
	}
	scratch, err := d.Scratch.NewDir(ctx, "rehearsal")
	if err != nil {
		return nil, Report{}, err
	}
	defer os.RemoveAll(scratch)
	d.Report.Notef("Rehearsing with %s in a copy of the project", s.CLI)
	result, err := rehearsal.Run(ctx, s, scratch)
	if err != nil {
		return nil, Report{}, err
	}
	for address, folder := range result.Packages {
		s.ReadSchemaVersions(ctx, address, folder, scratch)
	}
	s.Unpublished = unpublished(s, result.Failures)
	return s, JudgeRehearsed(s, result), ctx.Err()
}

func (d Doctor) gather(ctx context.Context, dir string) (*snapshot.Snapshot, error) {
	if err := project.RequireFolder(dir); err != nil {
		return nil, err
	}
	d.Projects.Probes = nil // a remembered answer has no trace, and --fix changes what the trace says
	tools, system := snapshot.Tools{Cache: d.Cache}, d.System
	if d.Projects.NeedsTerragrunt(dir) {
		system.Env = d.prepareUnit(ctx, dir, &tools)
	}
	if tools.Unit.Prepared == nil {
		tools.CLI, tools.Trace, tools.CLIProblem = d.Projects.FindCLI(ctx, dir)
	}
	if tools.CLIProblem != nil && d.Projects.UserChoseCLI() {
		return nil, tools.CLIProblem
	}
	if tools.CLIProblem != nil {
		tools.CLI = project.AssumedCLI(dir, d.System.Env)
	}
	toolchain, goProblem := build.FindToolchain(ctx, d.System.Env)
	tools.Go, tools.GoProblem = toolchain.Version(), goProblem
	scratch, err := d.Scratch.NewDir(ctx, "doctor")
	if err != nil {
		return nil, err
	}
	s := snapshot.FromDisk(ctx, dir, system, tools, scratch)
	return s, ctx.Err()
}

// prepareUnit notes what Terragrunt makes of a unit, and returns the environment that the CLI would have there.
func (d Doctor) prepareUnit(ctx context.Context, dir string, tools *snapshot.Tools) platform.Env {
	unit, err := d.Projects.InspectUnit(ctx, dir)
	if err != nil {
		tools.Unit.Problem = err
		return d.System.Env
	}
	const config = "TF_CLI_CONFIG_FILE"
	tools.CLI, tools.Trace = unit.Project.CLI, unit.Trace
	tools.Unit.Prepared = &unit.Project
	tools.Unit.SetsCLIConfig = unit.Env.Get(config) != d.System.Env.Get(config)
	return unit.Env
}

// DiagnoseLog examines another machine from a log that its CLI wrote. The file "-" is standard input.
func (d Doctor) DiagnoseLog(dir, file string) (Report, error) {
	if err := project.RequireFolder(dir); err != nil {
		return Report{}, err
	}
	trace, err := d.readLog(file)
	if err != nil {
		return Report{}, err
	}
	return Judge(snapshot.FromLog(dir, d.System, trace)), nil
}

func (d Doctor) readLog(file string) (tfcli.Trace, error) {
	const save = "TF_LOG=TRACE terraform init >init.log 2>&1"
	tooLarge := diag.Errorf("%s is over the limit of %s", file, tfcli.MaxTrace).
		Next("save the log of init alone: %s", save)
	log := &io.LimitedReader{R: d.Stdin, N: int64(tfcli.MaxTrace) + 1}
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			problem := diag.Errorf("cannot read the log: %w", err)
			return tfcli.Trace{}, problem.Next("check the path given to --trace-file")
		}
		defer opened.Close()
		if info, err := opened.Stat(); err == nil && platform.Bytes(info.Size()) > tfcli.MaxTrace {
			return tfcli.Trace{}, tooLarge
		}
		log.R = opened
	}
	trace, err := tfcli.ParseTrace(log)
	switch {
	case err != nil:
		return trace, err
	case log.N == 0:
		return trace, tooLarge
	case len(trace.SearchDirs) == 0 && trace.Installation == nil:
		const summary = "%s does not say where the CLI looked for providers: " +
			"it is not the start of a DEBUG or TRACE log"
		return trace, diag.Errorf(summary, file).Next("save one with: %s", save)
	}
	return trace, nil
}
