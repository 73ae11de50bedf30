name: Fuzz in batches

on:
  schedule:
    - cron: "29 3/6 * * *"
  workflow_dispatch:

# The corpus is kept in the artifacts of earlier runs, unless the secret FUZZ_STORAGE_REPO names a repository for it.
permissions:
  actions: read
  contents: read

jobs:
  batch:
    runs-on: ubuntu-latest
    timeout-minutes: 100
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
          fuzz-seconds: 3600
