package workflow

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// Run runs the CLI, or with script set any command, with the builds in place. It returns the exit code.
func (s *Session) Run(ctx context.Context, options TrialOptions, args []string, script bool) (int, error) {
	var command tfcli.Command
	if !script {
		command = tfcli.ParseCommand(args, s.System.Env)
	}
	dir := command.Dir(s.Dir)
	if command.Installs() {
		cli, _, err := s.probe(ctx, s.Dir)
		if err != nil {
			return 0, err
		}
		s.Report.Notef("Running %s with your own configuration and no build: under an override it can damage the lock file", command.Name)
		return s.attend(ctx, s.System.Env, cli.Path, args)
	}
	t, err := s.newTrial(ctx, options, dir, script)
	if err != nil {
		return 0, err
	}
	if script {
		if err := checkCommand(args[0]); err != nil {
			return 0, err
		}
	}
	overrides, err := t.buildOverrides(ctx, options.BuildOptions, nil, true)
	if err != nil {
		return 0, err
	}
	companions, err := t.companions(ctx, addressesOf(overrides))
	if err != nil {
		return 0, err
	}
	h, err := t.newHarness(append(overrides, companions...), nil)
	if err != nil {
		return 0, err
	}
	var code int
	if script {
		code, err = h.runScript(ctx, args, s.Stdout)
	} else {
		code, err = s.runGuarded(ctx, h.env, t.project.CLI.Path, args)
	}
	if err != nil {
		return 0, err
	}
	return code, h.conclude(code == 0 && (script || command.StartsProviders()))
}

// conclude says what ran. A command that should have used the builds and seems to have succeeded must have started them.
func (h *harness) conclude(mustHaveStarted bool) error {
	if err := h.handOverLog(); err != nil {
		h.Report.Warn(err)
	}
	idle, err := h.prove()
	if err != nil {
		return err
	}
	for _, o := range h.overrides {
		switch {
		case !slices.Contains(idle, o):
			h.Report.Notef("Confirmed from the CLI's log: %s was the build from %s", o.address, o.from)
		case mustHaveStarted:
			return neverStarted(o)
		default:
			h.Report.Notef("This command did not start the build of %s", o.address)
		}
	}
	return nil
}

// runGuarded runs the CLI under an override, after the precautions that its command calls for.
func (s *Session) runGuarded(ctx context.Context, env platform.Env, cli string, args []string) (int, error) {
	command := tfcli.ParseCommand(args, env)
	if command.WritesState() {
		if err := s.backUpState(ctx, env, cli, command); err != nil {
			return 0, err
		}
	}
	code, err := s.attend(ctx, env, cli, args)
	if file, saves := command.Flag("out"); saves && command.Name == "plan" && err == nil {
		s.Report.Warn(diag.Errorf("apply %s through `tfprov run` too: plain %s would apply it with the release, and not say so", file, strings.TrimSuffix(filepath.Base(cli), ".exe")))
	}
	return code, err
}

func (s *Session) attend(ctx context.Context, env platform.Env, program string, args []string) (int, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Dir, env, s.Stdin, s.Stdout, s.Stderr
	return platform.Attend(ctx, cmd)
}
