package slim

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// outlineFormat goes up whenever the same file would get another outline, or that is stored in another way.
const outlineFormat = 2

// rememberedFile is an outline, with all that it was made from.
type rememberedFile struct {
	Version  string
	Imported []dependency // one for each of the outline's imports
	Outline  outline
}

func newRememberedFile(version string, o outline, dependencies map[string]dependency) rememberedFile {
	file := rememberedFile{Version: version, Outline: o}
	for _, line := range o.Imports {
		file.Imported = append(file.Imported, dependencies[line.Path])
	}
	return file
}

// holdsFor reports whether parsing the file again would give the same outline.
func (f rememberedFile) holdsFor(dependencies map[string]dependency) bool {
	return slices.EqualFunc(f.Outline.Imports, f.Imported, func(line importLine, then dependency) bool {
		return dependencies[line.Path] == then
	})
}

// memory is the file that has the latest outlines of one package. It is "" if none are kept.
type memory string

func memoryOf(folder, packagePath string) memory {
	if folder == "" {
		return ""
	}
	key := sha256.Sum256(fmt.Appendln(nil, outlineFormat, Rules, packagePath))
	return memory(filepath.Join(folder, fmt.Sprintf("%x", key[:16])))
}

// recall gives the files by their versions.
func (m memory) recall() map[string]rememberedFile {
	data, _ := os.ReadFile(string(m)) // then everything is parsed
	byVersion := map[string]rememberedFile{}
	for _, file := range unpack(data) {
		byVersion[file.Version] = file
	}
	return byVersion
}

// keep may fail or be cut short: recall then finds nothing, and the package is parsed again.
func (m memory) keep(files []rememberedFile) {
	if m != "" {
		_ = os.WriteFile(string(m), pack(files), 0o644)
	}
}
