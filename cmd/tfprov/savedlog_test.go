package main

import (
	"strings"
	"testing"

	"github.com/tfprov/tfprov/internal/doctor"
	"github.com/tfprov/tfprov/internal/testenv"
)

func TestDoctorReadsSavedLogs(t *testing.T) {
	savedAs := map[string]string{
		"as it is": "cat",
		"by CI":    `{ printf '\357\273\277'; awk '{ printf "2026-01-02T03:04:05.678Z \033[1m%s\033[0m\r\n", $0 }'; }`,
	}
	for _, tool := range sinceV013 {
		for setup, want := range map[string]doctor.ID{
			`put "$GOOD"`: "", `put "$L/v1.0.0/$PLATFORM"`: doctor.Misplaced, `put "$L/1.0.0-dev/$PLATFORM"`: doctor.VersionMismatch,
			`put "$L/1.0.0/plan9_arm"`: doctor.PlatformMismatch, `put "$P/example.com/acme/demo/1.0.0/$PLATFORM"`: doctor.AddressMismatch,
		} {
			t.Run(tool.Name()+"/"+string(want), func(t *testing.T) {
				t.Parallel()
				colleague, u := newUser(t, tool), newUser(t, "")
				testenv.Files{"main.tf": config(local, "")}.WriteTo(colleague.project)
				colleague.do(prelude + setup + `; TF_LOG=TRACE $TF init > '` + u.home + `/log' 2>&1 || true; rm -r "$P"`)
				for how, filter := range savedAs {
					u.do(filter + ` < "$HOME/log" > saved.log`)
					r := u.doctor("--trace-file saved.log")
					found := append(troubles(r), doctor.Finding{})
					if found[0].ID != want || len(r.Providers) != 1 || (r.Providers[0].Outcome == doctor.Local) != (want == "") || r.Findings[len(r.Findings)-1].ID != doctor.Incomplete {
						t.Errorf("saved %s: got %+v", how, r)
					}
				}
			})
		}
	}
}

// The CLI wraps its errors, and says in another way in each version what was required.
func TestDoctorReadsErrorsInSavedLogs(t *testing.T) {
	const flat = `printf 'provider "demo" {\n  version = "1.0.0"\n}\n' > main.tf; `
	old := []testenv.Tool{testenv.Terraform011, testenv.Terraform012}
	for name, c := range map[string]struct {
		tools        []testenv.Tool
		setup, flags string
		want         string
	}{
		"rebuilt":        {current, `put "$GOOD"; $TF init; cp "$BINARIES"/release/* "$GOOD"/terraform-provider-demo*`, "", "none lock-mismatch"},
		"no such name":   {sinceV013, `sed 's,` + local + `,acme/unheard-of,' main.tf > new; mv new main.tf`, "", "none not-installed"},
		"already there":  {sinceV013, `put "$GOOD"; $TF init`, "", "local"},
		"missing config": {sinceV013, `put "$GOOD"; export TF_CLI_CONFIG_FILE=/missing`, "", "local cli-config"},
		"flat":           {old, flat + `mkdir -p "$P"; cp "$BUILD" "$P/terraform-provider-demo_v1.0.0"`, "", "local"},
		"flat, missing":  {old, flat + "true", "-get-plugins=false", "none not-installed"},
	} {
		for _, tool := range c.tools {
			t.Run(name+"/"+tool.Name(), func(t *testing.T) {
				t.Parallel()
				colleague, u := newUser(t, tool), newUser(t, "")
				testenv.Files{"main.tf": config(local, "")}.WriteTo(colleague.project)
				colleague.do(prelude + c.setup + `; TF_LOG=TRACE $TF init ` + c.flags + ` 2>&1 | sed 's/^/2026\/01\/02 03:04:05 /' > '` + u.project + `/log'`)
				r := u.doctor("--trace-file log")
				var got []string
				for _, v := range r.Providers {
					got = append(got, string(v.Outcome))
				}
				for _, f := range troubles(r) {
					got = append(got, string(f.ID))
				}
				if strings.Join(got, " ") != c.want {
					t.Errorf("got %v, want %s\n%+v", got, c.want, r)
				}
			})
		}
	}
}
