extends: _ch4.yaml
source: https://www.mpich.org/static/downloads/{version}/mpich-{version}.tar.gz
releases: https://www.mpich.org/static/downloads/
repository: https://github.com/pmodels/mpich.git
tag: v{version}
options:
  - before: 4.1
    compiler: gfortran
    compiler_since: 10
    no_flag: --disable-fortran|--enable-fortran=no
    flags: {FFLAGS: -fallow-argument-mismatch, FCFLAGS: -fallow-argument-mismatch}
    why: its Fortran bindings pass buffers of any type to one routine
  - since: 3.4
    before: 4
    no_flag: --with-device
    without: [ucx, libfabric]
    configure: --with-device=ch4:ofi
    why: configure stops unless a netmod is chosen
  - {autogen: true, since: 4, needs: python3}
  # It finds CUDA unasked. Version 3.4 breaks when told not to.
  - {cuda: false, since: 4, configure: --without-cuda}
  # Odd and even ranks act as two nodes, so the collectives that go node by node run too.
  - conformance:
      name: tcp
      setup: export MPIR_CVAR_ODD_EVEN_CLIQUES=1 FI_PROVIDER=tcp,sockets UCX_TLS=self,tcp
  - {cuda: true, before: 3.4, skip: MPICH before 3.4 has no CUDA support}
  - {cuda: true, flag: --with-device=ch3, skip: MPICH's ch3 device has no CUDA support}
  - {cuda_since: 13, before: 4.3.2, skip: MPICH before 4.3.2 doesn't compile with CUDA 13}
known_bugs:
  - cases: [scatter_init, scatter_inter_init, reduce_scatter_block_inter_init]
    reason: some persistent collectives fail at their second start
  - cases: [ibcast_inter, bcast_inter_init]
    reason: MPI_Ibcast between two groups loses the data unless the root is rank 0
  - cases: [vector_of_empty_blocks]
    reason: sending a vector of empty blocks divides by zero
  - cases: [partitioned]
    reason: the ch3 device aborts in MPI_Psend_init
  - cases: [testany, allgatherv_alone, iallgatherv_alone, ialltoallw, alltoallw_init, ineighbor_alltoallw, neighbor_alltoallw_init]
    fixed: 4.1
    reason: several
