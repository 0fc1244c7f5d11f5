package doctor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/mirror"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
)

// judgeAbsent handles a provider that no searched mirror has. Whatever on disk comes closest to it is taken for the mistake.
func (e *exam) judgeAbsent(need project.Need, offer mirror.Offer) Verdict {
	a := need.Address
	served := offer.Remote && e.isRegistry(a)
	f, found := e.explainAbsence(need, served)
	if served {
		if !found && !a.Host.IsPublic() && !e.config.KnowsHost(a.Host) && len(e.lock.Block(a)) == 0 && !e.Saved {
			e.add(Warning, NotInstalled, fmt.Sprintf("%s is in no mirror, so init will ask %s", a, a.Host),
				"That is right only if the host is a real registry. The CLI has no credentials for it.", e.installFrom("SOURCE", need, e.mirrorFor(a), provider.Version{}))
		}
		return e.judgeRegistry(need)
	}
	root := e.mirrorFor(a)
	expected := e.expected(need, root, provider.Version{})
	switch {
	case found:
	case !offer.Remote && e.isRegistry(a) && e.search.Block != nil:
		f = e.addUnserved(a)
	default:
		f = e.add(Error, NotInstalled, fmt.Sprintf("%s is in no mirror, and %s is not a registry", a, a.Host),
			lines(append(requiredBy(need), "expected: "+expected)...),
			"# SOURCE is the provider's folder or repository.\n"+e.installFrom("SOURCE", need, root, provider.Version{}))
	}
	verdict := fails(f)
	verdict.Expected = cmp.Or(f.expected, expected)
	return verdict
}

func (e *exam) explainAbsence(need project.Need, served bool) (Finding, bool) {
	a := need.Address
	if f, ok := e.explainByConfig(a); ok {
		return f, true
	}
	known := slices.Concat(e.search.Dirs(), e.implied)
	everywhere := slices.Concat(known, e.lookalikeDirs())
	for _, dir := range everywhere {
		for _, entry := range e.search.Contents(dir).Entries {
			if entry.Address != a || served && entry.Packed {
				continue
			}
			if !slices.Contains(known, dir) {
				return e.addMisplaced(need, mirror.Stray{Root: dir, Path: cmp.Or(entry.Executable(), entry.Path)}, severityIf(!served || !project.IsPinned(dir, a))), true
			}
			return e.addNotSearched(a, dir), true
		}
	}
	for _, dir := range everywhere {
		for _, stray := range e.search.Contents(dir).Strays {
			if concerns(stray, a) {
				// Old flat-layout files are often just left over, and the release is what is wanted.
				return e.addMisplaced(need, stray, severityIf(!served || slices.Contains(below(stray), a.Namespace))), true
			}
		}
	}
	var near []mirror.Entry
	for _, dir := range everywhere {
		for _, entry := range e.search.Contents(dir).Entries {
			if _, needed := e.project.Need(entry.Address); !needed && resembles(entry.Address, a) && (!served || !entry.Packed) {
				near = append(near, entry)
			}
		}
	}
	if len(near) > 0 {
		return e.addAddressMismatch(need, near, served), true
	}
	if stray, ok := e.findOutsideMirrors(a); ok && !served {
		return e.addMisplaced(need, stray, Error), true
	}
	return Finding{}, false
}

// findOutsideMirrors looks in folders that have other jobs, or are too large to walk.
func (e *exam) findOutsideMirrors(a provider.Address) (mirror.Stray, bool) {
	if e.Saved {
		return mirror.Stray{}, false
	}
	// Terraform 0.12 looked in the first, and `go install` fills the second.
	roots := []string{e.Dir, filepath.Join(e.System.ConfigHome(), "go", "bin"), e.System.TerraformDir(), filepath.Join(e.project.DataDir, "plugins"), e.project.ProvidersDir()}
	if e.config.PluginCache != "" {
		roots = append(roots, e.config.PluginCache)
	}
	for _, root := range roots {
		dirs := []string{root}
		for _, version := range platform.Entries(filepath.Join(root, string(a.Host), a.Namespace, a.Type), "*") {
			dirs = append(dirs, filepath.Join(version, e.CLI.Platform.String()))
		}
		for _, dir := range slices.Backward(dirs) {
			if found := provider.Executables(dir, a.Type); len(found) > 0 {
				return mirror.Stray{Root: root, Path: found[0]}, true
			}
		}
	}
	return mirror.Stray{}, false
}

