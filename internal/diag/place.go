package diag

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Unparsable describes a file that Terraform's own parser for it rejects. Such parsers
// blame a stray character when the real cause is how the file was saved.
func Unparsable(at Place, content []byte, reason string) *Problem {
	if !utf8.Valid(content) || at.Line <= 1 && bytes.HasPrefix(content, []byte("\uFEFF")) {
		return Errorf("cannot read %s: its encoding is not plain UTF-8", at.File).Next("save it as UTF-8 without a byte order mark (BOM)")
	}
	return Errorf("cannot read %s: %s", at, reason).Next("correct the file at that line")
}
