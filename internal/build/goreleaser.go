package build

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfprov/tfprov/internal/provider"
)

// hints is the little that is taken from a GoReleaser config. A stranger wrote that file, so each value is
// matched against a narrow pattern and no flag, variable or hook is ever passed on.
type hints struct {
	file   string
	main   string
	tags   []string
	stamps []Stamp
	cgo    bool
}

type releaseBuild struct {
	Dir     string `yaml:"dir"`
	Main    string `yaml:"main"`
	Binary  string `yaml:"binary"`
	Env     words  `yaml:"env"`
	Flags   words  `yaml:"flags"`
	Tags    words  `yaml:"tags"`
	LDFlags words  `yaml:"ldflags"`
	GOOS    words  `yaml:"goos"`
}

// words is a YAML list of strings, or one string.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

var (
	placeholder = regexp.MustCompile(`\{\{-?\s*\.(\w+)\s*-?\}\}`)
	linkerX     = regexp.MustCompile(`(?:^|\s)-X[ =]\s*['"]?(\w[\w./-]*\.\w+)=['"]?([\w.+/:@{}-]+)['"]*(?:\s|$)`)
	tagsFlag    = regexp.MustCompile(`(?:^|\s)-tags[= ]['"]?([\w.,]+)`)
	tagName     = regexp.MustCompile(`^\w[\w.]*$`)
)

func readHints(src tree, top string) hints {
	for _, name := range []string{".goreleaser.yml", ".goreleaser.yaml", "goreleaser.yml", "goreleaser.yaml"} {
		var config struct {
			Env    words          `yaml:"env"`
			Builds []releaseBuild `yaml:"builds"`
		}
		if yaml.Unmarshal(src.read(top, name), &config) != nil || len(config.Builds) == 0 {
			continue
		}
		b := slices.MaxFunc(config.Builds, func(a, b releaseBuild) int { return a.fit(src) - b.fit(src) })
		h := hints{file: name, cgo: slices.Contains(b.Env, "CGO_ENABLED=1") || slices.Contains(config.Env, "CGO_ENABLED=1") && !slices.Contains(b.Env, "CGO_ENABLED=0")}
		if h.main = path.Join(top, b.Dir, b.Main); strings.HasSuffix(h.main, ".go") {
			h.main = path.Dir(h.main)
		}
		if !filepath.IsLocal(h.main) {
			h.main = ""
		}
		if m := tagsFlag.FindStringSubmatch(strings.Join(b.Flags, " ")); m != nil {
			b.Tags = append(b.Tags, strings.Split(m[1], ",")...)
		}
		h.tags = slices.DeleteFunc(b.Tags, func(tag string) bool { return !tagName.MatchString(tag) })
		// Doubling the spaces lets each match end on one and the next begin on another.
		flags := strings.ReplaceAll(placeholder.ReplaceAllString(strings.Join(b.LDFlags, " "), "{$1}"), " ", "  ")
		for _, m := range linkerX.FindAllStringSubmatch(flags, -1) {
			h.stamps = append(h.stamps, Stamp{Symbol: m[1], Template: m[2]})
		}
		return h
	}
	return hints{}
}

// fit ranks a config's builds: the provider's before other programs', then the target's before other systems'.
func (b releaseBuild) fit(src tree) int {
	fit := 0
	if b.Binary == "" || strings.Contains(b.Binary+b.Main+b.Dir, provider.Prefix) || strings.Contains(b.Binary, "ProjectName") {
		fit += 2
	}
	if len(b.GOOS) == 0 || slices.Contains(b.GOOS, string(src.target.OS)) {
		fit++
	}
	return fit
}
