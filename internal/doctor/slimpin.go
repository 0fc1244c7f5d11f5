package doctor

import (
	"fmt"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/fix"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/snapshot"
)

// checkSlimPins finds the types that a project has gained since it pinned a slim build.
func checkSlimPins(s *snapshot.Snapshot, verdicts []Verdict) []Finding {
	var findings []Finding
	for _, verdict := range verdicts {
		a := verdict.Address
		pin := s.Pins[a]
		if !verdict.Pinned || len(pin.Missing) == 0 {
			continue
		}
		findings = append(findings, Finding{
			ID: SlimPin, Severity: Error,
			Summary: fmt.Sprintf("the slim pin of %s lacks %s", a, diag.Join(pin.Missing)),
			Detail: lines(project.PinPath(s.Dir, a),
				"It was built for "+pin.Kept.Count()+", and the project now has more."),
			Remedy: pinAgainSlim(s, pin),
			about:  a,
		})
	}
	return findings
}

// pinAgainSlim is left to the user, since it may build commits that nobody has reviewed yet.
func pinAgainSlim(s *snapshot.Snapshot, pin snapshot.Pin) fix.Steps {
	steps := fix.Of(fix.Condition("To add them, from the source as it is now, which may have new commits:"))
	for _, note := range pin.AgainNotes {
		steps = append(steps, fix.Note("First "+note+"."))
	}
	return fix.Of(steps, fix.Tfprov(pin.Again), runInit(s))
}
