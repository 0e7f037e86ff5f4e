# The C programs of MPICH's test/mpi, for any MPI. They are held to the standard, as by --enable-strictmpi.
# Its configure, libtool and runtests take longer than the tests do, so this reads its lists and calls mpicc.
source: https://www.mpich.org/static/downloads/{version}/mpich-{version}.tar.gz
version: 4.2.1
unpack: test/mpi
make: |
  top=$SRC/test/mpi
  mkdir -p include
  {
    for name in HAVE_STDLIB_H HAVE_STDINT_H HAVE_STDARG_H HAVE_STRING_H HAVE_STRINGS_H HAVE_UNISTD_H HAVE_SYS_TIME_H \
      HAVE_SYS_RESOURCE_H HAVE_GETRUSAGE HAVE_PTHREAD_H HAVE_LONG_DOUBLE HAVE_LONG_LONG HAVE__BOOL HAVE_FLOAT__COMPLEX \
      HAVE_DOUBLE__COMPLEX HAVE_MPI_WIN_CREATE HAVE_MPI_INIT_THREAD HAVE_MPI_SPAWN MPIO_USES_MPI_REQUEST \
      USE_STRICT_MPI ENABLE_STRICTMPI
    do echo "#define $name 1"; done
    echo '#define THREAD_PACKAGE_NAME THREAD_PACKAGE_POSIX'
    for name in MPI_FILE_NULL MPI_INTEGER16; do
      printf '#include <mpi.h>\nint main(void) { return !%s; }\n' $name >probe.c
      if mpicc -c probe.c >/dev/null 2>&1; then echo "#define HAVE_$name 1" | sed s/FILE_NULL/IO/; fi
    done
  } >include/mpitestconf.h
  : >dtpoolsconf.h
  for file in "$top"/dtpools/src/*.c "$top"/util/*.c; do
    object=$(basename "$file" .c).o
    case $object in mtest_thread.o | mtest_single.o) ;; *) objects="${objects-} $object" ;; esac
    all="${all-} $object"
    printf '%s:\n\tmpicc -w $(CFLAGS) -Iinclude -I"$(T)/include" -I"$(T)/dtpools/include" -c "$(T)/%s"\n' \
      "$object" "${file#"$top"/}"
  done >library.mk
  make -f library.mk T="$top" $all
  ar rcs libmtest.a $objects $(ls mtest_single.o 2>/dev/null)
tests: |
  cd "$SRC/test/mpi"
  for directory in attr coll comm datatype errhan group info init io mpi_t part pt2pt rma session spawn topo \
    threads/coll threads/comm threads/init threads/pt2pt threads/rma
  do
    list=$directory/testlist.in
    [ -f "$list" ] || list=$directory/testlist
    [ -f "$list" ] || continue
    awk -v directory="$directory" -v set="$SET" '
      # Makefile.am has the sources and flags of the programs that are not just NAME.c.
      FILENAME ~ /\.am$/ {
        text = text $0
        if (sub(/\\$/, " ", text)) next
        if (match(text, /^[A-Za-z0-9_]+_(SOURCES|CPPFLAGS)[ \t]*=/)) {
          key = substr(text, 1, RLENGTH); sub(/[ \t]*=/, "", key)
          value = substr(text, RLENGTH + 1); gsub(/\$\([A-Za-z_]*\)|[A-Za-z0-9_]+\.h/, "", value); gsub(/[ \t]+/, " ", value)
          made[key] = value
        }
        text = ""
        next
      }
      { sub(/#.*/, "") }
      # Left out: what its configure would switch off, what is known to fail, and what needs gigabytes or a GPU.
      NF < 2 || $1 ~ /^[@!]/ || $1 == "timeout" || /xfail=|mem=|lock=|mpiexecarg=|strict=[Ff]/ { next }
      set == "quick" && ($2 > 4 || /env=MPIR_CVAR_CH4|timeLimit=[0-9][0-9][0-9]/) { next }
      {
        arguments = settings = ""; judge = "TestNormal"
        for (i = 3; i <= NF; i++) {
          if ($i ~ /^arg=/) arguments = arguments " " substr($i, 5)
          if ($i ~ /^env=/) settings = settings " " substr($i, 5)
          if ($i ~ /^resultTest=/) judge = substr($i, 12)
        }
        sources = ($1 "_SOURCES") in made ? made[$1 "_SOURCES"] : $1 ".c"
        printf "%s/%s %s%s%s\t", directory, $1, $2, arguments, settings
        printf "%smtest %s %s %s/%s%s\t", settings == "" ? "" : "export" settings "; ", judge, $2, directory, $1, arguments
        printf "compile %s %s %s %s\n", directory, $1, sources, made[$1 "_CPPFLAGS"]
      }
    ' "$directory/Makefile.am" "$list"
  done
functions: |
  compile() {
    directory=$1 program=$BUILD/programs/$1/$2 top=$SRC/test/mpi
    shift 2
    case $directory in threads/*) set -- "$@" -DMTEST_USE_THREAD "$BUILD/mtest_thread.o" ;; esac
    mkdir -p "${program%/*}"
    cd "$top/$directory"
    said=$(mpicc ${CFLAGS-} -I"$BUILD/include" -I"$top/include" -I"$top/dtpools/include" -o "$program" "$@" \
      "$BUILD/libmtest.a" -lm -lpthread 2>&1) && return
    printf '%s\n' "$said"
    # It needs a later standard, an extension or a chapter that this MPI lacks.
    printf '%s\n' "$said" | grep -E 'undefined|undeclared|implicit decl|unknown type' | grep -qE 'MPIX?_' && exit 77
    exit 1
  }
  mtest() {
    judge=$1 ranks=$2 program=$3 status=0
    shift 3
    # Some spawn themselves, and some read a file of their directory.
    ln -s "$BUILD/programs/$program" "$SRC/test/mpi/${program%/*}"/*.txt .
    # A warning on standard error may end in the middle of a line, so only standard output is judged.
    { launch -n "$ranks" "./${program##*/}" "$@" || status=$?; echo $status >.status; } | tee .output
    read -r status <.status
    case $judge in TestErrFatal | TestStatus*) [ "$status" != 0 ]; return ;; esac
    [ "$status" = 0 ] || return "$status"
    # Its runtests also fails a test for any other output, such as a warning about the network. This doesn't.
    while read -r line; do
      case $line in "No "[Ee]rrors) return 0 ;; "Test Skipped") return 77 ;; esac
    done <.output
    return 1
  }
quick: [attr/*, coll/*, comm/*, datatype/*, errhan/*, group/*, info/*, init/*, io/*, pt2pt/*, rma/*, session/*, topo/*]
# Stress tests and benchmarks. Each takes seconds, or minutes where ranks outnumber the cores.
slow: [coll/allredmany *, coll/bcasttest *, coll/nonblocking3 *, coll/allgatherv4 *, coll/uoplong*, comm/dup_leak_test *,
  comm/comm_create_group_idup *, pt2pt/sendflood *, pt2pt/sendall *, pt2pt/sendself *, pt2pt/many_isend *, pt2pt/manylmt *,
  pt2pt/huge_*, rma/*bench*, rma/many*, rma/linked_list*, rma/rma_contig *, rma/fetch_and_op_*hwacc *, rma/*_flush_get*,
  rma/*_flush_load *, rma/overlap_wins_*, rma/win_shared_noncontig*, rma/atomic_rmw_*, rma/*_acc_flush_local *]
