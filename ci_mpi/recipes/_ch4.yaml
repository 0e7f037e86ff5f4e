# What MPICH shares with the MVAPICH releases that are based on its ch4 device.
extends: _hydra.yaml
options:
  # It finds libcuda through LIBRARY_PATH. Naming the stubs with --with-cuda-lib would hide libcudart.
  # With no GPU to ask, it would compile for every architecture.
  - {cuda: true, gpu: false, no_flag: --with-cuda-sm, configure: --with-cuda-sm=80}
  - {cuda: true, gpu: false, run_env: {MPIR_CVAR_ENABLE_GPU: 0}}
  # In a container one process may not read another's memory.
  - run_env: {MPIR_CVAR_CH4_CMA_ENABLE: 0}
  - {with: hwloc, before: 4, configure: --with-hwloc-prefix="$HWLOC_PREFIX"}
  - {with: hwloc, since: 4, configure: --with-hwloc="$HWLOC_PREFIX"}
  - {with: ucx, configure: --with-ucx="$UCX_PREFIX"}
  - {with: ucx, no_flag: --with-device, configure: --with-device=ch4:ucx}
  - {with: libfabric, configure: --with-libfabric="$LIBFABRIC_PREFIX"}
  - {with: libfabric, no_flag: --with-device, configure: --with-device=ch4:ofi}
# A missing -lcuda or a failing nvcc turns CUDA off in silence, and mpichversion only repeats what was asked.
cuda_built_in: grep -l cuMemGetAddressRange "$PREFIX"/lib*/libmpi.* 2>/dev/null | grep .
needs_nvcc: true
