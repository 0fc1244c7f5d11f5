// Package plandiff compares two plans of one project. What it returns is safe to show: no sensitive value is in it.
// It does not make plans, and it does not lay out text.
package plandiff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	tfjson "github.com/hashicorp/terraform-json"
)

// Action is what a plan does with a resource or an output.
type Action string

// Besides Terraform's own actions, joined with "-" for a replacement, there are these.
const (
	NoChange Action = "no-op"
	Read     Action = "read"
	Absent   Action = "absent" // the plan does not mention it
	Failed   Action = "failed" // there is no plan
)

// Diagnostic is an error or a warning.
type Diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail,omitempty"`
	Address  string `json:"address,omitempty"`
}

// change is what a plan says of one address.
type change struct {
	action        Action
	before, after value
	forcing       []string // the paths that force replacement
	unmarked      bool     // from a CLI that does not say what is sensitive here
}

// Plan is one run of `plan`, whether or not it succeeded.
type Plan struct {
	Failed      bool
	diagnostics []Diagnostic
	changes     map[string]change // outputs are under output.NAME
	secrets     []string
}

// Errors are the plan's errors, with the given secrets and the plan's own masked.
func (p Plan) Errors(secrets []string) []Diagnostic {
	hide := newMasker(append(slices.Clip(secrets), p.secrets...))
	var found []Diagnostic
	for _, d := range p.diagnostics {
		if d.Severity == "error" {
			found = append(found, hide.diagnostic(d))
		}
	}
	return found
}

var textDiagnostic = regexp.MustCompile(`(?m)^(?:│ )?(Error|Warning): (.+)$`)

// ReadRun reads what `plan` printed: a JSON stream, or text from CLIs and failures that predate the stream.
// Text gives only summaries, since its details quote the configuration.
func ReadRun(stdout, stderr []byte, failed bool) Plan {
	p := Plan{Failed: failed, changes: map[string]change{}}
	for line := range bytes.Lines(slices.Concat(stdout, []byte("\n"), stderr)) {
		var event struct{ Diagnostic Diagnostic }
		if m := textDiagnostic.FindSubmatch(line); m != nil {
			event.Diagnostic = Diagnostic{Severity: strings.ToLower(string(m[1])), Summary: string(bytes.TrimSpace(m[2]))}
		} else if !bytes.Contains(line, []byte(`"diagnostic"`)) || json.Unmarshal(line, &event) != nil {
			continue
		}
		// tfprov's own doing, and present on one side only.
		if d := event.Diagnostic; d.Summary != "" && d.Summary != "Provider development overrides are in effect" {
			p.diagnostics = append(p.diagnostics, d)
		}
	}
	return p
}

// ReadChanges adds the output of `show -json`.
func (p *Plan) ReadChanges(document []byte) error {
	var plan tfjson.Plan
	plan.UseJSONNumber(true)
	if err := plan.UnmarshalJSON(document); err != nil {
		return fmt.Errorf("the CLI's plan is not in a JSON format that tfprov knows (format %q)", plan.FormatVersion)
	}
	// Terraform 0.14 and 0.15 do not mark everything that is sensitive, so there nothing is shown.
	// Before 1.5 the same goes for what a data source has read.
	made, err := version.NewVersion(plan.TerraformVersion)
	readsUnmarked := err != nil || made.LessThan(version.Must(version.NewVersion("1.5.0")))
	add := func(address string, action Action, c *tfjson.Change) {
		entry := change{action: action, before: newValue(c.Before, nil, c.BeforeSensitive), after: newValue(c.After, c.AfterUnknown, c.AfterSensitive)}
		for _, steps := range c.ReplacePaths {
			entry.forcing = append(entry.forcing, pathOf(steps))
		}
		p.secrets = entry.after.secrets(entry.before.secrets(p.secrets))
		entry.unmarked = plan.FormatVersion == "0.1" || action == Read && readsUnmarked
		p.changes[address] = entry
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		eachDataSource(plan.PriorState.Values.RootModule, func(r *tfjson.StateResource) {
			read := tfjson.Change{After: r.AttributeValues}
			_ = json.Unmarshal(r.SensitiveValues, &read.AfterSensitive) // absent from old formats
			add(r.Address, Read, &read)
		})
	}
	for _, r := range plan.ResourceChanges {
		address := r.Address
		if r.DeposedKey != "" {
			address += " (deposed object " + r.DeposedKey + ")"
		}
		if r.Change != nil {
			add(address, actionOf(r.Change.Actions), r.Change)
		}
	}
	for name, c := range plan.OutputChanges {
		add(outputPrefix+name, actionOf(c.Actions), c)
	}
	if plan.Config != nil && plan.Config.RootModule != nil {
		for name, declared := range plan.Config.RootModule.Variables {
			if given := plan.Variables[name]; given != nil && declared.Sensitive {
				p.secrets = newValue(given.Value, nil, true).secrets(p.secrets)
			}
		}
	}
	return nil
}

const outputPrefix = "output."

func actionOf(actions tfjson.Actions) Action {
	names := make([]string, len(actions))
	for i, action := range actions {
		names[i] = string(action)
	}
	return Action(strings.Join(names, "-"))
}

// eachDataSource visits what was read during the plan, which appears in the prior state and not among the changes.
func eachDataSource(module *tfjson.StateModule, visit func(*tfjson.StateResource)) {
	if module == nil {
		return
	}
	for _, r := range module.Resources {
		if r.Mode == tfjson.DataResourceMode {
			visit(r)
		}
	}
	for _, child := range module.ChildModules {
		eachDataSource(child, visit)
	}
}
