package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/slim"
)

// Cut is what a slim build of one checkout compiles.
type Cut struct {
	Summary CutSummary
	// Inputs is the same for two cuts that give the same bytes from the same flags.
	Inputs Inputs
	// Reach is the same for two cuts that have the same code, whatever lines it is on.
	Reach Inputs

	files map[string]slim.File
	// survey saves the compile from listing the packages again, only to count the few that are stale.
	// It is nil after a provider's first analysis, when the compile is likely to be long.
	survey *survey
}

// CutSummary says what stays, and why.
type CutSummary struct {
	Packages Share       `json:"packages"`
	Bytes    Share       `json:"source_bytes"` // without the standard library, which Go's cache usually has
	Stays    []slim.Stay `json:"stays"`
	Unplaced slim.Types  `json:"not_found,omitempty"`
}

// Share is the part of a whole build that a slim one has.
type Share struct {
	Kept  int64 `json:"kept"`
	Whole int64 `json:"whole"`
}

// IsWorthwhile reports whether a third or more of the compile is left out.
func (s CutSummary) IsWorthwhile() bool { return s.Bytes.Kept*3 <= s.Bytes.Whole*2 }

// HasOverlay is false for a Cut that was stored and read back.
func (c Cut) HasOverlay() bool { return c.files != nil }

// CannotSlim says why the recipe's builds are always whole, or is "".
func (r Recipe) CannotSlim(settings Settings) string {
	switch {
	case r.Command != "":
		return "--build-command decides what is compiled"
	case r.GOPATH:
		return "the source has no go.mod"
	case slices.ContainsFunc(settings.flags(), func(f goFlag) bool { return f.name == "overlay" }):
		return "GOFLAGS has an -overlay of its own"
	}
	return ""
}

// Cut works out a slim build of the job. It compiles nothing. outlines is a folder that speeds up the next one.
func (b Builder) Cut(ctx context.Context, job Job, wanted slim.Types, scratch, outlines string) (Cut, error) {
	a := b.newAttempt(job, scratch)
	src := tree{root: job.Root, written: job.Written, target: a.Target, own: job.InPlace}
	isFirst := len(platform.Entries(outlines, "*")) == 0
	packages, err := a.recallOrList(ctx, job, src, outlines)
	if err != nil {
		return Cut{}, err
	}
	program := slim.Program{Provider: a.Name, Outlines: outlines, Written: job.Written}
	for _, pkg := range packages {
		program.Packages = append(program.Packages, a.forAnalysis(pkg))
	}
	plan, err := slim.Analyse(ctx, program, wanted)
	if err != nil {
		return Cut{}, err
	}
	cut := Cut{files: plan.Files, Summary: summarise(src, packages, plan)}
	kept := slices.DeleteFunc(packages, func(pkg listedPackage) bool { return !plan.Packages[pkg.ImportPath] })
	if !isFirst {
		cut.survey = new(surveyOf(kept))
	}
	if a.DependsOn(b.Toolchain.Settings) == "" {
		cut.Inputs, cut.Reach = a.condense(src, kept, plan.Files)
	}
	return cut, nil
}

// listWhole makes the one repair that changes where packages are read from, as the compile will.
func (a *attempt) listWhole(ctx context.Context, src tree) ([]listedPackage, error) {
	g, err := a.prepare(src)
	if err != nil {
		return nil, err
	}
	packages, err := listPackages(ctx, g, a, "-json=Name,Imports,CgoFiles")
	failure, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case !failed:
		return packages, err
	case a.Vendor && badVendor.Match(failure.Stderr):
		a.Vendor = false
		return a.listWhole(ctx, src)
	}
	lines := strings.Split(strings.TrimSpace(string(failure.Stderr)), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "go: downloading ") })
	return nil, fmt.Errorf("go cannot list its packages: %s", strings.Join(lines[:min(len(lines), 3)], "\n"))
}

func (a *attempt) forAnalysis(pkg listedPackage) slim.Package {
	embedsCode := slices.ContainsFunc(pkg.EmbedFiles, func(name string) bool { return filepath.Ext(name) == ".go" })
	analysed := slim.Package{
		Path:    pkg.ImportPath,
		Name:    pkg.Name,
		Dir:     pkg.Dir,
		GoFiles: slices.Concat(pkg.GoFiles, pkg.CgoFiles),
		Imports: pkg.Imports,
		Opaque:  len(pkg.SFiles)+len(pkg.CgoFiles) > 0 || embedsCode,
	}
	switch {
	case pkg.Standard:
		analysed.Place = slim.Standard
	case pkg.Module.Main:
		analysed.Place = slim.Own
	case a.Vendor:
		analysed.Place = slim.Vendored
	}
	return analysed
}

func summarise(src tree, packages []listedPackage, plan slim.Plan) CutSummary {
	summary := CutSummary{Stays: plan.Stays, Unplaced: plan.Unplaced}
	for _, pkg := range packages {
		stays := plan.Packages[pkg.ImportPath]
		summary.Packages.Whole++
		if stays {
			summary.Packages.Kept++
		}
		if pkg.Standard {
			continue
		}
		for _, name := range pkg.GoFiles {
			path := filepath.Join(pkg.Dir, name)
			size := src.sizeOf(path)
			summary.Bytes.Whole += size
			if file, wasRead := plan.Files[path]; wasRead {
				summary.Bytes.Kept += int64(len(file.Content))
			} else if stays {
				summary.Bytes.Kept += size
			}
		}
	}
	return summary
}

// writeOverlay returns the flag that has go read the cut files in place of the source's.
func (c Cut) writeOverlay(scratch string) (flag string, err error) {
	dir := filepath.Join(scratch, "overlay")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for path, file := range c.files {
		switch {
		case !file.Changed:
		case file.Content == nil:
			overlay.Replace[path] = ""
		default:
			overlay.Replace[path] = filepath.Join(dir, strconv.Itoa(len(overlay.Replace))+".go")
			if err := os.WriteFile(overlay.Replace[path], file.Content, 0o600); err != nil {
				return "", err
			}
		}
	}
	index := filepath.Join(dir, "overlay.json")
	text, _ := json.Marshal(overlay) // it holds only strings
	return "-overlay=" + index, os.WriteFile(index, text, 0o600)
}

// ForHost is the recipe for this machine, whose binary can be started.
func (r Recipe) ForHost() Recipe {
	r.Target = platform.Host()
	return r
}
