version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions: [(*os.Root).Close, os.RemoveAll]
    misspell:
      ignore-rules: [behaviour, colour]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tfprov/tfprov]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
