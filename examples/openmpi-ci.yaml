# What Open MPI's own CI builds for each change, apart from ROCm and Level Zero.
# As there, compilers and options are tried on one platform. Other architectures need such a machine, or qemu.
platforms:
  ubuntu-24.04: {image: "ubuntu:24.04"}
  ubuntu-26.04: {image: "ubuntu:26.04"}
  ubuntu-24.04-arm64: {image: "arm64v8/ubuntu:24.04", arch: arm64}
  ubuntu-26.04-arm64: {image: "arm64v8/ubuntu:26.04", arch: arm64}
  ubuntu-24.04-riscv64: {image: "riscv64/ubuntu:24.04", arch: riscv64}
  rhel-8: {image: "rockylinux/rockylinux:8"}
  rhel-9: {image: "rockylinux/rockylinux:9"}
  rhel-10: {image: "rockylinux/rockylinux:10"}
  amazon-2023: {image: "amazonlinux:2023"}
  freebsd-15: {ssh: freebsd, env: {MAKE: gmake}}
  macos: {ssh: mac}
mpi:
  openmpi:
    autogen: true
    versions: {main: "git+https://github.com/open-mpi/ompi#main"}
checks: {check: , examples: , singleton: 'mpicc -o hello_c "$SRC/examples/hello_c.c" && ./hello_c'}
variants:
  default: {}
  no-dlopen: {configure: --disable-dlopen}
  no-oshmem: {configure: --disable-oshmem}
  builtin-atomic: {configure: --enable-builtin-atomic}
  ipv6: {configure: --enable-ipv6}
  mca-dso: {configure: --enable-mca-dso}
  packaging: {checks: {in-tree: , distcheck: make distcheck}}
  asan:  # Python isn't built with the sanitizer, so it must load its library first
    sanitize: address
    env: {ASAN_OPTIONS: verify_asan_link_order=0}
    launcher: env LD_PRELOAD="$(gcc -print-file-name=libasan.so)" "$PREFIX/bin/mpiexec" --allow-run-as-root
exclude:
  - platform: ["rhel-*", "amazon-*", "ubuntu-26*", "ubuntu-24.04-*", "freebsd-*", macos]
    variant: ["no-*", builtin-atomic, ipv6, mca-dso, packaging, asan]
    reason: options are tried on one platform
x-one: &one {platform: ubuntu-24.04, mpi: openmpi, version: main}
extra:
  - {<<: *one, compiler: gcc-9}
  - {<<: *one, compiler: gcc-15}
  - {<<: *one, compiler: clang-11}
  - {<<: *one, compiler: clang-21}
  - {<<: *one, cuda: 12.6}
suites:
  mpi4py: {set: full, cells: [ubuntu-24.04/*/nocuda, ubuntu-24.04/*/asan]}
  hdf5: {set: full, only: [testphdf5 *, t_shapesame, t_filters_parallel], cells: ubuntu-24.04/*/nocuda}
