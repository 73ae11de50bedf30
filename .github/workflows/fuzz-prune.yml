name: Prune the fuzz corpus

on:
  schedule:
    - cron: "7 0 * * *"
  workflow_dispatch:

# The corpus is kept in the artifacts of earlier runs, unless the secret FUZZ_STORAGE_REPO names a repository for it.
permissions:
  actions: read
  contents: read

# A pruning replaces the stored corpus, which would lose what a batch adds meanwhile.
concurrency:
  group: fuzz-corpus

jobs:
  prune:
    runs-on: ubuntu-latest
    timeout-minutes: 300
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
          mode: prune
          # The targets share this evenly. xtask/tests/workflows.rs says what each needs.
          # It is only a limit: a pruning ends when it is done.
          fuzz-seconds: 14400
