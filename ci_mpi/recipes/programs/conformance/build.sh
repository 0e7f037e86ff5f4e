# conformance_build: compile the cases that this MPI has all the names for.
conformance_build() {
  names() { tr -cs 'A-Za-z0-9_' '\n' | grep '^MPI_' | sort -u; }
  rm -f conformance conformance-*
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
  sed 's/^/The library lacks /' unbuilt
  grep -vxFf unbuilt provided >built
  mv built provided
  compile "$@"
}