func (e *exam) addNotSearched(a provider.Address, dir string) Finding {
	summary := fmt.Sprintf("%s is in %s, which is not searched for it", a, dir)
	if dirs := e.pluginDirsFromEnv(); len(dirs) > 0 && !e.Saved {
		variable := "TF_CLI_ARGS"
		if strings.Contains(e.System.Env.Get(variable+"_init"), "plugin-dir") {
			variable += "_init"
		}
		return e.add(Error, MirrorNotSearched, summary, variable+" gives init -plugin-dir, so it looks only in "+strings.Join(dirs, ", ")+".", "unset "+variable)
	}
	return e.add(Error, MirrorNotSearched, summary,
		e.blockPlace()+"a provider_installation block or -plugin-dir replaces the usual folders, and nothing in it leads there for this address.", e.serve(a, dir))
}

func severityIf(certain bool) Severity {
	if certain {
		return Error
	}
	return Warning
}

// lookalikeDirs are folders whose names people confuse with a mirror's.
func (e *exam) lookalikeDirs() []string {
	if e.Saved {
		return nil
	}
	dirs := mirror.SharedDirs(platform.System{OS: e.System.OS, Env: e.System.Env.Without("XDG_DATA_HOME")}, provider.Terraform)
	for _, base := range []string{e.System.ConfigHome(), e.Dir, filepath.Dir(e.Dir)} {
		for _, top := range []string{".terraform.d", "terraform.d", ".terraform", ".tofu.d", ".opentofu", ".local/share/opentofu"} {
			for _, sub := range []string{"plugins", "plugin", "providers"} {
				if dir := filepath.Join(base, top, sub); top != ".terraform" || base == e.System.ConfigHome() && base != e.Dir {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return !platform.IsDir(dir) || e.config.PluginCache != "" && e.System.OS.SamePath(dir, e.config.PluginCache)
	})
}

func below(stray mirror.Stray) []string {
	return strings.Split(strings.ToLower(strings.TrimPrefix(filepath.ToSlash(stray.Path), filepath.ToSlash(stray.Root)+"/")), "/")
}

func concerns(stray mirror.Stray, a provider.Address) bool {
	parts := below(stray)
	if named, ok := provider.TypeOf(parts[len(parts)-1]); ok {
		return alike(named, a.Type)
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.TrimPrefix(part, provider.Prefix) == a.Type })
}

// alike allows one wrong letter, or two swapped. Short names get neither: aws and awx are different providers.
func alike(a, b string) bool {
	letters := func(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }
	distance := diag.Distance(a, b)
	return distance == 0 || max(len(a), len(b)) > 3 && (distance == 1 || distance == 2 && letters(a) == letters(b))
}

func resembles(found, wanted provider.Address) bool {
	return found.Type == wanted.Type || alike(found.Type, wanted.Type) && (found.Namespace == wanted.Namespace || found.Host == wanted.Host)
}

func (e *exam) addAddressMismatch(need project.Need, near []mirror.Entry, served bool) Finding {
	a := need.Address
	found := slices.MinFunc(near, func(x, y mirror.Entry) int {
		return cmp.Or(diag.Distance(x.Address.String(), a.String())-diag.Distance(y.Address.String(), a.String()), y.Version.Compare(x.Version))
	})
	wanted := found.Package
	wanted.Address = a
	consequence := "init will not find it"
	if served {
		consequence = "the release will run instead, with no error"
	}
	// A build under an unrelated namespace may be meant for another project.
	meant := !served || alike(found.Address.Namespace, a.Namespace)
	detail := lines(append(requiredBy(need), compare(wanted.Dir(found.Root), found.Dir(found.Root)))...)
	fix := e.reinstall(need, e.executableOf(found), e.mirrorFor(a), found.Version)
	if !meant {
		fix = "# If this project should use that build:\n" + fix
	}
	f := e.add(severityIf(meant), AddressMismatch, fmt.Sprintf("%s is required, but the local build is %s: %s", a, found.Address, consequence), detail, fix)
	f.expected = wanted.Dir(found.Root)
	return f
}

var versionInPath = regexp.MustCompile(`(?:^|[/_])v?(\d+\.\d+\.\d+(?:[-+][0-9A-Za-z.+-]*?[0-9A-Za-z])??)(?:\.exe|\.zip)?(?:$|[/_])`)

func strayVersion(stray mirror.Stray) provider.Version {
	m := versionInPath.FindStringSubmatch(strings.Join(below(stray), "/"))
	if m == nil {
		return provider.Version{}
	}
	v, _ := provider.ReadVersion(m[1])
	return v
}

func (e *exam) addMisplaced(need project.Need, stray mirror.Stray, severity Severity) Finding {
	a, version := need.Address, strayVersion(stray)
	root := e.mirrorFor(a)
	if !e.Saved && e.search.Reaches(stray.Root, a) {
		root = stray.Root
	}
	expected := e.expected(need, root, version)
	detail, fix := compare(filepath.Join(expected, filepath.Base(stray.Path)), stray.Path), e.reinstall(need, stray.Path, root, version)
	switch {
	case e.Saved:
		detail, fix = compare(expected, stray.Path), lines(diag.Shell("mkdir", "-p", filepath.Dir(expected)), diag.Shell("mv", stray.Path, expected))
	case stray.Link != "":
		detail = stray.Link + " is a symlink. Only the mirror itself, a platform folder or the executable may be one."
		fix = diag.Shell("rm", stray.Link) + " && " + diag.Shell("cp", "-R", platform.Resolve(stray.Link), stray.Link)
	case strings.HasSuffix(stray.Path, ".zip"):
		detail, fix = compare(expected, stray.Path), lines(diag.Shell("mkdir", "-p", expected), diag.Shell("unzip", stray.Path, "-d", expected))
	}
	f := e.add(severity, Misplaced, fmt.Sprintf("a build of %s is where the CLI does not look", a), detail, fix)
	f.expected = expected
	return f
}

// checkNewerStrays catches the second attempt that went wrong while the first is still in place, and still runs.
func (e *exam) checkNewerStrays(need project.Need, running provider.Version) {
	for _, dir := range e.search.Dirs() {
		for _, stray := range e.search.Contents(dir).Strays {
			if v := strayVersion(stray); concerns(stray, need.Address) && v.Rank(running) > 0 && need.Constraint().Allows(v) {
				e.addMisplaced(need, stray, Warning)
			}
		}
	}
}

// compare puts two paths one above the other, and marks the part in which they differ.
func compare(expected, found string) string {
	a, b := strings.SplitAfter(filepath.ToSlash(expected), "/"), strings.SplitAfter(filepath.ToSlash(found), "/")
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for len(a) > start && len(b) > start && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	width := func(parts []string) int { return len([]rune(strings.Join(parts, ""))) }
	marked := max(1, width(a[start:]), width(b[start:]))
	if strings.HasSuffix(strings.Join(a[start:], "")+strings.Join(b[start:], ""), "/") {
		marked = max(1, marked-1)
	}
	return fmt.Sprintf("expected: %s\nfound:    %s\n          %s%s", expected, found, strings.Repeat(" ", width(a[:start])), strings.Repeat("^", marked))
}
