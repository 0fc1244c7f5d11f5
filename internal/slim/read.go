package slim

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfprov/tfprov/internal/source"
)

// sourcePackage is a package that is read, and so may be cut.
type sourcePackage struct {
	Package
	written  source.Written
	outlines []outline // of each of GoFiles
	contents [][]byte  // likewise, but nil until one is needed
}

// dependency is what a file's outline needs to know of a package that it imports.
type dependency struct {
	Name     string
	IsRead   bool
	Standard bool
}

// choosePackages picks the provider's own packages, and the vendored ones that gather an SDK's many clients.
// A package that is imported by one that is not read cannot be cut, since nothing says what that one uses.
func choosePackages(all []Package) map[string]bool {
	chosen, pinned := map[string]bool{}, map[string]bool{}
	for _, pkg := range slices.Backward(all) {
		if !pinned[pkg.Path] && (pkg.Place == Own || pkg.Place == Vendored && gathersPackages(pkg)) {
			chosen[pkg.Path] = true
			continue
		}
		for _, imported := range pkg.Imports {
			pinned[imported] = true
		}
	}
	return chosen
}

func gathersPackages(pkg Package) bool {
	below := 0
	for _, imported := range pkg.Imports {
		if strings.HasPrefix(imported, pkg.Path+"/") && !strings.Contains(imported, "/internal") {
			below++
		}
	}
	return below >= minTable
}

func readPackages(ctx context.Context, program Program) ([]*sourcePackage, error) {
	chosen := choosePackages(program.Packages)
	if len(chosen) == 0 || !chosen[program.Packages[len(program.Packages)-1].Path] {
		return nil, errors.New("the main package is not part of the source")
	}
	dependencies := map[string]dependency{}
	for _, pkg := range program.Packages {
		dependencies[pkg.Path] = dependency{Name: pkg.Name, IsRead: chosen[pkg.Path], Standard: pkg.Place == Standard}
	}
	var packages []*sourcePackage
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, pkg := range program.Packages {
		if chosen[pkg.Path] {
			p := &sourcePackage{Package: pkg, written: program.Written, contents: make([][]byte, len(pkg.GoFiles))}
			packages = append(packages, p)
			group.Go(func() error { return p.read(ctx, dependencies, memoryOf(program.Outlines, pkg.Path)) })
		}
	}
	return packages, group.Wait()
}

// read parses only the files that have changed since the package was last read.
func (p *sourcePackage) read(ctx context.Context, dependencies map[string]dependency, kept memory) error {
	known, hasNews := kept.recall(), false
	files := make([]rememberedFile, len(p.GoFiles))
	for i := range files {
		version, err := p.version(i)
		if err != nil {
			return err
		}
		file, isKnown := known[version]
		if !isKnown || !file.holdsFor(dependencies) {
			parsed, err := p.parse(i, dependencies)
			if err != nil {
				return err
			}
			file, hasNews = newRememberedFile(version, parsed, dependencies), true
		}
		files[i], p.outlines = file, append(p.outlines, file.Outline)
	}
	if hasNews {
		kept.keep(files)
	}
	return ctx.Err()
}

func (p *sourcePackage) parse(index int, dependencies map[string]dependency) (outline, error) {
	content, err := p.content(index)
	if err != nil {
		return outline{}, err
	}
	return outlineFile(filepath.Join(p.Dir, p.GoFiles[index]), content, p.Path, dependencies)
}

// version is the same for two files only if their content is.
func (p *sourcePackage) version(index int) (string, error) {
	if blob := p.written.Describe(filepath.Join(p.Dir, p.GoFiles[index])).Blob; blob != "" {
		return string(blob), nil
	}
	content, err := p.content(index)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

func (p *sourcePackage) content(index int) (content []byte, err error) {
	if p.contents[index] == nil {
		p.contents[index], err = os.ReadFile(filepath.Join(p.Dir, p.GoFiles[index]))
	}
	return p.contents[index], err
}
