# Two MPICH releases, built small with this machine's compilers.
platforms:
  host: {}

mpi:
  mpich:
    configure: [--with-device=ch3:nemesis, --disable-fortran, --disable-cxx, --disable-romio,
                --enable-fast=none, --disable-static, --without-hwloc]
    versions:
      4.0.2: {source: [debian:bookworm/mpich, publisher]}
      4.2.1: {source: [debian:trixie/mpich, publisher]}

# Unoptimised, 4.2's smallest collectives take about a quarter longer than 4.0's. That is the default threshold.
speed: {threshold: 60}

# Without these the verdict is no-go: 4.2 keeps the soname, yet an old program that uses one of them breaks.
accept:
  - {change: "*MPIX_Delete_error_*", reason: "these extensions became MPI_Remove_error_* in MPI 4.1"}
  - {change: "*MPIX_COMM_TYPE_NEIGHBORHOOD*", reason: "an extension whose value went from 4 to 5"}
