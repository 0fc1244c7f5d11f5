package doctor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/mirror"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
)

// Terraform 0.11 and 0.12 know providers by file name, and match versions with another library than later ones do.

func (e *exam) flatFiles() []mirror.FlatFile {
	if !e.Saved {
		return mirror.ScanFlat(e.implied)
	}
	var files []mirror.FlatFile
	for _, found := range e.Trace.Found {
		if file := (mirror.FlatFile{Path: slashed(found.Path), Type: found.Address.Type, Version: found.Version}); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

func flatAllows(need project.Need, v provider.Version) bool {
	constraints, err := version.NewConstraint(cmp.Or(need.Constraint().String(), ">= 0.0.0"))
	parsed, parseErr := version.NewVersion(v.String())
	return err == nil && parseErr == nil && constraints.Check(parsed)
}

func (e *exam) judgeFlat(ctx context.Context, need project.Need) Verdict {
	a, downloads := need.Address, filepath.Join(e.project.ProvidersDir(), e.CLI.Platform.String())
	downloaded := func(f mirror.FlatFile) bool {
		return filepath.Dir(f.Path) == downloads || strings.Contains(f.Path, ".terraform/plugins/")
	}
	files := slices.DeleteFunc(e.flatFiles(), func(f mirror.FlatFile) bool { return f.Type != a.Type })
	builds := slices.DeleteFunc(slices.Clone(files), downloaded)
	allowed := slices.DeleteFunc(files, func(f mirror.FlatFile) bool { return !flatAllows(need, f.Version) })
	if len(builds) == 0 {
		e.explainFlatAbsence(need)
	} else if !slices.ContainsFunc(builds, func(f mirror.FlatFile) bool { return slices.Contains(allowed, f) }) {
		e.add(Error, VersionMismatch, fmt.Sprintf("the constraints on %s rule out the local %s", a.Type, builds[0].Version),
			lines(builds[0].Path, "required: "+need.Constraint().String(), "The version is read from the file's name, and is 0.0.0 if that has none."), e.renameFlat(need, builds[0].Path, "mv"))
	}
	if len(allowed) == 0 {
		return Verdict{Outcome: Registry, Reason: "if HashiCorp distributes it", Expected: e.flatPath(need)}
	}
	best := slices.MaxFunc(allowed, func(x, y mirror.FlatFile) int { return x.Version.Rank(y.Version) })
	for _, other := range allowed {
		if other.Version != best.Version && other.Version.Rank(best.Version) == 0 {
			e.add(Error, VersionMismatch, fmt.Sprintf("%s takes %s and %s for one version, and may run either", e.CLI, best.Version, other.Version), lines(best.Path, other.Path), "# Keep one:\n"+diag.Shell("rm", other.Path))
			return Verdict{Outcome: Uncertain, Reason: "one of two files, at random"}
		}
		if downloaded(best) && !downloaded(other) {
			e.add(Error, VersionMismatch, fmt.Sprintf("the downloaded %s %s is newer than the local %s, so it runs", a.Type, best.Version, other.Version), lines(best.Path, other.Path), lines(diag.Shell("rm", best.Path), e.cli("init")))
		}
	}
	verdict := Verdict{Outcome: Local, Binary: best.Path}
	switch {
	case downloaded(best):
		verdict.Outcome = Registry
	case !e.Saved:
		verdict = e.judgeExecutable(ctx, a, best.Path, diag.Shell("tfprov", "install", "SOURCE", "--version", best.Version.String(), "--force"))
		digests, _ := atomicfile.ReadJSON[map[string]string](filepath.Join(downloads, "lock.json"))
		data, _ := os.ReadFile(best.Path)
		if was, ok := digests[a.Type]; ok && verdict.Outcome == Local && was != fmt.Sprintf("%x", sha256.Sum256(data)) {
			return fails(e.add(Error, LockMismatch, "the executable of "+a.Type+" changed after init", best.Path, e.cli("init")))
		}
	}
	verdict.Version = best.Version.String()
	return verdict
}

func (e *exam) flatPath(need project.Need) string {
	pkg := provider.Package{Address: need.Address, Version: allowedVersion(need, provider.Version{}), Platform: e.CLI.Platform}
	return filepath.Join(e.System.UserMirror(), e.CLI.Platform.String(), pkg.FileName())
}

func (e *exam) renameFlat(need project.Need, file, verb string) string {
	return lines(diag.Shell("mkdir", "-p", filepath.Dir(e.flatPath(need))), diag.Shell(verb, file, e.flatPath(need)))
}

// explainFlatAbsence looks for the provider in the layout of later versions, and in any other wrong folder.
func (e *exam) explainFlatAbsence(need project.Need) {
	if e.Saved {
		return
	}
	var elsewhere []string
	for _, root := range append([]string{mirror.ProjectDir(e.Dir), e.System.UserMirror()}, e.lookalikeDirs()...) {
		contents := e.search.Contents(root)
		for _, entry := range contents.Entries {
			if entry.Address.Type == need.Address.Type && entry.Executable() != "" {
				elsewhere = append(elsewhere, entry.Executable())
			}
		}
		for _, stray := range contents.Strays {
			if concerns(stray, need.Address) {
				elsewhere = append(elsewhere, stray.Path)
			}
		}
	}
	switch {
	case len(elsewhere) > 0:
		e.add(Error, Misplaced, fmt.Sprintf("a build of %s is where %s does not look", need.Address.Type, e.CLI), compare(e.flatPath(need), elsewhere[0]), e.renameFlat(need, elsewhere[0], "cp"))
	case !need.Address.Host.IsPublic():
		e.add(Error, NotInstalled, need.Address.Type+" is in no plugin folder", "expected: "+e.flatPath(need), "tfprov install SOURCE")
	}
}
