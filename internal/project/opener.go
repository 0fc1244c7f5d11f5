package project

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	goversion "github.com/hashicorp/go-version"

	"github.com/tfprov/tfprov/internal/cache"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// Opener finds the CLI that goes with a folder, and loads the project there.
type Opener struct {
	Choice           string             // --cli: a product, a path, or ""
	TerraformVersion *goversion.Version // --terraform-version
	Downloader       tfcli.Downloader
	Scratch          *cache.Scratch // for what Terragrunt needs while it runs
	Env              platform.Env
	Report           diag.Reporter
	// Probes, if set, saves asking one CLI about itself twice in a command. FindCLI then gives no trace.
	Probes *tfcli.Probes
}

// UserChoseCLI reports whether a flag or a variable names the CLI.
func (o Opener) UserChoseCLI() bool { return o.Choice != "" || o.TerraformVersion != nil }

// FindCLI asks the CLI about itself in dir, where a version manager may pick another.
func (o Opener) FindCLI(ctx context.Context, dir string) (tfcli.CLI, tfcli.Trace, error) {
	path, err := o.locate(ctx, dir)
	if err != nil {
		return tfcli.CLI{}, tfcli.Trace{}, err
	}
	if o.Probes != nil {
		cli, err := o.Probes.Probe(ctx, path, dir, o.Env)
		return cli, tfcli.Trace{}, err
	}
	return tfcli.Probe(ctx, path, dir, o.Env)
}

func (o Opener) locate(ctx context.Context, dir string) (string, error) {
	if o.TerraformVersion != nil {
		return o.Downloader.Get(ctx, o.TerraformVersion)
	}
	if o.Choice != "" {
		return tfcli.Locate(ctx, o.Choice)
	}
	terraform, noTerraform := tfcli.Locate(ctx, string(provider.Terraform))
	tofu, noTofu := tfcli.Locate(ctx, string(provider.OpenTofu))
	if noTerraform != nil || noTofu != nil {
		return tfcli.Locate(ctx, "")
	}
	clue := WhichCLI(dir, o.Env)
	if clue.Product == provider.OpenTofu {
		o.Report.Notef("Using OpenTofu, because %s", clue.Reason)
		return tofu, nil
	}
	o.Report.Notef("Using Terraform, because %s",
		cmp.Or(clue.Reason, "nothing here points to OpenTofu (--cli chooses)"))
	return terraform, nil
}

// CheckCLI refuses the only CLI on PATH when the project is used with the other, which would see none of the result.
func (o Opener) CheckCLI(dir string, cli tfcli.CLI) error {
	if o.UserChoseCLI() {
		return nil
	}
	clue := WhichCLI(dir, o.Env)
	if clue.Product == "" || clue.Product == cli.Product {
		return nil
	}
	return diag.Errorf("this project is used with %s, but the CLI on PATH is %s", clue.Product.Title(), cli).
		Because(clue.Reason).
		Next("put %s on PATH, or add --cli %s to use that all the same", clue.Product, filepath.Base(cli.Path))
}

// FindOrAssumeCLI is for commands that work without a CLI, unless the user named one.
func (o Opener) FindOrAssumeCLI(ctx context.Context, dir string) (tfcli.CLI, error) {
	cli, _, err := o.FindCLI(ctx, dir)
	switch {
	case o.UserChoseCLI() || ctx.Err() != nil:
		return cli, err
	case errors.Is(err, tfcli.ErrNotFound):
		return AssumedCLI(dir, o.Env), nil
	case err != nil:
		o.Report.Warn(err)
		return AssumedCLI(dir, o.Env), nil
	case cli.Product != provider.OpenTofu && IsOpenTofuOnly(dir):
		return AssumedCLI(dir, o.Env), nil
	}
	return cli, nil
}

// AssumedCLI stands in for the folder's CLI where none is installed.
func AssumedCLI(dir string, env platform.Env) tfcli.CLI {
	cli := tfcli.Assumed()
	cli.Product = cmp.Or(WhichCLI(dir, env).Product, cli.Product)
	return cli
}

// Open loads a project that must exist and be readable, whether or not there is a CLI.
func (o Opener) Open(ctx context.Context, dir string) (Project, error) {
	if err := RequireFolder(dir); err != nil {
		return Project{}, err
	}
	cli, err := o.FindOrAssumeCLI(ctx, dir)
	if err != nil {
		return Project{}, err
	}
	if err := o.CheckCLI(dir, cli); err != nil {
		return Project{}, err
	}
	p := Load(dir, cli, o.Env)
	return p, p.CheckReadable()
}

// RequireFolder refuses a project's path that is not a folder.
func RequireFolder(dir string) error {
	if !platform.IsDir(dir) {
		return diag.Errorf("%s is not a folder", dir).Next("name the folder that holds the project's .tf files")
	}
	return nil
}

// CheckReadable refuses a folder that has no configuration, or some that could not be read.
func (p *Project) CheckReadable() error {
	if p.IsEmpty() {
		return diag.Errorf("%s has no %s configuration", p.Dir, p.CLI.Product.Title()).
			Next("run tfprov in the project's folder, or name it with --chdir")
	}
	if len(p.Problems) > 0 {
		return p.Problems[0]
	}
	return nil
}
