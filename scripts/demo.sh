#!/bin/sh
# Takes a fix on a branch of the example provider to an apply and a diff, in a home that is thrown away.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
TFPROV_CLI=$(cd "$root" && go run ./internal/tools/gettool terraform=1.15.5 terraform opentofu)
GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE) GOENV=$(go env GOENV)
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
export TFPROV_CLI GOCACHE GOMODCACHE GOENV HOME PATH="$root/bin:$PATH" CHECKPOINT_DISABLE=1
unset TF_CLI_CONFIG_FILE TF_PLUGIN_CACHE_DIR TFPROV_CACHE_DIR XDG_CACHE_HOME XDG_STATE_HOME XDG_CONFIG_HOME XDG_DATA_HOME

terraform() { "$TFPROV_CLI" "$@"; }
show() { printf '\n$ %s\n' "$*"; "$@"; }

# The upstream repository: release 0.1.0 reads whole numbers as strings, and a branch mends that.
example=$root/examples/terraform-provider-yamlfile
upstream=$HOME/upstream/terraform-provider-yamlfile
mkdir -p "$upstream" "$HOME/project"
cp "$example"/*.go "$example"/go.* "$upstream"
cp "$example/example/main.tf" "$example/example/settings.yaml" "$HOME/project"
cd "$upstream"
commit() { git add . && git -c user.name=demo -c user.email=demo@example.com commit -qm "$1"; }
git init -q -b main
sed 's/case "!!int", "!!float":/case "!!float":/' "$example/decode.go" >decode.go
commit "Release 0.1.0"
git tag v0.1.0
git checkout -qb typed-integers
cp "$example/decode.go" .
commit "Read whole numbers as numbers"

cd "$HOME"
show tfprov clone upstream/terraform-provider-yamlfile --branch typed-integers
show cd terraform-provider-yamlfile
show tfprov build
show tfprov install --version 0.2.0 --write ../project
show cd ../project
show terraform init
show terraform apply -auto-approve
show tfprov doctor --strict
code=0
show tfprov diff ../terraform-provider-yamlfile --base ../upstream/terraform-provider-yamlfile@0.1.0 || code=$?
[ "$code" -eq 2 ] # the plans differ
