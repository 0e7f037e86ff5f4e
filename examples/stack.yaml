# A whole stack: Open MPI on an hwloc and a UCX that are built here, under two programs that use it.
platforms:
  debian-12: {image: "debian:12"}

dependencies:
  hwloc:
    versions:
      2.12.0: {source: [debian:trixie/hwloc, publisher]}
  ucx:
    configure: [--enable-mt, --without-go, --without-java, --disable-static]  # mpi4py asks for threads
    versions:
      1.18.1: {source: [debian:trixie/ucx, publisher]}

mpi:
  openmpi:
    configure: [--disable-mpi-fortran, --disable-oshmem, --disable-io-romio]
    with: {hwloc: 2.12.0, ucx: 1.18.1}
    versions:
      5.0.7: {source: [debian:trixie/openmpi, publisher]}

cuda: [12.4]

variants:
  default: {}
  # Only its run-time settings differ, so it shares the default's build. UCX may use any transport it has.
  ucx:
    run_env: {OMPI_MCA_pml: ucx, OMPI_MCA_pml_ucx_tls: any, OMPI_MCA_pml_ucx_devices: any}

checks: [two-nodes]

downstream:
  mpi4py: {version: 3.1.4, source: [debian:bookworm/mpi4py, publisher], cells: "*/cuda-12.4"}
  scale: {recipe: cmake, source: ./cmake-cuda, run: launch -n 2 scale}
