name: tfmend

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
    inputs:
      apply:
        description: Repair what differs
        type: boolean
        default: false

permissions:
  contents: read

# One run at a time. A run that is writing is never cancelled for a newer one.
concurrency:
  group: tfmend
  cancel-in-progress: false

defaults:
  run:
    shell: bash

env:
  # Repository variables: where you keep your own build of tfmend, and its checksum.
  TFMEND_URL: ${{ vars.TFMEND_URL }}
  TFMEND_SHA256: ${{ vars.TFMEND_SHA256 }}

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      # One shard's failure must not cancel another in the middle of a write.
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - &install
        name: Install tfmend
        run: |
          bin=$RUNNER_TEMP/bin
          curl --fail --silent --show-error --location --create-dirs --output "$bin/tfmend" "${TFMEND_URL:?}"
          sha256sum --check <<<"${TFMEND_SHA256:?}  $bin/tfmend"
          chmod +x "$bin/tfmend"
          echo "$bin" >>"$GITHUB_PATH"

      # Sign in to your clouds here, and run terraform init where a root needs it.
      # Every shard reads every root, so they all need the same credentials.

      - name: Plan or apply one shard
        env:
          APPLY: ${{ inputs.apply }}
          INDEX: ${{ matrix.shard }}
          COUNT: ${{ strategy.job-total }}
          TFMEND_HOME: ${{ runner.temp }}/tfmend
        run: |
          verb=(plan)
          if [[ $APPLY == true ]]; then verb=(apply --yes); fi
          # Exit 2 means that differences remain, which the merge job reports.
          tfmend "${verb[@]}" --shard "$INDEX/$COUNT" --json >"$RUNNER_TEMP/shard-$INDEX.json" || (($? == 2))

      - name: Keep the report
        if: always()
        uses: actions/upload-artifact@v5
        with:
          name: report-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json
          overwrite: true

      - name: Keep the journal, for resume and undo
        if: always() && inputs.apply
        uses: actions/upload-artifact@v5
        with:
          name: journal-${{ matrix.shard }}-attempt-${{ github.run_attempt }}
          path: ${{ runner.temp }}/tfmend
          if-no-files-found: ignore

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - *install

      - uses: actions/download-artifact@v5
        with:
          pattern: report-*
          merge-multiple: true

      - name: Merge the reports
        run: tfmend merge shard-*.json --detailed-exitcode --markdown >>"$GITHUB_STEP_SUMMARY"

      # A re-run that fails before it has a report leaves the earlier attempt's in place.
      - name: Fail if a shard failed
        if: needs.shard.result != 'success'
        run: exit 1
