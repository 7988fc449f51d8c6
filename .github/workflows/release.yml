name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: scripts/release dist
        env:
          GOFLAGS: -trimpath
      - name: Try the archive outside the checkout
        run: |
          mkdir -p "$RUNNER_TEMP/try/project"
          tar -xzf - -C "$(cd "$RUNNER_TEMP/try" && pwd)" < dist/guardian_*.tar.gz
          cd "$RUNNER_TEMP/try/project"
          PATH=$(cd ../guardian_* && pwd):$PATH
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$(guardian version)" = "guardian ${GITHUB_REF_NAME#v}" ]
          git init --quiet
          guardian init --host claude
          guardian doctor
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz
          if-no-files-found: error
  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
