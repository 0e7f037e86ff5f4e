# MVAPICH 3 and 4. Version 3.0 is based on MPICH 3.4.3, and 4.0 on MPICH 4.3.0.
extends: _ch4.yaml
source: https://mvapich.cse.ohio-state.edu/download/mvapich/mv2/mvapich-{version}.tar.gz
releases: https://mvapich.cse.ohio-state.edu/downloads/
options:
  - before: 4
    compiler: gfortran
    compiler_since: 10
    no_flag: --disable-fortran|--enable-fortran=no
    flags: {FFLAGS: -fallow-argument-mismatch, FCFLAGS: -fallow-argument-mismatch}
    why: its Fortran bindings pass buffers of any type to one routine
  - since: 3
    before: 4
    no_flag: --with-device
    without: [ucx, libfabric]
    configure: --with-device=ch4:ofi
    why: configure stops unless a netmod is chosen
  - needs:
      bison|yacc: {apt: bison, optional: true}
      flex: {optional: true}
      infiniband/verbs.h: {apt: libibverbs-dev, dnf: rdma-core-devel, optional: true}
      rdma/rdma_cma.h: {apt: librdmacm-dev, dnf: rdma-core-devel, optional: true}
  - {cuda_since: 13, before: 4.1, skip: MVAPICH before 4.1 doesn't compile with CUDA 13}
  - {cuda: false, since: 4, configure: --without-cuda}
  - {cuda: true, gpu: true, run_env: {MVP_ENABLE_GPU: 1}}
  - {cuda: true, gpu: false, run_env: {MVP_ENABLE_GPU: 0}}
  # Ranks that are each bound to a core refuse to outnumber the cores.
  - run_env: {MVP_ENABLE_AFFINITY: 0}
known_bugs:
  - cases: [allreduce, allreduce_c, allreduce_inter, allreduce_inter_c, "reduce*_inter", "reduce*_inter_c"]
    since: 4
    reason: its tuned reductions fail an assertion on an operation that doesn't commute
  - cases: [scatter_init, scatter_inter_init, reduce_scatter_block_inter_init]
    since: 4
    reason: some persistent collectives fail at their second start
  - {cases: [distributed_graph], since: 4, reason: MPI_Dist_graph_create hangs}
