package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/mirror"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
)

// namesake finds another address of the same type that the configuration uses.
func (e *exam) namesake(a provider.Address) (project.Need, bool) {
	i := slices.IndexFunc(e.project.Needs, func(n project.Need) bool { return n.Address != a && n.Address.Type == a.Type && len(n.Uses) > 0 })
	if i < 0 {
		return project.Need{}, false
	}
	return e.project.Needs[i], true
}

// checkState looks at an address that only the state still names.
func (e *exam) checkState(need project.Need, offer mirror.Offer) (f Finding, stops bool) {
	if len(need.Uses) > 0 || len(e.project.Uninstalled) > 0 || len(e.project.Problems) > 0 { // what was not read may name it
		return Finding{}, false
	}
	a := need.Address
	stops = len(offer.Entries) == 0 && (!offer.Remote || !e.isRegistry(a))
	now, moved := e.namesake(a)
	if !moved && !stops {
		return Finding{}, false // its resources are about to be destroyed, in the ordinary way
	}
	detail, fix := e.project.StateFile, "# Install it again, so that its resources can be destroyed:\n"+e.installFrom("SOURCE", need, e.mirrorFor(a), provider.Version{})
	if moved {
		detail += "\nThe configuration has " + now.Address.String() + "."
		fix = lines(e.unlock(a), e.cli("state", "replace-provider", a.String(), now.Address.String()), e.cli("init"))
	}
	if !stops {
		detail += " The next apply rewrites the state to that address."
	}
	return e.add(severityIf(stops), StateAddress, fmt.Sprintf("the state has resources of %s, which the configuration does not name", a), detail, fix), stops
}

// checkModules finds a local build that serves only part of the project.
func (e *exam) checkModules() {
	for i, built := range e.project.Needs {
		verdict := e.report.Providers[i]
		if verdict.Outcome != Local && verdict.Outcome != Override || len(built.Uses) == 0 {
			continue
		}
		for j, other := range e.project.Needs {
			// A module that names both addresses means to use both.
			strays := slices.DeleteFunc(slices.Clone(other.Uses), func(u project.Use) bool {
				return u.Doubtful || !u.Implied && slices.ContainsFunc(built.Uses, func(b project.Use) bool { return b.Module == u.Module })
			})
			bothBuilt := e.report.Providers[j].Outcome == verdict.Outcome
			if i == j || other.Address.Type != built.Address.Type || len(strays) == 0 || bothBuilt && built.Uses[0].Module != "" {
				continue
			}
			e.addModuleAddress(built, verdict, other, strays)
		}
	}
}

func (e *exam) addModuleAddress(built project.Need, verdict Verdict, other project.Need, strays []project.Use) {
	var evidence []string
	for _, use := range strays {
		how := "declares"
		if use.Implied {
			how = "names no source, which implies"
		}
		evidence = append(evidence, fmt.Sprintf("%s: %s %s %s", use.At, use.Who(), how, other.Address))
	}
	version, _ := provider.ReadVersion(verdict.Version)
	fix := "# Put " + other.Address.String() + " back in every module, then:\n" + e.reinstall(other, verdict.Binary, e.mirrorFor(other.Address), version)
	if !slices.ContainsFunc(strays, e.isFetched) && !version.IsZero() && !other.InState {
		fix = lines(e.require(built.Address, version, strays), e.cli("init"))
	}
	// The other address's own finding, if it has one, is only a consequence.
	e.report.Findings = slices.DeleteFunc(e.report.Findings, func(f Finding) bool { return f.ID == NotInstalled && containsWord(f.Summary, other.Address) })
	e.add(Error, ModuleAddress, fmt.Sprintf("%s uses %s, so the build of %s serves only part of the project", strays[0].Who(), other.Address, built.Address), lines(evidence...), fix)
}

func containsWord(text string, a provider.Address) bool {
	return slices.Contains(strings.Fields(text), a.String())
}
