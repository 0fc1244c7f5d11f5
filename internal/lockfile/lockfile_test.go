package lockfile

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfprov/tfprov/internal/provider"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestSetKeepsOtherBytesAndPutRestores(t *testing.T) {
	version, _ := provider.ParseVersion("2.0.0+pr1")
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
		text := pick("", "\uFEFF") + pick("", header+"\n")
		for _, name := range []string{"b", "d", "f"} {
			text += pick("", pick("", "# KEEP\n")+fmt.Sprintf("provider \"h.example/n/%s\" {\n  version     = \"1.0.0\" # KEEP\n%s  hashes = [\n    \"zh:1\",\n  ]\n}", name, pick("", "  constraints = \"~> 1.0\" # KEEP\n"))+pick("\n", "\n\n", " # KEEP\n"))
		}
		if rapid.Bool().Draw(t, "no final newline") {
			text = strings.TrimRight(text, "\n")
		}
		text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
		text = strings.Replace(text, "\"zh:1\",\n  ]\n", pick("\"zh:1\",\n  ]\n", "\"zh:1\",\n  ]\r\n"), 1) // mixed line ends
		before, err := Parse(Name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		address := provider.Address{Host: "h.example", Namespace: "n", Type: pick("a", "b", "c", "d", "f", "g")}
		after, err := before.Set(address, version, []provider.Hash{"h1:y", "h1:x"})
		entry, _ := after.Entry(address)
		if err != nil || entry.Version != version || !slices.Equal(entry.Hashes, []provider.Hash{"h1:x", "h1:y"}) || strings.Count(string(after.Content), "KEEP") != strings.Count(text, "KEEP") ||
			!slices.IsSortedFunc(after.Entries, func(a, b Entry) int { return a.Address.Compare(b.Address) }) {
			t.Fatalf("%v: %q", err, after.Content)
		}
		if restored, err := after.Put(address, before.Block(address)); err != nil || string(restored.Content) != text {
			t.Fatalf("%q came back as %q (%v)", text, restored.Content, err)
		}
	})
}

func TestUnreadable(t *testing.T) {
	for content, want := range map[string]string{
		"\n<<<<<<< HEAD\n":              ":2: it holds an unresolved merge conflict",
		"\xff\xfe#\x00\n\x00p\x00":      "not plain UTF-8",
		"provider \"a.example/b/c\" {}": `"version" is required`,
	} {
		if _, err := Parse(Name, []byte(content)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}
