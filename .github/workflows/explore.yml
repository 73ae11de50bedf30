# New seeds every night. It gates nothing.
name: Explore

on:
  schedule:
    - cron: "43 2 * * *"
  workflow_dispatch:
    inputs:
      seed_start:
        description: The first seed. Without one, today's window
        type: string
      count:
        description: How many seeds, over all shards
        type: string
        default: "10000"

permissions:
  contents: read

jobs:
  explore:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      SEED: ${{ inputs.seed_start }}
      COUNT: ${{ inputs.count }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --path cli --locked
      - name: Explore this shard
        run: >-
          jitfuzz explore ${SEED:+"--seed=$SEED"} ${COUNT:+"--count=$COUNT"} --shard "$SHARD"
          --fail-on-ir-verify-reject --require-confirmed 80 --max-failures 20 --json findings/explore.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: findings-${{ matrix.shard }}
          path: findings
          if-no-files-found: ignore

  # One job for all shards, so that two of them cannot each open an issue. Only it may write.
  issues:
    needs: explore
    if: ${{ failure() && github.event_name == 'schedule' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --path cli --locked
      - uses: actions/download-artifact@v7
        with:
          pattern: findings-*
          path: shards
      - run: jitfuzz file-issues shards --link "$RUN"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
