package source

import "io/fs"

// Hash is a git object name in full.
type Hash string

// Short abbreviates the hash.
func (h Hash) Short() string { return string(h[:min(7, len(h))]) }

// Tree is a source's files.
type Tree struct {
	Spec    Spec
	Root    string // the top of the repository
	Dir     string // the folder that was asked for: Root, or one below it
	InPlace bool   // the folder is the user's own, so it may differ from Commit
	Commit  Hash   // "" for a folder outside git
	// MissingSubmodules are the folders left empty because their submodule could not be fetched. The same commit
	// may have more files next time, so what is built from this tree must not pass for the commit's binary.
	MissingSubmodules []string
	// Stored has the files, by their paths from Root, if they have not been written there. It is usually nil.
	Stored fs.FS
	// Written describes the files that tfprov has written out. It is nil for a user's folder.
	Written Written
	// DiffersOnlyBy is nil for a user's folder, and for a commit with a link, through which one edit changes two files.
	DiffersOnlyBy DiffersOnlyBy
}

// Written describes a plain file by its path on the disk, without reading it. It is zero for any other path.
type Written func(path string) File

// File is what is known of a file's content.
type File struct {
	Blob Hash
	Size int64
}

// Describe is zero if nothing is known.
func (w Written) Describe(path string) File {
	if w == nil {
		return File{}
	}
	return w(path)
}
