package workflow

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// ShimCommand is the hidden tfprov command through which a script's `terraform` and `tofu` run.
const ShimCommand = "__cli"

// What a shim needs to know travels in the environment, which needs no quoting.
const (
	selfVariable       = "TFPROV_SHIM_SELF"
	userConfigVariable = "TFPROV_SHIM_USER_CONFIG"
	userPathVariable   = "TFPROV_SHIM_USER_PATH"
	cliVariable        = "TFPROV_SHIM_CLI_"
)

func checkCommand(name string) error {
	if _, err := exec.LookPath(name); err != nil && name != string(provider.Terraform) && name != string(provider.OpenTofu) {
		return diag.Errorf("cannot run %s: %w", name, err).Next("give an executable on PATH, or a path such as ./test.sh")
	}
	return nil
}

// runScript puts shims first on the script's PATH. A script, like Terragrunt, runs init and apply when it likes,
// and the shims are how init still escapes the override and an apply still gets its backup.
func (h *harness) runScript(ctx context.Context, args []string, stdout io.Writer) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	user, bin := h.System.Env, filepath.Join(h.dir, "bin")
	env := h.env.With(selfVariable+"="+self, userConfigVariable+"="+user.Get("TF_CLI_CONFIG_FILE"), userPathVariable+"="+user.Get("PATH"),
		"PATH="+bin+string(os.PathListSeparator)+user.Get("PATH"))
	program := args[0]
	for _, product := range []provider.Product{provider.Terraform, provider.OpenTofu} {
		cli := h.project.CLI.Path
		if product != h.project.CLI.Product {
			if cli, err = tfcli.Locate(ctx, string(product)); err != nil {
				continue
			}
		}
		shim, text := filepath.Join(bin, string(product)), "#!/bin/sh\nexec \"$"+selfVariable+"\" "+ShimCommand+" "+string(product)+" \"$@\"\n"
		if h.System.OS == platform.Windows {
			shim, text = shim+".cmd", "@\"%"+selfVariable+"%\" "+ShimCommand+" "+string(product)+" %*\r\n"
		}
		if err := atomicfile.Write(shim, []byte(text), 0o700); err != nil {
			return 0, err
		}
		if env = env.With(cliVariable + string(product) + "=" + cli); program == string(product) {
			program = shim
		}
	}
	redirected := *h.Session
	redirected.Stdout = stdout
	return redirected.attend(ctx, env, program, args[1:])
}

// Shim runs one CLI command on a script's behalf.
func (s *Session) Shim(ctx context.Context, product string, args []string) (int, error) {
	env := s.System.Env
	cli := env.Get(cliVariable + product)
	if cli == "" {
		return 0, diag.Usagef("%s is for tfprov's own use", ShimCommand).Next("use: tfprov run --exec")
	}
	env = env.With("PATH=" + env.Get(userPathVariable)) // the CLI may be a wrapper that looks for the real one
	if !tfcli.ParseCommand(args, env).Installs() {
		return s.runGuarded(ctx, env, cli, args)
	}
	env = tfcli.Unlogged(env).Without("TF_CLI_CONFIG_FILE")
	if config := env.Get(userConfigVariable); config != "" {
		env = env.With("TF_CLI_CONFIG_FILE=" + config)
	}
	return s.attend(ctx, env, cli, args)
}
