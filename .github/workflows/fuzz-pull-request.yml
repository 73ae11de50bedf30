name: Fuzz a pull request

on:
  pull_request:

# The corpus is kept in the artifacts of earlier runs, unless the secret FUZZ_STORAGE_REPO names a repository for it.
permissions:
  actions: read
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  code-change:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ github.token }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ github.token }}
          storage-repo: ${{ secrets.FUZZ_STORAGE_REPO }}
          mode: code-change
          # The targets share this evenly. xtask/tests/workflows.rs says what each needs.
          fuzz-seconds: 1600
