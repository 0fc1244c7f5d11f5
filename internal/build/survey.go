package build

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/tfprov/tfprov/internal/platform"
)

// listedPackage is what `go list` says of one package.
type listedPackage struct {
	ImportPath, Name, Dir, DefaultGODEBUG          string
	Standard, Stale                                bool
	Module                                         listedModule
	GoFiles, SFiles, HFiles, SysoFiles, EmbedFiles []string
	CgoFiles, Imports                              []string
}

type listedModule struct {
	Version, GoVersion, Sum string
	Main                    bool
}

// files are those that a compile without cgo reads, and the profile that it would read if it were there.
func (p listedPackage) files() []string {
	return slices.Concat(p.GoFiles, p.SFiles, p.HFiles, p.SysoFiles, p.EmbedFiles, []string{profileName})
}

const profileName = "default.pgo"

// listPackages lists the main package and its dependencies. That is also what downloads modules.
func listPackages(ctx context.Context, g goCommand, a *attempt, flags ...string) ([]listedPackage, error) {
	const fields = "ImportPath,Dir,Standard,Module,DefaultGODEBUG,GoFiles,SFiles,HFiles,SysoFiles,EmbedFiles"
	args := slices.Concat([]string{"-deps", "-json=" + fields}, flags, []string{a.mainPackage()})
	out, err := g.command(ctx, "list", args...).Output()
	var packages []listedPackage
	for stream := json.NewDecoder(bytes.NewReader(out)); err == nil && stream.More(); {
		packages = append(packages, listedPackage{})
		err = stream.Decode(&packages[len(packages)-1])
	}
	return packages, err
}

// survey is what is known of a compile before it starts.
type survey struct {
	stale    int      // how many packages need compiling, or 0 if that is unknown
	pointers []string // embedded files that are Git LFS pointers
}

// survey lists the packages. If the answer is slow to come, the idle processors start on the standard library.
func (b Builder) survey(ctx context.Context, g goCommand, a *attempt) survey {
	if a.surveyed != nil {
		return *a.surveyed
	}
	const slow = 1500 * time.Millisecond
	waiting, stop := context.WithCancel(ctx)
	warmed := make(chan struct{})
	go func() {
		defer close(warmed)
		select {
		case <-waiting.Done():
		case <-time.After(slow):
			if !a.Vendor && !a.GOPATH {
				b.Report.Notef("Resolving and downloading modules")
				everyProviderNeeds := []string{"net/http", "encoding/json", "text/template"}
				_ = g.command(waiting, "build", everyProviderNeeds...).Run()
			}
		}
	}()
	packages, _ := listPackages(ctx, g, a, "-e", "-json=Stale") // go build reports failures
	stop()
	<-warmed
	return surveyOf(packages)
}

func surveyOf(packages []listedPackage) survey {
	var found survey
	for _, pkg := range packages {
		if pkg.Stale {
			found.stale++
		}
		for _, name := range slices.Concat(pkg.EmbedFiles, pkg.SysoFiles) {
			if platform.IsLFSPointer(filepath.Join(pkg.Dir, name)) {
				found.pointers = append(found.pointers, path.Join(pkg.ImportPath, name))
			}
		}
	}
	return found
}

// folderOutside names the file in which a replace or a use line leads out of the tree, or is "".
func (r *Recipe) folderOutside(src tree) string {
	if r.Workspace != "" && !filepath.IsLocal(r.Workspace) {
		return "a go.work outside the repository applies"
	}
	files := []string{path.Join(r.Module, "go.mod")}
	if r.Workspace != "" {
		files = []string{r.Workspace}
	}
	for i := 0; i < len(files); i++ {
		file := files[i]
		uses, replacements := foldersNamedIn(file, src.read(file))
		for _, dir := range slices.Concat(uses, replacements) {
			if filepath.IsAbs(dir) || !platform.Host().OS.Within(src.path(path.Dir(file), dir), src.root) {
				return file + " names a folder outside the repository"
			}
		}
		for _, dir := range uses {
			files = append(files, path.Join(path.Dir(file), dir, "go.mod"))
		}
	}
	return ""
}

// foldersNamedIn reads a go.mod or a go.work. What is wrong with the file is left for go to say.
func foldersNamedIn(name string, content []byte) (uses, replacements []string) {
	file, err := modfile.ParseLax(name, content, nil) // it keeps lines that a later Go brings, but reads no replace
	if err != nil {
		return nil, nil
	}
	read := func(tokens []string) {
		last := unquote(tokens[len(tokens)-1])
		switch {
		case tokens[0] == "use" && path.Base(name) != "go.mod":
			uses = append(uses, last)
		case tokens[0] == "replace" && modfile.IsDirectoryPath(last):
			replacements = append(replacements, last)
		}
	}
	for _, statement := range file.Syntax.Stmt {
		switch s := statement.(type) {
		case *modfile.Line:
			read(s.Token)
		case *modfile.LineBlock:
			for _, line := range s.Line {
				read(slices.Concat(s.Token, line.Token))
			}
		}
	}
	return uses, replacements
}
