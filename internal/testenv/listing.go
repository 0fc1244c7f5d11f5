package testenv

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Listing describes everything below dir: names, modes, contents and links.
func Listing(dir string) string {
	var all strings.Builder
	Must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(filepath.Join(dir, name))
		target, _ := os.Readlink(filepath.Join(dir, name))
		fmt.Fprintf(&all, "%s %s %.8x %s\n", name, info.Mode(), sha256.Sum256(content), target)
		return nil
	}))
	return all.String()
}
