package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/tfcli"
)

// Secrets returns every value that the root module's sensitive variables could have under these plan arguments.
// A plan that fails leaves no record of them, yet its errors may quote them.
func (p *Project) Secrets(args []string, env platform.Env) []string {
	plan := tfcli.ParseCommand(append([]string{"plan"}, args...), env)
	assignments, files := plan.Values("var"), plan.Values("var-file")
	for _, pattern := range []string{"terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json"} {
		files = append(files, platform.Entries(p.Dir, pattern)...)
	}
	var bodies []hcl.Body
	for _, file := range files {
		if f, err := readConfig(p.abs(filepath.FromSlash(file))); err == nil {
			bodies = append(bodies, f.body)
		}
	}
	var secrets []string
	for _, f := range p.root.files {
		for _, variable := range blocks(f.body, "variable", 1) {
			if setting(variable.Body, "sensitive") != "true" && setting(variable.Body, "ephemeral") != "true" {
				continue
			}
			name := variable.Labels[0]
			secrets = append(secrets, leaves(attribute(variable.Body, "default"))...)
			for _, body := range bodies {
				secrets = append(secrets, leaves(attribute(body, name))...)
			}
			for _, assignment := range append(slices.Clip(assignments), name+"="+env.Get("TF_VAR_"+name)) {
				if raw, ok := strings.CutPrefix(assignment, name+"="); ok {
					expr, _ := hclsyntax.ParseExpression([]byte(raw), "", hcl.InitialPos) // it may be a list or a map
					secrets = append(append(secrets, raw), leaves(&hcl.Attribute{Expr: expr})...)
				}
			}
		}
	}
	return secrets
}

func leaves(attr *hcl.Attribute) []string {
	if attr == nil {
		return nil
	}
	value, _ := attr.Expr.Value(nil)
	var found []string
	for _, leaf := range cty.DeepValues(value) {
		if text := constant(hcl.StaticExpr(leaf, hcl.Range{})); text != "" && leaf.Type() != cty.Bool {
			found = append(found, text)
		}
	}
	return found
}
