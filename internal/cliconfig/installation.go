package cliconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/provider"
)

// Installation is a provider_installation block. It replaces all the implied mirrors.
type Installation struct {
	At        diag.Place
	LastLine  int
	Overrides []Override
	// LateOverrides is set when dev_overrides follows a method, which makes the CLI drop it.
	LateOverrides bool
	Methods       []Method
}

// Override is one line of dev_overrides.
type Override struct {
	Key     string
	Address provider.Address // zero if Key is none
	Dir     string           // as written
	At      diag.Place
}

// MethodKind is the name of a block inside provider_installation.
type MethodKind string

// The kinds that need telling apart. The others reach a server.
const (
	Direct           MethodKind = "direct"
	FilesystemMirror MethodKind = "filesystem_mirror"
)

const devOverrides = "dev_overrides"

// Method is one place that providers are installed from.
type Method struct {
	Kind             MethodKind
	Path             string
	Include, Exclude []Pattern
	At               diag.Place
	rest             []*ast.ObjectItem
}

// Pattern is an address in which any part may be "*".
type Pattern string

// Matches reports whether the pattern covers the address. With two parts it speaks of defaultHost alone.
func (p Pattern) Matches(a provider.Address, defaultHost provider.Host) bool {
	parts := strings.Split(strings.ToLower(string(p)), "/")
	if len(parts) == 2 {
		parts = slices.Insert(parts, 0, string(defaultHost))
	}
	return slices.EqualFunc(parts, []string{string(a.Host), a.Namespace, a.Type}, func(pattern, part string) bool {
		return pattern == "*" || pattern == part
	})
}

// Serves reports whether the CLI would ask this method for the address.
func (m Method) Serves(a provider.Address, defaultHost provider.Host) bool {
	matches := func(p Pattern) bool { return p.Matches(a, defaultHost) }
	return !slices.ContainsFunc(m.Exclude, matches) && (len(m.Include) == 0 || slices.ContainsFunc(m.Include, matches))
}

func placeOf(file string, item *ast.ObjectItem) diag.Place {
	return diag.Place{File: file, Line: item.Pos().Line}
}

func emptyBlock(file string, item *ast.ObjectItem) Installation {
	block := Installation{At: placeOf(file, item)}
	if body, ok := item.Val.(*ast.ObjectType); ok {
		block.LastLine = body.Rbrace.Line
	}
	return block
}

func (c *Config) addInstallation(file string, item *ast.ObjectItem) {
	block, methods := emptyBlock(file, item), children(item.Val)
	if len(item.Keys) > 1 { // the JSON parser flattens each method into an item of its own
		methods = []*ast.ObjectItem{{Keys: item.Keys[1:], Val: item.Val}}
		if last := len(c.Installations) - 1; last >= 0 && c.Installations[last].At.File == file {
			block, c.Installations = c.Installations[last], c.Installations[:last]
		}
	}
	c.Installations = append(c.Installations, c.filled(block, methods))
}

// addIgnored keeps a setting that the CLI does not know, if it is or holds one that supplies local builds.
func (c *Config) addIgnored(file string, item *ast.ObjectItem) {
	supplies := func(item *ast.ObjectItem) bool {
		return keyOf(item, 0) == devOverrides || MethodKind(keyOf(item, 0)) == FilesystemMirror
	}
	for _, methods := range [][]*ast.ObjectItem{{item}, children(item.Val)} {
		if slices.ContainsFunc(methods, supplies) {
			c.Ignored = append(c.Ignored, c.filled(emptyBlock(file, item), methods))
		}
	}
}

func (c *Config) filled(block Installation, methods []*ast.ObjectItem) Installation {
	at := func(item *ast.ObjectItem) diag.Place { return placeOf(block.At.File, item) }
	for _, inner := range methods {
		if keyOf(inner, 0) != devOverrides {
			block.Methods = append(block.Methods, readMethod(inner, at(inner)))
			continue
		}
		block.LateOverrides = block.LateOverrides || len(block.Methods) > 0
		for _, line := range children(inner.Val) {
			address, _ := provider.ParseAddress(keyOf(line, 0), c.product.DefaultHost())
			block.Overrides = append(block.Overrides, Override{Key: keyOf(line, 0), Address: address, Dir: text(line.Val), At: at(line)})
		}
	}
	return block
}

