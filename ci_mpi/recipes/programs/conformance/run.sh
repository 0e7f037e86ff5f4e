# conformance PROGRAM RANKS CASE...: run cases. When a launch dies in one, the next launch goes on after it.
conformance() {
  cases=$1 ranks=$2 journal=$TMPDIR/conformance.journal deaths=0 hangs=0
  shift 2
  while :; do
    : >"$journal"
    status=0
    eval "launch ${LAUNCH_OPTIONS-}" '-n "$ranks" "$cases" "$journal" "$ranks" "$@"' || status=$?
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

conformance_unavailable() {
  echo "ci-mpi conformance: unavailable in this build"
  exit 0
}

# conformance_fortran BINDING: fails if the smoke test found no such binding.
conformance_fortran() {
  [ -x "$WORK/smoke/smoke-$1" ] || return
  program=$PWD/conformance-$1 wrapper=$PREFIX/bin/mpifort
  [ -x "$wrapper" ] || wrapper=$PREFIX/bin/mpif90
  [ ! -x "$program" ] || return 0
  sed "s/![a-z0-9.,-]*$1,[a-z0-9.,-]* //" conformance.f90 >binding.f90
  "$wrapper" -o "$program" binding.f90 || exit
}
