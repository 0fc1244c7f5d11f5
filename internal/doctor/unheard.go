package doctor

import (
	"fmt"
	"path/filepath"
	"regexp"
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
			e.unheard = append(e.unheard, e.blocksIn(file)...)
		}
	}
}

func (e *exam) blocksIn(file string) []cliconfig.Installation {
	alone := platform.System{OS: e.System.OS, Env: e.System.Env.With("TF_CLI_CONFIG_FILE=" + file)}
	return cliconfig.Load(alone, e.CLI.Product).Installations
}

var configLookalike = regexp.MustCompile(`^\.?(terraform|tofu)\.?rc(\.txt)?$`)

// misfiledBlocks are in files that have about the name of a CLI config, but not its place or exact spelling.
func (e *exam) misfiledBlocks() []cliconfig.Installation {
	if e.Saved {
		return nil
	}
	var blocks []cliconfig.Installation
	for _, dir := range []string{e.Dir, e.System.ConfigHome(), e.System.TerraformDir()} {
		for _, file := range platform.Entries(dir, "*rc*") {
			known := slices.ContainsFunc(slices.Concat(e.config.Files, e.config.Unread), func(f string) bool { return e.System.OS.SamePath(platform.Below(e.Dir, f), file) })
			if !known && configLookalike.MatchString(filepath.Base(file)) {
				blocks = append(blocks, e.blocksIn(file)...)
			}
		}
	}
	return blocks
}

// adopting is the block in effect, with the overrides and the local packages of one that is not.
func (e *exam) adopting(block cliconfig.Installation) cliconfig.Installation {
	merged := e.search.Explicit()
	merged.Overrides = slices.Concat(merged.Overrides, block.Overrides)
	for _, need := range e.project.Needs {
		if entries := e.offerOf(block, need.Address); len(entries) > 0 {
			merged = merged.Serving(need.Address, entries[0].Root, e.search.DefaultHost)
		}
	}
	return merged
}

func (e *exam) offerOf(block cliconfig.Installation, a provider.Address) []mirror.Entry {
	return mirror.NewSearch(&block, nil, e.Dir, e.CLI.Product).Offer(a).Entries
}

func (e *exam) supplies(block cliconfig.Installation, a provider.Address) bool {
	return slices.ContainsFunc(block.Overrides, func(o cliconfig.Override) bool { return o.Address == a }) || len(e.offerOf(block, a)) > 0
}

func (e *exam) addIgnored(block cliconfig.Installation, severity Severity) Finding {
	merged := e.adopting(block)
	edits := []string{fmt.Sprintf("# In %s, delete lines %d-%d", block.At.File, block.At.Line, block.LastLine), merged.Instruction(e.config.Main)}
	if merged.At.File == block.At.File && merged.At.Line > block.At.Line { // later lines first, so that the numbers hold
		slices.Reverse(edits)
	}
	return e.add(severity, CLIConfig, "the CLI ignores the block at "+block.At.String(),
		"dev_overrides and filesystem_mirror count only inside a block named exactly provider_installation.", lines(edits...))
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
