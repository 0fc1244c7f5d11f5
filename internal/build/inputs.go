package build

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"

	"github.com/tfprov/tfprov/internal/slim"
)

// Inputs condenses everything in a checkout that go build would read. Two commits with equal inputs give
// the same binary, however their docs and tests differ. It is "" when that cannot be told.
type Inputs string

// InputsFormat changes when the same checkout would get other Inputs. Stored ones cannot be compared with those.
const InputsFormat = "2"

// Inputs lists the main package's dependencies and hashes their files. It compiles nothing.
func (b Builder) Inputs(ctx context.Context, job Job, scratch string) Inputs {
	a := b.newAttempt(job, scratch)
	if a.DependsOn(b.Toolchain.Settings) != "" {
		return ""
	}
	src := tree{root: job.Root, written: job.Written, target: a.Target}
	g, err := a.prepare(src)
	if err != nil {
		return ""
	}
	packages, err := listPackages(ctx, g, a)
	if err != nil {
		return ""
	}
	inputs, _ := a.condense(src, packages, nil)
	return inputs
}

// condense hashes the packages' files, taking those that were cut as they are left. reach is the same hash,
// but of a cut file's code alone. Neither depends on the version and commit that are stamped in.
func (a *attempt) condense(src tree, packages []listedPackage, cut map[string]slim.File) (inputs, reach Inputs) {
	bytes, code := sha256.New(), sha256.New()
	both := io.MultiWriter(bytes, code)
	unstamped := *a
	unstamped.id = Identity{}
	fmt.Fprintln(both, unstamped.flags(), a.toolchain.Version())
	fmt.Fprintf(both, "%x\n", sha256.Sum256(src.read(a.Module, "go.mod")))
	for _, pkg := range packages {
		module := pkg.Module
		fmt.Fprintln(both, pkg.ImportPath, module.Version, module.GoVersion, module.Sum, pkg.DefaultGODEBUG)
		isVouchedFor := module.Sum != "" && !a.Vendor // go has checked the module's files against that sum
		if pkg.Standard || isVouchedFor {
			continue
		}
		for _, name := range pkg.files() {
			path := filepath.Join(pkg.Dir, name)
			if file, wasRead := cut[path]; wasRead {
				if file.Content != nil {
					fmt.Fprintf(bytes, "%s %x\n", name, sha256.Sum256(file.Content))
					fmt.Fprintln(code, name, file.Meaning)
				}
				continue
			}
			version, err := src.versionOf(path)
			if err != nil && name != profileName {
				return "", ""
			}
			fmt.Fprintln(both, name, version)
		}
	}
	return Inputs(fmt.Sprintf("%x", bytes.Sum(nil))), Inputs(fmt.Sprintf("%x", code.Sum(nil)))
}
