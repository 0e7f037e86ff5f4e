# Any CMake project.
extends: _any.yaml
tools: cmake
configure: cmake -S "$SRC" -B . -DCMAKE_INSTALL_PREFIX="$PREFIX"
make: if [ -f build.ninja ]; then ninja -j "$JOBS"; else make; fi
install: cmake --install .
options:
  - cuda: true
    env: {CUDAToolkit_ROOT: $CUDA, CUDACXX: $CUDA/bin/nvcc}
packaging:
  static: {configure: -DBUILD_SHARED_LIBS=OFF, run: is_static}
checks:
  check: |
    only=$(echo "${ONLY-}" | sed 's/[][\\.*+?^$(){}|]/\\&/g' | paste -sd '|' -)
    ctest --output-on-failure --output-junit ci-mpi-junit.xml ${only:+-R "^($only)$"}
