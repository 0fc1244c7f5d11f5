//go:build linux

// Command bench measures tfprov beside the by-hand route, in one run, on any provider's repository.
// The repository is served on loopback and only read.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfprov/tfprov/internal/testenv"
)

type bench struct {
	dir    string
	server *testenv.GitServer
}

// cost is what one command took. CPU is the client's alone. Memory is the peak of all its processes together.
type cost struct{ seconds, cpu, megabytes, memory float64 }

func main() {
	tfprov := flag.String("tfprov", "bin/tfprov", "the executable to measure")
	repo := flag.String("repo", "", "a git repository with its whole history (default: the example provider)")
	first := flag.String("first", "", "a tag or branch")
	next := flag.String("next", "", "a nearby ref, such as refs/pull/7/head")
	flag.Parse()
	dir, err := os.MkdirTemp("", "tfprov-bench-")
	testenv.Must(err)
	defer os.RemoveAll(dir)
	if *repo == "" {
		*repo, *first, *next = example(dir), "v0.1.0", "refs/pull/1/head"
	}
	if *first == "" || *next == "" {
		log.Panic("name two refs: make bench REPO=DIR FIRST=REF NEXT=REF")
	}
	program, _ := filepath.Abs(*tfprov)
	absolute, _ := filepath.Abs(*repo)
	b := bench{dir: dir, server: &testenv.GitServer{Root: filepath.Dir(absolute)}}
	server := httptest.NewServer(b.server)
	defer server.Close()
	b.compare(program, server.URL+"/"+filepath.Base(absolute), *first, *next)
}

func example(dir string) string {
	r := testenv.NewRepo(filepath.Join(dir, "upstream", "terraform-provider-yamlfile"))
	testenv.Must(os.CopyFS(r.Dir, os.DirFS("examples/terraform-provider-yamlfile")))
	r.Commit("Release 0.1.0", nil)
	r.Git("tag", "v0.1.0")
	r.Aside("refs/pull/1/head", "main", "Add a file", testenv.Files{"more.go": "package main\n"})
	return r.Dir
}

func (b bench) compare(tfprov, url, first, next string) {
	fmt.Println("| Work | By hand | tfprov | Ratio |\n|---|---|---|---|")
	row := func(work, unit string, byHand, ours float64) {
		fmt.Printf("| %s | %.4g %s | %.4g %s | %.2f |\n", work, byHand, unit, ours, unit, ours/byHand)
	}
	ours := func(args ...string) cost { return b.run("tfprov", append([]string{tfprov, "build"}, args...)...) }
	goBuild := func() cost {
		return b.run("hand", "go", "build", "-C", "hand", "-buildvcs=false", "-o", "../provider", ".")
	}

	full := b.run("hand", "sh", "-c", `git clone -q "$0" full && git -C full checkout -q "$1"`, url, first)
	testenv.Must(os.RemoveAll(filepath.Join(b.dir, "full")))
	shallow := b.run("hand", "git", "clone", "-q", "--depth=1", "--branch", first, url, "hand")
	fetch := ours(url+"@"+first, "--dry-run")
	row("First fetch and export: bytes, against depth 1", "MB", shallow.megabytes, fetch.megabytes)
	row("First fetch and export: CPU, against a full clone", "s", full.cpu, fetch.cpu)

	b.run("hand", "go", "list", "-C", "hand", "-deps", ".") // modules are downloaded before anything is timed
	plain, cold := goBuild(), ours(url+"@"+first)
	row("Cold compile: time", "s", plain.seconds, cold.seconds)
	row("Cold compile: peak memory", "MB", plain.memory, cold.memory)

	row("The same commit again", "s", median(goBuild), median(func() cost { return ours(url + "@" + first) }))
	version := 0
	row("Another --version, against a relink", "s",
		median(func() cost { testenv.Must(os.Remove(filepath.Join(b.dir, "provider"))); return goBuild() }),
		median(func() cost { version++; return ours(url+"@"+first, "--version", fmt.Sprint("9.9.", version)) }))

	// Both routes build the same edits of the same folder.
	ours("hand")
	var edits [2][]float64
	for i := range 3 {
		testenv.Files{"bench_edit.go": fmt.Sprintf("package main\n\nfunc init() { print(%q[:0]) }\n", strconv.Itoa(i))}.WriteTo(filepath.Join(b.dir, "hand"))
		edits[0], edits[1] = append(edits[0], goBuild().seconds), append(edits[1], ours("hand").seconds)
	}
	row("Rebuild after a one-file change", "s", middle(edits[0]), middle(edits[1]))

	row("Fetching the next ref: bytes", "MB", b.run("hand", "git", "-C", "hand", "fetch", "-q", "--depth=1", "origin", next).megabytes, ours(url+"@"+next, "--dry-run").megabytes)
}

func median(measure func() cost) float64 {
	return middle([]float64{measure().seconds, measure().seconds, measure().seconds})
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// run gives each route a Go build cache of its own, empty at first.
func (b bench) run(route string, args ...string) cost {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "GOCACHE="+filepath.Join(b.dir, "go-"+route), "TFPROV_CACHE_DIR="+filepath.Join(b.dir, "cache"))
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	sent, start := b.server.Sent.Load(), time.Now()
	testenv.Must(cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	var c cost
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-tick:
			c.memory = max(c.memory, resident(strconv.Itoa(cmd.Process.Pid)))
		case err := <-done:
			if err != nil {
				log.Panicf("%v: %v\n%s", args, err, &output)
			}
			c.seconds, c.cpu = time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			c.megabytes = float64(b.server.Sent.Load()-sent) / 1e6
			return c
		}
	}
}

// resident is the memory of a process and its descendants, in MB.
func resident(pid string) float64 {
	var size, pages float64
	statm, _ := os.ReadFile("/proc/" + pid + "/statm")
	_, _ = fmt.Sscan(string(statm), &size, &pages) // it may have ended
	total := pages * float64(os.Getpagesize()) / 1e6
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += resident(child)
		}
	}
	return total
}
