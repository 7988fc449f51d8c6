# Guardian's settings, at their defaults. Every key is optional.

tests:
  include: []          # globs to treat as tests, beside the built-in patterns
  exclude: []          # globs that are not tests

guard:
  mode: weakening      # weakening | lock (existing tests are read-only) | off
  on_finding: deny     # deny | ask (the agent's own yes/no dialog) | warn
  own_tests: revisable # revisable | protect (checks the agent wrote since your last prompt)
  destructive: smart   # smart | always | off (rm -rf, force push, git reset --hard)

rules: {}              # rule id: error | warning | off

stop:                  # the agent may not finish while tests fail
  enabled: true
  command: ""          # empty: go test, cargo test, npm test, pytest or swift test, as the changed files need
  max_attempts: 3
  timeout_seconds: 300 # after raising it, run `guardian init --host NAME` again

tdd:
  enabled: false       # limit edits to code that has no test

go:                    # guardian harden
  mutation:
    min_score: 70
    budget_seconds: 120
  fuzz:
    fuzztime: 10s
