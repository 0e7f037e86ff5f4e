# Copy to .github/workflows/, beside a matrix.yaml in the repository's root.
# To publish the history, turn on GitHub Pages and set the repository variable CI_MPI_PAGES to true.
name: MPI nightly

on:
  schedule:
    - cron: "17 5 * * *"  # Open MPI makes its snapshots in the American evening
  workflow_dispatch:

permissions:
  contents: read

concurrency: mpi-nightly  # each night starts from the history of the one before

env:
  REQUIREMENT: .  # how pip finds ci-mpi: this repository, or git+URL@TAG
  MAX_JOBS: 8
  CACHE_MB: 4000  # for all shards together. GitHub's 10 GB must also hold the images and the history
  CI_MPI_SCRATCH: /tmp/ci-mpi  # keeps build trees out of the cache

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      week: ${{ steps.plan.outputs.week }}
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
          matrix=$(ci-mpi plan --nightly --github --max-jobs "$MAX_JOBS")
          printf 'matrix=%s\nweek=%s\n' "$matrix" "$(date -u +%G-%V)" >>"$GITHUB_OUTPUT"
      # Restored once and handed on, since the shards' caches may evict it before the night is over.
      - uses: actions/cache/restore@v5
        with:
          path: history.tar.gz
          key: mpi-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mpi-history-
      - name: Start a history if there is none
        run: test -f history.tar.gz || tar -czf history.tar.gz -T /dev/null
      - uses: actions/upload-artifact@v6
        with:
          name: history
          path: history.tar.gz
          retention-days: 3
          overwrite: true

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
      - uses: actions/download-artifact@v7
        with:
          name: history
      - uses: actions/cache@v5
        with:
          path: ~/.cache/ci-mpi
          key: mpi-cache-${{ matrix.index }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mpi-cache-${{ matrix.index }}-
      # An image that is built again is another platform, on which every cell is new. Renew them weekly.
      - uses: actions/cache@v5
        id: images
        with:
          path: images.tar
          key: mpi-images-${{ matrix.index }}-${{ needs.plan.outputs.week }}-${{ hashFiles('matrix.yaml') }}
      - name: Load the images
        run: |
          docker images --format '{{.Repository}}:{{.Tag}}' | sort >runners-images
          test ! -f images.tar || docker load --input images.tar
      - name: Unpack the history
        run: |
          mkdir -p ci-mpi-results
          tar -xzf history.tar.gz -C ci-mpi-results
          touch started
      - name: Build
        continue-on-error: true  # the report gives the verdict
        timeout-minutes: 330  # leaves time to hand in what is finished
        run: ci-mpi nightly --shard "$SHARD"
      # In a tar file, because upload-artifact refuses names with characters such as : and *.
      - name: Pack tonight's results
        run: (cd ci-mpi-results && find . -type f -newer ../started -print0 | tar -czf - --null -T -) >"shard-$INDEX.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.index }}
          path: shard-${{ matrix.index }}.tar.gz
          retention-days: 3
          overwrite: true
      - name: Fit the cache into this shard's share
        run: |
          cd "${CI_MPI_CACHE:-$HOME/.cache/ci-mpi}" || exit 0
          for part in toolkits conda sources installs objects; do
            test "$(du -sm . | cut -f1)" -le $((CACHE_MB / ${SHARD#*/})) || rm -rf "$part"
          done
      # With their bases, or one that changes in mid-week would be pulled, and built on anew each night.
      - name: Save the images
        if: steps.images.outputs.cache-hit != 'true'
        run: |
          docker images --filter dangling=false --format '{{.Repository}}:{{.Tag}}' | sort | comm -23 - runners-images |
            xargs -r docker save --output images.tar

  report:
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}  # a lost shard must be reported
    runs-on: ubuntu-latest
    outputs:
      site: ${{ steps.site.outcome }}
      artifact: site-${{ github.run_attempt }}  # a rerun of `publish` alone has a later attempt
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
          name: history
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge
        run: |
          shopt -s nullglob
          mkdir -p ci-mpi-results
          for part in history.tar.gz shard-*.tar.gz; do tar -xzf "$part" -C ci-mpi-results; done
      - name: Report
        run: ci-mpi nightly --no-build
      - name: Pack the history
        id: pack
        if: ${{ !cancelled() && hashFiles('ci-mpi-results/nights/*') != '' }}
        run: tar -czf history.tar.gz -C ci-mpi-results .
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.pack.outcome == 'success' }}
        with:
          path: history.tar.gz
          key: mpi-history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v4
        id: site
        if: ${{ !cancelled() && steps.pack.outcome == 'success' }}
        with:
          name: site-${{ github.run_attempt }}
          path: ci-mpi-results/site
          retention-days: 7

  publish:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.site == 'success' && vars.CI_MPI_PAGES == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deploy
        with:
          artifact_name: ${{ needs.report.outputs.artifact }}
