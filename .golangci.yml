version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, nilerr, unconvert, unparam, usetesting]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
