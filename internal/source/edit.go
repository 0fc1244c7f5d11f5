package source

import (
	"bytes"
	"go/parser"
	gotoken "go/token"
)

// Edit is a plain file that is not the same in two commits.
type Edit struct {
	Name          string // slash-separated, from the top of the tree
	InBoth        bool   // it was neither added nor removed
	Before, After []byte
}

// DiffersOnlyBy reports whether every edit since an earlier commit is known, and is one that allow accepts.
type DiffersOnlyBy func(earlier Hash, allow func(Edit) bool) bool

// KeepsImports reports whether go would find the same packages after the edit, with the same files and imports.
// When in doubt it says no. It does not know of folders that are embedded.
func (e Edit) KeepsImports() bool {
	if !IsGoCode(e.Name) {
		return !isCode(e.Name) && !isSetting(e.Name)
	}
	header := headerOf(e.Before)
	return header != nil && bytes.Equal(header, headerOf(e.After))
}

// headerOf is all that go reads of a file to list its package: the build constraints, the name and the imports.
// It is nil for a file that has none, and for one of which go reads more.
func headerOf(code []byte) []byte {
	if bytes.Contains(code, []byte("go:embed")) {
		return nil
	}
	files := gotoken.NewFileSet()
	file, err := parser.ParseFile(files, "", string(code), parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return code[:files.Position(file.End()).Offset]
}
