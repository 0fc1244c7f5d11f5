// Command manual writes what is derived from the command tree, and packs release archives.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/tfprov/tfprov/internal/cli"
)

func main() {
	referenceFile := flag.String("reference", "", "write the command reference to this file")
	extrasDir := flag.String("extras", "", "write man pages and completions below this folder")
	packDir := flag.String("pack", "", "archive this folder: as zip if its name says windows, else as tar.gz")
	flag.Parse()
	var err error
	switch {
	case *referenceFile != "":
		err = os.WriteFile(*referenceFile, []byte(reference()), 0o644)
	case *extrasDir != "":
		err = extras(*extrasDir)
	default:
		err = pack(*packDir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// reference is each command's --help, less the global flags, which the first section has.
func reference() string {
	var page strings.Builder
	page.WriteString("# Commands\n\nThis page is `--help`, written out by `make docs`. [Reference](reference.md) has sources, versions, exit codes and JSON.\n")
	var add func(cmd *cobra.Command)
	add = func(cmd *cobra.Command) {
		var help strings.Builder
		cmd.SetOut(&help)
		cmd.HelpFunc()(cmd, nil)
		text, _, _ := strings.Cut(help.String(), "\nGlobal Flags:")
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s```\n", cmd.CommandPath(), text)
		for _, child := range cmd.Commands() {
			if child.IsAvailableCommand() {
				add(child)
			}
		}
	}
	add(cli.Commands())
	return page.String()
}

func extras(dir string) error {
	root, man, completions := cli.Commands(), filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	return errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "tfprov"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "tfprov.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_tfprov")),
		root.GenFishCompletionFile(filepath.Join(completions, "tfprov.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "tfprov.ps1")),
	)
}

func pack(dir string) error {
	asZip, suffix := strings.Contains(filepath.Base(dir), "windows"), ".tar.gz"
	if asZip {
		suffix = ".zip"
	}
	file, err := os.Create(dir + suffix)
	if err != nil {
		return err
	}
	if asZip {
		archive := zip.NewWriter(file)
		return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close())
	}
	compressed := gzip.NewWriter(file)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), compressed.Close(), file.Close())
}
