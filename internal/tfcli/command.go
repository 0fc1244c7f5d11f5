package tfcli

import (
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/platform"
)

// Command is a CLI command line, as far as tfprov needs to understand one.
type Command struct {
	Name  string // with its subcommand, as in "state mv"
	Chdir string
	args  []string
}

// ParseCommand reads the arguments, and those that the environment adds to them.
func ParseCommand(args []string, env platform.Env) Command {
	var c Command
	for _, arg := range args {
		dir, isChdir := strings.CutPrefix(arg, "-chdir=")
		switch {
		case isChdir && c.Name == "":
			c.Chdir = dir
		case strings.HasPrefix(arg, "-"):
		case c.Name == "":
			c.Name = arg
		case c.Name == "state" || c.Name == "providers" || c.Name == "workspace":
			c.Name += " " + arg
		}
	}
	added := env.Get("TF_CLI_ARGS") + " " + env.Get("TF_CLI_ARGS_"+strings.NewReplacer(" ", "_", "-", "_").Replace(c.Name))
	c.args = append(strings.Fields(added), args...)
	return c
}

// Dir is the project's folder when the command is started in launch.
func (c Command) Dir(launch string) string { return platform.Below(launch, c.Chdir) }

// Values finds each use of an option, written as -name, -name=value or -name value.
func (c Command) Values(name string) []string {
	var values []string
	for i, arg := range c.args {
		if key, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "="); key == name && strings.HasPrefix(arg, "-") {
			if !joined && i+1 < len(c.args) {
				value = c.args[i+1]
			}
			values = append(values, value)
		}
	}
	return values
}

// Flag finds the last use of an option.
func (c Command) Flag(name string) (value string, given bool) {
	if values := c.Values(name); len(values) > 0 {
		return values[len(values)-1], true
	}
	return "", false
}

// Variables are the options that set input variables.
func (c Command) Variables() []string {
	var options []string
	for _, name := range []string{"var-file", "var"} {
		for _, value := range c.Values(name) {
			options = append(options, "-"+name+"="+value)
		}
	}
	return options
}

func (c Command) is(names ...string) bool {
	_, help := c.Flag("help")
	_, h := c.Flag("h")
	return slices.Contains(names, c.Name) && !help && !h
}

// Installs reports whether the command selects providers, which must never happen under an override.
func (c Command) Installs() bool { return c.is("init", "get", "providers lock", "providers mirror") }

// WritesState reports whether the command can change the state.
func (c Command) WritesState() bool {
	return c.is("apply", "destroy", "import", "refresh", "taint", "untaint", "state mv", "state move", "state rm", "state remove", "state push", "state replace-provider")
}

// StartsProviders reports whether the command cannot succeed without starting the project's providers.
func (c Command) StartsProviders() bool {
	return c.is("plan", "apply", "destroy", "import", "refresh", "validate", "test", "providers schema")
}
