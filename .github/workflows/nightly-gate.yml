# Its seeds never change, so red means a regression.
name: Nightly gate

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  seeds:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        axis: [default, gc-stress, eager-deopt, no-stack-maps]
    env:
      AXIS: ${{ matrix.axis }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --path cli --locked
      - run: >-
          jitfuzz fuzz-jit --seed 1 --count 400 --axis "$AXIS"
          --fail-on-ir-verify-reject --require-confirmed 60 --max-failures 20
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: findings-${{ matrix.axis }}
          path: findings
          if-no-files-found: ignore

  corpora:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      JITFUZZ_JIT_BAILOUT_FATAL: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --path cli --locked
      - run: jitfuzz path-gate --vm embedded --corpus oracle/regression --fail-on-ir-verify-reject
      - run: jitfuzz gen-opcodes --out opcode-corpus
      - run: jitfuzz path-gate --corpus opcode-corpus --fail-on-ir-verify-reject
      - run: jitfuzz gate --corpus opcode-corpus
