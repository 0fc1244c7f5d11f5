package build

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tfprov/tfprov/internal/platform"
)

// attempt is a recipe and the repairs made to it so far. Its methods are pure.
type attempt struct {
	Recipe
	id        Identity
	composed  bool
	slim      bool
	toolchain Toolchain
	memory    platform.Bytes

	scratch     string   // holds private copies of go.mod and go.work, or a GOPATH
	overlay     string   // the flag that makes the build slim
	ownModfile  bool     // go may update a copy of go.mod and go.sum
	newerSys    bool     // x/sys is replaced in that copy
	oldLanguage []string // packages to compile as Go 1.17
	anyLinkname bool
	frugal      bool
	repairs     []string
	survey      survey  // of the latest try
	surveyed    *survey // takes the place of listing the packages
}

// gcflags: inlining and debug information are most of what a provider's compile time is spent on.
func (p Profile) gcflags() string {
	return map[Profile]string{Fast: "-l -dwarf=false", Debug: "-N -l"}[p]
}

// flags are those that decide the binary's bytes.
func (a *attempt) flags() []string {
	flags := []string{"-buildvcs=false"}
	if a.Profile != Debug { // Delve needs the real paths
		flags = append(flags, "-trimpath")
	}
	if gcflags := a.Profile.gcflags(); gcflags != "" {
		flags = append(flags, "-gcflags=all="+gcflags)
	}
	if user, ok := a.toolchain.flag("gcflags"); ok {
		flags = append(flags, "-gcflags="+user)
	}
	for _, pkg := range a.oldLanguage {
		flags = append(flags, "-gcflags="+pkg+"=-lang=go1.17 "+a.Profile.gcflags())
	}
	if len(a.Tags) > 0 {
		user, _ := a.toolchain.flag("tags")
		flags = append(flags, "-tags="+strings.Trim(user+","+strings.Join(a.Tags, ","), ","))
	}
	if ldflags := a.ldflags(); ldflags != "" {
		flags = append(flags, "-ldflags="+ldflags)
	}
	switch {
	case a.GOPATH:
	case a.ownModfile:
		flags = append(flags, "-mod=mod")
	case a.Vendor:
		flags = append(flags, "-mod=vendor")
	default:
		flags = append(flags, "-mod=readonly")
	}
	return flags
}

func (a *attempt) ldflags() string {
	var words []string
	if a.Profile != Debug {
		words = append(words, "-s", "-w")
	}
	if a.anyLinkname {
		words = append(words, "-checklinkname=0")
	}
	for _, stamp := range a.Stamps {
		words = append(words, "-X", stamp.Symbol+"="+stamp.value(a.id))
	}
	user, _ := a.toolchain.flag("ldflags")
	return strings.Join(slices.DeleteFunc(append(words, user, a.LDFlags), func(w string) bool { return w == "" }), " ")
}

// targetEnv is the part of the environment that decides the binary's bytes.
func (a *attempt) targetEnv() []string {
	cgo := "0"
	if a.CGO {
		cgo = "1"
	}
	return []string{"GOOS=" + string(a.Target.OS), "GOARCH=" + a.Target.Arch, "CGO_ENABLED=" + cgo}
}

const (
	// With less than this each, compilers of large packages spend their time collecting garbage.
	memoryPerCompiler = 1200 * platform.MiB
	// A compiler fills what it is given. The largest generated SDKs hold over 2 GiB, and collect without end in less.
	mostPerCompiler = 3400 * platform.MiB
	// A slim build seldom meets one of those, and is meant to need about the memory of a plain go build.
	mostPerSlimCompiler = 1900 * platform.MiB
)

// tuning spends spare memory on fewer garbage collections, and runs fewer compilers where there is little.
// It yields to whatever the user has set.
func (a *attempt) tuning(cpus int) (flags, env []string) {
	if a.frugal {
		return []string{"-p=1"}, nil
	}
	budget := cmp.Or(a.memory, 4*platform.GiB) * 3 / 4
	compilers := min(cpus, max(1, int(budget/memoryPerCompiler)))
	if user, ok := a.toolchain.flag("p"); ok {
		n, _ := strconv.Atoi(user)
		compilers = max(1, n)
	} else if compilers < cpus {
		flags = []string{fmt.Sprint("-p=", compilers)}
	}
	if a.toolchain.env.Get("GOGC") == "" && a.toolchain.env.Get("GOMEMLIMIT") == "" {
		most := mostPerCompiler
		if a.slim {
			most = mostPerSlimCompiler
		}
		limit := max(min(budget/platform.Bytes(compilers), most), 256*platform.MiB)
		env = []string{"GOGC=off", fmt.Sprintf("GOMEMLIMIT=%dMiB", limit/platform.MiB)}
	}
	return flags, env
}

// Command is the `go build` that a job starts with, for people to read.
func (b Builder) Command(job Job) (env, args []string) {
	a := b.newAttempt(job, "")
	flags, tuning := a.tuning(runtime.GOMAXPROCS(0))
	if a.GOPATH {
		env = []string{"GO111MODULE=off"}
	}
	args = slices.Concat([]string{"go", "build"}, a.flags(), flags, []string{a.mainPackage()})
	return slices.Concat(a.targetEnv(), env, tuning), args
}

func (a *attempt) mainPackage() string {
	if a.GOPATH {
		return a.ImportPath + strings.TrimPrefix(relative(a.Module, a.Main), ".")
	}
	return relative(a.Module, a.Main)
}
