package cliconfig

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/token"
)

// Generate writes the whole configuration as one file, with another provider_installation block.
// Naming a config file to the CLI switches off the fragments, `terraform login` tokens included, so they are inlined.
func (c Config) Generate(installation Installation) []byte {
	var names, items []string
	for _, item := range c.settings {
		name := keyOf(item, 0) + " " + strings.ToLower(keyOf(item, 1))
		// When files disagree, the CLI takes the last labelled block and the first plain setting.
		switch earlier := slices.Index(names, name); {
		case earlier >= 0 && len(item.Keys) > 1:
			items[earlier] = printItem(item)
		case earlier < 0 || len(children(item.Val)) > 0:
			names, items = append(names, name), append(items, printItem(item))
		}
	}
	return []byte(strings.Join(append(items, installation.String()), "\n") + "\n")
}

var (
	identifier     = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	urlCredentials = regexp.MustCompile(`://[^/"]*@`)
)

// printItem writes native syntax for an item of either syntax. HCL 1's own printer mangles those that came from JSON.
func printItem(item *ast.ObjectItem) string {
	keys := make([]string, len(item.Keys))
	for i := range keys {
		if keys[i] = keyOf(item, i); i > 0 || !identifier.MatchString(keys[i]) {
			keys[i] = quote(keys[i])
		}
	}
	if _, block := item.Val.(*ast.ObjectType); !block || len(keys) == 1 && item.Assign.IsValid() {
		keys = append(keys, "=")
	}
	return strings.Join(keys, " ") + " " + printValue(item.Val)
}

func printValue(node ast.Node) string {
	var parts []string
	switch n := node.(type) {
	case *ast.ObjectType:
		for _, item := range n.List.Items {
			parts = append(parts, printItem(item)+"\n")
		}
		return "{\n" + strings.Join(parts, "") + "}"
	case *ast.ListType:
		for _, element := range n.List {
			parts = append(parts, printValue(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *ast.LiteralType:
		if n.Token.Type != token.STRING && n.Token.Type != token.HEREDOC {
			return n.Token.Text
		}
	}
	return quote(text(node))
}

// quote also hides "${", inside which HCL 1 stops reading escapes.
func quote(s string) string { return strings.ReplaceAll(strconv.Quote(s), "${", `\u0024{`) }
