# The bundle on self-hosted GPU runners (docs/hardware.md).
#
# No event that a pull request can cause may ever start this: its code would run on those machines.
# hw-ci/tests/workflows_test.sh checks that.
name: gpu

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      vendors:
        description: Runner labels as JSON, such as ["nvidia", "amd"]. If empty, GPU_VENDORS.
        type: string

permissions:
  contents: read

jobs:
  bundle:
    # A repository without runners, such as a fork, has no GPU_VENDORS, and so queues nothing.
    if: inputs.vendors || vars.GPU_VENDORS
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install what the checkout and micromamba need
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git bzip2
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Make the bundle
        env:
          TARGETS: ${{ vars.GPU_TARGETS }}
        run: |
          git config --global --add safe.directory "$PWD"
          ./run bundle ${TARGETS:+--targets "$TARGETS"}
      - uses: actions/upload-artifact@v4
        with:
          name: tenure-hw
          path: build/release/tenure-hw.tar.gz
          if-no-files-found: error

  run:
    needs: bundle
    strategy:
      fail-fast: false
      matrix:
        vendor: ${{ fromJSON(inputs.vendors || vars.GPU_VENDORS) }}
    runs-on: [self-hosted, linux, "${{ matrix.vendor }}"]
    # One suite reads the whole GPU's free memory.
    concurrency: gpu-${{ matrix.vendor }}
    timeout-minutes: 60
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tenure-hw
          path: ${{ runner.temp }}
      - name: Run the suites
        working-directory: ${{ runner.temp }}
        run: |
          tar -xzf tenure-hw.tar.gz
          tenure-hw/run --out results
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.vendor }}
          path: ${{ runner.temp }}/results
