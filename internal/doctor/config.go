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
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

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
		if e.supplies(block, a) {
			return e.addUnheard(block, Error), true
		}
	}
	for _, block := range e.config.Ignored {
		if e.supplies(block, a) {
			return e.addIgnored(block, Error), true
		}
	}
	for _, block := range e.misfiledBlocks() {
		if e.supplies(block, a) {
			// Where a release exists, the file may be there for whoever names it in TF_CLI_CONFIG_FILE.
			return e.add(severityIf(!e.isRegistry(a)), CLIConfig, "the CLI does not read "+block.At.File, compare(e.config.Main, block.At.File), e.adopting(block).Instruction(e.config.Main)), true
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
	for _, block := range e.config.Ignored {
		e.addIgnored(block, Warning)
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
