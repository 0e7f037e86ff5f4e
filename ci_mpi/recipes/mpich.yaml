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
  # With ch3, odd and even ranks act as two nodes, so the collectives that go node by node run too.
  # A build that has both libfabric and UCX is tried with libfabric.
  - conformance:
      name: tcp
      setup: |
        case $("$PREFIX/bin/mpichversion" | grep Device:) in
          *ch3*) export MPIR_CVAR_ODD_EVEN_CLIQUES=1 ;;
          *ofi*) export MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp,sockets ;;
          *) export MPIR_CVAR_NOLOCAL=1 UCX_TLS=self,tcp ;;
        esac
  - {cuda: true, before: 3.4, skip: MPICH before 3.4 has no CUDA support}
  - {cuda: true, flag: --with-device=ch3, skip: MPICH's ch3 device has no CUDA support}
  - {cuda_since: 13, before: 4.3.2, skip: MPICH before 4.3.2 doesn't compile with CUDA 13}
known_bugs:
  - cases: [scatter_init, scatter_inter_init, reduce_scatter_block_inter_init]
    since: 4
    fixed: 4.3.2
    reason: some persistent collectives fail at their second start
  - {cases: [vector_of_empty_blocks], since: 4.1, reason: the dataloop engine divides by zero on a vector of empty blocks}
  - {cases: [partitioned], since: 4, reason: "MPI_Psend_init crashes with ch3, and in 4.0 with ch4 too"}
  - {cases: ["tcp-*: matched_probe"], since: 5, reason: MPI_Mrecv after a wildcard probe on a split communicator crashes over libfabric}
  - {cases: [waitany], fixed: 3.3, reason: MPI_Waitany hangs when its only requests are inactive}
  - {cases: [type_indexed, type_hindexed], fixed: 3.3, reason: an empty block counts toward a datatype's extent}
  - {cases: [testany], fixed: 4.2, reason: MPI_Testany leaves the status unset when no request is active}
  - {cases: [ialltoallw, alltoallw_init], fixed: 4.1, reason: MPI_Ialltoallw in place fails on mixed datatypes}
  - {cases: [types_external32], fixed: 4, reason: MPI_Pack_external gives wrong bytes for derived datatypes}
  - {cases: [distributed_graph], fixed: 3.4.3, reason: an unweighted graph is said to have weights}
  - cases: [allgatherv_alone, iallgatherv_alone]
    since: 4
    fixed: 4.1
    reason: on one rank MPI_Allgatherv ignores the displacement
  - cases: [ineighbor_alltoallw, neighbor_alltoallw_init]
    since: 4
    fixed: 4.0.3
    reason: MPI_Ineighbor_alltoallw loses data where a rank has more edges in than out
  - {cases: [synchronous_send_waits], since: 4.1, fixed: 4.2, reason: a send from MPI_Ssend_init ends before its receive begins}
  - {cases: [reduce, reduce_c], since: 4.1, fixed: 4.1.2, reason: MPI_Reduce in place crashes unless the root is rank 0}
