package mirror

import (
	"path/filepath"
	"strings"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// FlatDirs are where Terraform 0.11 and 0.12 look, in order. They know providers by file name alone.
func FlatDirs(system platform.System, project, dataDir, cliDir string, target platform.Target) []string {
	return []string{
		project, cliDir, filepath.Join(ProjectDir(project), target.String()),
		system.UserMirror(), filepath.Join(system.UserMirror(), target.String()), filepath.Join(dataDir, "plugins", target.String()),
	}
}

// FlatFile is a provider as those versions see it.
type FlatFile struct {
	Path    string
	Type    string
	Version provider.Version // zero when the name has none
}

// ReadFlatName reads terraform-provider-TYPE_vVERSION_xPROTOCOL.
func ReadFlatName(path string) (FlatFile, bool) {
	name, ok := strings.CutPrefix(strings.TrimSuffix(filepath.Base(path), ".exe"), provider.Prefix)
	name, version, _ := strings.Cut(name, "_v")
	version, _, _ = strings.Cut(version, "_x")
	parsed, _ := provider.ReadVersion(version)
	return FlatFile{Path: path, Type: strings.ToLower(name), Version: parsed}, ok
}

// ScanFlat lists the providers in the folders, in search order.
func ScanFlat(dirs []string) []FlatFile {
	var found []FlatFile
	for _, dir := range dirs {
		for _, path := range platform.Entries(dir, provider.Prefix+"*") {
			if file, ok := ReadFlatName(path); ok && !platform.IsDir(path) {
				found = append(found, file)
			}
		}
	}
	return found
}
