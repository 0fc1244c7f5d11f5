// Package plugin tells whether a file is a provider that can run. It speaks no RPC, so it cannot tell which provider.
package plugin

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// Format is what a file's header says.
type Format struct {
	Targets []platform.Target // none for a script; several for a universal macOS binary
	Loader  string            // the dynamic loader that an ELF file needs, if any
}

// RunsOn reports whether the file is meant for the target.
func (f Format) RunsOn(target platform.Target) bool {
	for _, t := range f.Targets {
		if t.OS == target.OS && (t.Arch == target.Arch || t.Arch == "") {
			return true
		}
	}
	return len(f.Targets) == 0 && target.OS != platform.Windows
}

// Inspect reads a file's header without running it. The error says what the file is instead of a program.
func Inspect(path string) (Format, error) {
	file, err := os.Open(path)
	if err != nil {
		return Format{}, err
	}
	defer file.Close()
	if program, err := elf.NewFile(file); err == nil {
		return inspectELF(file, program), nil
	}
	if program, err := macho.NewFile(file); err == nil {
		return Format{Targets: []platform.Target{machoTarget(program)}}, nil
	}
	if universal, err := macho.NewFatFile(file); err == nil {
		var format Format
		for _, program := range universal.Arches {
			format.Targets = append(format.Targets, machoTarget(program.File))
		}
		return format, nil
	}
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	if program, err := pe.NewFile(file); err == nil && bytes.HasPrefix(head, []byte("MZ")) {
		arch := map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_ARM64: "arm64", pe.IMAGE_FILE_MACHINE_I386: "386"}
		return Format{Targets: []platform.Target{{OS: platform.Windows, Arch: arch[program.Machine]}}}, nil
	}
	if bytes.HasPrefix(head, []byte("#!")) {
		return Format{}, nil
	}
	return Format{}, fmt.Errorf("it is %s, not a program", describe(head))
}

func inspectELF(file io.ReaderAt, program *elf.File) Format {
	arch := map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_386: "386", elf.EM_ARM: "arm"}
	target := platform.Target{OS: platform.Linux, Arch: arch[program.Machine]}
	if info, err := buildinfo.Read(file); err == nil { // the header alone does not tell the Unixes apart
		for _, setting := range info.Settings {
			switch setting.Key {
			case "GOOS":
				target.OS = platform.OS(setting.Value)
			case "GOARCH":
				target.Arch = setting.Value
			}
		}
	}
	format := Format{Targets: []platform.Target{target}}
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			format.Loader = strings.TrimRight(string(loader), "\x00")
		}
	}
	return format
}

func machoTarget(program *macho.File) platform.Target {
	return platform.Target{OS: platform.Darwin, Arch: map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64"}[program.Cpu]}
}

func describe(head []byte) string {
	kind, _, _ := strings.Cut(http.DetectContentType(head), ";")
	switch {
	case len(head) == 0:
		return "an empty file"
	case kind == "application/zip":
		return "a zip archive"
	case kind == "application/x-gzip":
		return "a gzip archive"
	case kind == "text/html":
		return "an HTML page"
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return "a Git LFS pointer"
	case strings.HasPrefix(kind, "text/"):
		return "a text file"
	}
	return "unknown or truncated data"
}

// Revision is the commit that the go command recorded in a binary, or "".
func Revision(path string) source.Hash {
	if info, err := buildinfo.ReadFile(path); err == nil {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return source.Hash(setting.Value)
			}
		}
	}
	return ""
}
