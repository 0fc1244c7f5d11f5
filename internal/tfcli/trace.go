package tfcli

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfprov/tfprov/internal/cliconfig"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// MaxTrace is the most of a saved log that is read. That of an `init` is well under 1 MiB.
const MaxTrace = 512 * platform.MiB

// Trace is what a log says about providers. Nothing else of the log is kept, since it may hold secrets.
type Trace struct {
	CLI           CLI
	Detailed      bool   // it has TRACE lines
	MissingConfig string // the config file that the environment named in vain
	ConfigErrors  bool
	SearchDirs    []SearchDir // the implied mirrors or, before 0.13, the plugin folders
	PluginDirs    []string    // from init -plugin-dir
	Installation  *cliconfig.Installation
	Found         []Found
	Ignored       []Ignored
	Sought        []Sought
	Selected      []Selected
	Started       []string // provider executables
	Commands      []string // plan, init and so on
	BadChecksum   []provider.Address
}

// SearchDir is a folder that the CLI considered.
type SearchDir struct {
	Path   string
	Exists bool
}

// Found is a package that the CLI saw. That does not make it usable.
type Found struct {
	provider.Package
	Path string
}

// Ignored is a path that the CLI passed over with a warning.
type Ignored struct{ Path, Reason string }

// Sought is a requirement that init tried to meet.
type Sought struct {
	Address    provider.Address
	Constraint string
}

// Selected is a version that init installed or kept.
type Selected struct {
	Address provider.Address
	Version provider.Version
	From    string // a path or a URL, where the log says
}

type traceRule struct {
	hint    string // a cheap test that spares most lines the pattern
	pattern *regexp.Regexp
	apply   func(t *Trace, m []string)
}

func rule(hint, pattern string, apply func(t *Trace, m []string)) traceRule {
	return traceRule{hint, regexp.MustCompile(pattern), apply}
}

// No pattern is anchored at its start: CI systems put timestamps and job names there.
var traceRules = []traceRule{
	rule(" version: ", `\b(Terraform|OpenTofu) version: (\d+\.\d+\.\d+)`, (*Trace).setVersion),
	rule(" v", `(?:^| )(Terraform|OpenTofu) v(\d+\.\d+\.\d+)\S*$`, (*Trace).setVersion),
	rule("_", `(?:(?:^| )on|current platform,|is not available for) ([a-z]+_[a-z0-9]+)\.?$`, func(t *Trace, m []string) { t.CLI.Platform, _ = platform.ParseTarget(m[1]) }),
	rule("[TRACE]", ``, func(t *Trace, _ []string) { t.Detailed = true }),
	rule("CLI command args", `CLI command args: \[\]string\{"(\w+)"`, func(t *Trace, m []string) { t.Commands = addNew(t.Commands, m[1]) }),
	rule("The CLI configuration file", `The CLI configuration file \((.*)\) does not exist`, func(t *Trace, m []string) { t.MissingConfig = m[1] }),
	rule("problems with the CLI configuration", ``, func(t *Trace, _ []string) { t.ConfigErrors = true }),
	rule("will search", `will search for provider plugins in (?:\[(.*)\]|(.+))$`, func(t *Trace, m []string) {
		if m[2] == "" {
			t.PluginDirs = strings.Fields(m[1])
		} else {
			t.SearchDirs = addNew(t.SearchDirs, SearchDir{m[2], true})
		}
	}),
	rule("non-existing", `ignoring non-existing provider search directory (.+)$`, func(t *Trace, m []string) { t.SearchDirs = addNew(t.SearchDirs, SearchDir{m[1], false}) }),
	rule("checking for provider in", `checking for provider in (".*")$`, func(t *Trace, m []string) { t.SearchDirs = addNew(t.SearchDirs, SearchDir{unquote(m[1]), true}) }),
	rule("Explicit provider installation configuration is set", ``, func(t *Trace, _ []string) { t.Installation = &cliconfig.Installation{} }),
	rule("installation method", `ProviderInstallation(\w+?)(?:\((".*")\))?(?:\{.*\})? with includes \[(.*)\] and excludes \[(.*)\]`, (*Trace).addMethod),
	rule("is overridden to", `Provider (\S+) is overridden to load from (.+)$`, (*Trace).addOverride),
	rule("SearchLocalDirectory: found", `found (\S+) v(\S+) for (\S+) at (.+)$`, func(t *Trace, m []string) { t.addFound(m[1], m[2], m[3], m[4]) }),
	rule("found valid plugin", `found valid plugin: "(.*)", "(.*)", (".*")$`, func(t *Trace, m []string) { t.addFound(m[1], m[2], "", unquote(m[3])) }),
	rule("local provider path", `local provider path (".*?") (?:with|contains) (invalid [\w ]+ ".*?")`, func(t *Trace, m []string) { t.Ignored = addNew(t.Ignored, Ignored{unquote(m[1]), m[2]}) }),
	rule("ignoring file", `ignoring file (".*?") as possible package for \S+ (.*)$`, func(t *Trace, m []string) { t.Ignored = addNew(t.Ignored, Ignored{unquote(m[1]), m[2]}) }),
	rule("ignored symlink", `ignored symlink (.+): (only the base directory)`, func(t *Trace, m []string) {
		t.Ignored = addNew(t.Ignored, Ignored{m[1], "a symlink at this level is not followed"})
	}),
	rule("- ", `- (?:Finding (\S+) versions matching "(.*)"|(?:Finding latest|Reusing previous) version of ([\w.:/-]*\w))`, (*Trace).addSought),
	rule("- ", `- (?:Installed|Using previously-installed|Using) (\S+) v(\d\S*)()`, (*Trace).addSelected),
	rule("InstallPackage: installing", `installing (\S+) v(\S+) from (.+)$`, (*Trace).addSelected),
	rule(" package for ", `(?:local|cached|current) package for (\S+/\S+)`, func(t *Trace, m []string) {
		if address, ok := t.address(m[1]); ok {
			t.BadChecksum = addNew(t.BadChecksum, address)
		}
	}),
	rule("starting plugin: path=", `(?:provider|plugin): starting plugin: path=(.+?) args=`, func(t *Trace, m []string) { t.Started = addNew(t.Started, unquote(m[1])) }),
}

var colourCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// ParseTrace reads a log of any size, as the CLI wrote it or as a shell or a CI system saved it.
func ParseTrace(log io.Reader) (Trace, error) {
	t := Trace{CLI: CLI{Product: provider.Terraform}}
	lines := bufio.NewReaderSize(transform.NewReader(log, unicode.BOMOverride(transform.Nop)), 64<<10)
	for continued := false; ; {
		line, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return t, nil
		}
		if err != nil {
			return t, diag.Errorf("cannot read the log: %w", err)
		}
		if !more && !continued { // a line that overflows the buffer is a dump of some payload
			t.read(string(line))
		}
		continued = more
	}
}

func (t *Trace) read(line string) {
	if strings.Contains(line, "\x1b") {
		line = colourCode.ReplaceAllString(line, "")
	}
	if start := strings.Index(line, `{"@`); start >= 0 { // TF_LOG=JSON
		var record struct {
			Level   string `json:"@level"`
			Message string `json:"@message"`
		}
		if json.Unmarshal([]byte(line[start:]), &record) == nil {
			line = "[" + strings.ToUpper(record.Level) + "] " + record.Message
		}
	}
	line = strings.TrimSpace(line)
	for _, r := range traceRules {
		if strings.Contains(line, r.hint) {
			if m := r.pattern.FindStringSubmatch(line); m != nil {
				r.apply(t, m)
			}
		}
	}
}

func addNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}

func unquote(s string) string {
	if text, err := strconv.Unquote(s); err == nil {
		return text
	}
	return strings.Trim(s, `"`)
}

func (t *Trace) address(s string) (provider.Address, bool) {
	address, err := provider.ParseAddress(s, t.CLI.Product.DefaultHost())
	return address, err == nil
}

func (t *Trace) setVersion(m []string) {
	if v, err := version.NewVersion(m[2]); err == nil && t.CLI.Version == nil {
		if t.CLI.Version = v; m[1] == provider.OpenTofu.Title() {
			t.CLI.Product = provider.OpenTofu
		}
	}
}

func (t *Trace) block() *cliconfig.Installation {
	if t.Installation == nil {
		t.Installation = &cliconfig.Installation{}
	}
	return t.Installation
}

func (t *Trace) addMethod(m []string) {
	patterns := func(list string) (found []cliconfig.Pattern) {
		for _, p := range strings.Fields(list) {
			found = append(found, cliconfig.Pattern(p))
		}
		return found
	}
	method := cliconfig.Method{Kind: "network_mirror", Include: patterns(m[3]), Exclude: patterns(m[4])}
	switch m[1] {
	case "Direct":
		method.Kind = cliconfig.Direct
	case "FilesystemMirror":
		method.Kind, method.Path = cliconfig.FilesystemMirror, unquote(m[2])
	}
	t.block().Methods = append(t.block().Methods, method)
}

func (t *Trace) addOverride(m []string) {
	if address, ok := t.address(m[1]); ok {
		t.block().Overrides = addNew(t.block().Overrides, cliconfig.Override{Key: m[1], Address: address, Dir: m[2]})
	}
}

func (t *Trace) addFound(name, number, target, path string) {
	found := Found{Path: path}
	found.Version, _ = provider.ReadVersion(number)
	found.Platform, _ = platform.ParseTarget(target)
	var ok bool
	if found.Address, ok = t.address(name); ok {
		t.Found = append(t.Found, found)
	}
}

func (t *Trace) addSought(m []string) {
	if address, ok := t.address(m[1] + m[3]); ok {
		t.Sought = addNew(t.Sought, Sought{address, m[2]})
	}
}

func (t *Trace) addSelected(m []string) {
	address, ok := t.address(m[1])
	v, err := provider.ReadVersion(m[2])
	if ok && err == nil && !slices.ContainsFunc(t.Selected, func(s Selected) bool { return s.Address == address && s.Version == v }) {
		t.Selected = append(t.Selected, Selected{address, v, m[3]})
	}
}

// Logged makes a CLI that runs with env append its log to file, in enough detail to show which providers it starts.
func Logged(env platform.Env, file string) platform.Env {
	level := "DEBUG"
	if strings.EqualFold(env.Get("TF_LOG"), "TRACE") {
		level = "TRACE"
	}
	return Unlogged(env).With("TF_LOG="+level, "TF_LOG_PATH="+file)
}
