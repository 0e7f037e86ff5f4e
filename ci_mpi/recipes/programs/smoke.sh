# smoke BINDING RANKS [LAUNCHER OPTION...]: build the test with the installed wrapper, and run it.
# With LAUNCHES set, run that many more times what was built before.
smoke() {
  binding=$1 ranks=$2
  shift 2
  echo "ci-mpi smoke: trying $binding"
  if [ -z "${LAUNCHES-}" ] || [ ! -x "smoke-$binding" ]; then smoke_build; fi
  left=${LAUNCHES:-1}
  while [ "$left" -gt 0 ]; do
    smoke_launch "$@"
    left=$((left - 1))
  done
}
smoke_build() {
  rm -f "smoke-$binding"
  case $binding in
    c | two-nodes) "$PREFIX/bin/mpicc" -o "smoke-$binding" smoke.c ;;
    device-buffers) "$PREFIX/bin/mpicc" -DDEVICE -o "smoke-$binding" smoke.c -ldl ;;
    c++) cp smoke.c smoke.cc; "$PREFIX/bin/mpicxx" -o "smoke-$binding" smoke.cc ;;
    *)
      sed "s/!$binding //" smoke.f90 >binding.f90
      wrapper=$PREFIX/bin/mpifort
      [ -x "$wrapper" ] || wrapper=$PREFIX/bin/mpif90
      "$wrapper" -o "smoke-$binding" binding.f90 ;;
  esac
}
smoke_launch() {
  # Through tee, so that a hang leaves its output in the log.
  { status=0; launch "$@" -n "$ranks" "$PWD/smoke-$binding" "$ranks" ${LAUNCHES:+again} 2>&1 || status=$?; echo $status >status; } |
    tee output
  read -r status <status
  [ "$status" = 0 ] || exit "$status"
  finished=0 seen=
  while read -r line; do
    rank=${line##*"ci-mpi smoke: rank "}
    case $line in *"ci-mpi smoke: rank "*" is done"*) rank=${rank%% *} ;; *) continue ;; esac
    case $seen in *"<$rank>"*) ;; *) seen="$seen<$rank>" finished=$((finished + 1)) ;; esac
  done <output
  if [ "$finished" -ne "$ranks" ]; then
    echo "ci-mpi smoke: wrong world size: $finished of $ranks finished"
    exit 1
  fi
  nodes=${CI_MPI_NODES:-1}
  [ "$binding" != two-nodes ] || nodes=2
  [ "$nodes" -le "$ranks" ] || nodes=$ranks
  # The Fortran programs name no host.
  if [ "$nodes" != 1 ] && used=$(sed -n 's/.*is done on //p' output | sort -u | grep -c .) && [ "$used" -lt "$nodes" ]; then
    echo "ci-mpi smoke: wrong placement: the ranks ran on $used of $nodes nodes"
    exit 1
  fi
  echo "ci-mpi smoke: passed $binding"
}
