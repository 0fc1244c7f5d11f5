package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// listing is what `go list` said of one commit. To say it, go opens every vendored file, which takes seconds
// in a large provider, while most changes leave the answer as it was.
type listing struct {
	Commit   source.Hash
	Vendor   bool
	Packages []listedPackage
}

// listingFormat goes up whenever a listing gains a field.
const listingFormat = 1

// recallOrList keeps one listing in dir for each way of building. It prefers that of a release to that of
// a change added to it, since the next change will be added to the release too.
func (a *attempt) recallOrList(ctx context.Context, job Job, src tree, dir string) ([]listedPackage, error) {
	if job.DiffersOnlyBy == nil || a.DependsOn(a.toolchain.Settings) != "" {
		return a.listWhole(ctx, src)
	}
	file := filepath.Join(dir, a.listingName(src))
	known, isKnown := readListing(file)
	if isKnown && known.holdsFor(job, src) {
		a.Vendor = known.Vendor
		return known.Packages, nil
	}
	packages, err := a.listWhole(ctx, src)
	if err == nil && (!isKnown || !job.Composed) {
		listing{Commit: job.Commit, Vendor: a.Vendor, Packages: packages}.write(file)
	}
	return packages, err
}

// listingName condenses all that decides a listing, apart from the files.
func (a *attempt) listingName(src tree) string {
	recipe, _ := json.Marshal(a.Recipe) // it holds nothing that JSON cannot
	goCommand := a.toolchain
	text := fmt.Appendln(recipe, listingFormat, src.root, goCommand.Path, goCommand.Version(), goCommand.Settings)
	return fmt.Sprintf("packages-%.16x", sha256.Sum256(text))
}

func readListing(file string) (known listing, isKnown bool) {
	data, _ := os.ReadFile(file) // then nothing is decoded
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&known)
	return known, err == nil
}

// write may fail: at worst the packages are listed again.
func (l listing) write(file string) {
	var encoded bytes.Buffer
	if gob.NewEncoder(&encoded).Encode(l) == nil {
		_ = atomicfile.Write(file, encoded.Bytes(), 0o644)
	}
}

// holdsFor reports whether go would say the same of the job's commit.
func (l listing) holdsFor(job Job, src tree) bool {
	var embedding []string
	for _, pkg := range l.Packages {
		if !platform.IsDir(pkg.Dir) { // the module cache has been cleaned, and listing is what fills it
			return false
		}
		if len(pkg.EmbedFiles) > 0 {
			embedding = append(embedding, pkg.Dir+string(filepath.Separator))
		}
	}
	return job.DiffersOnlyBy(l.Commit, func(edit source.Edit) bool {
		file := src.path(edit.Name)
		mayBeEmbedded := slices.ContainsFunc(embedding, func(dir string) bool { return strings.HasPrefix(file, dir) })
		return edit.KeepsImports() && (edit.InBoth || !mayBeEmbedded)
	})
}
