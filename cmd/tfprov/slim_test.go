package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfprov/tfprov/internal/doctor"
	"github.com/tfprov/tfprov/internal/testenv"
)

const demoSource = "../../testdata/terraform-provider-demo"

func bigConfig(types ...string) string {
	text := `terraform {
  required_providers {
    big = { source = "acme/big" }
  }
}
`
	for _, name := range types {
		text += fmt.Sprintf("resource %q \"this\" {}\n", name)
	}
	return text
}

func decode[T any](t testing.TB, o outcome) (document T) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &document); err != nil {
		t.Fatalf("%v\n%s", err, o)
	}
	return document
}

// buildBig returns the binary's path, and whether it is slim.
func (u *user) buildBig(arguments string) (path string, slim bool) {
	u.Helper()
	built := decode[struct {
		Slim     bool
		Binaries []struct{ Path string }
	}](u, u.do("tfprov build --json "+arguments))
	return built.Binaries[0].Path, built.Slim
}

func (u *user) resourceSchemas(binary string) map[string]*tfjson.Schema {
	u.Helper()
	shown := u.do(fmt.Sprintf("tfprov run --binary %q -- providers schema -json", binary))
	return decode[tfjson.ProviderSchemas](u, shown).Schemas["registry.terraform.io/acme/big"].ResourceSchemas
}

func (u *user) plannedAnswers(binary string) []string {
	u.Helper()
	plan := u.do(fmt.Sprintf("tfprov run --binary %q -- plan -no-color", binary)).stdout
	_, plan, _ = strings.Cut(plan, "will perform the following actions")
	return strings.Split(plan, "\n")
}

// TestSlimAgainstWhole has the real CLI read schemas and make plans with both builds, for random choices of types.
// TFPROV_TEST_SEED tries other choices.
func TestSlimAgainstWhole(t *testing.T) {
	t.Parallel()
	for i, wiring := range testenv.Wirings {
		t.Run(string(wiring), func(t *testing.T) {
			t.Parallel()
			var seed uint64
			_, _ = fmt.Sscan(os.Getenv("TFPROV_TEST_SEED"), &seed) // unset, it is 0
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			u := newUser(t, testenv.Terraform)
			big := testenv.BigProvider{Wiring: wiring, Services: 8}
			big.Files(demoSource).WriteTo(filepath.Join(u.project, "..", "terraform-provider-big"))
			testenv.Files{"main.tf": bigConfig(big.Types()...)}.WriteTo(u.project)
			whole, _ := u.buildBig("../terraform-provider-big")
			wholeSchemas := u.resourceSchemas(whole)

			for _, count := range []int{1, 4} {
				types := big.Types()
				random.Shuffle(len(types), func(a, b int) { types[a], types[b] = types[b], types[a] })
				types = slices.Sorted(slices.Values(types[:count]))
				testenv.Files{"main.tf": bigConfig(types...)}.WriteTo(u.project)
				slim, isSlim := u.buildBig("../terraform-provider-big --slim")
				schemas := u.resourceSchemas(slim)
				if served := slices.Sorted(maps.Keys(schemas)); !isSlim || !slices.Equal(served, types) {
					t.Fatalf("seed %d: for %v, slim is %t and the build serves %v", seed, types, isSlim, served)
				}
				for name, schema := range schemas {
					if !reflect.DeepEqual(schema, wholeSchemas[name]) {
						t.Errorf("seed %d: %s has another schema in the slim build", seed, name)
					}
				}
				got, want := u.plannedAnswers(slim), u.plannedAnswers(whole)
				if !slices.Equal(got, want) || strings.Count(strings.Join(want, "\n"), " answers in the ") != count {
					t.Errorf("seed %d: for %v the slim build plans\n%q\nand the whole one\n%q", seed, types, got, want)
				}
			}
		})
	}
}

// newBigProject has release 1.0.0 of a provider that is worth slimming, and a project that has applied two of its
// types.
// The user's $BIG is the provider's repository.
func newBigProject(t *testing.T, release testenv.Files) (*user, *testenv.Repo) {
	u := newUser(t, testenv.Terraform)
	r := testenv.NewRepo(filepath.Join(u.project, "..", "terraform-provider-big"))
	files := testenv.BigProvider{Wiring: testenv.BlankImports, Services: 8, Ballast: 2 << 20}.Files(demoSource)
	maps.Copy(files, release)
	r.Commit("Release 1.0.0", files)
	r.Git("tag", "v1.0.0")
	u.env = u.env.With("BIG=file://" + r.Dir)
	testenv.Files{"main.tf": bigConfig("big_s0_own", "big_s2_borrower")}.WriteTo(u.project)
	u.do(`mirror="$P/registry.terraform.io/acme/big/1.0.0/$PLATFORM"; mkdir -p "$mirror"
		cp "$(tfprov build "$BIG@v1.0.0")" "$mirror/terraform-provider-big_v1.0.0"
		$TF init; $TF apply -auto-approve`)
	return u, r
}

