package build

import (
	"context"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// Builder compiles recipes. It keeps nothing: package artifact has the cache of binaries.
type Builder struct {
	Toolchain Toolchain
	Offline   bool
	Report    diag.Reporter
}

// Job is one binary to compile, from files that are on the disk.
type Job struct {
	Root     string // the top of the checkout
	InPlace  bool   // the checkout is the user's own folder
	Composed bool   // the code is a merge that nobody has built, so go.mod may lack what it imports
	Recipe   Recipe
	Identity Identity
	Slim     bool
	Cut      *Cut // of a slim build that is to be compiled

	// What is known of a checkout that tfprov has written, as in a source.Tree.
	Commit        source.Hash
	Written       source.Written
	DiffersOnlyBy source.DiffersOnlyBy
}

// Result says how a binary was made.
type Result struct {
	GoVersion string   `json:"go_version,omitempty"`
	Flags     []string `json:"flags,omitempty"`
	Repairs   []string `json:"repairs,omitempty"`
	// LFSPointers are the embedded files of which the binary holds only a Git LFS pointer.
	LFSPointers []string `json:"lfs_pointers,omitempty"`
}

// Warning is about a binary that compiled but may not work, or nil.
func (r Result) Warning() error {
	if len(r.LFSPointers) == 0 {
		return nil
	}
	return diag.Errorf("the build embeds Git LFS pointers in place of the files that they stand for").
		Because(r.LFSPointers...).Next("clone the repository with git, run `git lfs pull` there, and build that folder")
}

func (b Builder) newAttempt(job Job, scratch string) *attempt {
	a := &attempt{
		Recipe:    job.Recipe,
		id:        job.Identity,
		composed:  job.Composed,
		slim:      job.Slim,
		toolchain: b.Toolchain,
		memory:    platform.AvailableMemory(),
		scratch:   scratch,
	}
	if mode, set := b.Toolchain.flag("mod"); set {
		a.Vendor = a.Vendor && mode == "vendor"
		a.ownModfile = mode == "mod" && a.Workspace == ""
	}
	if b.Offline {
		a.toolchain.env = a.toolchain.env.With("GOPROXY=off")
	}
	return a
}

// Flags are those of the job's first `go build` that decide the binary's bytes.
func (b Builder) Flags(job Job) []string { return b.newAttempt(job, "").flags() }

// Compile writes the job's binary to output, using the empty folder scratch for everything else.
// If an earlier binary is at output, go build keeps it when it is still current.
func (b Builder) Compile(ctx context.Context, job Job, scratch, output string) (Result, error) {
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		return Result{}, atomicfile.Explain(err)
	}
	a := b.newAttempt(job, scratch)
	src := tree{root: job.Root, target: a.Target, own: job.InPlace}
	if job.Cut != nil {
		var err error
		if a.overlay, err = job.Cut.writeOverlay(scratch); err != nil {
			return Result{}, atomicfile.Explain(err)
		}
		a.surveyed = job.Cut.survey
		go debug.FreeOSMemory() // the analysis has left hundreds of megabytes, which the compilers can use
	}
	var flags []string
	if a.Command != "" {
		var err error
		if src, err = b.runCommand(ctx, a, src, output); err != nil {
			return Result{}, err
		}
		flags = []string{"--build-command"} // its text may hold secrets
	}
	commandMadeIt := a.Command != "" && platform.Exists(output)
	if !commandMadeIt {
		if err := b.compile(ctx, a, src, output); err != nil {
			return Result{}, err
		}
		flags = slices.Concat(flags, a.targetEnv(), a.flags())
	}
	return Result{
		GoVersion:   GoVersionOf(output),
		Flags:       flags,
		Repairs:     a.repairs,
		LFSPointers: a.survey.pointers,
	}, nil
}

// GoVersionOf is the version of Go that made a binary, or "" if Go did not.
func GoVersionOf(binary string) string {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return ""
	}
	return info.GoVersion
}
