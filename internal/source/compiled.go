package source

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// compiledExtensions are those that `go build` takes from a package's folder.
	compiledExtensions = strings.Fields(".go .c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .F .for .f90 .s .S .sx " +
		".swig .swigcxx .syso .pgo")
	// buildSettings are read by go, by tfprov's recipes, or to fetch the code.
	buildSettings = strings.Fields("go.mod go.sum go.work .gitmodules " +
		".goreleaser.yml .goreleaser.yaml goreleaser.yml goreleaser.yaml")
	embedLine    = regexp.MustCompile(`(?m)^[ \t]*//go:embed[ \t](.*)$`)
	embedPattern = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|\\S+")
)

// Compiled tells the files of one tree that can affect a binary from those that cannot, such as docs and tests.
// When in doubt it says that they can: it does not ask which packages the provider imports.
type Compiled struct {
	// GoFiles returns the content of each file directly in a folder for which IsGoCode holds.
	GoFiles  func(dir string) [][]byte
	embedded map[string][]string // patterns, by folder
}

// IsGoCode reports whether a file is Go source other than a test.
func IsGoCode(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
}

func isCode(name string) bool {
	return slices.Contains(compiledExtensions, path.Ext(name)) && !strings.HasSuffix(name, "_test.go")
}

func isSetting(name string) bool {
	return slices.Contains(buildSettings, path.Base(name)) || strings.HasSuffix("/"+name, "/vendor/modules.txt")
}

// Includes takes a slash-separated path from the top of the tree.
func (c *Compiled) Includes(name string) bool {
	if isSetting(name) && !passedOverByGo(path.Dir(name)) || isCode(name) && !passedOverByGo(name) {
		return true
	}
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if !passedOverByGo(dir) && c.embeds(dir, strings.TrimPrefix(name, dir+"/")) {
			return true
		}
		if dir == "." {
			return false
		}
	}
}

// passedOverByGo is true of test data and of hidden folders, such as .terraform with other people's modules in it.
func passedOverByGo(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part != "." && strings.HasPrefix(part, ".")
	})
}

// embeds reports whether a //go:embed line in dir names the file, or a folder above it.
func (c *Compiled) embeds(dir, relative string) bool {
	for _, pattern := range c.patterns(dir) {
		for name := relative; name != "."; name = path.Dir(name) {
			if matched, _ := path.Match(pattern, name); matched {
				return true
			}
		}
	}
	return false
}

func (c *Compiled) patterns(dir string) []string {
	if known, ok := c.embedded[dir]; ok {
		return known
	}
	var patterns []string
	for _, code := range c.GoFiles(dir) {
		for _, line := range embedLine.FindAllSubmatch(code, -1) {
			for _, pattern := range embedPattern.FindAllString(string(line[1]), -1) {
				patterns = append(patterns, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
			}
		}
	}
	if c.embedded == nil {
		c.embedded = map[string][]string{}
	}
	c.embedded[dir] = patterns
	return patterns
}
