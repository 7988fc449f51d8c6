# always_run, because pre-commit does not count a deleted test among the changed files.
- id: guardian-check
  name: guardian check
  description: Refuse a commit that weakens its tests. Builds Guardian, which needs a C compiler.
  entry: guardian check --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: guardian-check-system
  name: guardian check
  description: The same, with the guardian that is on PATH.
  entry: guardian check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
