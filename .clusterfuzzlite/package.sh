#!/usr/bin/env bash
# Copies each fuzz target from a folder of built ones into $OUT, with its seed corpus and its options.
# Run it from the root of the checkout.
set -euo pipefail
built=${1:?name the folder of built targets}
mkdir -p "${OUT:?name the folder for the targets}"

# ClusterFuzzLite's runners have no JDK.
targets=$(cargo fuzz list | grep --line-regexp --invert-match hotspot)
for target in $targets; do
    cp "$built/$target" "$OUT/"
    rm -f "$OUT/${target}_seed_corpus.zip"
    zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "fuzz/corpus/$target"/seed-*
    # The input of `mutate` is a whole class. For the sanitizer, see harness/src/sanitizer.rs.
    if [ "$target" = mutate ]; then longest=65536; else longest=4096; fi
    printf '[libfuzzer]\nmax_len = %d\n\n[asan]\nmalloc_context_size = 2\n' "$longest" >"$OUT/$target.options"
done
