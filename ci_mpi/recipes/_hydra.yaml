# What MPICH and every MPI derived from it share.
extends: autotools
autogen: ./autogen.sh
options:
  - needs: {c++: {optional: true}, fortran: {optional: true}}  # configure stops without them, unless told not to
  - {autogen: true, needs: {which: {apt: debianutils, dnf: which}, automake: , libtoolize: , perl: }}
  - {conda: true, run_env: {MPICH_CC: "${CC:-cc}", MPICH_CXX: "${CXX:-c++}"}}
  # Slurm's PMI library works only under Slurm's launcher.
  - {flag: "--with-(pmi|pmilib)=slurm|--with-pm=(slurm|no)", launcher: srun --mpi=pmi2}
launcher: '"$PREFIX/bin/mpiexec"'
two_nodes: -launcher rsh -launcher-exec "$AGENT" -hosts node1,node2
bindings:
  c: "true"
  c++: '[ -x "$PREFIX/bin/mpicxx" ]'
  mpif.h: '[ -f "$PREFIX/include/mpif.h" ] && "$PREFIX/bin/mpif90" --version >/dev/null 2>&1'
  use-mpi: '[ -f "$PREFIX/include/mpi.mod" ] && "$PREFIX/bin/mpif90" --version >/dev/null 2>&1'
  use-mpi-f08: '[ -f "$PREFIX/include/mpi_f08.mod" ] && "$PREFIX/bin/mpif90" --version >/dev/null 2>&1'
# A device comes with its network modules, in any order: "ch4:ucx ofi". ROMIO is known by one of its hints.
components: |
  "$PREFIX/bin/mpichversion" | sed -n 's/^M[A-Z0-9]* Device:[[:space:]]*//p' |
    awk -F '[:, \t]+' 'NF == 1 { print "device:" $1 } { for (n = 2; n <= NF; n++) if ($n != "") print "device:" $1 ":" $n }'
  ! grep -qs romio_cb_read "$PREFIX"/lib*/libmpi.* "$PREFIX"/lib*/libmpich.* || echo io:romio
capabilities:
  mpi-io: grep -q '^io:' "$TMPDIR/found"
  c++-classes: grep -qs _ZN3MPI "$PREFIX"/lib*/libmpi*cxx.*
  mpif.h: grep -qsi mpi_init_ "$PREFIX"/lib*/libmpi*fort.*
  use-mpi-f08: grep -qsi mpi_init_f08 "$PREFIX"/lib*/libmpi*fort.*
pkg_config: [mpich, mvapich*]
owns: [bin/mpi*, bin/hydra*, include/mpi*, lib*/libmpi*]
# The numbers of the experimental QMPI tool interface change with each function that is added.
public_symbols: [MPI_*, MPIX_*, PMPI*, QMPI*, mpi_*, mpix_*, pmpi*, mpipriv*, mpifcmb*, MPIR_F08_*, MPIR_C_MPI_*, MPIR_Dup_fn,
  __mpi*, __pmpi*, _ZN3MPI*, _ZNK3MPI*, _ZTVN3MPI*, "!__*_MOD___*", "!QMPI_Functions_enum", "!QMPI_*_t"]
public_headers: [mpi.h, mpi_abi.h, mpif.h, mpi.mod, mpi_f08.mod]
unversioned_prereleases: true
checks:
  examples: |
    for example in cpi hellow srtest; do
      if "$PREFIX/bin/mpicc" -o $example "$SRC/examples/$example.c" -lm && launch -n 3 ./$example
      then echo "PASS: $example"; else echo "FAIL: $example"; fi
    done
known_bugs:
  - cases: [ibcast_inter, bcast_inter_init]
    reason: MPI_Ibcast between two groups loses the data unless the root is its group's first rank
  - {cases: [file_of_derived_types], reason: a file gets the wrong bytes from a contiguous datatype with a negative lower bound}
