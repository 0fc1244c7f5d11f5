// Package cliconfig reads a user's CLI configuration as Terraform and OpenTofu do, and derives a private one from it.
// It never changes the user's files, and none of its messages quotes them: they hold tokens.
package cliconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// Config is the main file and the fragments, merged.
type Config struct {
	Main     string   // whether or not it exists
	Variable string   // the environment variable that chose Main, if one did
	Files    []string // those that were read
	Unread   []string // those that exist, but that this CLI passes over
	Problems []error  // for files that the CLI cannot use either
	// Installations should have at most one element. The CLI complains of more, and uses the first.
	Installations []Installation
	// Ignored are installation settings outside such a block, or in a misspelt one. The CLI passes over them in silence.
	Ignored     []Installation
	PluginCache string

	product  provider.Product
	env      platform.Env
	settings []*ast.ObjectItem
}

// Load reads what the product would read on this system.
func Load(system platform.System, product provider.Product) Config {
	c := Config{product: product, env: system.Env}
	usual, fragments := locate(system, product)
	c.Main = usual[max(0, slices.IndexFunc(usual, platform.Exists))]
	for _, variable := range []string{"TERRAFORM_CONFIG", "TF_CLI_CONFIG_FILE"} {
		if file := system.Env.Get(variable); file != "" {
			c.Main, c.Variable = file, variable
		}
	}
	read := []string{c.Main}
	if c.Variable == "" {
		read = append(read, fragments...)
	}
	for _, file := range read {
		c.read(file)
	}
	others, _ := locate(system, provider.OpenTofu)
	for _, file := range append(others, fragments...) {
		if !slices.Contains(read, file) && platform.Exists(file) {
			c.Unread = append(c.Unread, file)
		}
	}
	c.PluginCache = cmp.Or(system.Env.Get("TF_PLUGIN_CACHE_DIR"), c.PluginCache)
	return c
}

// locate gives the names that the main file may have, in order of preference, and the fragments.
func locate(system platform.System, product provider.Product) (main, fragments []string) {
	name := func(p provider.Product) string {
		if system.OS == platform.Windows {
			return filepath.Join(system.ConfigHome(), string(p)+".rc")
		}
		return filepath.Join(system.ConfigHome(), "."+string(p)+"rc")
	}
	main, dir := []string{name(product)}, system.TerraformDir()
	if product == provider.OpenTofu {
		main = append(main, name(provider.Terraform))
		if xdg := system.Env.Get("XDG_CONFIG_HOME"); xdg != "" && system.OS != platform.Windows {
			main = append(main, filepath.Join(xdg, "opentofu", "tofurc"))
			if !platform.Exists(dir) {
				dir = filepath.Join(xdg, "opentofu")
			}
		}
	}
	fragments = append(platform.Entries(dir, "*.tfrc"), platform.Entries(dir, "*.tfrc.json")...)
	slices.Sort(fragments)
	return main, fragments
}

func (c *Config) read(file string) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err != nil {
		c.Problems = append(c.Problems, diag.Errorf("cannot read the CLI config: %w", err).Next("make it a readable file"))
		return
	}
	parsed, err := hcl.ParseBytes(data)
	if err != nil {
		at := diag.Place{File: file}
		if located, ok := errors.AsType[*parser.PosError](err); ok {
			at.Line = located.Pos.Line
		}
		c.Problems = append(c.Problems, diag.Unparsable(at, data, "the syntax is wrong (a backslash in a path must be doubled)"))
		return
	}
	c.Files = append(c.Files, file)
	for _, item := range children(parsed.Node) {
		switch keyOf(item, 0) {
		case "provider_installation":
			c.addInstallation(file, item)
			continue
		case "plugin_cache_dir":
			c.PluginCache = cmp.Or(c.PluginCache, os.Expand(text(item.Val), c.env.Get))
		default:
			c.addIgnored(file, item)
		}
		c.settings = append(c.settings, item)
	}
}

// Installation is the provider_installation block in effect, or nil.
func (c Config) Installation() *Installation {
	if len(c.Installations) == 0 {
		return nil
	}
	return &c.Installations[0]
}

// KnowsHost reports whether the user has credentials or service addresses for a host, which shows that it is real.
func (c Config) KnowsHost(host provider.Host) bool {
	variable := "TF_TOKEN_" + strings.NewReplacer(".", "_", "-", "__").Replace(string(host))
	return c.env.Get(variable) != "" || slices.ContainsFunc(c.settings, func(item *ast.ObjectItem) bool {
		return (keyOf(item, 0) == "credentials" || keyOf(item, 0) == "host") && strings.EqualFold(keyOf(item, 1), string(host))
	})
}

// children lists the items of a file or a block.
func children(node ast.Node) []*ast.ObjectItem {
	switch n := node.(type) {
	case *ast.ObjectList:
		return n.Items
	case *ast.ObjectType:
		return n.List.Items
	}
	return nil
}

func keyOf(item *ast.ObjectItem, i int) string {
	if i >= len(item.Keys) {
		return ""
	}
	key, _ := item.Keys[i].Token.Value().(string)
	return key
}

func text(node ast.Node) string {
	var s string
	_ = hcl.DecodeObject(&s, node) // anything else reads as ""
	return s
}