func readMethod(item *ast.ObjectItem, at diag.Place) Method {
	m := Method{Kind: MethodKind(keyOf(item, 0)), At: at}
	patterns := func(node ast.Node) (found []Pattern) {
		if list, ok := node.(*ast.ListType); ok {
			for _, element := range list.List {
				found = append(found, Pattern(text(element)))
			}
		}
		return found
	}
	for _, setting := range children(item.Val) {
		switch keyOf(setting, 0) {
		case "path":
			m.Path = text(setting.Val)
		case "include":
			m.Include = patterns(setting.Val)
		case "exclude":
			m.Exclude = patterns(setting.Val)
		default:
			m.rest = append(m.rest, setting)
		}
	}
	return m
}

// Serving returns a block in which the address comes from the mirror at dir and from no server.
func (in Installation) Serving(a provider.Address, dir string, defaultHost provider.Host) Installation {
	only := Pattern(a.String())
	methods := slices.Clone(in.Methods)
	present := false
	for i, m := range methods {
		if m.Serves(a, defaultHost) && m.Kind != FilesystemMirror {
			methods[i].Exclude = append(slices.Clone(m.Exclude), only)
		}
		present = present || m.Serves(a, defaultHost) && m.Path == dir
	}
	if len(methods) == 0 {
		methods = []Method{{Kind: Direct, Exclude: []Pattern{only}}}
	}
	if !present {
		methods = slices.Insert(methods, 0, Method{Kind: FilesystemMirror, Path: dir, Include: []Pattern{only}})
	}
	in.Methods = methods
	return in
}

// Instruction tells a person how to put this block in place of the one that it was derived from.
// The credentials that a mirror's URL may hold are left out.
func (in Installation) Instruction(mainFile string) string {
	block := urlCredentials.ReplaceAllString(in.String(), "://CREDENTIALS@")
	switch {
	case in.At.File == "":
		return fmt.Sprintf("# Add to %s:\n%s", mainFile, block)
	case in.At.Line == 0:
		return fmt.Sprintf("# Remove provider_installation from %s, and add to %s:\n%s", in.At.File, mainFile, block)
	}
	return fmt.Sprintf("# In %s, replace lines %d-%d with:\n%s", in.At.File, in.At.Line, in.LastLine, block)
}

// String writes the block, with dev_overrides first.
func (in Installation) String() string {
	var b strings.Builder
	b.WriteString("provider_installation {\n")
	if len(in.Overrides) > 0 {
		b.WriteString("  dev_overrides {\n")
		for _, o := range in.Overrides {
			fmt.Fprintf(&b, "    %s = %s\n", quote(o.Key), quote(o.Dir))
		}
		b.WriteString("  }\n")
	}
	for _, m := range in.Methods {
		var lines []string
		if m.Path != "" {
			lines = append(lines, "path    = "+quote(m.Path))
		}
		for _, setting := range m.rest {
			lines = append(lines, printItem(setting))
		}
		lines = append(append(lines, printPatterns("include", m.Include)...), printPatterns("exclude", m.Exclude)...)
		if len(lines) == 0 {
			fmt.Fprintf(&b, "  %s {}\n", m.Kind)
		} else {
			fmt.Fprintf(&b, "  %s {\n    %s\n  }\n", m.Kind, strings.Join(lines, "\n    "))
		}
	}
	return b.String() + "}"
}

func printPatterns(name string, patterns []Pattern) []string {
	if len(patterns) == 0 {
		return nil
	}
	quoted := make([]string, len(patterns))
	for i, p := range patterns {
		quoted[i] = quote(string(p))
	}
	return []string{name + " = [" + strings.Join(quoted, ", ") + "]"}
}
