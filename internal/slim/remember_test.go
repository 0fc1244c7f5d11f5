package slim_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/testenv"
)

func TestRememberedOutlinesGiveTheSamePlan(t *testing.T) {
	w := newWorld(t, readScript(t, "testdata/client-struct.txtar"))
	want := w.analyse("x_1")
	w.program.Outlines = t.TempDir()
	for _, round := range []string{"parsed", "remembered", "damaged"} {
		if got := w.analyse("x_1"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s outlines give %+v, want %+v", round, got, want)
		}
		remembered := platform.Entries(w.program.Outlines, "*")
		if len(remembered) == 0 {
			t.Fatal("nothing was remembered")
		}
		for _, file := range remembered {
			if round == "remembered" {
				testenv.Must(os.Truncate(file, 30))
			}
		}
	}
}

func TestOutlinesOfAnotherCommitAreNotTrusted(t *testing.T) {
	const provider = `
-- p/main.go --
package main
import ("schema"; "p/lib")
func main() { schema.Serve(helper.Used); _ = other.Used }
var helper, other struct{ Used int }
-- p/lib/lib.go --
package lib
func Used() {}
func Spare() {}
`
	usesLibrary := strings.Replace(provider, "helper.Used", "lib.Used", 1)
	namedHelper := strings.NewReplacer("package lib", "package helper", "var helper, ", "var ").Replace(provider)
	for _, tc := range []struct{ name, before, after string }{
		{"a file has changed", usesLibrary, strings.Replace(usesLibrary, "lib.Used", "lib.Spare", 1)},
		{"the same file's import has another name", strings.Replace(namedHelper, "package helper", "package lib", 1),
			namedHelper},
	} {
		for _, knowsBlobs := range []bool{false, true} {
			before, after := newWorld(t, tc.before), newWorld(t, tc.after)
			want := after.analyse()
			before.program.Outlines = t.TempDir()
			after.program.Outlines = before.program.Outlines
			if knowsBlobs {
				before.program.Written, after.program.Written = before.describe, after.describe
			}
			before.analyse()
			if got := after.analyse(); !reflect.DeepEqual(got, want) {
				t.Errorf("%s (blobs known: %t): got %+v, want %+v", tc.name, knowsBlobs, got, want)
			}
		}
	}
}

func (w *world) describe(path string) source.File {
	name, _ := filepath.Rel(w.dir, path)
	return source.File{Blob: source.Hash(fmt.Sprintf("%x", sha256.Sum256([]byte(w.files[filepath.ToSlash(name)]))))}
}
