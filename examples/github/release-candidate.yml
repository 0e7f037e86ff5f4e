# Copy to .github/workflows/, beside a matrix.yaml in the repository's root.
name: MPI release candidate

on:
  workflow_dispatch:
    inputs:
      candidate:
        description: MPI@VERSION, such as openmpi@5.0.8rc1
        required: true
      baseline:
        description: MPI@VERSION to compare it with
        required: true
      source:
        description: The URL of the candidate's tarball, if it isn't where the publisher keeps them
        required: false

permissions:
  contents: read

env:
  REQUIREMENT: .  # how pip finds ci-mpi: this repository, or git+URL@TAG
  MAX_JOBS: 16
  CI_MPI_SCRATCH: /tmp/ci-mpi  # keeps build trees out of the cache
  # Inputs reach the scripts only as variables, so they can't become commands.
  CANDIDATE: ${{ inputs.candidate }}
  BASELINE: ${{ inputs.baseline }}
  SOURCE: ${{ inputs.source }}

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install
        run: pip install "$REQUIREMENT"
      - name: Plan
        id: plan
        run: |
          for side in "$CANDIDATE" "$BASELINE"; do
            [[ $side =~ ^[[:alnum:]][[:alnum:]._+-]*@[[:alnum:]._+-]+$ ]] ||
              { echo "The candidate and the baseline must be MPI@VERSION." >&2; exit 2; }
          done
          matrix=$(ci-mpi plan "$CANDIDATE${SOURCE:+=$SOURCE}" --github --max-jobs "$MAX_JOBS")
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  build:
    name: shard ${{ matrix.shard }}
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      SHARD: ${{ matrix.shard }}
      INDEX: ${{ matrix.index }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install
        run: pip install "$REQUIREMENT"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/ci-mpi
          key: mpi-release-${{ matrix.index }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mpi-release-${{ matrix.index }}-
      - name: Build
        continue-on-error: true  # the report gives the verdict
        timeout-minutes: 330  # leaves time to hand in what is finished
        run: ci-mpi release "$CANDIDATE${SOURCE:+=$SOURCE}" --against "$BASELINE" --shard "$SHARD"
      # In a tar file, because upload-artifact refuses names with characters such as : and *.
      - name: Pack the results
        run: tar -czf "shard-$INDEX.tar.gz" ci-mpi-results
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.index }}
          path: shard-${{ matrix.index }}.tar.gz
          retention-days: 7
          overwrite: true

  report:
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}  # a lost shard must be reported
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install
        run: pip install "$REQUIREMENT"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge
        run: for part in shard-*.tar.gz; do tar -xzf "$part"; done
      - name: Report
        run: ci-mpi compare "$BASELINE" "$CANDIDATE" -o ci-mpi-results/report.html -o ci-mpi-results/report.txt
      - name: Pack the evidence
        if: ${{ !cancelled() }}
        run: tar -czf evidence.tar.gz ci-mpi-results
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: evidence
          path: evidence.tar.gz
          retention-days: 90
          overwrite: true
