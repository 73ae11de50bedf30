#!/usr/bin/env bash
# Puts each fuzz target into $OUT, with its seed corpus and its options. Run it from the root of the checkout.
set -euo pipefail
mkdir -p "${OUT:?name the folder for the targets}"

[ -z "${FUZZ_TOOLCHAIN:-}" ] || export RUSTUP_TOOLCHAIN=$FUZZ_TOOLCHAIN
# The image puts a sanitizer flag into RUSTFLAGS, which a stable rustc must accept in cargo's own probes too.
export RUSTC_BOOTSTRAP=1

cargo fuzz build --sanitizer "${SANITIZER:-address}"
.clusterfuzzlite/package.sh "${CARGO_TARGET_DIR:-fuzz/target}/x86_64-unknown-linux-gnu/release"
