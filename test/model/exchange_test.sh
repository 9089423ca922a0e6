#!/usr/bin/env bash
# Searches every state of the exchange scheduler's model, and of four faulty forms of it that must fail.
# shellcheck source=test/project/scratch.sh
source "$(dirname "${BASH_SOURCE[0]}")/../project/scratch.sh"
type -P spin gcc >/dev/null || skip "this needs spin and gcc"

search() {
  spin "$@" -a "$source_folder/test/model/exchange.pml"
  gcc -O1 -w -DSAFETY -o search pan.c
  ./search -m1000000 -w22 | tee report
  ! grep --quiet "too small\|memory" <(head -3 report) || fail "the search was cut short"
}

for size in "${@:-2,2,3}"; do
  IFS=, read -r warps paths jobs <<<"$size"
  search -DWARPS="$warps" -DPATHS="$paths" -DJOBS="$jobs"
  grep --quiet "errors: 0" report || fail "the protocol has a fault with $warps warps, $paths paths and $jobs jobs"
done

for fault in 1 2 3 4; do
  search -DFAULT=$fault
  grep --quiet "assertion violated " report || fail "planted fault $fault was not found"
done
