package workflow

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/cliconfig"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// harness is an environment in which the CLI uses the builds, and logs what it starts. Its files are private.
type harness struct {
	*trial
	dir       string
	env       platform.Env
	overrides []override
}

// newHarness keeps the user's other overrides, except any for the released addresses.
func (t *trial) newHarness(overrides []override, released []provider.Address) (*harness, error) {
	dir, err := os.MkdirTemp(t.scratch.Dir, "harness-")
	if err != nil {
		return nil, atomicfile.Explain(err)
	}
	config, search := t.search(t.project.CLI, t.Dir)
	block, replaced := search.Explicit(), slices.Clone(released)
	var ours []cliconfig.Override
	for _, o := range overrides {
		for _, address := range t.spellings(o.address) {
			replaced = append(replaced, address)
			ours = append(ours, cliconfig.Override{Key: address.String(), Dir: filepath.Dir(o.executable)})
		}
	}
	// Overrides that the CLI ignores in the user's file must not come to life in this one.
	block.Overrides = slices.Concat(ours, slices.DeleteFunc(slices.Clone(block.Overrides), func(o cliconfig.Override) bool {
		return block.LateOverrides || o.Address.IsZero() || slices.Contains(replaced, o.Address)
	}))
	h := &harness{trial: t, dir: dir, overrides: overrides}
	file := filepath.Join(dir, "cli.tfrc")
	h.env = tfcli.Logged(t.System.Env, h.logFile()).With("TF_CLI_CONFIG_FILE=" + file)
	if err := atomicfile.Write(h.logFile(), nil, 0o600); err != nil {
		return nil, err
	}
	return h, atomicfile.Write(file, config.Generate(block), 0o600)
}

// spellings adds the other public registry when a script, which may start either CLI, is what runs.
func (t *trial) spellings(a provider.Address) []provider.Address {
	if !t.scripted || !a.Host.IsPublic() {
		return []provider.Address{a}
	}
	other := a
	if other.Host = provider.OpenTofuRegistry; a.Host == provider.OpenTofuRegistry {
		other.Host = provider.TerraformRegistry
	}
	if _, distinct := t.project.Need(other); distinct {
		return []provider.Address{a}
	}
	return []provider.Address{a, other}
}

func (h *harness) logFile() string { return filepath.Join(h.dir, "cli.log") }

func (h *harness) trace() (tfcli.Trace, error) {
	log, err := os.Open(h.logFile())
	if err != nil {
		return tfcli.Trace{}, err
	}
	defer log.Close()
	return tfcli.ParseTrace(log)
}

// handOverLog gives users who asked for a log the one that was diverted.
func (h *harness) handOverLog() error {
	env := h.System.Env
	if level := env.Get("TF_LOG") + env.Get("TF_LOG_CORE") + env.Get("TF_LOG_PROVIDER"); level == "" || strings.EqualFold(level, "off") {
		return nil
	}
	log, err := os.Open(h.logFile())
	if err != nil {
		return err
	}
	defer log.Close()
	destination := h.Stderr
	if path := env.Get("TF_LOG_PATH"); path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return atomicfile.Explain(err)
		}
		defer file.Close()
		destination = file
	}
	_, err = io.Copy(destination, log)
	return err
}

// startedFor lists the executables of the address's type that the log shows, other than this session's builds.
func (h *harness) startedFor(trace tfcli.Trace, a provider.Address) []string {
	return slices.DeleteFunc(slices.Clone(trace.Started), func(path string) bool {
		return !provider.IsExecutableName(filepath.Base(path), a.Type) || h.System.OS.Within(path, h.scratch.Dir)
	})
}

// prove reads the log and returns the builds that the CLI did not start. It fails if another binary ran in the place of one.
func (h *harness) prove() (idle []override, err error) {
	trace, err := h.trace()
	if err != nil {
		return nil, err
	}
	if slices.Contains(trace.Commands, "init") {
		h.Report.Warn(diag.Errorf("the command ran init under the override, which can drop an entry from the lock file").
			Next("check the lock file; have the command call `terraform` or `tofu` through PATH, where tfprov lifts the override for init"))
	}
	for _, o := range h.overrides {
		for _, other := range h.startedFor(trace, o.address) {
			if !h.isAnotherProvider(other, o.address) {
				return nil, diag.Errorf("THE BUILD WAS NOT TESTED: %s ran instead", other).Because("The CLI did not apply the override for " + o.address.String() + ".").
					Next("look for a wrapper that sets TF_CLI_CONFIG_FILE, or another address for this provider (--address); `tfprov pin` needs no override")
			}
			h.Report.Warn(diag.Errorf("%s ran too, for another address than %s", other, o.address).Next("add an --address for it if the build should replace it as well"))
		}
		if !slices.ContainsFunc(trace.Started, func(path string) bool { return h.System.OS.SamePath(path, o.executable) }) {
			idle = append(idle, o)
		}
	}
	return idle, nil
}

// isAnotherProvider reports whether the executable serves a namesake that the user chose not to override.
func (h *harness) isAnotherProvider(executable string, a provider.Address) bool {
	return slices.ContainsFunc(h.project.Needs, func(n project.Need) bool {
		return n.Address != a && !slices.Contains(addressesOf(h.overrides), n.Address) && strings.Contains(filepath.ToSlash(executable), "/"+n.Address.String()+"/")
	})
}

func neverStarted(o override) *diag.Problem {
	return diag.Errorf("THE BUILD WAS NOT TESTED: the CLI's log does not show it starting for %s", o.address).
		Next("the command may have used no resource of it, run remotely, or set TF_LOG_PATH or TF_CLI_CONFIG_FILE itself")
}
