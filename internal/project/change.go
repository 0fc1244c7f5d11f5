package project

import (
	"bytes"
	"os"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
)

// Change is one file's content before and after. Nil means that there is no file.
type Change struct {
	Path          string
	Before, After []byte
}

// IsNone reports whether the change leaves the file as it is.
func (c Change) IsNone() bool {
	return bytes.Equal(c.Before, c.After) && (c.Before == nil) == (c.After == nil)
}

// Apply makes the changes in order, each atomically. It stops at a file that someone has changed meanwhile.
func Apply(changes []Change) error {
	for _, c := range changes {
		if current, _ := os.ReadFile(c.Path); !bytes.Equal(current, c.Before) {
			return diag.Errorf("%s changed while tfprov was working", c.Path).Next("run the command again")
		}
		var err error
		switch {
		case c.IsNone():
		case c.After == nil:
			err = atomicfile.Remove(c.Path)
		default:
			err = atomicfile.Write(c.Path, c.After, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
