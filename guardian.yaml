# Guardian's own settings. docs/configuration.md lists the keys.
stop:
  command: go test -short ./...
go:
  mutation:
    min_score: 85
