# The OSU benchmarks that can check their data, with that check on. It needs version 7 or later.
extends: osu
version: "7.5"
tests: |
  for benchmark in pt2pt/osu_latency pt2pt/osu_bw pt2pt/osu_bibw pt2pt/osu_multi_lat pt2pt/osu_mbw_mr; do
    printf '%s 2\tvalidated 2 %s\n' "${benchmark#*/}" "$benchmark"
  done
  if [ "$SET" = quick ]; then counts=3; else counts="2 3 4 7"; fi
  for operation in allgather allgatherv allreduce alltoall alltoallv alltoallw bcast gather gatherv reduce \
    reduce_scatter scatter scatterv
  do
    for name in "osu_$operation" "osu_i$operation"; do
      for ranks in $counts; do printf '%s %s\tvalidated %s collective/%s\n' "$name" "$ranks" "$ranks" "$name"; done
    done
  done
functions: |
  validated() {
    [ -x "$OSU/$2" ] || exit 77
    if [ "$SET" = quick ]; then largest=65536; else largest=4194304; fi
    { status=0; launch -n "$1" "$OSU/$2" -c -m "4:$largest" -i 2 -x 1 || status=$?; echo $status >status; } | tee output
    # It may print a failure, or its usage, and still exit with 0.
    grep -qx 0 status && ! grep -q Fail output && grep -q "^$largest .*Pass" output
  }
slow: osu_i*
