package doctor

import (
	"path"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/mirror"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// slashed lets paths from a Windows log be compared on any system.
func slashed(p string) string { return path.Clean(strings.ReplaceAll(p, `\`, "/")) }

// gatherFromLog builds the picture from a saved log. Every folder's contents are filled in, so that none is read from this disk.
func (e *exam) gatherFromLog() {
	for _, dir := range e.Trace.SearchDirs {
		e.implied = append(e.implied, slashed(dir.Path))
	}
	block := e.Trace.Installation
	if len(e.Trace.PluginDirs) > 0 {
		block = pluginDirs(e.Trace.PluginDirs, block)
	}
	if block != nil {
		for i, m := range block.Methods {
			block.Methods[i].Path = strings.ReplaceAll(m.Path, `\`, "/")
		}
	}
	e.search = mirror.NewSearch(block, e.implied, "", e.CLI.Product)
	for _, dir := range slices.Concat(e.implied, e.search.Dirs()) {
		e.search.Known[dir] = e.loggedContents(dir)
	}
	for _, found := range e.Trace.Found { // what init installed is for the CLI's platform
		if e.CLI.Platform.IsZero() && strings.Contains(slashed(found.Path), ".terraform/p") {
			e.CLI.Platform = found.Platform
		}
	}
	if len(e.Trace.Sought) > 0 {
		e.project.Needs = e.loggedNeeds()
	}
	limits := "Binaries, the lock file, the state, and misplaced files that the CLI logs nothing about are on the other machine."
	if !e.Trace.Detailed {
		limits += "\nThe log is not at TRACE level, so it lists no packages."
	}
	if len(e.Trace.Sought) == 0 {
		limits += "\nThe log does not say what is required, so that was read from " + e.Dir + "."
	}
	e.add(Info, Incomplete, "a saved log cannot show everything", limits, "# For the rest, run tfprov doctor on that machine.")
	if file := e.Trace.MissingConfig; file != "" {
		e.add(Warning, CLIConfig, "TF_CLI_CONFIG_FILE names "+file+", which does not exist", "The usual config file and all fragments are skipped.", "unset TF_CLI_CONFIG_FILE")
	}
	if e.Trace.ConfigErrors && e.Trace.MissingConfig == "" {
		e.add(Error, CLIConfig, "the CLI reports problems with its configuration", "The log has them, after \"There are some problems\".", "# Correct the file that it names.")
	}
}

func (e *exam) loggedContents(dir string) mirror.Contents {
	var contents mirror.Contents
	for _, found := range e.Trace.Found {
		entry := mirror.Entry{Package: found.Package, Root: dir, Path: slashed(found.Path), Packed: strings.HasSuffix(found.Path, ".zip")}
		if strings.HasPrefix(entry.Path, dir+"/") && !slices.Contains(contents.Entries, entry) {
			contents.Entries = append(contents.Entries, entry)
		}
	}
	for _, ignored := range e.Trace.Ignored {
		if p := slashed(ignored.Path); strings.HasPrefix(p, dir+"/") {
			contents.Strays = append(contents.Strays, mirror.Stray{Root: dir, Path: p})
		}
	}
	return contents
}

func (e *exam) loggedNeeds() []project.Need {
	var needs []project.Need
	for _, sought := range e.Trace.Sought {
		constraint, _ := provider.ParseConstraint(sought.Constraint)
		if !slices.ContainsFunc(needs, func(n project.Need) bool { return n.Address == sought.Address }) {
			needs = append(needs, project.Need{Address: sought.Address, Uses: []project.Use{{Module: "the logged project", Constraint: constraint}}})
		}
	}
	return needs
}

// selected is what the logged init settled on.
func (e *exam) selected(a provider.Address) (tfcli.Selected, bool) {
	if i := slices.IndexFunc(e.Trace.Selected, func(s tfcli.Selected) bool { return s.Address == a }); i >= 0 && e.Saved {
		return e.Trace.Selected[i], true
	}
	return tfcli.Selected{}, false
}

// logIsSilent reports whether the saved log would not have listed packages even if there were some.
// Explicit mirrors are read only when init looks for a provider.
func (e *exam) logIsSilent() bool {
	return e.Saved && (!e.Trace.Detailed || e.search.Block != nil && len(e.search.Dirs()) > 0 && !slices.Contains(e.Trace.Commands, "init"))
}

// checkLoggedFailures lets the CLI's own errors overrule a verdict, and keeps a failed run from being called healthy.
func (e *exam) checkLoggedFailures() {
	explained := e.report.Fails(false)
	for _, failure := range e.Trace.Failures {
		i := slices.IndexFunc(e.report.Providers, func(v Verdict) bool { return v.Address == failure.Address })
		if explained && !failure.Checksum {
			continue
		}
		who, said := "a provider", "The log says: "+failure.Summary
		if !failure.Address.IsZero() {
			who = failure.Address.String()
		}
		var f Finding
		switch {
		case i >= 0 && e.report.Providers[i].Outcome == Override:
			e.add(Error, DevOverride, "init looks for "+who+" although it is overridden", said, "# plan and apply need no init for it. Where init is needed, install it as well:\ntfprov install SOURCE")
			continue
		case !failure.Checksum:
			f = e.add(Error, NotInstalled, "the CLI could not get "+who, said, "# If it should be a local build, on that machine:\ntfprov install SOURCE\n# Otherwise see that error in the log.")
		case i >= 0 && e.report.Providers[i].Outcome == Registry:
			f = e.add(Error, LockMismatch, "the release of "+who+" does not match the hashes in the lock file", said, e.cli("providers", "lock"))
		default:
			f = e.add(Error, LockMismatch, who+" does not match the hashes in the lock file", said, "tfprov lock")
		}
		if i >= 0 {
			v := &e.report.Providers[i]
			v.Outcome, v.Reason, v.Binary = Nothing, string(f.ID), ""
		}
	}
}
