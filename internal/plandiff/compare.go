package plandiff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Report is what differs between a base plan and a build's plan.
type Report struct {
	BaseFailed  bool                   `json:"base_failed"`
	BuildFailed bool                   `json:"build_failed"`
	Resources   []Difference           `json:"resources"`
	Outputs     []Difference           `json:"outputs"`
	Diagnostics []DiagnosticDifference `json:"diagnostics"`
}

// Same reports whether nothing differs.
func (r Report) Same() bool {
	return r.BaseFailed == r.BuildFailed && len(r.Resources)+len(r.Outputs)+len(r.Diagnostics) == 0
}

// Difference is how the plans disagree on one resource or output.
type Difference struct {
	Address     string      `json:"address"`
	BaseAction  Action      `json:"base_action"`
	BuildAction Action      `json:"build_action"`
	Attributes  []Attribute `json:"attributes"`
}

// Attribute is one value on which the plans disagree, written as Terraform would write it.
type Attribute struct {
	Path  string `json:"path"` // "" for the whole of an output
	Base  string `json:"base"`
	Build string `json:"build"`
	// Refreshed is set when the values are those read from the real object, not those planned.
	Refreshed   bool `json:"refreshed,omitempty"`
	Sensitive   bool `json:"sensitive,omitempty"`
	MarkChanged bool `json:"sensitivity_changed,omitempty"` // the value is the same, but only one plan hides it
	BaseForces  bool `json:"base_forces_replacement,omitempty"`
	BuildForces bool `json:"build_forces_replacement,omitempty"`
}

// Side is one of the two plans.
type Side string

// The sides.
const (
	Base  Side = "base"
	Build Side = "build"
)

// DiagnosticDifference is an error or a warning that only one plan has.
type DiagnosticDifference struct {
	Diagnostic
	Only Side `json:"only"`
}

// Options narrow a comparison and widen its masking.
type Options struct {
	Resource string   // an address, which covers its instances and a module's contents
	Secrets  []string // values to hide besides those that the plans mark
}

func (o Options) covers(address string) bool {
	rest, ok := strings.CutPrefix(address, o.Resource)
	return o.Resource == "" || ok && (rest == "" || strings.ContainsAny(rest[:1], ".[ "))
}

// Mentions reports whether the plan has anything at the address that the options narrow to.
func (p Plan) Mentions(o Options) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.changes)), o.covers) ||
		slices.ContainsFunc(p.diagnostics, func(d Diagnostic) bool { return o.covers(d.Address) })
}

// Compare takes time in proportion to the plans' size.
func Compare(base, build Plan, options Options) Report {
	hide := newMasker(slices.Concat(options.Secrets, base.secrets, build.secrets))
	report := Report{BaseFailed: base.Failed, BuildFailed: build.Failed, Resources: []Difference{}, Outputs: []Difference{}}
	report.Diagnostics = append(onlyIn(Base, base, build, options, hide), onlyIn(Build, build, base, options, hide)...)

	addresses := slices.AppendSeq(slices.Collect(maps.Keys(base.changes)), maps.Keys(build.changes))
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		if !options.covers(address) {
			continue
		}
		a, b := base.at(address), build.at(address)
		d := Difference{Address: address, BaseAction: a.action, BuildAction: b.action, Attributes: []Attribute{}}
		if base.Failed || build.Failed {
			// Against no plan at all, what is worth showing is what the other would change.
			if !a.acts() && !b.acts() {
				continue
			}
		} else if d.Attributes = compareChanges(a, b, hide); len(d.Attributes) == 0 && a.action == b.action {
			continue
		}
		if name, isOutput := strings.CutPrefix(address, outputPrefix); isOutput {
			d.Address = name
			report.Outputs = append(report.Outputs, d)
		} else {
			report.Resources = append(report.Resources, d)
		}
	}
	return report
}

func (p Plan) at(address string) change {
	if p.Failed {
		return change{action: Failed}
	}
	c := p.changes[address]
	c.action = cmp.Or(c.action, Absent)
	return c
}

func (c change) acts() bool {
	return !slices.Contains([]Action{NoChange, Read, Absent, Failed}, c.action)
}

func onlyIn(side Side, plan, other Plan, options Options, hide masker) []DiagnosticDifference {
	seen := map[Diagnostic]bool{}
	for _, d := range other.diagnostics {
		seen[d] = true
	}
	found := []DiagnosticDifference{}
	for _, d := range plan.diagnostics {
		if !seen[d] && (options.covers(d.Address) || d.Severity == "error" && plan.Failed != other.Failed) {
			seen[d] = true
			found = append(found, DiagnosticDifference{hide.diagnostic(d), side})
		}
	}
	slices.SortFunc(found, func(a, b DiagnosticDifference) int { // the CLI reports them as they happen, in parallel
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Summary, b.Summary), cmp.Compare(a.Detail, b.Detail))
	})
	return found
}

// comparison walks one address. Each step carries four values: the two being compared, then the other two.
type comparison struct {
	hide        masker
	base, build change
	refreshed   bool
	found       []Attribute
}

func compareChanges(base, build change, hide masker) []Attribute {
	c := comparison{hide: hide, base: base, build: build, found: []Attribute{}}
	c.walk("", []value{base.after, build.after, base.before, build.before})
	planned := map[[3]string]bool{}
	for _, a := range c.found {
		planned[[3]string{a.Path, a.Base, a.Build}] = true
	}
	c.refreshed = true
	c.walk("", []value{base.before, build.before, base.after, build.after})
	// What is read is usually planned too, and once is enough.
	return slices.DeleteFunc(c.found, func(a Attribute) bool { return a.Refreshed && planned[[3]string{a.Path, a.Base, a.Build}] })
}

func (c *comparison) walk(path string, values []value) {
	a, b := values[0], values[1]
	forces := func(ch change, within bool) bool {
		return !c.refreshed && slices.ContainsFunc(ch.forcing, func(forcing string) bool {
			return forcing == path || within && Options{Resource: forcing}.covers(path) || within && Options{Resource: path}.covers(forcing)
		})
	}
	sensitive := anySensitive(values)
	// At the top, a resource that only one plan has is still listed attribute by attribute.
	alike := a.kind == b.kind || path == "" && min(a.kind, b.kind) <= null
	// Adding or dropping a null changes a list, though no element would show it.
	alike = alike && (a.kind != list || len(a.children) == len(b.children) || !a.endsInNull() && !b.endsInNull())
	opens := alike && (a.isContainer() || b.isContainer()) && !sensitive
	if opens && forces(c.base, false) == forces(c.build, false) {
		for _, step := range sortedSteps(a, b) {
			c.walk(path+step, descend(values, step))
		}
		return
	}
	same := a.equal(b)
	markChanged := same && a.sensitive != b.sensitive && a.kind > unknown
	if same && !markChanged && forces(c.base, false) == forces(c.build, false) {
		return
	}
	hidden := c.base.unmarked || c.build.unmarked
	found := Attribute{
		Path: c.hide.scrub(strings.TrimPrefix(path, ".")), Base: c.hide.show(a, values, hidden), Build: c.hide.show(b, values, hidden),
		Refreshed: c.refreshed, MarkChanged: markChanged, BaseForces: forces(c.base, true), BuildForces: forces(c.build, true),
	}
	switch {
	case found.Base != found.Build || same:
	case a.kind == absent:
		found.Base = AbsentText
	case b.kind == absent:
		found.Build = AbsentText
	}
	found.Sensitive = strings.Contains(found.Base+found.Build, SensitiveText)
	c.found = append(c.found, found)
}
