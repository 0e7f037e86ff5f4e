# The OSU micro-benchmarks, as a downstream project. The runs are short, since a comparison repeats them for their numbers.
extends: autotools
source: https://mvapich.cse.ohio-state.edu/download/mvapich/osu-micro-benchmarks-{version}.tar.gz
needs_nvcc: true
options:
  - {since: 5.7.1, before: 5.7.2, source: 'https://mvapich.cse.ohio-state.edu/download/mvapich/osu-micro-benchmarks-{version}.tgz'}
  - configure: CC=mpicc CXX=mpicxx
    run_env:
      OSU: $PREFIX/libexec/osu-micro-benchmarks/mpi
  - {cuda: true, configure: --enable-cuda --with-cuda-libpath="$CUDA/lib64/stubs"}
runs:
  - {name: osu_latency, run: launch -n 2 $OSU/pt2pt/osu_latency -m 1:4096 -i 50 -x 10, expect: '^4096 +\d'}
  - {name: osu_bw, run: launch -n 2 $OSU/pt2pt/osu_bw -m 1:4096 -i 50 -x 10, expect: '^4096 +\d'}
  - {name: osu_allreduce, run: launch -n 2 $OSU/collective/osu_allreduce -m 4:4096 -i 50 -x 10, expect: '^4096 +\d'}
  # Their README promises these options of a CUDA build.
  - name: osu_latency -d cuda D D
    run: launch -n 2 $OSU/pt2pt/osu_latency -d cuda -m 1:4096 -i 5 -x 1 D D
    expect: '^4096 +\d'
    cuda: true
    gpu: true
  - name: osu_bw -d cuda D D
    run: launch -n 2 $OSU/pt2pt/osu_bw -d cuda -m 1:4096 -i 5 -x 1 D D
    expect: '^4096 +\d'
    cuda: true
    gpu: true
  - name: osu_allreduce -d cuda
    run: launch -n 2 $OSU/collective/osu_allreduce -d cuda -m 4:4096 -i 5 -x 1
    expect: '^4096 +\d'
    cuda: true
    gpu: true
  # No release from 5.9 to 7.5 takes this option. With host buffers it needs no GPU.
  - name: osu_latency_mp -d cuda
    run: launch -n 2 $OSU/pt2pt/osu_latency_mp -d cuda -m 1:4096 -i 5 -x 1
    expect: '^4096 +\d'
    cuda: true
    optional: true
