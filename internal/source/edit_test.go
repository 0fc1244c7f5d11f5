package source

import "testing"

func TestKeepsImports(t *testing.T) {
	const header = "//go:build linux\n\npackage a\n\nimport (\n\t\"errors\"\n)\n"
	for name, tc := range map[string]struct {
		file, before, after string
		want                bool
	}{
		"a new function":          {"a.go", header, header + "func F() {}\n", true},
		"a body with a typo":      {"a.go", header, header + "func F( {\n", true},
		"a file without imports":  {"a.go", "package a\n", "package a\n\nvar V int\n", true},
		"a test's imports":        {"a_test.go", "package a\n", header, true},
		"docs":                    {"docs/a.md", "Old", "New", true},
		"one more import":         {"a.go", header, header + "import \"sort\"\n", false},
		"no constraint":           {"a.go", header, "package a\n\nimport (\n\t\"errors\"\n)\n", false},
		"another package":         {"a.go", "package a\n", "package b\n", false},
		"an embed line":           {"a.go", header, header + "//go:embed a.txt\nvar A string\n", false},
		"an embed line that goes": {"a.go", header + "//go:embed a.txt\nvar A string\n", header, false},
		"a broken header":         {"a.go", "package a\nimport (", "package a\nimport (\n", false},
		"a new file":              {"a.go", "", header, false},
		"a removed file":          {"a.go", header, "", false},
		"assembler":               {"a.s", "", "\n", false},
		"the list of vendor":      {"vendor/modules.txt", "# a v1", "# a v2", false},
		"a module's own go.mod":   {"sdk/go.mod", "module a", "module b", false},
	} {
		edit := Edit{Name: tc.file, Before: []byte(tc.before), After: []byte(tc.after)}
		if got := edit.KeepsImports(); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
