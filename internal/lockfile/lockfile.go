// Package lockfile reads .terraform.lock.hcl and changes single entries of it, leaving every other byte alone.
// It works on bytes: writing them is the caller's business.
package lockfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/provider"
)

// Name is the lock file's name in a project.
const Name = ".terraform.lock.hcl"

// Entry is one provider block.
type Entry struct {
	Address provider.Address
	Version provider.Version
	Hashes  []provider.Hash
	At      diag.Place
	block   *hclsyntax.Block
}

// FromRegistry reports whether a registry supplied the entry's hashes.
func (e Entry) FromRegistry() bool { return slices.ContainsFunc(e.Hashes, provider.Hash.FromRegistry) }

// File is a parsed lock file. Its methods return changed copies.
type File struct {
	Path    string
	Content []byte // nil if there is no file
	Entries []Entry
}

// Read loads a project's lock file, which need not exist.
func Read(project string) (File, error) {
	path := filepath.Join(project, Name)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return File{Path: path}, diag.Errorf("cannot read the lock file: %w", err).Next("make it a readable file")
	}
	return Parse(path, content)
}

// Parse reads a lock file's content.
func Parse(path string, content []byte) (File, error) {
	f := File{Path: path, Content: content}
	parsed, diags := hclsyntax.ParseConfig(content, path, hcl.InitialPos)
	if diags.HasErrors() {
		at, reason := diag.Place{File: path, Line: diags[0].Subject.Start.Line}, diags[0].Summary
		if bytes.Contains(content, []byte("<<<<<<<")) {
			reason = "it holds an unresolved merge conflict"
		}
		return f, diag.Unparsable(at, content, reason)
	}
	for _, block := range parsed.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "provider" || len(block.Labels) != 1 {
			continue
		}
		var body struct {
			Version string          `hcl:"version"`
			Hashes  []provider.Hash `hcl:"hashes,optional"`
			Rest    hcl.Body        `hcl:",remain"`
		}
		entry := Entry{At: diag.Place{File: path, Line: block.TypeRange.Start.Line}, block: block}
		if diags := gohcl.DecodeBody(block.Body, nil, &body); diags.HasErrors() {
			return f, diag.Unparsable(entry.At, content, diags[0].Detail)
		}
		if err := errors.Join(entry.Address.UnmarshalText([]byte(block.Labels[0])), entry.Version.UnmarshalText([]byte(body.Version))); err != nil {
			return f, diag.Unparsable(entry.At, content, err.Error())
		}
		entry.Hashes = body.Hashes
		f.Entries = append(f.Entries, entry)
	}
	return f, nil
}

// Entry finds a provider's entry.
func (f File) Entry(a provider.Address) (Entry, bool) {
	if i := slices.IndexFunc(f.Entries, func(e Entry) bool { return e.Address == a }); i >= 0 {
		return f.Entries[i], true
	}
	return Entry{}, false
}

// Block is the text of a provider's entry, or "".
func (f File) Block(a provider.Address) string {
	if entry, ok := f.Entry(a); ok {
		return string(entry.block.Range().SliceBytes(f.Content))
	}
	return ""
}

// Set makes the file select a version with exactly these hashes. An existing entry keeps the rest of its text.
// Its constraints line is only a note, which follows the version if it names it exactly.
func (f File) Set(a provider.Address, v provider.Version, hashes []provider.Hash) (File, error) {
	hashes = slices.Compact(slices.Sorted(slices.Values(hashes)))
	list := "[\n"
	for _, hash := range hashes {
		list += fmt.Sprintf("    %q,\n", hash)
	}
	list += "  ]"
	entry, ok := f.Entry(a)
	if ok && entry.Version == v && slices.Equal(entry.Hashes, hashes) {
		return f, nil
	}
	if !ok || entry.block.Body.Attributes["hashes"] == nil {
		return f.Put(a, fmt.Sprintf("provider %q {\n  version = %q\n  hashes = %s\n}", a, v, list))
	}
	block := entry.block.Range()
	old := entry.block.Body.Attributes["hashes"].Expr.Range()
	renumber := strings.NewReplacer(fmt.Sprintf("%q", entry.Version), fmt.Sprintf("%q", v)).Replace
	return f.splice(block.Start.Byte, block.End.Byte,
		renumber(string(f.Content[block.Start.Byte:old.Start.Byte]))+f.lineEnds(list)+renumber(string(f.Content[old.End.Byte:block.End.Byte])))
}

const header = "# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future updates.\n"

// Put sets the whole text of a provider's entry. A new entry goes where Terraform would sort it.
// Empty text removes the entry, and the blank line that came with it.
func (f File) Put(a provider.Address, block string) (File, error) {
	block, gap := f.lineEnds(block), f.lineEnds("\n\n")
	if entry, ok := f.Entry(a); ok {
		start, end := entry.block.Range().Start.Byte, entry.block.Range().End.Byte
		switch {
		case block != "":
		case bytes.HasSuffix(f.Content[:start], []byte(gap)):
			start -= len(gap)
		case bytes.HasPrefix(f.Content[end:], []byte(gap)):
			end += len(gap)
		}
		return f.splice(start, end, block)
	}
	if block == "" {
		return f, nil
	}
	if f.Content == nil {
		f.Content = []byte(header)
	}
	// After the previous entry's last line, so that comments stay with the entries that they precede.
	at := len(f.Content)
	if len(f.Entries) > 0 {
		first := f.Entries[0].block.Range().Start.Byte
		if a.Compare(f.Entries[0].Address) < 0 {
			return f.splice(first, first, block+gap)
		}
		for _, entry := range f.Entries {
			if entry.Address.Compare(a) < 0 {
				at = entry.block.Range().End.Byte
			}
		}
		at += bytes.IndexAny(append(slices.Clip(f.Content[at:]), '\n'), "\r\n")
	} else {
		at = len(bytes.TrimRight(f.Content, "\r\n"))
	}
	return f.splice(at, at, gap+block)
}

func (f File) splice(start, end int, text string) (File, error) {
	return Parse(f.Path, []byte(string(f.Content[:start])+text+string(f.Content[end:])))
}

// lineEnds adapts text to the file, which git may have converted since the text was taken from it.
func (f File) lineEnds(text string) string {
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	switch bytes.Count(f.Content, []byte("\r\n")) {
	case 0:
		return plain
	case bytes.Count(f.Content, []byte("\n")):
		return strings.ReplaceAll(plain, "\n", "\r\n")
	}
	return text // mixed line ends show that git has not
}
