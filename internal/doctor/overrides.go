package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/cliconfig"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
)

func (e *exam) overrides() []cliconfig.Override {
	if e.search.Block == nil {
		return nil
	}
	return e.search.Block.Overrides
}

func (e *exam) overridesApply() bool { return e.CLI.HasOverrides() && !e.search.Block.LateOverrides }

func (e *exam) overrideFor(a provider.Address) (cliconfig.Override, bool) {
	for _, o := range e.overrides() {
		if o.Address == a && e.overridesApply() {
			return o, true
		}
	}
	return cliconfig.Override{}, false
}

// withOverride is the fix that changes one override, or removes it if to is nil.
func (e *exam) withOverride(old cliconfig.Override, to *cliconfig.Override) string {
	block := *e.search.Block
	block.Overrides = slices.DeleteFunc(slices.Clone(block.Overrides), func(o cliconfig.Override) bool { return o == old })
	if to != nil {
		block.Overrides = append(block.Overrides, *to)
	}
	return block.Instruction(e.config.Main)
}

func (e *exam) judgeOverride(ctx context.Context, need project.Need, o cliconfig.Override) Verdict {
	if e.Saved {
		return Verdict{Outcome: Override, Binary: o.Dir, Reason: "by the log"}
	}
	meant := os.Expand(o.Dir, e.System.Env.Get)
	dir := o.Dir
	if e.CLI.ExpandsOverrides() {
		dir = meant
	}
	if rest, ok := strings.CutPrefix(meant, "~"); ok {
		meant = filepath.Join(e.System.ConfigHome(), rest)
	}
	if dir = platform.Below(e.Dir, dir); !platform.IsDir(dir) {
		if meant = platform.Below(e.Dir, meant); platform.Exists(meant) && !platform.IsDir(meant) {
			meant = filepath.Dir(meant)
		}
		fix := "# Build the provider into that folder, or drop the override:\n" + e.withOverride(o, nil)
		if platform.IsDir(meant) {
			fix = e.withOverride(o, &cliconfig.Override{Key: o.Key, Dir: meant})
		}
		return fails(e.add(Error, DevOverride, fmt.Sprintf("the override of %s leads to %s, which is not a folder", need.Address, o.Dir),
			o.At.String()+": the path must be the absolute one of the executable's folder; ~ is not expanded.", fix))
	}
	verdict := e.judgeFolder(ctx, need.Address, dir, "# In the provider's source:\n"+diag.Shell("go", "build", "-o", filepath.Join(dir, e.CLI.Platform.OS.Exe(provider.Prefix+need.Address.Type))))
	if verdict.Outcome == Nothing {
		return verdict
	}
	verdict.Outcome = Override
	for _, hidden := range e.search.Offer(need.Address).Entries {
		if !hidden.Packed && !e.System.OS.SamePath(hidden.Path, dir) {
			e.add(Warning, DevOverride, "an override hides the installed build of "+need.Address.String(), lines(o.At.String()+": runs "+verdict.Binary, "not used: "+hidden.Path),
				"# To use the installed build:\n"+e.withOverride(o, nil))
		}
	}
	return verdict
}

// judgeReattached handles a provider that is started by hand, as under a debugger. That wins over everything else.
func (e *exam) judgeReattached(a provider.Address) (Verdict, bool) {
	if e.Saved || !e.CLI.Reattaches(a, e.System.Env) {
		return Verdict{}, false
	}
	e.add(Warning, DevOverride, "TF_REATTACH_PROVIDERS names "+a.String()+", so no installed binary is started",
		"The CLI connects to a process that is running already, and fails if that has ended.", "unset TF_REATTACH_PROVIDERS")
	return Verdict{Outcome: Override, Reason: "a running process"}, true
}

// checkOverrides looks at those that have no effect. The CLI shows its banner for them all the same.
func (e *exam) checkOverrides() {
	for _, o := range e.overrides() {
		if _, needed := e.project.Need(o.Address); !needed || !e.overridesApply() {
			e.addIdleOverride(o)
		}
	}
}

func (e *exam) addIdleOverride(o cliconfig.Override) (f Finding, added bool) {
	near := slices.IndexFunc(e.project.Needs, func(n project.Need) bool {
		_, overridden := e.overrideFor(n.Address)
		return !overridden && alike(n.Address.Type, strings.TrimPrefix(filepath.Base(o.Key), provider.Prefix))
	})
	switch {
	case !e.CLI.HasOverrides():
		f = e.add(Error, DevOverride, e.CLI.String()+" has no dev_overrides, which came with 0.14", o.At.String(), "# Remove the dev_overrides block, then:\n"+diag.Shell("tfprov", "pin", "SOURCE"))
	case !e.overridesApply():
		f = e.add(Error, DevOverride, "dev_overrides is not the first block in provider_installation, so the CLI drops it", o.At.String(), e.search.Block.Instruction(e.config.Main))
	case near >= 0:
		a := e.project.Needs[near].Address
		f = e.add(Error, DevOverride, fmt.Sprintf("the override is for %q, but the project requires %s", o.Key, a), o.At.String()+": the CLI's banner appears, but the override is not used.",
			e.withOverride(o, &cliconfig.Override{Key: a.String(), Dir: o.Dir}))
	case len(e.project.Needs) > 0:
		f = e.add(Warning, DevOverride, fmt.Sprintf("the override for %q matches nothing that this project requires", o.Key), o.At.String()+": the CLI's banner appears all the same.",
			"# If no other project needs it:\n"+e.withOverride(o, nil))
	}
	return f, f.ID != ""
}