func answers(service, text string) testenv.Files {
	return testenv.Files{
		"sdk/" + service + "sdk/answer.go": fmt.Sprintf("package %ssdk\n\nconst answer = %q\n", service, text),
	}
}

// edited is a file of the repository with one replacement.
func edited(r *testenv.Repo, name, old, replacement string) testenv.Files {
	content, err := os.ReadFile(filepath.Join(r.Dir, name))
	testenv.Must(err)
	if !strings.Contains(string(content), old) {
		panic(name + " does not have " + old)
	}
	return testenv.Files{name: strings.Replace(string(content), old, replacement, 1)}
}

// prints runs a script that must end with the code and print each text. One that starts with ! must not be printed.
func (u *user) prints(script string, code int, texts ...string) {
	u.Helper()
	o := u.try(script)
	for _, text := range texts {
		absent, mustLack := strings.CutPrefix(text, "!")
		if o.code != code || strings.Contains(o.stdout+o.stderr, absent) == mustLack {
			u.Fatalf("%s\nwant exit %d and %q, got %s", script, code, text, o)
		}
	}
}

func TestSlimDiff(t *testing.T) {
	t.Parallel()
	u, r := newBigProject(t, nil)
	request := func(number int, files testenv.Files) {
		r.Aside(fmt.Sprintf("refs/pull/%d/head", number), "v1.0.0", "A change", files)
	}
	request(1, answers("s3", "a new answer")) // s2's borrower finds s3 by a string
	u.prints(`tfprov diff "$BIG#1" --onto locked --json`, 2, `"slim": true`, "a new answer",
		"slim build of the release",
		"!Building whole")

	request(2, answers("s5", "a new answer"))
	u.prints(`tfprov diff "$BIG#2" --onto locked`, 0, "does not reach this project", "!Compiling", "!Planning")
	u.prints(`tfprov diff "$BIG#2" --onto locked --slim=false`, 0, "No differences", "!slim")
	u.prints(`tfprov diff "$BIG#2" --onto locked --keep 'big_s5_*'`, 0, "No differences",
		"(slim, for 2 types and 1 glob)")

	// A type that only the state has is still destroyed.
	testenv.Files{"main.tf": bigConfig("big_s0_own")}.WriteTo(u.project)
	u.prints(`tfprov run "$BIG#1" --slim -- plan -no-color`, 0, "1 to destroy", "(slim, for 2 types)")
	testenv.Files{"main.tf": bigConfig("big_s0_own", "big_s2_borrower")}.WriteTo(u.project)

	request(3, edited(r, "services/s0/service.go", "\tregistry.Add(NewOwn)\n", ""))
	u.prints(`tfprov diff "$BIG#3" --onto locked`, 2, "does not serve resource.big_s0_own", "Invalid resource type",
		"the build fails", "!(slim")

	request(4, edited(r, "go.mod", "\ngo 1", "\n// A remark.\ngo 1"))
	u.prints(`tfprov diff "$BIG#4" --onto locked`, 0, "No differences", "!does not reach")

	// No rule can know that this code counts on every service, but the plan shows it.
	const counts = "func own(any) string {\n\tif registry.CountProducts() < 8 {\n\t\tpanic(\"a product " +
		"is missing\")\n\t}\n"
	request(5, edited(r, "services/s0/service.go", "func own(any) string {\n", counts))
	u.prints(`tfprov diff "$BIG#5" --onto locked --json`, 0, "the plan fails with the slim build", `"slim": false`,
		"!a product is missing")

	testenv.Files{"remote.tf": `module "far" { source = "git::https://example.invalid/far.git" }`}.WriteTo(u.project)
	u.prints(`tfprov build "$BIG@v1.0.0" --slim --json`, 0, "Building whole", "module.far is not installed",
		`!"slim": true`)
}

func TestSlimmingIsNotBlamedOnTheChange(t *testing.T) {
	t.Parallel()
	files := testenv.BigProvider{Wiring: testenv.BlankImports, Services: 8}.Files(demoSource)
	const counting = "services/s0/service.go"
	counts := strings.Replace(files[counting], "client.Ask()",
		`client.Ask() + "12345678"[:registry.CountProducts()]`, 1)
	u, r := newBigProject(t, testenv.Files{counting: counts})
	r.Aside("refs/pull/1/head", "v1.0.0", "Change nothing that shows",
		edited(r, "kit/kit.go", "meta   any", "meta, x any"))
	u.prints(`tfprov diff "$BIG#1" --onto locked`, 0, "does not plan as the release does", "No differences")
}

