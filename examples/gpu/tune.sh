#!/bin/sh
# Tunes a kernel's time on this machine's GPU: sh tune.sh gemm.cl [FLAGS] [-- -march=sm_90]
set -eu
cc -O2 host.c -o host -ldl
passtune tune --target nvptx --run './host {program}' --metric 'kernel=^kernel' --tolerance 1e-4 "$@"
