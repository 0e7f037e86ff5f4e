# Prints what the platform is, as `ci-mpi: NAME=VALUE` lines.
set +e
say() { printf 'ci-mpi: %s=%s\n' "$1" "$2"; }
has() { command -v "$1" >/dev/null 2>&1; }
first() { for program; do has "$program" && break; done; echo "$program"; }
tool() {
  name=$1
  shift
  has "$1" || { say "$name" "missing ($1)"; return; }
  say "$name" "$("$@" --version 2>/dev/null </dev/null | sed -n '/./{p;q;}' | grep . || echo "$1")"
  # A wrapper script can change while the version that it prints stays.
  say "#$name" "$(cksum <"$(command -v "$1")" 2>/dev/null)"
}
cd "$TMPDIR" || exit
say os "$( (. /etc/os-release && echo "$PRETTY_NAME") 2>/dev/null || uname -sr)"
say arch "$(uname -m)"
cc=${CC:-$(first gcc cc)}
tool cc $cc
tool c++ ${CXX:-$(first g++ c++)}
tool fortran ${FC:-$(first gfortran flang gfortran)}
tool linker "${LD:-ld}"
tool make ${MAKE:-make}
for other in cmake autoconf automake; do has $other && tool $other $other; done
say libc "$(getconf GNU_LIBC_VERSION 2>/dev/null || ldd --version 2>&1 | sed -n '/^Version/p')"
say shell "${CONFIG_SHELL:-$(readlink /bin/sh 2>/dev/null || echo sh)}"
say '#shell' "$(cksum <"${CONFIG_SHELL:-/bin/sh}" 2>/dev/null)"
printf '%s\n' '#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER' 'gcc __GNUC__' \
  '#elif defined __clang__' 'clang __clang_major__' '#endif' 'bits __SIZEOF_POINTER__' >probe.c
$cc -E probe.c >probe.i 2>/dev/null
say '#gcc' "$(grep -E '^(gcc|clang) ' probe.i)"
say '#pointer' "$(sed -n 's/^bits //p' probe.i)"
has apt-get || ! has dnf || say '#packages' dnf
say gpu "$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null | sed -n '/, [0-9]/{p;q;}')"
# What a set-up line exports may steer the build.
say '#env' "$(env | grep -E '^([A-Z]*FLAGS|LIBS|CPATH|[A-Z_]*(INCLUDE|LIBRARY|CONFIG|PREFIX)_PATH|LOADEDMODULES)=' | sort | cksum)"
