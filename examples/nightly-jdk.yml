# A nightly hunt in a JDK, for a JDK team to copy into .github/workflows/ of a private repository.
# docs/hunt.md says what to set. A wrong result in a current JDK may be a security matter, and the logs and
# artifacts of a public repository are public.
name: JIT hunt

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  MINUTES: 120

jobs:
  # A scheduled run's event does not always describe the repository, so this asks. No answer is a refusal too.
  refuse-in-public:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ "$(gh api "repos/$GITHUB_REPOSITORY" --jq .private)" = true ] || {
            echo "::error::This hunt runs only in a private repository, since it would publish a JDK's bugs."
            exit 1
          }

  hunt:
    needs: refuse-in-public
    runs-on: ubuntu-latest
    timeout-minutes: 180
    # Each night goes on from the one before, so two must not run at once.
    concurrency: jit-hunt
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.JITFUZZ_REPOSITORY }}
          ref: ${{ vars.JITFUZZ_REF }}
          path: jitfuzz
          persist-credentials: false

      # The JDK to compare with. A finding says whether it has the bug too.
      - id: older
        uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      # The JDK under test. Replace this step by one that builds or fetches yours, and sets JAVA_HOME.
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25

      - name: Build jitfuzz
        run: cargo install --path jitfuzz/cli --locked

      # A cache never changes, so each night saves a new one and the next night restores the latest.
      - uses: actions/cache/restore@v4
        with:
          path: hunt
          key: jitfuzz-hunt-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: jitfuzz-hunt-

      # It is red only for a bug that neither the folder nor the known file has. It prunes its own corpus, and its
      # reductions keep to its time.
      - name: Hunt
        timeout-minutes: 150
        env:
          OLDER: ${{ steps.older.outputs.path }}
        run: |
          known=()
          [ ! -f jitfuzz-known.json ] || known=(--known jitfuzz-known.json)
          jitfuzz hunt --minutes "$MINUTES" --out hunt --also-java "$OLDER" --require-confirmed 80 "${known[@]}"

      # The folder is whole however the hunt has ended.
      - if: ${{ always() && hashFiles('hunt/**') != '' }}
        uses: actions/cache/save@v4
        with:
          path: hunt
          key: jitfuzz-hunt-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ always() }}
        uses: actions/upload-artifact@v6
        with:
          name: hunt
          path: |
            hunt
            !hunt/corpus
          if-no-files-found: ignore
