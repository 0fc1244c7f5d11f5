package mirror

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfprov/tfprov/internal/cliconfig"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/provider"
)

func TestEachSystemsFolders(t *testing.T) {
	env := platform.Env{"HOME=/h", "APPDATA=/roaming", "LOCALAPPDATA=/local", "XDG_DATA_HOME=/x", "XDG_DATA_DIRS=/a:/b"}
	for os, want := range map[platform.OS]string{
		platform.Linux:   "/h/.terraform.d/plugins /x/opentofu/plugins /x/terraform/plugins /a/terraform/plugins /b/terraform/plugins /h/.tofurc /h/.cache/tfprov",
		platform.Darwin:  "/h/.terraform.d/plugins /x/opentofu/plugins /h/Library/Application Support/io.terraform/plugins /Library/Application Support/io.terraform/plugins /h/.tofurc /h/Library/Caches/tfprov",
		platform.Windows: "/roaming/terraform.d/plugins /roaming/HashiCorp/Terraform/plugins /roaming/tofu.rc /local/tfprov/cache",
	} {
		system := platform.System{OS: os, Env: env}
		dirs := append(SharedDirs(system, provider.OpenTofu), cliconfig.Load(system, provider.OpenTofu).Main, system.CacheDir())
		if got := filepath.ToSlash(strings.Join(dirs, " ")); got != want {
			t.Errorf("%s: got %s", os, got)
		}
	}
}
