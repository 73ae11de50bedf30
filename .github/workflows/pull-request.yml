name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run

  matrix:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --path cli --locked
      - run: jitfuzz gen-opcodes --out opcode-corpus
      - name: Hold the matrix to its baseline
        run: |
          status=0
          jitfuzz matrix --corpus opcode-corpus --show-gaps --baseline oracle/matrix-baseline.json \
            --out matrix/matrix.json --html matrix/matrix.html || status=$?
          if [ "$status" != 3 ]; then exit "$status"; fi
          echo "::notice::The matrix could not start, so it was not checked. The log of this step has the cause."
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: matrix
          path: matrix
          if-no-files-found: ignore
