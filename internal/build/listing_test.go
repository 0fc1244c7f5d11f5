package build

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/testenv"
)

const (
	service    = "package service\n\nimport _ \"errors\"\n\nvar Name = 1\n"
	withAssets = "package assets\n\nimport \"embed\"\n\n//go:embed files\nvar Files embed.FS\n"
	removed    = "(removed)"
)

var listedProvider = module(testenv.Files{
	"main.go": program("import _ \"example.com/terraform-provider-fixture/service\"\n"+
		"import _ \"example.com/terraform-provider-fixture/assets\"", "", ""),
	"service/service.go": service,
	"service/more.go":    "package service\n",
	"service/off.go":     "//go:build ignore\n\npackage service\n",
	"service/off.s":      "//go:build ignore\n",
	"assets/assets.go":   withAssets,
	"assets/files/a.txt": "a",
	"assets/files/b.txt": "b",
})

// listedCheckout is a provider whose packages have been listed once.
type listedCheckout struct {
	builder Builder
	job     Job
	kept    string
}

func newListedCheckout(t *testing.T) listedCheckout {
	job, err := newJob(t, listedProvider, Options{})
	testenv.Must(err)
	job.Commit = "first"
	c := listedCheckout{builder: builder(t), job: job, kept: t.TempDir()}
	c.change(nil)
	c.list(t)
	c.job.Commit = "second"
	return c
}

func (c *listedCheckout) change(files testenv.Files) {
	var edits []source.Edit
	for name, after := range files {
		before, existed := listedProvider[name]
		edit := source.Edit{Name: name, InBoth: existed && after != removed}
		if existed {
			edit.Before = []byte(before)
		}
		if after == removed {
			testenv.Must(os.Remove(filepath.Join(c.job.Root, name)))
		} else {
			edit.After = []byte(after)
			testenv.Files{name: after}.WriteTo(c.job.Root)
		}
		edits = append(edits, edit)
	}
	c.job.DiffersOnlyBy = func(earlier source.Hash, allow func(source.Edit) bool) bool {
		isAllowed := earlier == "first"
		for _, edit := range edits {
			isAllowed = isAllowed && allow(edit)
		}
		return isAllowed
	}
}

// list gives the packages or the failure as text, and the commit whose listing is then kept.
func (c listedCheckout) list(t *testing.T) (packages string, kept source.Hash) {
	a, src := c.builder.newAttempt(c.job, t.TempDir()), tree{root: c.job.Root}
	file := filepath.Join(c.kept, a.listingName(src))
	listed, err := a.recallOrList(t.Context(), c.job, src, c.kept)
	known, _ := readListing(file)
	return fmt.Sprint(listed, err), known.Commit
}

func TestARememberedListingIsWhatGoSays(t *testing.T) {
	harmless := map[string]testenv.Files{
		"a body":           {"service/service.go": service + "\nfunc More() {}\n"},
		"tests and docs":   {"service/a_test.go": "package service\n\nimport _ \"os\"\n", "docs/a.md": "New"},
		"an embedded file": {"assets/files/a.txt": "edited"},
	}
	changes := map[string]testenv.Files{
		"another import":            {"service/service.go": "package service\n\nimport _ \"sort\"\n"},
		"one more import":           {"service/service.go": "package service\n\nimport _ \"errors\"\nimport _ \"sort\"\n"},
		"a first import":            {"service/more.go": "package service\n\nimport _ \"sort\"\n"},
		"a constraint goes":         {"service/off.go": "package service\n"},
		"an assembler's constraint": {"service/off.s": "\n"},
		"a new file":                {"service/new.go": "package service\n"},
		"a removed file":            {"service/more.go": removed},
		"a new embedded file":       {"assets/files/c_test.go": "c"},
		"a removed embedded file":   {"assets/files/b.txt": removed},
		"another embed line":        {"assets/assets.go": withAssets + "\n//go:embed assets.go\nvar Code string\n"},
		"go.mod":                    {"sdk/go.mod": "module " + sdk + "\n\ngo 1.20\n"},
	}
	maps.Copy(changes, harmless)
	for name, files := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newListedCheckout(t)
			before, _ := c.list(t)
			c.change(files)
			got, kept := c.list(t)
			c.job.DiffersOnlyBy = nil
			want, _ := c.list(t)
			_, isHarmless := harmless[name]
			if got != want || (kept == "first") != isHarmless || (want == before) != isHarmless {
				t.Errorf("kept the listing of %s; as go says: %t; as before: %t", kept, got == want, want == before)
			}
		})
	}
}

func TestWhichListingIsKept(t *testing.T) {
	newImport := testenv.Files{"service/more.go": "package service\n\nimport _ \"sort\"\n"}
	for name, tc := range map[string]struct {
		then func(*listedCheckout)
		want source.Hash
	}{
		"a release's, over a change's": {func(c *listedCheckout) { c.job.Composed = true; c.change(newImport) }, "first"},
		"another for other tags":       {func(c *listedCheckout) { c.job.Recipe.Tags = []string{"a"} }, "second"},
		"another for another platform": {func(c *listedCheckout) { c.job.Recipe.Target.OS = "plan9" }, "second"},
		"another for other settings": {func(c *listedCheckout) {
			c.builder.Toolchain.Settings = Settings{"GOFLAGS": "-tags=a"}
		}, "second"},
		"a new one for one that is cut short": {func(c *listedCheckout) {
			testenv.Must(os.Truncate(platform.Entries(c.kept, "*")[0], 1000))
		}, "second"},
	} {
		c := newListedCheckout(t)
		tc.then(&c)
		if _, kept := c.list(t); kept != tc.want {
			t.Errorf("%s: kept that of %s", name, kept)
		}
	}
}

func TestAListingOfFoldersThatAreGoneIsNotUsed(t *testing.T) {
	c := newListedCheckout(t)
	testenv.Must(os.RemoveAll(filepath.Join(c.job.Root, "sdk", "plugin")))
	before, _ := c.list(t)
	c.job.DiffersOnlyBy = nil
	if want, _ := c.list(t); before != want {
		t.Errorf("got %.200s, want %.200s", before, want)
	}
}
