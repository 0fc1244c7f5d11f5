package platform

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Command prepares a background program. Cancelling ctx kills it and everything that it started.
func Command(ctx context.Context, dir string, env Env, name string, args ...string) *exec.Cmd {
	cmd := Prompting(ctx, dir, env, name, args...)
	ownGroup(cmd)
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	return cmd
}

// Prompting prepares a program that may ask for a password on the terminal,
// which it could not do from a process group of its own.
func Prompting(ctx context.Context, dir string, env Env, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.WaitDelay = time.Second
	return cmd
}

// Attend runs a program that must be left to end in its own time, as Terraform must, and returns its exit code.
// Each signal reaches the program exactly once: Terraform takes a second one as an order to abandon its state.
func Attend(ctx context.Context, cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	attached, foreground := terminal()
	if !attached {
		ownGroup(cmd)
	}
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			// The terminal has sent Ctrl-C to the whole foreground group already.
			if sig != os.Interrupt || !foreground {
				forward(cmd.Process, sig, !attached)
			}
		case err := <-done:
			var exit *exec.ExitError
			if err != nil && !errors.As(err, &exit) && !errors.Is(err, exec.ErrWaitDelay) {
				return 0, err
			}
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal()), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}
