// Package slim works out which of a provider's code a set of types needs, and gives the rest as an overlay for
// `go build` to leave out. It knows Go and Terraform's plugin libraries, and no provider. It runs nothing.
//
// Each file is first reduced to an outline: its declarations, the rows in them that might be cut, and what each
// mentions. The outlines are linked into a graph, in which some rows prove to register a type or to set up a client.
// Whatever main does not reach without those rows, and no wanted row reaches, is cut.
package slim

import (
	"context"
	"slices"

	"github.com/tfprov/tfprov/internal/source"
)

// Rules numbers the way that code is cut. It goes up with any change that can give the same request other bytes.
const Rules = 1

// Package is one of the packages of a whole build.
type Package struct {
	Path    string
	Name    string
	Dir     string
	GoFiles []string
	Imports []string
	Place   Place
	// Opaque is set if more than its Go files refers to its declarations, as C and assembly do.
	Opaque bool
}

// Place is where a package comes from.
type Place int

// The places.
const (
	Downloaded Place = iota // the module cache, for which go accepts no overlay
	Standard
	Vendored
	Own
)

// Program is a provider's source.
type Program struct {
	Provider string    // its name, such as "random"
	Packages []Package // each after those that it imports, so main is the last
	// Outlines is a folder that remembers what was read from each package, or "".
	Outlines string
	// Written tells which files are still as they were outlined. Any that it does not know are read and hashed.
	Written source.Written
}

// Plan is what a slim build compiles.
type Plan struct {
	// Packages has the import path of each package that stays.
	Packages map[string]bool
	// Files are the Go files that were read, by path, in the packages that stay.
	Files map[string]File
	// Stays explains the registrations, clients and packages that could have been cut.
	Stays []Stay
	// Unplaced are the wanted types whose registration was not found. No service is cut then, lest it have them.
	Unplaced Types
}

// File is what is left of a Go file.
type File struct {
	Content []byte // nil if nothing is; every line keeps its number
	Changed bool
	// Meaning condenses the code that is left, regardless of its comments and of the lines that it is on.
	Meaning string
}

// Stay is one thing that is kept, and the reason.
type Stay struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

// Analyse plans a build that serves the wanted types. It may serve more.
func Analyse(ctx context.Context, program Program, wanted Types) (Plan, error) {
	packages, err := readPackages(ctx, program)
	if err != nil {
		return Plan{}, err
	}
	g := link(packages)
	g.findClients()
	unplaced := g.findRegistrations(wanted, wanted.prefixes(program.Provider))
	stays := g.reach()
	plan, err := g.cut(program)
	plan.Stays, plan.Unplaced = slices.Clip(stays), unplaced
	return plan, err
}
