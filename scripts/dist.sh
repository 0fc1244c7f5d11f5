#!/bin/sh
# Writes the release archives and their checksums to dist/.
set -eu
cd "$(dirname "$0")/.."
rm -rf dist
mkdir -p dist/common
go run ./internal/tools/manual -extras dist/common
cp -R README.md docs dist/common
for platform in ${PLATFORMS:-linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64}; do
  name=tfprov_${VERSION}_$platform
  cp -R dist/common "dist/$name"
  CGO_ENABLED=0 GOOS=${platform%_*} GOARCH=${platform#*_} \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o "dist/$name/" ./cmd/tfprov
  go run ./internal/tools/manual -pack "dist/$name"
  rm -r "dist/$name"
done
rm -r dist/common
cd dist
if command -v sha256sum >/dev/null; then sha256sum tfprov_*; else shasum -a 256 tfprov_*; fi >SHA256SUMS
cat SHA256SUMS
