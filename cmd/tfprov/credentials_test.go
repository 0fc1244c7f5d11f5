package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfprov/tfprov/internal/testenv"
)

// Naming a config file to the CLI hides all the others, so the generated one has to carry every token.
func TestRunKeepsTheUsersConfig(t *testing.T) {
	for _, tool := range current {
		t.Run(tool.Name(), func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			var seen []string
			modules := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				seen = append(seen, r.Header.Get("Authorization"))
				http.NotFound(w, r)
			}))
			defer modules.Close()
			u := newUser(t, tool)
			home := testenv.Files{
				".terraform.d/credentials.tfrc.json":            `{"credentials": {"login.example": {"token": "from-login\"$x"}}}`,
				".terraform.d/plugins/terraform-credentials-kc": "#!/bin/sh\nprintf '{\"token\": \"from-%s\"}' \"$1\"\n",
				"dotfiles/rc": "credentials \"main.example\" {\r\n  token = \"from-main\"\r\n}\r\ncredentials_helper \"kc\" {\r\n  args = [\"helper\"]\r\n}\r\n" +
					fmt.Sprintf("provider_installation {\n dev_overrides {\n  \"acme/other\" = %q\n  \"acme/demo\" = \"/nowhere\"\n }\n direct {}\n}", u.home+"/other"),
			}
			for _, host := range []string{"login", "main", "helped"} {
				home[".terraform.d/"+host+".tfrc"] = fmt.Sprintf("host \"%s.example\" {\n services = { \"modules.v1\" = \"%s/\" }\n}\n", host, modules.URL)
				testenv.Files{host + "/main.tf": fmt.Sprintf("module \"m\" { source = \"%s.example/a/b/c\" }\n", host)}.WriteTo(u.project)
			}
			home.WriteTo(u.home)
			testenv.Files{"main.tf": strings.Replace(config("acme/demo", ""), "    demo =", "    other = { source = \"acme/other\" }\n    demo =", 1) +
				"data \"demo_build\" \"o\" { provider = other }\noutput \"o\" { value = \"ran:${data.demo_build.o.behaviour}\" }\n"}.WriteTo(u.project)
			u.do(prelude + `ln -s dotfiles/rc "$RC"; put "$HOME/other" terraform-provider-other changed`)

			// The CLI is named by its path, so that `get` runs with the generated config.
			ran, said := u.ran(`tfprov run --binary "$BUILD" --exec -- sh -c 'for d in login main helped; do "$0" -chdir=$d get; done; $TF plan -no-color' "$(command -v $TF)"`)
			if ran != "pr7+changed" || strings.Contains(said.String(), "from-") {
				t.Fatalf("ran %s\n%s", ran, said)
			}
			if want := []string{`Bearer from-login"$x`, "Bearer from-main", "Bearer from-helper"}; !slices.Equal(slices.Compact(seen), want) {
				t.Fatalf("the CLI sent %q, want %q", seen, want)
			}
		})
	}
}
