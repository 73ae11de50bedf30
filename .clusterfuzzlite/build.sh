#!/usr/bin/env bash
# Puts each fuzz target into $OUT, with its seed corpus and its options. Run it from the root of the checkout.
set -euo pipefail
mkdir -p "${OUT:?name the folder for the targets}"

[ -z "${FUZZ_TOOLCHAIN:-}" ] || export RUSTUP_TOOLCHAIN=$FUZZ_TOOLCHAIN
# The image puts a sanitizer flag into RUSTFLAGS, which a stable rustc must accept in cargo's own probes too.
export RUSTC_BOOTSTRAP=1

cargo fuzz build --sanitizer "${SANITIZER:-address}"

for target in $(cargo fuzz list); do
    cp "fuzz/target/x86_64-unknown-linux-gnu/release/$target" "$OUT/"
    rm -f "$OUT/${target}_seed_corpus.zip"
    zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "fuzz/corpus/$target"/seed-*
    # A program's input is a few records, and that of `mutate` a whole class. For the sanitizer, see fuzz/src/sanitizer.rs.
    if [ "$target" = mutate ]; then longest=65536; else longest=4096; fi
    printf '[libfuzzer]\nmax_len = %d\n\n[asan]\nmalloc_context_size = 4\n' "$longest" >"$OUT/$target.options"
done
