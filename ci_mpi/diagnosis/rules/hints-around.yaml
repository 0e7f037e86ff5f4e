# Hints for what surrounds an MPI: the programs built on it, their package managers and macOS. Each situation shows
# in several classes. This file is read before the other hints, and the first that fits wins.
terms:
  conda: '/(?:(?:ana|mini)conda\d?|\.?conda|miniforge\d?|mambaforge|micromamba)/'

hints:
  # Two MPIs in one program or launch.
  - for: &running [runtime-crash, mpi-init-failure, launcher-error, transport-error, missing-input, unknown]
    near: '(?s)(?:application called MPI_Abort|Fatal error in P?MPI_|write_line error).*(?:Primary job +terminated|mpirun (?:detected|noticed) that)|\*\*\* An error occurred in MPI_.*BAD TERMINATION|MPI_ABORT was invoked.*BAD TERMINATION'
    hint: These messages come from two MPIs, Open MPI and one of MPICH's family. Start the program with the mpiexec of the MPI that it is linked with; `which mpiexec` and ldd show both.
  - for: *running
    near: '(?s)libmpi\.so\.[24]0.*libmpi(?:ch)?\.so\.12|libmpi(?:ch)?\.so\.12.*libmpi\.so\.[24]0'
    hint: Two MPI libraries are loaded in one process. Find with ldd which library brings the second, and rebuild it with the program's MPI.
  - for: [wrong-library, runtime-crash]
    text: 'mpi4py\.MPI\.\w+ (?:size changed|has the wrong size)'
    hint: A module was built with another MPI or mpi4py than the one that is loaded. Keep one MPI, and rebuild mpi4py and then that module with `pip install --no-cache-dir --no-binary NAME NAME`.
  - for: [wrong-library, runtime-crash, shared-library-load, missing-dependency]
    near: 'numpy\.\w+ size changed|compiled using NumPy 1|numpy\.core\.multiarray failed'
    hint: A module was built for another NumPy. Rebuild or upgrade it, or install the NumPy that it was built for, such as `numpy<2`.
  - for: [wrong-library, runtime-crash]
    near: 'HDF5 library version mismatch|HDF5 header files'
    hint: The program loads another HDF5 than it was compiled with. Correct LD_LIBRARY_PATH, or rebuild it with only one HDF5 in reach.
  - for: wrong-library
    text: 'lib\w*omp\S* already initialized'
    hint: Two OpenMP runtimes are loaded. Take all packages from one source, or build them with one compiler.
  - for: [unsupported-platform, missing-dependency]
    text: 'was configured with .* but now appears'
    hint: The compiler finds another mpi.h than PETSc was built with. Compile with that MPI's wrappers, or build PETSc again with this MPI.
  - for: wrong-library
    phase: '^$'
    text: '(?i)mismatch|not match|but |different|size'
    hint: Two parts were built against different versions of one library. Find the second copy with ldd, take it off PATH and LD_LIBRARY_PATH, and rebuild from clean.
  - for: shared-library-load
    subject: '^_?ompi_'
    phase: '^$'
    hint: This was compiled with Open MPI's mpi.h, but loads another MPI or none. Put Open MPI's lib first in LD_LIBRARY_PATH, or rebuild with the mpicc of the MPI in use (with pip, add --no-cache-dir).
  - for: missing-link-library
    subject: '^ompi_mpi_'
    phase: '^$'
    hint: This was compiled with Open MPI's mpi.h, but is linked with another MPI or none. Compile and link everything from clean with one MPI's wrapper, such as mpicc.

  # HDF5, netCDF and MPI-IO.
  - for: &any [
      missing-dependency, undeclared-identifier, implicit-declaration, undefined-symbol, missing-link-library,
      shared-library-load, unsupported-platform, runtime-crash, test-failure, conflicting-options, unknown]
    text: '(?i)fapl_mpio|dxpl_mpio|H5FD_MPIO|coll_metadata|nc_(?:create|open)_par|name ''mpi4py'' is not|(?:hdf5|h5py|netcdf).*(?:parallel|\bMPI\b).*(?:support|enabl|requir|not )|(?:parallel|\bMPI\b).*(?:hdf5|h5py|netcdf)'
    hint: The HDF5 or netCDF in use is probably a serial build. Point the build at a parallel one (--enable-parallel, or libhdf5-openmpi-dev with apt) of the same MPI, and rebuild what uses it. h5py needs CC=mpicc, HDF5_MPI=ON and `--no-binary h5py`.
  - for: missing-dependency
    near: '(?i)hdf5 (?:has to be|must be|is not|was not) .*(?:MPI|parallel)|requires? (?:a )?parallel hdf5|HDF5_(?:WITH_MPI|IS_PARALLEL) += (?:FALSE|OFF)'
    hint: The HDF5 that was found is a serial build. Set HDF5_ROOT to a parallel one (--enable-parallel, or libhdf5-openmpi-dev with apt) of the same MPI, and configure in an empty directory.
  - for: &io [runtime-crash, test-failure, permission-denied, missing-input, unknown]
    near: 'ADIOI_(?:GEN_)?Set_?[Ll]ock|File locking failed|(?i:unable to lock (?:the )?file)'
    hint: The file system doesn't give locks. Mount Lustre with `flock`, or NFS with its lock daemon, or write to another file system. For HDF5 set HDF5_USE_FILE_LOCKING=FALSE, and for ROMIO disable romio_ds_write.
  - for: *io
    text: 'mca_(?:sharedfp|fbtl|fcoll|fs)_'
    hint: Open MPI's file I/O failed. Check that every node can write to the directory. Then try its other implementation with `--mca io ^ompio`, or `--mca sharedfp` with another component.
  - for: *io
    text: 'HDF5-DIAG|NetCDF: HDF error|Unable to (?:synchronously )?(?:open|create) file|MPI_File_\w+|MPI_ERR_(?:IO|FILE)'
    hint: File I/O failed; the last entry of the error stack says why. Ranks can share a file only with a parallel HDF5, and must all make its collective calls. Try a local file system and another MPI-IO driver (Open MPI's `--mca io ^ompio`, or Intel MPI's I_MPI_EXTRA_FILESYSTEM=0).

  # GPUs.
  - for: &gpu [cuda-runtime-error, runtime-crash, transport-error]
    near: '(?i)invalid device ordinal|INVALID_DEVICE\b|cudaErrorInvalidDevice\b|Duplicate GPU'
    hint: A rank asked for a GPU that it can't see. Start no more ranks on a node than it has GPUs, choose the device by the rank's number on its node, and check CUDA_VISIBLE_DEVICES and the scheduler's GPU binding.
  - for: *gpu
    near: 'system not yet initialized|SystemNotReady'
    hint: On a node with NVSwitch, start the service nvidia-fabricmanager, of the same version as the driver.
  - for: *gpu
    near: '(?i)driver version is insufficient|driver/library version mismatch|driver .*is too old|stub library'
    hint: The driver that was loaded doesn't fit. Update it or use an older toolkit, reboot after an update, and keep lib64/stubs out of LD_LIBRARY_PATH.
  - for: cuda-runtime-error
    text: '(?i)out.of.memory|malloc'
    hint: A GPU's memory ran out. Check with nvidia-smi that the ranks use different GPUs and that nothing else does, or make the problem smaller.
  - for: *gpu
    near: 'cuIpc\w+|cuda_ipc'
    hint: CUDA's IPC between ranks failed. Let each rank see all of the node's GPUs and turn off the program's memory pool, or do without IPC, with UCX_TLS=^cuda_ipc or `--mca btl_smcuda_use_cuda_ipc 0`.
  - for: *gpu
    text: '\b(?:NCCL|nccl)'
    hint: NCCL_DEBUG=INFO shows the reason. Most often NCCL chose the wrong network (set NCCL_SOCKET_IFNAME, or try NCCL_IB_DISABLE=1), or a container has too little /dev/shm. Use one version of it on all nodes.
  - for: cuda-not-built
    text: 'GPU_SUPPORT_ENABLED'
    hint: Cray MPICH needs its GTL library. Load the craype-accel module for this GPU and link again, or set MPICH_GPU_SUPPORT_ENABLED=0.
  - for: cuda-not-built
    text: 'not GPU-aware'
    hint: Use an MPI and a UCX that were built with GPU support, or have the program copy through the host, as with PETSc's `-use_gpu_aware_mpi 0`.

  # Python.
  - for: [missing-dependency, runtime-crash, shared-library-load]
    near: 'Extension horovod\.\w+ has not been built|Horovod.*(?:not been built|was not built)|(?:MPI|Gloo) support has not been built'
    hint: Horovod was built without that part. Install the framework, CMake and an MPI first. Then reinstall it with `pip install --no-cache-dir horovod`, and with HOROVOD_WITH_MPI=1 and HOROVOD_WITH_PYTORCH=1 or the like, so that a failure shows.
  - for: [missing-dependency, runtime-crash, invalid-option, syntax-error, unknown]
    near: 'Error: .*(?:''(?:distutils|setuptools|pkg_resources)|''dry_run''|new_compiler\(\))|No module named ''imp'''
    hint: The package's build script doesn't fit this Python or setuptools. Use a newer release of the package, or an older setuptools with `pip install --no-build-isolation`.
  - for: [missing-dependency, runtime-crash, syntax-error, undeclared-identifier, unknown]
    near: 'Error compiling Cython file|Cython\.Compiler\.Errors'
    hint: The source doesn't fit this Cython. Use a newer release of the package, or install `cython<3` and build with --no-build-isolation.
  - for: [undeclared-identifier, incompatible-types, implicit-declaration, missing-header]
    text: '\b_?Py[A-Z_]\w+|longintrepr\.h|\bob_digit|\btp_print'
    subject: '^(?:[^P]|P[^y]|Py[^t]|$)'  # not Python.h, which has a package
    hint: This release is older than the Python that it is built for. Use a newer release of the package, or an older Python.
  - for: missing-dependency
    text: 'No module named ''?mpi4py'
    hint: Install mpi4py for the Python that the ranks run, on every node, with `python -m pip install mpi4py` or conda. Give the launcher that Python's full path.
  - for: missing-dependency
    text: 'cannot import name'
    hint: The module that Python found is another version, or its compiled part wasn't built. Reinstall it for this Python, and run outside its source directory.
  - for: [compiler-broken, missing-dependency]
    text: 'Cannot link MPI programs'
    hint: mpi.h was found, but a program doesn't link. Install the MPI's development package and set MPICC to its mpicc. Under conda, install mpi4py with conda, or move the environment's compiler_compat/ld aside.
  - for: [unknown, missing-dependency, runtime-crash]
    text: '(?i)(?:build\w*|install\w*) (?:wheels? )?(?:for )?mpi4py'
    hint: mpi4py needs an MPI to build with. Install one with its development files, such as libopenmpi-dev (apt), and put mpicc on PATH. With conda, install mpi4py from conda-forge.
  - for: [timeout, launcher-error, runtime-crash]
    text: '(?i)timed out waiting for .*(?:start|connect|host)'
    phase: '^$'
    hint: The other hosts didn't answer. Check ssh and the firewall between them, that each has the same environment, and name the network interface to use.

  # Package managers and build systems.
  - for: [conflicting-options, missing-dependency]
    text: '(?i)concretiz|UnsatisfiableSpec'
    hint: No set of packages meets the spec. Drop its versions and variants one by one, and check the compilers and the externals marked `buildable` in Spack's configuration.
  - for: [missing-dependency, invalid-option, unknown]
    near: 'Compatibility with CMake < [\d.]+ has been removed'
    hint: CMake 4 refuses this old project. Pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5, or use CMake 3 or a newer release.
  - for: [missing-dependency, compiler-broken]
    near: 'missing: (?:MPI_\w+ )*MPI_(?:C|CXX|Fortran)_WORKS'
    hint: CMake found an MPI, but can't build a program with it; CMake's log shows why. Use the compiler that the MPI was built with, or its wrappers as CMAKE_C_COMPILER and CMAKE_CXX_COMPILER. Keep conda's MPI and the system's apart, and configure in an empty directory with a recent CMake.
  - for: [missing-dependency, missing-input, make-no-rule]
    text: 'petsc(?:variables|rules|conf)|PETSC_(?:DIR|ARCH)'
    hint: Set PETSC_DIR and PETSC_ARCH to a PETSc whose configure and make ended well. An installed one has an empty PETSC_ARCH. After a failed build, clean its tree and configure again.
  - for: conflicting-options
    text: 'UnsatisfiableError'
    hint: No set of packages fits together. Make a new environment from one channel, such as conda-forge, with one MPI and fewer pinned versions.
  - for: conflicting-options
    text: 'because these module'
    hint: Unload the module that it names, or start from `module purge`.
  - for: compiler-broken
    text: '(?i)==> Error: .*compiler'
    hint: Install the compilers, Fortran included, and run `spack compiler find`. Check that Spack's entry for this compiler has the Fortran paths.
  - for: missing-dependency
    text: 'not enabled in this'
    hint: The program was built without that part. Build it again with the part turned on.
  - for: missing-dependency
    text: '(?i)environment (?:variable \S+ )?(?:is )?not set'
    hint: Set it in the shell that runs this step, by sourcing the package's setup script or loading its module.
  - for: [shared-library-load, library-not-found]
    subject: '^(?:lib)?(?:imf|svml|intlc|irng|ifcore\w*|ifport|iomp5|mkl_\w+)\b'
    hint: $subject comes with Intel's compilers or MKL. Source oneAPI's setvars.sh or load its module, also in the job.
  - for: [missing-tool, compiler-broken]
    text: '\b(?:icc|icpc|ifort)''?: (?:[Cc]ommand )?not found'
    hint: Source oneAPI's setvars.sh. Its recent versions have only icx, icpx and ifx, so use mpiicx, mpiicpx and mpiifx, or name the compiler in I_MPI_CC, MPICH_CC or OMPI_CC.

  # macOS.
  - for: [library-not-found, compiler-broken, missing-header]
    near: 'library not found for -l(?:System|crt1)|library ''System'' not found|invalid active developer path|MacOSX[\d.]*\.sdk\S*: No such'
    hint: The compiler can't find macOS's SDK. Install or update the Command Line Tools with `xcode-select --install`, set SDKROOT to what `xcrun --show-sdk-path` prints, and reinstall gcc after a system update.
  - for: [unsupported-flag, link-error, compiler-broken, compiler-crash]
    near: 'ld: (?:unknown options?: .*-(?:commons|force_flat_namespace)|Assertion failed|duplicate LC_RPATH)|-commons use_dylibs'
    hint: Xcode 15 brought a new linker. Add -Wl,-ld_classic to LDFLAGS, or use newer releases of Xcode, the compiler and the MPI.
  - for: [wrong-architecture, shared-library-load]
    near: '(?s)arm64.*x86_64|x86_64.*arm64'
    hint: Intel and Apple silicon code are mixed. Check the compiler, Python and the MPI with `file`, and install them all for one processor. Homebrew keeps arm64 in /opt/homebrew and x86_64 in /usr/local.

  # Advice that follows another hint.
  - for: [
      undefined-symbol, missing-link-library, library-not-found, link-error, shared-library-load, compiler-broken,
      runtime-crash, mpi-init-failure, launcher-error]
    adds: true
    phase: '^$'
    near: '<<conda>>\S*(?:\.so\b|\.dylib|/bin/(?:\S*-ld|ld|mpi\w+)\b)'
    hint: A conda environment is involved. Take the MPI, the compilers and the libraries all from one conda channel, or all from the system.
