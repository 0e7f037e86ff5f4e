extends: autotools
source: https://download.open-mpi.org/release/open-mpi/v{series}/openmpi-{version}.tar.bz2
checksums: https://download.open-mpi.org/release/open-mpi/v{series}/build-openmpi-{version}.json
snapshots: https://download.open-mpi.org/nightly/open-mpi/{branch}/
releases: https://www.open-mpi.org/software/ompi/releases.json
repository: https://github.com/open-mpi/ompi.git
tag: v{version}
autogen: ./autogen.pl
parallel_directories: true
options:
  - needs: {perl: , flex: {optional: true}}  # some official tarballs need flex
  - {autogen: true, needs: [flex, automake, libtoolize]}
  - {autogen: true, since: 5, needs: [git, python3]}  # autogen.pl asks git about its submodules
  # Without libcuda, version 5 configures happily with CUDA off.
  - {cuda: true, since: 5, configure: --with-cuda-libdir="$CUDA/lib64/stubs"}
  - {cuda: true, before: 5, flag: --disable-dlopen, skip: Open MPI before 5 can't have CUDA without dlopen}
  - {with: hwloc, configure: --with-hwloc="$HWLOC_PREFIX"}
  - {with: libevent, configure: --with-libevent="$LIBEVENT_PREFIX"}
  - {with: pmix, configure: --with-pmix="$PMIX_PREFIX"}
  - {with: prrte, configure: --with-prrte="$PRRTE_PREFIX"}
  - {with: ucx, configure: --with-ucx="$UCX_PREFIX"}
  - {with: libfabric, configure: --with-ofi="$LIBFABRIC_PREFIX"}
  # Launch as root, with more ranks than cores, with no ssh, and where one process can't read another's memory.
  - run_env:
      OMPI_ALLOW_RUN_AS_ROOT: 1
      OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: 1
      OMPI_MCA_mpi_yield_when_idle: 1
  - before: 5
    run_env:
      OMPI_MCA_rmaps_base_oversubscribe: true
      OMPI_MCA_hwloc_base_binding_policy: none
      OMPI_MCA_plm_rsh_agent: "false"
      OMPI_MCA_btl_vader_single_copy_mechanism: none
      OMPI_MCA_odls_base_sigkill_timeout: 0  # else each failed launch idles for up to two seconds
  - since: 5
    run_env:
      PRTE_MCA_rmaps_default_mapping_policy: ":oversubscribe"
      PRTE_MCA_hwloc_default_binding_policy: none
      PRTE_MCA_plm_ssh_agent: "false"
  # It would fill one node's cores before it used the next.
  - {multi_node: true, before: 5, run_env: {OMPI_MCA_rmaps_base_mapping_policy: node}}
  - {multi_node: true, since: 5, run_env: {PRTE_MCA_rmaps_default_mapping_policy: "node:oversubscribe"}}
  # With only the driver's stub, every look at a buffer would be an error.
  - {cuda: true, gpu: false, since: 5, run_env: {OMPI_MCA_accelerator: "null"}}
  - {cuda: true, gpu: false, with: ucx, run_env: {UCX_MODULES: ^cuda}}
  # The driver can't register shared memory that a file on disk backs.
  - cuda: true
    run_env: {OMPI_MCA_shmem_mmap_relocate_backing_file: -1, OMPI_MCA_shmem_mmap_backing_file_base_dir: /dev/shm}
  # PMIx 5.0.1 gives ranks its own plug-in path as Open MPI's. CUDA support is a plug-in, so the first device
  # buffer crashes, while ompi_info, run with no launcher, still lists it.
  - cuda: true
    since: 5
    verify: |
      hidden=$(launch -n 1 env | sed -n 's/^OMPI_MCA_mca_base_component_path=//p' | grep -vF "$PREFIX" || :)
      [ -z "$hidden" ] || { echo "ci-mpi verify: the launcher hides Open MPI's plug-ins behind $hidden"; exit 1; }
  - conformance:
      name: tcp
      setup: |
        [ "${CI_MPI_NODES:-1}" != 1 ] || export OMPI_MCA_btl_tcp_if_include=127.0.0.1/8
        "$PREFIX/bin/ompi_info" --parsable | grep -q '^mca:btl:tcp:' && export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
  - {conda: true, run_env: {OMPI_CC: "${CC:-cc}", OMPI_CXX: "${CXX:-c++}"}}
launcher: '"$PREFIX/bin/mpiexec" --allow-run-as-root'
two_nodes: --host node1,node2 --map-by node:OVERSUBSCRIBE --mca plm_rsh_agent "$AGENT" --mca plm_ssh_agent "$AGENT"
bindings:
  c: "true"
  c++: '"$PREFIX/bin/mpicxx" --version >/dev/null 2>&1'
  mpif.h: '"$PREFIX/bin/mpifort" --version >/dev/null 2>&1 && "$PREFIX/bin/ompi_info" --parsable | grep -q ^bindings:mpif.h:yes'
  use-mpi: '"$PREFIX/bin/mpifort" --version >/dev/null 2>&1 && "$PREFIX/bin/ompi_info" --parsable | grep -q ^bindings:use_mpi:.*yes'
  use-mpi-f08: '"$PREFIX/bin/mpifort" --version >/dev/null 2>&1 && "$PREFIX/bin/ompi_info" --parsable | grep -q ^bindings:use_mpi_f08:yes'
# Its list of extensions says "cuda" either way.
cuda_built_in: '"$PREFIX/bin/ompi_info" --parsable --all | grep mpi_built_with_cuda_support:value:true'
# These list what can be loaded, whether it is a plug-in or built into a library.
components: |
  "$PREFIX/bin/ompi_info" --parsable --all >"$TMPDIR/info"
  [ ! -x "$PREFIX/bin/oshmem_info" ] || "$PREFIX/bin/oshmem_info" --parsable >>"$TMPDIR/info" || :
  sed -n 's/^mca:\([^:]*:[^:]*\):version:.*/\1/p' "$TMPDIR/info" | sort -u
capabilities:
  mpi-io: grep -q '^io:' "$TMPDIR/found"
  shared-memory: grep -qE '^btl:(sm|vader)$' "$TMPDIR/found"
  tcp: grep -qx btl:tcp "$TMPDIR/found"
  infiniband: grep -qE '^(pml:ucx|btl:openib)$' "$TMPDIR/found"
  libfabric: grep -q ':ofi$' "$TMPDIR/found"
  openshmem: grep -q '^spml:' "$TMPDIR/found"
  cuda: grep -q mpi_built_with_cuda_support:value:true "$TMPDIR/info"
  c++-classes: grep -q ^bindings:cxx:yes "$TMPDIR/info"
  java: grep -q ^bindings:java:yes "$TMPDIR/info"
  mpif.h: grep -q ^bindings:mpif.h:yes "$TMPDIR/info"
  use-mpi-f08: grep -q ^bindings:use_mpi_f08:yes "$TMPDIR/info"
pkg_config: [ompi, ompi-c]
# Before version 5, these are installed even without Fortran, and with PMIx built into a plug-in.
unused_pkg_config: |
  ls "$PREFIX"/lib*/libmpi_mpifh.* >/dev/null 2>&1 || echo ompi-f77 ompi-f90 ompi-fort
  ls "$PREFIX"/lib*/libpmix.* >/dev/null 2>&1 || echo pmix
relocation: [OPAL_PREFIX, PRTE_PREFIX, PMIX_PREFIX]
owns: [bin/mpi*, bin/ompi*, include/mpi*, lib*/libmpi*, lib*/libopen-*, lib*/openmpi]
# Programs refer to the objects behind MPI's handles, and Fortran 2008 ones to ompi_f08_*.
# MPIR_* are for debuggers, and gfortran makes the *_MOD___* for itself.
public_symbols: [MPI*, PMPI*, mpi_*, pmpi_*, mpix_*, OMPI_*, ompi_mpi_*, ompi_f08_*, ompi_request_null, ompi_message_n*,
  __mpi*, __pmpi*, __ompi*, _ZN3MPI*, _ZNK3MPI*, _ZTVN3MPI*, shmem*, pshmem*, "!MPIR_*", "!__*_MOD___*"]
public_headers: [mpi.h mpi-ext.h, shmem.h shmemx.h, mpif.h, mpi.mod, mpi_f08.mod]
checks:
  examples: |
    # Their Makefile finds the Fortran wrappers with `which`.
    command -v which >/dev/null || {
      printf '#!/bin/sh\ncommand -v "$1"\n' >"$TMPDIR/which" && chmod +x "$TMPDIR/which" && PATH=$PATH:$TMPDIR
    }
    rm -rf examples-check && cp -R "$SRC/examples" examples-check && cd examples-check
    make
    for example in hello_c ring_c connectivity_c hello_mpifh ring_mpifh hello_usempi ring_usempi hello_usempif08 ring_usempif08; do
      [ -x $example ] || continue
      if launch -n 3 ./$example; then echo "PASS: $example"; else echo "FAIL: $example"; fi
    done
known_bugs:
  - {cases: [alltoallw_alone], reason: on one rank MPI_Alltoallw misplaces its data}
  - {cases: [ialltoallv, alltoallv_init, ialltoallw, alltoallw_init], reason: MPI_Ialltoallv and MPI_Ialltoallw in place give wrong data}
  - {cases: [scatterv_inter], reason: MPI_Scatterv between two groups fails if the datatypes differ in size}
  - {cases: [intercomm_comm_create], reason: MPI_Comm_create on an inter-communicator ignores the remote group's order}
  - {cases: [topology_maps], reason: MPI_Cart_map and MPI_Graph_map give a place to ranks that have none}
  - {cases: [op_order_of_addresses], reason: MPI_MIN and MPI_MAX take MPI_OFFSET as unsigned}
  - {cases: [op_order_of_unsigned], since: 4.1.2, fixed: 4.1.5, reason: MPI_MIN and MPI_MAX take MPI_UNSIGNED_LONG as signed}
  - {cases: [alltoallv], since: 4.1.2, fixed: 4.1.3, reason: MPI_Alltoallv in place loses data when blocks differ in size}
  - {cases: [rma_operations], since: 5, reason: MPI_Accumulate with MPI_BAND gives wrong data}
  - {cases: [gather, allgather], since: 5, multi_node: true, reason: coll/han misplaces data of a datatype with gaps}
  - {cases: [bcast], fixed: 4.1, reason: MPI_Bcast fails if the ranks' datatypes differ in size}
  - {cases: [types_external32], fixed: 4.1, reason: MPI_Pack_external gives wrong bytes for derived datatypes}
  - {cases: [alltoallw], fixed: 4.1.2, reason: MPI_Alltoallw in place corrupts the heap}
  - {cases: [file_errors], fixed: 4.1.2, reason: MPI_File_open crashes where it should refuse}
