# A nightly hunt in a JDK, for a JDK team to copy into .github/workflows/ of a private repository.
# docs/lanes.md says what to set. A wrong result in a current JDK may be a security matter, and the logs and
# artifacts of a public repository are public.
name: JIT hunt

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  KNOWN: jitfuzz-known.json
  MINUTES: 60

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
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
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
        working-directory: jitfuzz
        run: |
          cargo install --path cli --locked
          cargo install cargo-fuzz --locked
          cargo fuzz build --sanitizer none --release hotspot

      # A cache never changes, so each night saves a new one and the next night restores the latest.
      - uses: actions/cache/restore@v4
        with:
          path: corpus
          key: jitfuzz-corpus-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: jitfuzz-corpus-${{ matrix.shard }}-

      - name: Fuzz from the corpus
        run: |
          mkdir -p corpus failed
          jitfuzz/fuzz/target/x86_64-unknown-linux-gnu/release/hotspot corpus \
            -max_total_time=$((MINUTES * 60)) --known="$KNOWN" --keep-going=failed

      - uses: actions/cache/save@v4
        with:
          path: corpus
          key: jitfuzz-corpus-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Reduce what is new
        env:
          OLDER: ${{ steps.older.outputs.path }}
        run: |
          [ -z "$(ls failed)" ] || jitfuzz replay failed --target hotspot --known "$KNOWN" --also-java "$OLDER" \
            --out findings --html findings/guided.html --json findings/guided.json

      # Seeds run in all modes, and under more flags. Each shard has a million of its own each day.
      - name: Hunt with new seeds
        if: ${{ !cancelled() }}
        env:
          OLDER: ${{ steps.older.outputs.path }}
        run: |
          jitfuzz fuzz-jit --vm hotspot --shape full --seed $((($(date +%s) / 86400 * 100 + SHARD) * 1000000)) \
            --minutes "$MINUTES" --known "$KNOWN" --also-java "$OLDER" --require-confirmed 80 \
            --out findings --html findings/seeds.html --json findings/seeds.json

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: findings-${{ matrix.shard }}
          path: findings
          if-no-files-found: ignore
