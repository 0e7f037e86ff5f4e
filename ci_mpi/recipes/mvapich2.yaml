# MVAPICH2 2.x. Its default device needs the InfiniBand headers; --with-device=ch3:sock needs none.
# It always builds its own hwloc: --with-hwloc takes v1 or v2, and no path.
extends: _hydra.yaml
source: https://mvapich.cse.ohio-state.edu/download/mvapich/mv2/mvapich2-{version}.tar.gz
releases: https://mvapich.cse.ohio-state.edu/downloads/
options:
  - compiler: gfortran
    compiler_since: 10
    no_flag: --disable-fortran|--enable-fortran=no
    flags: {FFLAGS: -fallow-argument-mismatch, FCFLAGS: -fallow-argument-mismatch}
    why: its Fortran bindings pass buffers of any type to one routine
  - needs: {bison|byacc|yacc: bison, flex: {optional: true}}
  - no_flag: --with-device=ch3:(sock|nemesis|psm)|--with-ib|C(PP)?FLAGS=.*-I
    needs:
      infiniband/verbs.h: {apt: libibverbs-dev, dnf: rdma-core-devel}
      infiniband/umad.h: {apt: libibumad-dev, dnf: rdma-core-devel, optional: true}
      infiniband/mad.h: {apt: libibmad-dev, dnf: rdma-core-devel, optional: true}
      rdma/rdma_cma.h: {apt: librdmacm-dev, dnf: rdma-core-devel, optional: true}
  - {cuda: true, configure: --enable-cuda}
  - {cuda: true, gpu: true, run_env: {MV2_USE_CUDA: 1}}
  # Launch with more ranks than cores, and where one process can't read another's memory.
  - run_env: {MV2_ENABLE_AFFINITY: 0, MV2_SMP_USE_CMA: 0}
cuda_built_in: grep -l cudaMemcpy "$PREFIX"/lib*/libmpi*.* 2>/dev/null | grep .
needs_nvcc: true
# Those of MPICH 3.2.1, on which it is based.
known_bugs:
  - {cases: [waitany], reason: MPI_Waitany hangs when its only requests are inactive}
  - {cases: [type_indexed, type_hindexed], reason: an empty block counts toward a datatype's extent}
  - {cases: [testany], reason: MPI_Testany leaves the status unset when no request is active}
  - {cases: [ialltoallw], reason: MPI_Ialltoallw in place fails on mixed datatypes}
  - {cases: [types_external32], reason: MPI_Pack_external gives wrong bytes for derived datatypes}
  - {cases: [distributed_graph], reason: a weighted graph is said to have no weights}
