package workflow

import (
	"context"
	"io"
	"os"

	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/doctor"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// Doctor diagnoses the project in dir from the CLI's own log or, if traceFile is set, from that saved log.
func (s *Session) Doctor(ctx context.Context, dir, traceFile string) (doctor.Report, error) {
	if err := requireFolder(dir); err != nil {
		return doctor.Report{}, err
	}
	in := doctor.Input{System: s.System, Dir: dir, Saved: traceFile != ""}
	var err error
	if in.Saved {
		if in.Trace, err = s.readTrace(traceFile); err != nil {
			return doctor.Report{}, err
		}
		in.CLI = in.Trace.CLI
		return doctor.Examine(ctx, in), nil
	}
	if in.CLI, in.Trace, in.CLIProblem = s.probe(ctx, dir); in.CLIProblem != nil {
		if s.CLIChoice != "" || s.TerraformVersion != nil {
			return doctor.Report{}, in.CLIProblem
		}
		in.CLI = assumedCLI(dir)
	}
	toolchain, goProblem := build.FindToolchain(ctx, s.System.Env)
	in.Go, in.GoProblem = toolchain.Version(), goProblem
	scratch, err := s.private(ctx)
	if err != nil {
		return doctor.Report{}, err
	}
	in.Scratch = scratch.Dir
	report := doctor.Examine(ctx, in)
	return report, ctx.Err()
}

func (s *Session) readTrace(file string) (tfcli.Trace, error) {
	tooLarge := diag.Errorf("%s is over the limit of %s", file, tfcli.MaxTrace).Next("save the log of init alone: TF_LOG=TRACE terraform init >init.log 2>&1")
	log := &io.LimitedReader{R: s.Stdin, N: int64(tfcli.MaxTrace) + 1}
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return tfcli.Trace{}, diag.Errorf("cannot read the log: %w", err).Next("check the path given to --trace-file")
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
		return trace, diag.Errorf("%s does not say where the CLI looked for providers: it is not the start of a DEBUG or TRACE log", file).Next("save one with: TF_LOG=TRACE terraform init >init.log 2>&1")
	}
	return trace, nil
}
