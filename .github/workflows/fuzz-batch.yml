name: Fuzz in batches

on:
  schedule:
    - cron: "29 3/6 * * *"
  workflow_dispatch:

# The corpus is kept in the artifacts of earlier runs, unless the secret FUZZ_STORAGE_REPO names a repository for it.
permissions:
  actions: read
  contents: read

# A pruning replaces the stored corpus, which would lose what a batch adds meanwhile.
concurrency:
  group: fuzz-corpus

jobs:
  batch:
    runs-on: ubuntu-latest
    timeout-minutes: 120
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
          mode: batch
          # The targets share this evenly. xtask/tests/workflows.rs says what each needs.
          fuzz-seconds: 3600
