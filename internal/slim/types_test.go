package slim

import "testing"

func TestAGlobIsNotCountedAsOneType(t *testing.T) {
	for want, kept := range map[string]Types{
		"0 types":            nil,
		"1 type":             {"resource.a_b", "data.a_b"},
		"1 glob":             {"*"},
		"2 globs":            {"a_?", "data.a_[bc]"},
		"2 types and 1 glob": {"a_b", "resource.a_c", "a_*"},
	} {
		if got := kept.Count(); got != want {
			t.Errorf("%v: got %q, want %q", kept, got, want)
		}
	}
}
