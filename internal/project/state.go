package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfprov/tfprov/internal/atomicfile"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

// Before 0.13 the state says provider.NAME, which stands for whatever the configuration calls NAME.
var stateProvider = regexp.MustCompile(`provider\["([^"]+)"\]`)

func (p *Project) readState(env platform.Env) {
	if !p.Backend.IsLocal() {
		return
	}
	selected, _ := os.ReadFile(filepath.Join(p.DataDir, "environment"))
	file := p.abs(cmp.Or(p.Backend.path, "terraform.tfstate"))
	if workspace := cmp.Or(env.Get("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default"); workspace != "default" {
		file = filepath.Join(p.Dir, "terraform.tfstate.d", workspace, "terraform.tfstate")
	}
	if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return
	}
	p.StateFile = file
	state, err := atomicfile.ReadJSON[struct{ Resources []struct{ Provider string } }](file)
	if err != nil { // its text could quote the state
		p.Problems = append(p.Problems, diag.Errorf("cannot read the state in %s: it is unreadable or not JSON", file).Next("restore it from %s.backup", file))
	}
	for _, resource := range state.Resources {
		if m := stateProvider.FindStringSubmatch(resource.Provider); m != nil {
			if address, err := provider.ParseAddress(m[1], ""); err == nil && !address.IsBuiltIn() {
				p.need(p.migrated(address)).InState = true
			}
		}
	}
}

// migrated follows OpenTofu, which reads Terraform's registry in a state as its own unless the configuration names it.
func (p *Project) migrated(a provider.Address) provider.Address {
	if _, named := p.Need(a); !named && a.Host == provider.TerraformRegistry {
		a.Host = p.CLI.Product.DefaultHost()
	}
	return a
}
