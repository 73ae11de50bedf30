name: Prune the fuzz corpus

on:
  schedule:
    - cron: "7 0 * * *"
  workflow_dispatch:

# The corpus is kept in the artifacts of earlier runs, unless the secret FUZZ_STORAGE_REPO names a repository for it.
permissions:
  actions: read
  contents: read

jobs:
  prune:
    runs-on: ubuntu-latest
    timeout-minutes: 90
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
          fuzz-seconds: 1200
