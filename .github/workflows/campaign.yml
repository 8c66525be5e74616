# A search across machines, for other workflows to call (docs/campaigns.md).
name: campaign

on:
  workflow_call:
    inputs:
      name:
        description: What the names of the artifacts start with. Each call in one run needs its own
        type: string
        default: tenure
      shards:
        description: How many machines search, up to 256
        type: number
        default: 4
      seed:
        description: Picks the cases. If empty, the id of the run
        type: string
      arguments:
        description: The other options of `tenure fuzz`, with blanks between
        type: string
        default: --threads 3 --faults --keep-going --time 600
      saved:
        description: A folder of the caller's scenarios, which are replayed first
        type: string
      tenure-repository:
        description: Where tenure is, as OWNER/NAME. If empty, in the caller's own repository
        type: string
      tenure-ref:
        description: The branch, tag or commit of tenure
        type: string
      build-subject:
        description: Shell commands that build the subject in the caller's checkout. $TENURE is tenure's
        type: string
      subject:
        description: The library that they leave, relative to that checkout
        type: string

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    outputs:
      shards: ${{ steps.pack.outputs.shards }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          path: caller
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.tenure-repository || github.repository }}
          ref: ${{ inputs.tenure-ref }}
          path: tenure
          persist-credentials: false
      - name: Build, and pack what the shards need
        id: pack
        env:
          SHARDS: ${{ inputs.shards }}
          SAVED: ${{ inputs.saved }}
          BUILD_SUBJECT: ${{ inputs.build-subject }}
          SUBJECT: ${{ inputs.subject }}
        run: |
          export TENURE=$PWD/tenure
          tenure/run build
          (cd caller && bash -e -o pipefail -c "$BUILD_SUBJECT")
          mkdir saved
          if [[ $SAVED ]]; then find "caller/$SAVED" -name '*.scenario' -exec cp -t saved {} +; fi
          if [[ $SUBJECT ]]; then cp "caller/$SUBJECT" subject.so; fi
          tar -czf campaign.tar.gz tenure/build/release/{bin,lib} tenure/tools/install-packages saved ${SUBJECT:+subject.so}
          echo "shards=[$(seq -s, "$SHARDS")]" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ inputs.name }}-campaign
          path: campaign.tar.gz
          retention-days: 1

  search:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.build.outputs.shards) }}
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ inputs.name }}-campaign
      - name: Search
        env:
          SHARD: ${{ matrix.shard }}/${{ inputs.shards }}
          SEED: ${{ inputs.seed || github.run_id }}
          ARGUMENTS: ${{ inputs.arguments }}
        run: |
          tar -xzf campaign.tar.gz
          tenure/tools/install-packages
          read -ra options <<<"${ARGUMENTS//$'\n'/ }"
          if [[ -f subject.so ]]; then options+=(--subject subject.so); fi
          # The merge tells of findings, once each. Only bad usage or a crash fails this job.
          tenure/build/release/bin/tenure fuzz "${options[@]}" --seed "$SEED" --shard "$SHARD" --out saved ||
            [[ $? == [13] ]]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ inputs.name }}-shard-${{ matrix.shard }}
          path: saved
          overwrite: true

  merge:
    needs: [build, search]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ inputs.name }}-campaign
      - uses: actions/download-artifact@v4
        with:
          pattern: ${{ inputs.name }}-shard-*
          path: shards
      - name: Merge
        run: |
          tar -xzf campaign.tar.gz
          tenure/tools/install-packages
          tenure/build/release/bin/tenure merge shards --out findings --junit findings/junit.xml --github
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ inputs.name }}-findings
          path: findings
          overwrite: true
