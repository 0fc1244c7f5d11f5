package main

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for yaml, want := range map[string]string{
		"":                                `<null>`,
		"a: 1\nb: [x, true, 1.5, ~]":      `{"a":1,"b":["x",true,1.5,<null>]}`,
		"\uFEFFday: 2026-01-02\r\n":       `{"day":"2026-01-02"}`,
		"80: http":                        `{"80":"http"}`,
		"a: &base {x: 1}\nb: {<<: *base}": `{"a":{"x":1},"b":{"x":1}}`,
		"a: 1\n---\nb: 2":                 "more than one document",
		"a: 1\na: 2":                      "already defined",
		"a: &loop [*loop]":                "contains itself",
		"a: .nan":                         "line 1: Terraform has no number .nan",
	} {
		value, err := decode(t.Context(), []byte(yaml))
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && value.String() != want {
			t.Errorf("decode(%q) = %v, %v; want %s", yaml, value, err, want)
		}
	}
}
