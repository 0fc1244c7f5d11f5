package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/cliconfig"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/mirror"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// gatherUnheard collects the provider_installation blocks that the user wrote in vain.
func (e *exam) gatherUnheard() {
	e.unheard = slices.Clone(e.config.Installations[min(1, len(e.config.Installations)):])
	for _, file := range e.config.Unread {
		if e.CLI.Product == provider.OpenTofu || !strings.Contains(filepath.Base(file), "tofu") {
			alone := platform.System{OS: e.System.OS, Env: e.System.Env.With("TF_CLI_CONFIG_FILE=" + file)}
			e.unheard = append(e.unheard, cliconfig.Load(alone, e.CLI.Product).Installations...)
		}
	}
}

// addUnheard explains why a block is not applied.
func (e *exam) addUnheard(block cliconfig.Installation, severity Severity) Finding {
	merged := block
	merged.At = diag.Place{}
	if used := e.config.Installation(); used != nil {
		merged.At, merged.LastLine = used.At, used.LastLine
		merged.Overrides = append(slices.Clone(used.Overrides), block.Overrides...)
		merged.Methods = slices.Clone(block.Methods)
		for _, m := range used.Methods {
			if !slices.ContainsFunc(block.Methods, func(b cliconfig.Method) bool { return b.Kind == m.Kind && b.Path == m.Path }) {
				merged.Methods = append(merged.Methods, m)
			}
		}
	}
	switch {
	case slices.Contains(e.config.Files, block.At.File):
		return e.add(Error, CLIConfig, "there are two provider_installation blocks, and the CLI uses only the first", lines(merged.At.String(), block.At.String()),
			lines(fmt.Sprintf("# In %s, delete lines %d-%d", block.At.File, block.At.Line, block.LastLine), merged.Instruction(e.config.Main)))
	case e.config.Variable != "":
		return e.addVariable(severity, block.At.String()+" has a provider_installation block, which is not read.")
	}
	return e.add(severity, CLIConfig, fmt.Sprintf("%s hides %s", e.config.Main, block.At.File), block.At.String()+" has a provider_installation block, but OpenTofu reads only one of these files.", merged.Instruction(e.config.Main))
}

func (e *exam) addVariable(severity Severity, detail string) Finding {
	summary := fmt.Sprintf("%s names %s, so no other CLI config is read", e.config.Variable, e.config.Main)
	if !platform.Exists(e.config.Main) {
		summary = fmt.Sprintf("%s names %s, which does not exist", e.config.Variable, e.config.Main)
	}
	return e.add(severity, CLIConfig, summary, detail, "unset "+e.config.Variable)
}

// explainByConfig finds a setting that was meant to supply the address and does not.
func (e *exam) explainByConfig(a provider.Address) (Finding, bool) {
	for _, block := range e.unheard {
		overridden := slices.ContainsFunc(block.Overrides, func(o cliconfig.Override) bool { return o.Address == a })
		if overridden || len(mirror.NewSearch(&block, nil, e.Dir, e.CLI.Product).Offer(a).Entries) > 0 {
			return e.addUnheard(block, Error), true
		}
	}
	for _, o := range e.overrides() {
		if _, needed := e.project.Need(o.Address); (!needed || !e.overridesApply()) && alike(strings.TrimPrefix(filepath.Base(o.Key), provider.Prefix), a.Type) {
			return e.addIdleOverride(o)
		}
	}
	for _, m := range e.search.Methods {
		if e.isMissingMirror(m) && m.Serves(a, e.search.DefaultHost) {
			return e.addMissingMirror(m), true
		}
	}
	if len(e.config.Problems) > 0 && !e.isRegistry(a) {
		return Finding{ID: CLIConfig}, true // checkConfig has the details
	}
	return Finding{}, false
}

func (e *exam) isMissingMirror(m cliconfig.Method) bool {
	return e.search.Block != nil && m.Kind == cliconfig.FilesystemMirror && !e.exists(m.Path)
}

func (e *exam) addMissingMirror(m cliconfig.Method) Finding {
	block, fix := *e.search.Block, diag.Shell("mkdir", "-p", m.Path)
	block.Methods = slices.Clone(block.Methods)
	for i, written := range block.Methods {
		meant := os.Expand(strings.Replace(written.Path, "~", e.System.ConfigHome(), 1), e.System.Env.Get)
		if written.At == m.At && meant != written.Path {
			block.Methods[i].Path = meant
			fix = block.Instruction(e.config.Main)
		}
	}
	return e.add(Error, CLIConfig, "the filesystem_mirror "+m.Path+" does not exist", m.At.String()+": init fails for every provider that it includes. Neither ~ nor $VARIABLES are expanded.", fix)
}

// addUnserved is for a registry's provider that a block leaves with nowhere to come from.
func (e *exam) addUnserved(a provider.Address) Finding {
	block := *e.search.Block
	block.Methods = append(slices.Clone(block.Methods), cliconfig.Method{Kind: cliconfig.Direct})
	if len(block.Methods) == 1 && len(block.Overrides) > 0 {
		return e.add(Error, DevOverride, "provider_installation has no direct {} after dev_overrides, so init can install nothing else", e.blockPlace(), block.Instruction(e.config.Main))
	}
	block.Methods[len(block.Methods)-1].Include = []cliconfig.Pattern{cliconfig.Pattern(a.String())}
	return e.add(Error, NotInstalled, a.String()+" is in no mirror, and the registry is not asked for it", e.blockPlace()+"no direct or network_mirror method covers this address.", block.Instruction(e.config.Main))
}

func (e *exam) checkConfig() {
	for _, problem := range e.config.Problems {
		e.addProblem(Error, CLIConfig, problem)
	}
	for _, block := range e.unheard {
		// Naming another file, or giving OpenTofu a block of its own, is how one sets a block aside on purpose.
		if slices.Contains(e.config.Files, block.At.File) || e.config.Variable == "" && e.config.Installation() == nil {
			e.addUnheard(block, Warning)
		}
	}
	if e.config.Variable != "" && !platform.Exists(e.config.Main) {
		e.addVariable(Warning, "The usual config file, the fragments and the tokens from `login` are all skipped.")
	}
	for _, m := range e.search.Methods {
		if e.isMissingMirror(m) && (len(e.project.Needs) == 0 || slices.ContainsFunc(e.report.Providers, func(v Verdict) bool { return m.Serves(v.Address, e.search.DefaultHost) })) {
			e.addMissingMirror(m)
		}
	}
	if e.Trace.ConfigErrors && !e.has(CLIConfig, "") && !e.has(DevOverride, "") {
		e.add(Error, CLIConfig, "the CLI reports problems with its configuration", cmp.Or(lines(e.config.Files...), e.config.PluginCache), "# This shows them:\n"+e.cli("version"))
	}
}
