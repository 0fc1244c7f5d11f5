package plandiff

import (
	"slices"
	"strconv"
	"strings"
)

// What stands in for values that cannot be shown.
const (
	SensitiveText = "(sensitive value)"
	UnknownText   = "(known after apply)"
	AbsentText    = "(absent)"
	nullText      = "null"
)

// A shorter secret would match inside ordinary words, so it is hidden only where it is a whole value.
const shortestEmbedded = 4

// masker hides known secrets where Terraform's marks do not reach: in messages, and in attributes that a provider copied them to.
type masker struct {
	whole    map[string]bool
	embedded *strings.Replacer
}

func newMasker(secrets []string) masker {
	m := masker{whole: map[string]bool{}}
	var forms []string
	for _, secret := range secrets {
		if secret != "" && !m.whole[secret] && len(secret) >= shortestEmbedded {
			quoted := strconv.Quote(secret)
			forms = append(forms, secret, quoted[1:len(quoted)-1])
		}
		m.whole[secret] = secret != ""
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) }) // one secret may start another
	pairs := make([]string, 0, 2*len(forms))
	for _, form := range forms {
		pairs = append(pairs, form, SensitiveText)
	}
	m.embedded = strings.NewReplacer(pairs...)
	return m
}

func (m masker) scrub(s string) string { return m.embedded.Replace(s) }

func (m masker) diagnostic(d Diagnostic) Diagnostic {
	d.Summary, d.Detail = m.scrub(d.Summary), m.scrub(d.Detail)
	return d
}

// show writes a value as Terraform would on one line. It hides what is marked in any of its
// counterparts: the values at the same path before and after, in both plans.
func (m masker) show(v value, counterparts []value, hidden bool) string {
	hidden = hidden || anySensitive(counterparts)
	switch {
	case v.kind == unknown:
		return UnknownText
	case v.kind <= null:
		return nullText
	case hidden, v.kind == text && m.whole[v.literal], m.scrub(v.literal) != v.literal:
		return SensitiveText
	case v.kind == scalar:
		return v.literal
	case v.kind == text:
		return strconv.Quote(v.literal)
	}
	var parts []string
	for _, step := range sortedSteps(v) {
		child := v.children[step]
		shown := m.show(child, descend(counterparts, step), false)
		if v.kind == list && child.kind != absent {
			parts = append(parts, shown)
		} else if child.kind > null {
			parts = append(parts, m.scrub(strings.Trim(step, ".[]"))+" = "+shown)
		}
	}
	if v.kind == list {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func anySensitive(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return v.sensitive })
}

func descend(values []value, step string) []value {
	children := make([]value, len(values))
	for i, v := range values {
		children[i] = v.children[step]
	}
	return children
}
