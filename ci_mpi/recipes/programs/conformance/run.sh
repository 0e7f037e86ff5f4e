# conformance_build: compile the cases that this MPI has all the names for.
conformance_build() {
  names() { tr -cs 'A-Za-z0-9_' '\n' | grep '^MPI_' | sort -u; }
  cat part*.c >conformance.c
  # Functions, types and enumerators show in the preprocessor's output, and macros are asked for.
  { echo '#include <mpi.h>'; names <conformance.c | sed 's/.*/#ifdef &@"&"@#endif/' | tr @ '\n'; } >probe.c
  "$PREFIX/bin/mpicc" -E probe.c >probe.i
  names <probe.i >provided
  compile() {
    sed 's/.*/#define HAS_& 1/' provided >provided.h
    "$PREFIX/bin/mpicc" -std=gnu99 -w -o conformance conformance.c -lpthread "$@"
  }
  compile "$@" 2>errors && return
  # A header may declare what the library was built without. The cases that use it are skipped.
  grep -iE 'undefined|unresolved|referenced from' errors | tr -cs 'A-Za-z0-9_' '\n' | sed 's/^_//' | names >unbuilt
  [ -s unbuilt ] || { cat errors; return 1; }
  sed 's/^/ci-mpi conformance: the library lacks /' unbuilt
  grep -vxFf unbuilt provided >built
  mv built provided
  compile "$@"
}

# conformance PROGRAM RANKS CASE...: run cases. When a launch dies in one, the next launch goes on after it.
conformance() {
  program=$1 ranks=$2 journal=$TMPDIR/conformance.journal deaths=0 hangs=0
  shift 2
  while :; do
    : >"$journal"
    status=0
    eval "launch ${LAUNCH_OPTIONS-}" '-n "$ranks" "$program" "$journal" "$ranks" "$@"' || status=$?
    cat "$journal"
    last=$(sed -n 's/^ci-mpi conformance: begin \([^ ]*\).*/\1/p' "$journal" | tail -n 1)
    if [ "$status" = 0 ] && grep -q ': end MPI_Finalize' "$journal"; then return; fi
    echo "ci-mpi conformance: died ${last:-MPI_Init} the launch ended with status $status"
    case $last in '' | MPI_Finalize) return 1 ;; esac
    while [ "$1" != "$last" ]; do shift; done
    shift
    [ $# != 0 ] || return 0
    deaths=$((deaths + 1))
    if grep -q '^ci-mpi conformance: hang ' "$journal"; then hangs=$((hangs + 1)); fi
    if [ $deaths = 25 ] || [ $hangs = 3 ]; then
      echo "ci-mpi conformance: stopped $1 and $(($# - 1)) more cases didn't run, after $deaths crashes and hangs"
      return 1
    fi
  done
}