func TestSlimBisect(t *testing.T) {
	t.Parallel()
	u, r := newBigProject(t, nil)
	var culprit string
	for i := range 12 {
		if i == 7 {
			culprit = r.Commit("Change the answer", answers("s0", "another answer"))
		}
		r.Commit("Work elsewhere", answers("s5", fmt.Sprint("answer ", i)))
	}
	found := decode[struct {
		Commit   string
		Compiles int
		Slim     bool
	}](t, u.do(`tfprov bisect "$BIG" --good v1.0.0 --bad main --json`))
	if found.Commit != culprit || found.Compiles > 2 || !found.Slim {
		t.Errorf("got %+v, want %s from two slim builds", found, culprit)
	}
}

func TestSlimBuildsTravel(t *testing.T) {
	t.Parallel()
	u, r := newBigProject(t, nil)
	r.Aside("refs/pull/1/head", "v1.0.0", "A change", answers("s0", "a new answer"))
	u.prints(`tfprov build "$BIG#1" --slim --dry-run`, 0, "type big_s2_borrower", `may look up "s3"`, "!services/s5",
		"!Compiling")
	u.prints(`cd ..; tfprov build "$BIG#1" --slim`, 1, "there is nothing to keep")
	u.prints(`tfprov build "$BIG#1" --keep big_s0_own.this`, 64, "not the name of a type")
	u.prints(`tfprov build "$BIG#1" --keep big_s0_own --slim=false`, 64, "leave out one")

	// Another cache has the source in another place.
	u.do(`one=$(tfprov build "$BIG#1" --slim); two=$(TFPROV_CACHE_DIR="$HOME/cache" tfprov build "$BIG#1" --slim)
		test "$one" != "$two"; cmp "$one" "$two"`)

	u.prints(`tfprov install "$BIG#1" --slim >/dev/null; tfprov list`, 0, "(slim, for 2 types)")

	u.do(`tfprov uninstall big; rm -r "$P/registry.terraform.io"`)
	u.prints(`tfprov pin "$BIG#1" --onto locked --slim; $TF plan; tfprov list --json`, 0,
		"1.0.0+pr1.keep", "a new answer", `"slim": true`, "resource.big_s2_borrower")
}

func TestDoctorNamesWhatASlimPinLacks(t *testing.T) {
	t.Parallel()
	u, r := newBigProject(t, nil)
	r.Aside("refs/pull/1/head", "v1.0.0", "A change", answers("s0", "a new answer"))
	u.do(`rm -r "$P/registry.terraform.io"; tfprov pin "$BIG#1" --onto locked --keep 'big_s4_*'`)

	testenv.Files{"main.tf": bigConfig("big_s0_own", "big_s2_borrower", "big_s4_own")}.WriteTo(u.project)
	u.prints(`$TF plan >/dev/null; tfprov doctor`, 0, "No problems found")

	testenv.Files{"more.tf": `resource "big_s6_own" "this" {}`}.WriteTo(u.project)
	u.prints(`$TF plan -no-color`, 1, "Invalid resource type")
	u.prints(`tfprov doctor --verify`, 1, "lacks resource.big_s6_own\n")
	u.prints(`tfprov doctor --fix --yes`, 1, "lacks resource.big_s6_own\n", "!Compiling")
	u.finds("", doctor.SlimPin, "--keep 'big_s4_*'")
	u.do(strings.ReplaceAll(troubles(u.doctor(""))[0].Fix, "SOURCE", "file://"+r.Dir))
	u.prints(`$TF plan -no-color; tfprov doctor`, 0, "big_s6_own.this will be created", "a new answer",
		"No problems found")
}

func TestOneSlimBuildServesEveryRoot(t *testing.T) {
	t.Parallel()
	u, r := newBigProject(t, nil)
	r.Aside("refs/pull/1/head", "v1.0.0", "A change", answers("s0", "a new answer"))
	testenv.Files{"other/main.tf": bigConfig("big_s6_own")}.WriteTo(u.project)
	u.do(`cd other; $TF init`)
	for _, command := range []string{"diff", "pin --slim"} {
		o := u.try(`TFPROV_CACHE_DIR="$(mktemp -d "$HOME/cache.XXX")" tfprov ` + command +
			` "$BIG#1" --onto locked --recursive`)
		if said := o.stdout + o.stderr; !strings.Contains(said, "for 3 types") || strings.Contains(said, "for 1 type") {
			t.Errorf("%s did not keep the types of both roots: %s", command, o)
		}
	}
	u.do(`cmp terraform.d/plugins/*/acme/big/*.zip other/terraform.d/plugins/*/acme/big/*.zip
		$TF plan; cd other; $TF plan`)
}
