// Package artifact turns what the user asked for into provider binaries, in two steps. Resolve turns an Order into
// Requests, which leave nothing open. Make turns a Request into an Artifact: from the cache, a ready binary or a
// compile. It does not know what the binaries are for.
package artifact

import (
	"net/url"
	"strings"

	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/slim"
	"github.com/tfprov/tfprov/internal/source"
	"github.com/tfprov/tfprov/internal/toolchain"
)

// Request holds everything that decides one binary's bytes. Written as JSON and read back, it gives the same binary.
type Request struct {
	Origin Origin         `json:"origin,omitzero"`
	Recipe build.Recipe   `json:"recipe"`
	Stamp  build.Identity `json:"stamp,omitzero"`
	// Go is the exact toolchain. It is downloaded if this machine has another.
	Go       toolchain.Version `json:"go,omitempty"`
	Settings build.Settings    `json:"go_env,omitempty"`
	Slim     *Slim             `json:"slim,omitempty"` // nil for a whole build
}

// dependsOn says what the binary depends on besides the request, or is "".
func (r Request) dependsOn() string {
	if strings.Contains(string(r.Go), "devel") {
		return "a development version of Go compiles it"
	}
	return r.Recipe.DependsOn(r.Settings)
}

// Target is the platform that the binary is for.
func (r Request) Target() platform.Target { return r.Recipe.Target }

// OriginKind says what an Origin's location is.
type OriginKind string

// The kinds of Origin.
const (
	Repository  OriginKind = "repository" // a commit of the repository at a URL
	LocalCommit OriginKind = "clone"      // a commit of the user's own clone
	Folder      OriginKind = "folder"     // the user's folder as it stands
	Binary      OriginKind = "binary"     // a ready executable
)

// Origin is the code that a binary is made from.
type Origin struct {
	Kind     OriginKind  `json:"kind"`
	Location string      `json:"location"`       // a URL without credentials, or a path
	Root     string      `json:"root,omitempty"` // the top of a Folder's repository
	Ref      source.Ref  `json:"ref,omitzero"`   // what led to the commit
	Commit   source.Hash `json:"commit,omitempty"`
	Dirty    bool        `json:"dirty,omitempty"`
	// MissingSubmodules could not be fetched, so the binary is not the one that the whole commit gives.
	MissingSubmodules []string `json:"missing_submodules,omitempty"`
	// Composed is how Commit is made from commits that servers have. Ref then led to one of its parts.
	Composed *source.Composition `json:"composed,omitempty"`

	credentials *url.Userinfo // those that the URL came with, which are never stored
}

// spec is the SOURCE that leads to the origin's repository.
func (o Origin) spec() source.Spec {
	if o.Kind == Repository {
		return source.Spec{Remote: source.Remote{URL: o.Location, User: o.credentials}, Ref: o.Ref}
	}
	return source.Spec{Dir: o.Location, Ref: o.Ref}
}

// Label tells a build of this origin from others of the same release.
func (o Origin) Label() string {
	switch {
	case o.Composed != nil:
		return composedLabel(*o.Composed, o.Commit)
	case o.Ref.Kind == source.Request:
		return "pr" + o.Ref.Name
	case o.Commit == "":
		return "local"
	case o.Dirty:
		return "g" + o.Commit.Short() + ".dirty"
	}
	return "g" + o.Commit.Short()
}

// Provenance is the origin as receipts and reports give it.
func (o Origin) Provenance() Provenance {
	return Provenance{Source: o.Location + o.Ref.Suffix(), Commit: o.Commit, Dirty: o.Dirty, Parts: partsOf(o.Composed)}
}

// Provenance is where a binary came from.
type Provenance struct {
	Source string      `json:"source"`
	Commit source.Hash `json:"commit"`
	Dirty  bool        `json:"dirty"`
	Parts  *Parts      `json:"parts,omitempty"`
	Slim   bool        `json:"slim,omitempty"`
	Kept   slim.Types  `json:"kept,omitempty"` // the types that a slim build was made for
}

func (p Provenance) String() string { return p.origin() + p.SlimNote() }

// SlimNote is what to add to a slim build's description, or "".
func (p Provenance) SlimNote() string {
	if !p.Slim {
		return ""
	}
	return " (slim, for " + p.Kept.Count() + ")"
}

func (p Provenance) origin() string {
	text := p.Source
	if p.Parts != nil {
		return text + " as " + p.Parts.String()
	}
	if p.Commit != "" {
		text += " at " + p.Commit.Short()
	}
	if p.Dirty {
		text += " with uncommitted changes"
	}
	return text
}
