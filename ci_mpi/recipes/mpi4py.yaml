# As a downstream project. Its needs are optional, since a virtual environment may supply them by other names.
source: https://github.com/mpi4py/mpi4py/releases/download/{version}/mpi4py-{version}.tar.gz
tools: python3
make: python3 -m pip wheel --verbose --no-index --no-deps --no-build-isolation --wheel-dir . "$SRC"
install: python3 -m pip install --no-index --no-deps --target "$PREFIX/python" ./*.whl
options:
  - needs:
      python3-config: {apt: python3-dev, dnf: python3-devel, optional: true}
      pip3: {apt: python3-pip python3-setuptools python3-wheel, dnf: python3-pip python3-setuptools, optional: true}
  # Earlier tarballs hold Cython's output, but Debian's repacks don't.
  - {since: 4, needs: &cython {cython|cython3: {apt: cython3, dnf: python3-Cython, optional: true}}}
  - {debian: true, needs: *cython}
  - env: {MPICC: $MPI_PREFIX/bin/mpicc, PYTHONPATH: $PREFIX/python}
runs:
  - {name: helloworld, run: launch -n 2 python3 -m mpi4py.bench helloworld, expect: process 1 of 2}
  - name: allreduce
    run: |
      launch -n 2 python3 -m mpi4py -c 'from mpi4py import MPI
      assert MPI.COMM_WORLD.allreduce([MPI.COMM_WORLD.rank]) == [0, 1]'
