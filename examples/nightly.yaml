# ci-mpi nightly --matrix examples/nightly.yaml
platforms:
  debian-12: {image: "debian:12"}
  debian-13: {image: "debian:13"}

mpi:
  openmpi:
    # The nightly snapshots of two branches, and the newest release and candidate.
    nightly: [main, v5.0.x, releases]
  mpich:
    configure: [--disable-static, --enable-fast=none]
    nightly:
      releases: {}
      main: {git: "https://github.com/pmodels/mpich.git"}  # it has no snapshots

keep: {days: 30, cache_gb: 20}
