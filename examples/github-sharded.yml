# guardian harden on three machines, merged into one verdict. Make the verdict job the required check.
name: Guardian
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - id: guardian
        uses: guardian/guardian@main
        with:
          command: harden
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          args: --budget 10m
          # Adding the label approves the pull request as it stands. A later push needs it added anew.
          allow: ${{ github.event.label.name == 'tests-approved' && '.' || '' }}
      - if: ${{ !cancelled() && steps.guardian.outputs.folder }}
        uses: actions/upload-artifact@v4
        with:
          name: guardian-shard-${{ matrix.shard }}
          path: ${{ steps.guardian.outputs.folder }}/guardian.json
          overwrite: true

  verdict:
    needs: shard
    # A required check that is skipped counts as passed, so this runs even when a shard did not.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: guardian-shard-*
          path: shards
      - id: guardian
        uses: guardian/guardian@main
        with:
          command: report
          reports: shards
      - if: ${{ !cancelled() && steps.guardian.outputs.folder }}
        uses: actions/upload-artifact@v4
        with:
          name: guardian-report
          path: ${{ steps.guardian.outputs.folder }}
          overwrite: true
