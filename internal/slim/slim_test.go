package slim_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfprov/tfprov/internal/slim"
)

// TestCuts reads each file in testdata: lines of "want TYPES", "stays TEXT", "goes TEXT" and "unplaced TYPES",
// and then a provider. <PATH> is the text of a package. What is left must also compile, with its lines in place.
func TestCuts(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/*.txtar")
	if len(scripts) == 0 {
		t.Fatal("testdata is empty")
	}
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			archive := readScript(t, script)
			w := newWorld(t, archive)
			header, _, _ := strings.Cut(archive, "\n-- ")
			var plan slim.Plan
			var wanted, left string
			for line := range strings.Lines(header) {
				switch verb, text, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
				case "want":
					plan = w.analyse(typesIn(text)...)
					wanted, left = text, w.compile(plan)
				case "stays", "goes":
					if strings.Contains(left, text) != (verb == "stays") {
						t.Errorf("for %s, want that %s %s:\n%s", wanted, text, verb, left)
					}
				case "unplaced":
					if !slices.Equal(plan.Unplaced, typesIn(text)) {
						t.Errorf("for %s, %v are unplaced", wanted, plan.Unplaced)
					}
				case "", "//":
				default:
					t.Fatalf("unknown line %q", line)
				}
			}
		})
	}
}

func readScript(t *testing.T, path string) string {
	archive, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(archive)
}

func typesIn(text string) (types slim.Types) {
	for _, name := range strings.Fields(text) {
		types = append(types, slim.Type(name))
	}
	return types
}

func TestMeaning(t *testing.T) {
	archive := readScript(t, "testdata/client-struct.txtar")
	meanings := func(archive string) []string {
		var all []string
		for file := range maps.Values(newWorld(t, archive).analyse("x_1").Files) {
			if file.Content != nil {
				all = append(all, file.Meaning)
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	for _, tc := range []struct {
		name, old, replacement string
		same                   bool
	}{
		{"a comment", "func read(", "// A remark.\nfunc read(", true},
		{"another type", "\t\t\"x_#\": thing(),\n", "\t\t\"x_#\": thing(),\n\t\t\"x_#_new\": thing(),\n", true},
		{"code that nothing calls", "func read(", "func unused() {}\nfunc read(", true},
		{"kept code", "Ask()\n}", "Ask()\n\tprintln()\n}", false},
		{"a directive", "func read(", "//go:noinline\nfunc read(", false},
		{"a new init", "func read(", "func init() { println() }\nfunc read(", false},
	} {
		changed := strings.Replace(archive, tc.old, tc.replacement, 1)
		if changed == archive || slices.Equal(meanings(changed), meanings(archive)) != tc.same {
			t.Errorf("%s: want the same meaning to be %t", tc.name, tc.same)
		}
	}
}

func TestWindowsLineEndsAndByteOrderMark(t *testing.T) {
	w := newWorld(t, readScript(t, "testdata/client-struct.txtar"))
	want := w.analyse("x_1")
	for name, content := range w.files {
		w.files[name] = "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	w.files.WriteTo(w.dir)
	got := w.analyse("x_1")
	if w.compile(got); !maps.Equal(got.Packages, want.Packages) {
		t.Errorf("got %v, want %v", got.Packages, want.Packages)
	}
}

func TestTypes(t *testing.T) {
	kept := typesIn("resource.x_a x_b* mentioned.x_gone function.f")
	if got := kept.Lacks(typesIn("data.x_a resource.x_bc resource.x_c function.g mentioned.x_d")); len(got) != 1 ||
		got[0] != "resource.x_c" {
		t.Errorf("Lacks gives %v", got)
	}
	if got := kept.NotAmong(typesIn("data.x_a data.x_bc function.f")); len(got) != 1 || got[0] != "resource.x_a" {
		t.Errorf("NotAmong gives %v", got)
	}
	if got := typesIn("mentioned.x_a x_b").With("data.x_a", "x_b"); !slices.Equal(got, typesIn("data.x_a x_b")) {
		t.Errorf("With gives %v", got)
	}
	for text, valid := range map[string]bool{
		"x_a": true, "data.x_a": true, "x_*": true, "x_[ab]": true,
		"": false, "x_a.name": false, "x_[": false, "x a": false, "../x": false,
	} {
		if _, err := slim.ParseType(text); (err == nil) != valid {
			t.Errorf("ParseType(%q) gives %v", text, err)
		}
	}
}
