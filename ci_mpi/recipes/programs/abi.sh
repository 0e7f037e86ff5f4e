# Compiles abi-probe.c or abi-probe.f90 against the installed headers. Each of its lines asks about one name.
# A line that the compiler refuses, such as a macro that is no constant, is emptied, and the rest is tried again.
compile() {
  source=$1 rounds=50
  shift
  until "$@" -w -g -c -o abi-probe.o "$source" >errors 2>&1; do
    awk -v source="$source" '
      FILENAME == "errors" { if (index($0, source ":") == 1) { split($0, at, ":"); refused[at[2]] }; next }
      FNR in refused && /ci_mpi_/ { $0 = ""; emptied = 1 }
      { print }
      END { exit !emptied }' errors "$source" >next && [ $((rounds -= 1)) -gt 0 ] || { cat errors; return 1; }
    mv next "$source"
  done
}
compile_c() { compile abi-probe.c ${CC:-cc} "$@" -fno-eliminate-unused-debug-types; }
# Not every installed header can be included, alone or beside the others.
compile_headers() {
  printf '#include <%s>\n' $HEADERS >headers.h
  ! compile_c "$@" || return 0
  : >usable.h
  for header in $HEADERS; do
    { cat usable.h; echo "#include <$header>"; } >headers.h
    if ${CC:-cc} "$@" -w -fsyntax-only -x c headers.h; then cp headers.h usable.h; else echo "left out: $header"; fi
  done
  [ -s usable.h ] && mv usable.h headers.h && cp asked.c abi-probe.c && compile_c "$@"
}
if [ -f asked.c ]; then
  cp asked.c abi-probe.c
  compile_headers "$@"
elif [ -f asked.f90 ]; then
  cp asked.f90 abi-probe.f90
  compile abi-probe.f90 ${FC:-$(command -v gfortran || command -v flang || echo gfortran)} "$@"
fi
