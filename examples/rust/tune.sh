#!/bin/sh
# Tunes runs.rs for size, with any further flags. rustc's LLVM must not be newer than passtune's.
set -eu
"${RUSTC:-rustc}" --edition 2021 --crate-type lib -C opt-level=2 -C panic=abort --emit llvm-bc runs.rs
passtune tune --objective size "$@" --harness main.c runs.bc
