package slim

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// graph is the outlines of all the packages that were read, with their names resolved.
type graph struct {
	packages []*packageNode // main is the last
	byPath   map[string]*packageNode
	nodes    []*node
	// keepsServices is set if a wanted type may be in any of them.
	keepsServices bool
}

type packageNode struct {
	*sourcePackage
	files     []*fileNode
	nodes     []*node
	declared  map[string]*node
	importers []*packageNode
	// whole is set if nothing in it may be cut, unless all of it is.
	whole bool
	live  bool
}

type fileNode struct {
	*outline
	pkg   *packageNode
	name  string
	nodes []*node
	// loads are the imports that stay for the sake of what loading their packages does.
	loads map[string]bool
}

// node is a unit in its place in the graph.
type node struct {
	*unit
	file    *fileNode
	parent  *node
	rows    []*node
	methods []*node // of a type
	refers  []*node // the declarations that it names

	role   role
	serves service
	setups []*node // of a client's field
	stores []*node // the variables that a call at start-up only writes to
	state  liveness
}

// role is why a node might be cut although what it is part of stays.
type role uint8

const (
	plain        role = iota
	registration      // of one type
	listing           // of a service, which has registrations
	client            // a field, or a method that gives one
	clientSetup
)

func (n *node) pkg() *packageNode { return n.file.pkg }

func (n *node) place() string {
	return fmt.Sprintf("%s/%s:%d", path.Base(n.pkg().Path), n.file.name, n.Line)
}

func link(packages []*sourcePackage) *graph {
	g := &graph{byPath: map[string]*packageNode{}}
	for _, source := range packages {
		pkg := &packageNode{sourcePackage: source, declared: map[string]*node{}, whole: source.Opaque}
		for i := range source.outlines {
			pkg.addFile(i)
		}
		g.packages, g.byPath[pkg.Path], g.nodes = append(g.packages, pkg), pkg, append(g.nodes, pkg.nodes...)
	}
	for _, pkg := range g.packages {
		g.linkImports(pkg)
	}
	for _, n := range g.nodes {
		for _, named := range n.Mentions.Symbols {
			if declaration := g.declaration(named); declaration != nil && declaration != n {
				n.refers = append(n.refers, declaration)
			}
		}
		if n.Form == methodDecl {
			g.linkMethod(n)
		}
	}
	return g
}

func (p *packageNode) addFile(index int) {
	file := &fileNode{outline: &p.outlines[index], pkg: p, name: p.GoFiles[index]}
	p.whole = p.whole || file.Opaque
	for i := range file.Units {
		n := &node{unit: &file.Units[i], file: file}
		file.nodes = append(file.nodes, n)
		switch n.Form {
		case funcDecl, typeDecl:
			p.declared[n.Name] = n
		case varDecl, constDecl:
			for _, v := range n.Values {
				p.declared[v.Name] = n
			}
		}
		if n.Form.isRow() {
			n.parent = file.nodes[n.Parent]
			n.parent.rows = append(n.parent.rows, n)
		}
	}
	p.files, p.nodes = append(p.files, file), append(p.nodes, file.nodes...)
}

func (g *graph) linkImports(pkg *packageNode) {
	for _, file := range pkg.files {
		for _, line := range file.Imports {
			imported := g.byPath[line.Path]
			if imported == nil {
				continue
			}
			imported.whole = imported.whole || line.Name == "."
			if !slices.Contains(imported.importers, pkg) {
				imported.importers = append(imported.importers, pkg)
			}
		}
	}
}

// linkMethod also gives the method to the type behind a receiver that is an alias.
func (g *graph) linkMethod(method *node) {
	owner := g.declaration(method.Owner)
	if owner == nil {
		method.pkg().whole = true
		return
	}
	owner.methods = append(owner.methods, method)
	if behind := g.declaration(owner.Type); owner.Alias && behind != nil {
		behind.methods = append(behind.methods, method)
	}
}

func (g *graph) declaration(s symbol) *node {
	if pkg := g.byPath[s.Package]; pkg != nil {
		return pkg.declared[s.Name]
	}
	return nil
}

func (g *graph) isForeign(s symbol) bool { return s != symbol{} && g.byPath[s.Package] == nil }

// typeOf follows variables and functions to a type. It is zero if that is not known.
func (g *graph) typeOf(s symbol) symbol {
	for range maxDepth {
		declaration := g.declaration(s)
		switch {
		case g.isForeign(s):
			return s
		case declaration == nil:
			return symbol{}
		case declaration.Form == typeDecl && !declaration.Alias:
			return s
		}
		s = declaration.Type
	}
	return symbol{}
}

// found is a member of a type.
type found struct {
	node   *node  // a method or a field's row; nil for any other field
	holds  symbol // its type, or its first result's
	exists bool
}

// member looks in the type, and then in what that embeds or is defined as.
func (g *graph) member(owner symbol, name string) found {
	level, hasForeign := []symbol{owner}, false
	for range maxDepth {
		var next []symbol
		for _, s := range level {
			s = g.typeOf(s)
			hasForeign = hasForeign || g.isForeign(s)
			declaration := g.declaration(s)
			if declaration == nil {
				continue
			}
			if direct := declaration.ownMember(name); direct.exists {
				return direct
			}
			next = append(next, declaration.Type)
			for _, m := range declaration.Members {
				if m.Embedded {
					next = append(next, m.Type)
				}
			}
		}
		if level = next; len(level) == 0 || len(level) > maxDepth {
			break
		}
	}
	if hasForeign {
		return found{holds: predeclared, exists: true}
	}
	return found{}
}

func (n *node) ownMember(name string) found {
	for _, candidates := range [][]*node{n.methods, n.rows} {
		for _, m := range candidates {
			if m.Name == name {
				return found{node: m, holds: m.Type, exists: true}
			}
		}
	}
	for _, m := range n.Members {
		if m.Name == name {
			return found{holds: m.Type, exists: true}
		}
	}
	return found{}
}

// resolve follows an operand to its last member, or to its root if it has no steps.
func (g *graph) resolve(o operand) found {
	at := found{node: g.declaration(o.Root), holds: o.Root, exists: true}
	for step := range strings.SplitSeq(o.Steps, ".") {
		if step != "" {
			at = g.member(at.holds, step)
		}
	}
	return at
}

// evaluate gives a text's value, with the provider's name where it asks for that.
func (g *graph) evaluate(t text, provider string) (string, bool) { return g.evaluateAt(t, provider, 0) }

func (g *graph) evaluateAt(t text, provider string, depth int) (string, bool) {
	var joined string
	for _, p := range t {
		piece, known := p.Literal, depth < maxDepth
		switch {
		case p.Provider:
			piece = provider
		case known && p.From != operand{}:
			piece, known = g.evaluateAt(g.valueOf(p.From), provider, depth+1)
		}
		if !known {
			return "", false
		}
		joined += piece
	}
	return joined, len(t) > 0
}

func (g *graph) valueOf(from operand) text {
	source := g.resolve(from).node
	if source == nil {
		return nil
	}
	for _, v := range source.Values {
		if v.Name == from.Root.Name || source.Form == methodDecl {
			return v.Text
		}
	}
	return nil
}
