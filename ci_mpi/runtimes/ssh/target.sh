# What ci-mpi does on an ssh target, in POSIX sh. $D is the session's directory.
# sshd gives each connection its own process group, so `kill 0` needs no setsid and no process ids.

# Ends this process group when the FIFO $1 is written to.
tether() {
  mkfifo "$1" || exit
  { { read -r _ <&3; kill -s KILL 0; } </dev/null >/dev/null 2>&1 & } 3<>"$1"
}

pull() {
  for fifo; do [ ! -p "$fifo" ] || { echo 1<>"$fifo"; rm -f "$fifo"; }; done
}

# Ranks and daemons leave their process group, but keep their environment.
marked() {
  grep -l "CI_MPI_WORKSPACE=$D/work" /proc/[0-9]*/environ | tr -cd '0-9\n'
  ps axeww | sed -n "s|^ *\([0-9][0-9]*\) .* [C]I_MPI_WORKSPACE=$D/work.*|\1|p"
} 2>/dev/null

end_steps() {
  pull "$D"/step.*/tether
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    found=$(marked)
    [ -n "$found" ] || break
    kill -s KILL $found 2>/dev/null
  done
  return 0
}

erase() {
  rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1"; rm -rf "$1"; }
}

# A dependency's directory has a fixed name, and a later session may have taken it over.
clear_files() {
  for place in "${D%/*}"/ci-mpi-dep.*; do
    [ ! -f "$place/${D##*/}" ] || erase "$place"
  done
  erase "$D"
}

end_session() {
  end_steps
  pull "$D/tether"
  clear_files
}

# begin_session PERIOD. If ten periods pass with no sign of ci-mpi, the session clears itself away.
begin_session() {
  end_session
  mkdir -m 700 "$D" && mkdir "$D/work" || exit
  tether "$D/tether"
  {
    missed=0
    while [ $missed -lt 10 ] && sleep "$1"; do
      if rm "$D/beat"; then missed=0; else missed=$((missed + 1)); fi
    done
    end_steps
    clear_files
    kill -s KILL 0
  } </dev/null >/dev/null 2>&1 &
}

beat() {
  [ -p "$D/tether" ] || { echo "the build's directory $D is gone" >&2; exit 1; }
  true >"$D/beat"
}

scrubbed() {
  env -i "PATH=$PATH" "HOME=$HOME" ${USER+"USER=$USER"} ${LOGNAME+"LOGNAME=$LOGNAME"} "CI_MPI_WORKSPACE=$D/work" "$@"
}

# follow STEP TOKEN OFFSET. For each line of input, prints what is new in the log and then a mark.
follow() {
  # The step's shell and its log's writer hold this FIFO. It closes even if they are killed.
  exec 4<>"$1/life" 5<"$1/life" 4>&- 7<"$1/log"
  { read -r _ <&5; true >"$1/gone"; } >/dev/null 2>&1 &
  trap "kill $! 2>/dev/null" 0
  trap exit PIPE
  [ "$3" -lt 4096 ] || dd bs=4096 count=$(($3 / 4096)) <&7 >/dev/null 2>&1
  [ $(($3 % 4096)) = 0 ] || dd bs=$(($3 % 4096)) count=1 <&7 >/dev/null 2>&1
  while read -r _; do
    beat
    if [ -f "$1/gone" ]; then state=gone; else state=live; fi
    cat <&7 || exit
    printf '%s' "$2:$state"
  done
}

# step STEP TOKEN OFFSET BLOCKS SCRIPT. Starts the script, unless an earlier connection has, and follows it.
step() {
  beat
  if ! mkdir "$1" 2>/dev/null; then
    [ -d "$1" ] || mkdir "$1" || exit
    [ -f "$1/log" ] || exit 255
    follow "$@"
    exit
  fi
  cd "$D/work" && mkfifo "$1/life" || exit
  tether "$1/tether"
  exec 9<>"$1/life" 6<&0
  true >"$1/log" || exit
  # The script stays in the foreground, since a shell makes what it puts in the background ignore INT.
  (exec <&6 6<&- 9>&-; follow "$@") &
  exec </dev/null >/dev/null 2>&1 6<&-
  {
    exec 9>&-
    scrubbed sh -c "$5" 2>&1
    printf '%s=%04d' "$2" $?
  } | (ulimit -c 0; ulimit -f "$4"; exec cat -u >>"$1/log")
  true >"$1/gone"
  wait $! # or sshd would close the follower's input
}

# Fails if a build could hardly write another file. Unlike df, this sees quotas too.
room() {
  dd if=/dev/zero of="$D/room" bs=65536 count=16 2>&1 | grep -i -e space -e quota -e full >&2 && exit 1
  rm -f "$D/room"
}

# changed NEW OLD TEST...: a tar stream of the files that pass find's tests, and changed since the stamp OLD.
changed() {
  new=$1 old=$2
  shift 2
  [ ! -f "$old" ] || set -- "$@" -newer "$old"
  true >"$new" && cd "$D/work" || exit
  find . -type f "$@" -exec tar cf - {} + || exit
  # What is written from now on must be newer than the stamp, though times may be whole seconds.
  echo >"$D/now"
  [ -n "$(find "$D/now" -newer "$new")" ] || sleep 1
}

export LC_ALL=C
export COPYFILE_DISABLE=1 # or macOS's tar adds files of its own
