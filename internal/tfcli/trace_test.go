package tfcli

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// The journeys parse real logs of every CLI. This sample has the forms that they cannot produce here.
const sample = `2026-01-02T03:04:05.000Z [INFO]  OpenTofu version: 1.11.5
2026-01-02T03:04:05.000Z [DEBUG] will search for provider plugins in C:\Users\Zoë B\AppData\Roaming\terraform.d\plugins
2026-01-02T03:04:05.000Z [TRACE] Selected provider installation method cliconfig.ProviderInstallationNetworkMirror("https://me:hunter2@m.example/") with includes [a.example/*/*] and excludes []
{"@level":"debug","@message":"ignoring non-existing provider search directory /a b"}
2026-01-02T03:04:05.000Z [DEBUG] provider: starting plugin: path="/a b/terraform-provider-x" args=["/a b/terraform-provider-x"]
- Finding acme/x versions matching ">= 1.0.0, < 2.0.0"...
on windows_amd64`

func TestLogsAsPeopleSaveThem(t *testing.T) {
	want, _ := ParseTrace(strings.NewReader(sample))
	got := fmt.Sprint(want.CLI, want.CLI.Platform, want.SearchDirs, want.Installation.Methods[0].Include, want.Started, want.Sought)
	if got != `OpenTofu 1.11.5 windows_amd64 [{C:\Users\Zoë B\AppData\Roaming\terraform.d\plugins true} {/a b false}] [a.example/*/*] [/a b/terraform-provider-x] [{registry.opentofu.org/acme/x >= 1.0.0, < 2.0.0}]` ||
		strings.Contains(want.Installation.String(), "hunter2") {
		t.Fatalf("got %s", got)
	}
	powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sample, "\n", "\r\n"))
	for name, log := range map[string]string{
		"PowerShell": powerShell,
		"CI":         "job\tstep\t2026-01-02T03:04:05.1234567Z \x1b[0m" + strings.ReplaceAll(sample, "\n", "\x1b[0m\njob\tstep\t2026-01-02T03:04:05.1234567Z \x1b[1m"),
		"huge line":  strings.Repeat("x", 1<<20) + " will search for provider plugins in /no\n" + sample,
	} {
		if got, err := ParseTrace(strings.NewReader(log)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func FuzzParseTrace(f *testing.F) {
	f.Add(sample)
	f.Add("[TRACE] getproviders.SearchLocalDirectory: found a.example/b/c v1.0.0 for linux_amd64 at /p\n- Installed b/c v1.0.0 (x)\n[DEBUG] found valid plugin: \"c\", \"1.0\", \"/p\"")
	f.Fuzz(func(t *testing.T, log string) {
		plain, err := ParseTrace(strings.NewReader("\n" + log))
		if err != nil {
			t.Fatal(err)
		}
		if windows, _ := ParseTrace(strings.NewReader("\r\n" + strings.ReplaceAll(log, "\n", "\r\n"))); len(log) < 60_000 && !reflect.DeepEqual(plain, windows) {
			t.Errorf("line ends change the result: %+v, %+v", plain, windows)
		}
	})
}

func TestCommands(t *testing.T) {
	for line, want := range map[string]string{
		"-chdir=init apply -var x=init": "apply: writes", "state mv a b": "state mv: writes", "state list": "state list:", "apply -help": "apply:", "providers lock": "providers lock: installs",
	} {
		c := ParseCommand(strings.Fields(line), nil)
		if got := c.Name + ":" + map[bool]string{true: " writes"}[c.WritesState()] + map[bool]string{true: " installs"}[c.Installs()]; got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
	if file, _ := ParseCommand([]string{"plan"}, []string{"TF_CLI_ARGS_plan=-out p"}).Flag("out"); file != "p" {
		t.Errorf("got %q", file)
	}
}
