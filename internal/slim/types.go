package slim

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
)

// Kind is what a provider serves under a name.
type Kind string

// The kinds.
const (
	Resource   Kind = "resource"
	DataSource Kind = "data"
	Ephemeral  Kind = "ephemeral"
	Action     Kind = "action"
	List       Kind = "list"
	Function   Kind = "function"
	// Mentioned is a type that a project names but can do without, such as the one that a resource has moved from.
	Mentioned Kind = "mentioned"
)

// Named is the type of this kind and name.
func (k Kind) Named(name string) Type { return Type(string(k) + "." + name) }

// Type is "KIND.NAME", or a NAME of any kind. The name may be a glob.
type Type string

var typeSyntax = regexp.MustCompile(`^((resource|data|ephemeral|action|list|function|mentioned)\.)?[\w*?^\[\]-]+$`)

// ParseType reads the value of --keep.
func ParseType(text string) (Type, error) {
	_, malformed := path.Match(text, "")
	if malformed != nil || !typeSyntax.MatchString(text) {
		return "", diag.Usagef("%q is not the name of a type", text).
			Next("give a type such as random_id, without a resource's own name, or a glob such as 'random_*'")
	}
	return Type(text), nil
}

func (t Type) String() string { return string(t) }

// Name is the type without its kind.
func (t Type) Name() string { return string(t[strings.IndexByte(string(t), '.')+1:]) }

// kind is "" if any will do.
func (t Type) kind() Kind {
	return Kind(strings.TrimSuffix(strings.TrimSuffix(string(t), t.Name()), "."))
}

func (t Type) matchesName(name string) bool {
	matches, _ := path.Match(t.Name(), name)
	return matches
}

func (t Type) matches(other Type) bool {
	return t.matchesName(other.Name()) && (t.kind() == "" || t.kind() == other.kind())
}

// Types is a sorted set.
type Types []Type

// With is the union.
func (all Types) With(more ...Type) Types {
	union := slices.Concat(all, more)
	slices.Sort(union)
	needed := map[string]bool{}
	for _, t := range union {
		needed[t.Name()] = needed[t.Name()] || t.kind() != Mentioned
	}
	return slices.DeleteFunc(slices.Compact(union), func(t Type) bool {
		return t.kind() == Mentioned && needed[t.Name()]
	})
}

// Chosen are the types that --keep named. Those of a project come with their kind.
func (all Types) Chosen() Types {
	return slices.DeleteFunc(slices.Clone(all), func(t Type) bool { return t.kind() != "" })
}

// Optional is the same names, none of which a build has to serve.
func (all Types) Optional() Types {
	var optional Types
	for _, name := range all.Names() {
		optional = append(optional, Mentioned.Named(name))
	}
	return optional
}

// Names are those of the types, each once.
func (all Types) Names() []string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.Name()
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Count is such as "2 types and 1 glob". How many types a glob stands for is not known here.
func (all Types) Count() string {
	names := all.Names()
	plain := len(slices.DeleteFunc(slices.Clone(names), isGlob))
	types, globs := diag.Count(plain, "type"), diag.Count(len(names)-plain, "glob")
	switch plain {
	case len(names):
		return types
	case 0:
		return globs
	}
	return types + " and " + globs
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// Lacks lists those of the used types that a build which kept these may not have.
// A build keeps every kind of a name, and every function.
func (all Types) Lacks(used Types) Types {
	return slices.DeleteFunc(slices.Clone(used), func(t Type) bool {
		return !t.needsRegistration() || all.hasName(t.Name())
	})
}

// NotAmong lists the types that match none of those that a binary serves.
func (all Types) NotAmong(served Types) Types {
	return slices.DeleteFunc(slices.Clone(all), func(t Type) bool {
		return t.kind() == Mentioned || slices.ContainsFunc(served, t.matches)
	})
}

func (t Type) needsRegistration() bool { return t.kind() != Function && t.kind() != Mentioned }

func (all Types) hasName(name string) bool {
	return slices.ContainsFunc(all, func(t Type) bool { return t.matchesName(name) })
}

// prefixes are what the provider's type names may start with, before the first underscore.
func (all Types) prefixes(provider string) []string {
	short, _, _ := strings.Cut(provider, "-") // a variant, such as NAME-beta, has the types of NAME
	prefixes := []string{provider, short}
	for _, t := range all {
		prefix, _, found := strings.Cut(t.Name(), "_")
		if found && t.kind() != Function && !isGlob(prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}
