package slim

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// cut writes out what is left of each file, and finds the packages that this still imports.
func (g *graph) cut(program Program) (Plan, error) {
	plan := Plan{Packages: map[string]bool{}, Files: map[string]File{}}
	plan.Packages[g.packages[len(g.packages)-1].Path] = true
	plan.Packages["runtime"] = true // the linker adds it
	for _, listed := range slices.Backward(program.Packages) {
		if !plan.Packages[listed.Path] {
			continue
		}
		imports := listed.Imports
		if pkg := g.byPath[listed.Path]; pkg != nil && !pkg.whole {
			var err error
			if imports, err = g.cutPackage(pkg, plan.Files); err != nil {
				return Plan{}, err
			}
		}
		for _, path := range imports {
			plan.Packages[path] = true
		}
	}
	return plan, nil
}

func (g *graph) cutPackage(pkg *packageNode, files map[string]File) (imports []string, err error) {
	left := 0
	for i, file := range pkg.files {
		edits, kept := g.cutImports(file)
		imports = append(imports, kept...)
		hasCode := slices.ContainsFunc(file.nodes, func(n *node) bool { return n.state != dead })
		isLastChance := left == 0 && i == len(pkg.files)-1
		path := filepath.Join(pkg.Dir, file.name)
		// A file of main may have go:debug lines, and go wants at least one file in every package.
		if !hasCode && len(kept) == 0 && pkg.Name != "main" && !isLastChance {
			files[path] = File{Changed: true}
			continue
		}
		left++
		content, err := pkg.content(i)
		if err != nil {
			return nil, err
		}
		var patches []edit
		for _, n := range file.nodes {
			if n.state == dead && (n.parent == nil || n.parent.state != dead) {
				edits, patches = append(edits, n.blanks()...), append(patches, n.patches()...)
			}
		}
		files[path] = File{
			Content: apply(content, slices.Concat(patches, edits)),
			Changed: len(edits) > 0,
			Meaning: meaning(apply(content, edits)),
		}
	}
	return imports, nil
}

func (n *node) blanks() []edit {
	var edits []edit
	for _, s := range n.Spans {
		edits = append(edits, edit{span: s})
	}
	return edits
}

func (n *node) patches() []edit {
	var edits []edit
	for _, p := range n.Patches {
		edits = append(edits, edit{span: span{Start: p.At, End: p.At}, text: p.Text})
	}
	return edits
}

func (g *graph) cutImports(file *fileNode) (edits []edit, kept []string) {
	used := make([]bool, len(file.Imports))
	for _, n := range file.nodes {
		if n.state != dead {
			for _, index := range n.Mentions.Imports {
				used[index] = true
			}
		}
	}
	for i, line := range file.Imports {
		imported := g.byPath[line.Path]
		switch {
		case used[i], line.Name == "_" && (imported == nil || imported.live):
		case file.loads[line.Path]:
			edits = append(edits, edit{span: line.Spec, text: "_ " + strconv.Quote(line.Path)})
		default:
			edits = append(edits, edit{span: line.Whole})
			continue
		}
		kept = append(kept, line.Path)
	}
	return edits, kept
}

// apply leaves only the line ends of each span, so that every line keeps its number.
func apply(content []byte, edits []edit) []byte {
	if len(edits) == 0 {
		return content
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.span.Start, b.span.Start) })
	var result []byte
	at := 0
	for _, e := range edits {
		start, end := max(at, e.span.Start), max(at, e.span.End)
		result = append(append(result, content[at:start]...), e.text...)
		result = append(result, bytes.Repeat([]byte("\n"), bytes.Count(content[start:end], []byte("\n")))...)
		at = end
	}
	return append(result, content[at:]...)
}

// meaning condenses a file's tokens, and the comments that are directives.
func meaning(content []byte) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(content)), content, nil, scanner.ScanComments)
	var text []byte
	for {
		_, kind, literal := tokens.Scan()
		if kind == token.EOF {
			return fmt.Sprintf("%x", sha256.Sum256(text))
		}
		if kind != token.COMMENT || strings.HasPrefix(literal, "//go:") {
			text = append(append(append(text, byte(kind)), literal...), 0)
		}
	}
}
