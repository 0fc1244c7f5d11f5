package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/artifact"
	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/cache"
	"github.com/tfprov/tfprov/internal/clone"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/install"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/tfcli"
	"github.com/tfprov/tfprov/internal/trial"
)

// globalFlags are those that every command takes.
type globalFlags struct {
	chdir, cli, terraformVersion, engine string
	offline                              bool
}

// services are the parts that commands are put together from. Making them reads and starts nothing.
type services struct {
	system   platform.System
	dir      string // the working folder, absolute
	cache    cache.Dir
	scratch  *cache.Scratch
	running  *cache.Scratch // what the CLI uses while it runs, which deleting the cache must not touch
	projects project.Opener
	maker    *artifact.Maker
	locker   install.Locker
	twins    atomicfile.Twins // nil unless the command works in many roots
}

// newServices also changes to the folder of --chdir.
func newServices(flags globalFlags, report diag.Reporter) (*services, error) {
	system, err := platform.Current()
	if err != nil {
		return nil, err
	}
	engine, err := clone.ParseEngine(flags.engine)
	if err != nil {
		return nil, err
	}
	s := &services{system: system, cache: cache.Dir(absolute(system.CacheDir()))}
	if s.projects, err = flags.cliChoice(system.Env); err != nil {
		return nil, err
	}
	if s.dir, err = workIn(flags.chdir); err != nil {
		return nil, err
	}
	env := system.Env.With("PWD=" + s.dir)
	s.system.Env = env
	s.scratch = s.cache.Scratch()
	s.running = s.cache.ScratchIn(filepath.Join(system.StateDir(), "tmp"))
	s.locker = install.Locker{Cache: s.cache, Report: report}
	s.projects.Env, s.projects.Scratch, s.projects.Report = env, s.running, report
	s.projects.Downloader = tfcli.Downloader{Env: env, Cache: s.cache, Offline: flags.offline, Report: report}
	s.projects.Probes = &tfcli.Probes{}
	s.maker = &artifact.Maker{
		Locator: source.Locator{Env: env, Cache: s.cache, Offline: flags.offline, Report: report},
		Fetcher: clone.Fetcher{
			System: s.system, Cache: s.cache, Engine: engine, Offline: flags.offline, Report: report,
		},
		Cache:   s.cache,
		Scratch: s.scratch,
		Env:     env,
		Offline: flags.offline,
		Report:  report,
	}
	return s, nil
}

func (f globalFlags) cliChoice(env platform.Env) (project.Opener, error) {
	if f.terraformVersion == "" {
		return project.Opener{Choice: cmp.Or(f.cli, env.Get("TFPROV_CLI"))}, nil
	}
	if f.cli != "" {
		return project.Opener{}, diag.Usagef("--cli and --terraform-version both choose the CLI").Next("keep one")
	}
	version, err := tfcli.ParseVersion(f.terraformVersion)
	return project.Opener{TerraformVersion: version}, err
}

func workIn(chdir string) (string, error) {
	if chdir != "" {
		if err := os.Chdir(chdir); err != nil {
			return "", diag.Errorf("cannot work in %s: %w", chdir, errors.Unwrap(err)).
				Next("give --chdir a folder that exists")
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", diag.Errorf("the working folder is gone: %w", err).Next("change to one that exists")
	}
	return dir, nil
}

func (s *services) inventory(report diag.Reporter) install.Inventory {
	return install.Inventory{System: s.system, Dir: s.dir, Report: report}
}

func (a *app) trialRunner(s *services) trial.Runner {
	console := trial.Console{
		System:  s.system,
		Dir:     s.dir,
		Stdin:   a.Stdin,
		Stdout:  a.Stdout,
		Stderr:  a.Stderr,
		Scratch: s.running,
		Report:  a.ui,
	}
	return trial.Runner{Console: console, Projects: s.projects, Maker: s.maker, Report: a.ui}
}
