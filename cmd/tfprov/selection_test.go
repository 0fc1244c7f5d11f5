package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfprov/tfprov/internal/doctor"
	"github.com/tfprov/tfprov/internal/lockfile"
	"github.com/tfprov/tfprov/internal/testenv"
)

// TestDoctorAgreesWithInit generates mirrors, constraints and CLI configs. The real init says what is right.
func TestDoctorAgreesWithInit(t *testing.T) {
	for seed := range uint64(90) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			u := newUser(t, []testenv.Tool{testenv.Terraform, testenv.OpenTofu}[seed%2])
			address := pick(local, local, "$REGISTRY/acme/demo")
			setup := prelude + `mkdir -p "$HOME/m" "$P"; link() { mkdir -p "$1"; ln -sf "$BUILD" "$1"; }` + "\n"
			for range 1 + random.IntN(4) {
				setup += fmt.Sprintf("link \"%s/%s/%s/%s\"\n", pick("$P", "$P", "$HOME/m", "terraform.d/plugins"), address,
					pick("1.0.0", "1.0.1", "1.2.0", "1.2", "2.0.0", "1.0.0+a", "1.0.0+b", "1.3.0-rc1", "v3.0.0", "0.0.0"), pick("$PLATFORM", "$PLATFORM", "$PLATFORM", "plan9_arm"))
			}
			if random.IntN(2) == 0 {
				rule := func() string {
					return pick("", "", `include = [\"*/*/*\"]`, `include = [\"acme/*\"]`, `exclude = [\"`+address+`\"]`, `include = [\"terraform.example.com/*/*\"]`)
				}
				setup += fmt.Sprintf(`block "filesystem_mirror {\npath = \"$P\"\n%s\n}\nfilesystem_mirror {\npath = \"$HOME/m\"\n%s\n}\n%s" > "$RC"`, rule(), rule(), pick("", `direct {\n`+rule()+`\n}`))
			}
			constraint := pick("", "", ">= 1.0", "~> 1.0", "~> 1.0.0", "1.0.0", "1.0.0+a", "1.3.0-rc1", "!= 1.2.0, < 2.0.0")
			testenv.Files{"main.tf": config(strings.TrimPrefix(address, "$REGISTRY/"), constraint)}.WriteTo(u.project)
			u.do(setup)

			report := u.doctor("")
			verdict := report.Providers[0]
			ran, said := u.ran("")
			lock, err := lockfile.Read(u.project)
			testenv.Must(err)
			entry, _ := lock.Entry(verdict.Address)
			var agrees bool
			switch verdict.Outcome {
			case doctor.Local:
				installed, _ := filepath.EvalSymlinks(filepath.Join(u.project, ".terraform", "providers", verdict.Address.String(), verdict.Version, report.CLI.Platform))
				agrees = ran == "pr7" && entry.Version.String() == verdict.Version && installed == filepath.Dir(verdict.Binary)
			case doctor.Nothing:
				agrees = ran == "nothing" && report.Fails(false)
			case doctor.Registry: // whether it has a matching release is not doctor's to know
				agrees = ran != "pr7"
			default:
				agrees = report.Fails(true)
			}
			if !agrees {
				t.Fatalf("%s\nconstraint %q: the CLI ran %s %s\n%s\ndoctor: %+v", setup, constraint, ran, entry.Version, said, report)
			}
		})
	}
}

// crowdedMirror installs 500 packages that leave a mark if they are started, and one that the project needs.
func crowdedMirror(t testing.TB) *user {
	u := newUser(t, testenv.Terraform)
	files := testenv.Files{}
	for i := range 500 {
		files[fmt.Sprintf("terraform.example.com/team%d/tool%d/1.%d.0/%s/terraform-provider-tool%[2]d", i%10, i%50, i/50, u.env.Get("PLATFORM"))] = "#!/bin/sh\ntouch \"$HOME/started\"\n"
	}
	files.WriteTo(u.env.Get("P"))
	testenv.Files{"main.tf": config(local, "")}.WriteTo(u.project)
	// Hashing a package that holds a pipe would block for ever.
	u.do(prelude + `put "$GOOD"; $TF init; for d in "$P"/*/team0/*/*/*; do mkfifo "$d/pipe"; done`)
	return u
}

func TestDoctorTouchesOnlyWhatIsNeeded(t *testing.T) {
	t.Parallel()
	u := crowdedMirror(t)
	if o := u.do(`tfprov doctor --strict; test ! -e "$HOME/started"`); !strings.Contains(o.stdout, "501 packages") || strings.Count(o.stdout, "\n") > 20 {
		t.Fatal(o)
	}
}

func BenchmarkDoctor(b *testing.B) {
	u := crowdedMirror(b)
	var version time.Duration
	for b.Loop() {
		u.do("tfprov doctor")
		b.StopTimer()
		start := time.Now()
		u.do("terraform version")
		version += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(version), "x-terraform-version")
}
