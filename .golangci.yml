version: "2"
linters:
  enable: [bodyclose, copyloopvar, errorlint, gochecknoinits, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    rules:
      # Test doubles have the signatures of what they stand for.
      - {path: _test\.go, linters: [unparam]}
  settings:
    misspell:
      ignore-rules: [cancelled, cancellable, labelled]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
