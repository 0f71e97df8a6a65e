#!/bin/sh
# Tunes heat.f90 for size, with any further flags. FLANG must be of the LLVM that passtune uses.
set -eu
"${FLANG:-flang-22}" -O2 -c -emit-llvm heat.f90 -o heat.bc
passtune tune --objective size "$@" heat.bc -- -lflang_rt.runtime -lm
