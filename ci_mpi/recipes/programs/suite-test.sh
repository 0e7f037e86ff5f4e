# one.sh build NAME, or one.sh run NUMBER [BUILD]: one job of suite.sh. A command that exits with 77 is a skip.
unset MAKEFLAGS MFLAGS MAKELEVEL
tests=$BUILD/tests

# Hundredths of a second, where the system tells them.
clock() {
  if [ -r /proc/uptime ]; then read -r now _ </proc/uptime; now=${now%.*}${now#*.}; else now=$(date +%s)00; fi
}

case $1 in
  command)
    set -e
    . "$tests/$2.sh" ;;
  build)
    sh "$tests/one.sh" command "$2" >"$tests/$2.out" 2>&1 </dev/null
    echo $? >"$tests/$2.status" ;;
  run)
    IFS= read -r name <"$tests/$2.name"
    log=$tests/$2.log status=0 limit=
    [ -z "${3-}" ] || read -r status <"$tests/$3.status"
    clock
    began=$now
    if [ "$status" != 0 ]; then
      cp "$tests/$3.out" "$log"
      message="it did not compile"
    else
      if command -v timeout >/dev/null; then limit="timeout -k 10 $TEST_SECONDS"; fi
      mkdir -p "$tests/$2.dir"
      cd "$tests/$2.dir" || exit
      $limit sh "$tests/one.sh" command "$2" >"$log" 2>&1 </dev/null
      status=$?
      clock
      message="exit status $status"
      if [ -n "$limit" ] && [ $((now - began)) -ge $((TEST_SECONDS * 100)) ]; then
        message="timed out after $TEST_SECONDS s"
      fi
      cd "$BUILD" && rm -rf "$tests/$2.dir"
    fi
    case $status in
      0) result="ok $2 - $name" ;;
      77) result="ok $2 - $name # SKIP" ;;
      *) result="not ok $2 - $name" ;;
    esac
    # One write, so that the results of tests that end together don't mix.
    printf '%s\n  ---\n  duration_ms: %s\n  message: %s\n  log: tests/%s.log\n  ...\n' \
      "$result" $(((now - began) * 10)) "$message" "$2" >>"$BUILD/ci-mpi.tap"
    printf '%s\n' "$result" ;;
esac
