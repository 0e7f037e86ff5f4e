# Hints for compiling and linking. The first that fits wins.
hints:
  - for: [syntax-error, undeclared-identifier, unknown]
    near: 'was removed in MPI-3|_REMOVED_IN_MPI30'
    hint: MPI 3.0 removed this part of MPI 1. Use its replacement, or an Open MPI configured with --enable-mpi1-compatibility.
  - for: [incompatible-types, prototype-conflict, syntax-error]
    near: '(?:from incompatible pointer type|conflicting types .* have) ''[^'']*\(void\)''|too many arguments to function .*expected 0|''(?:bool|true|false)'' (?:cannot be|is a keyword)|cannot use keyword|is a keyword with'
    hint: gcc 15 compiles as C23, where `f()` takes no arguments and bool is a keyword. Add -std=gnu17 to CFLAGS, or use a release that is newer than the compiler.
  - for: [syntax-error, undeclared-identifier]
    text: 'C99 mode|C11 mode|initial declaration|-std=(?:c|gnu)\+\+'
    hint: The compiler's default standard is too old for this source. Add the -std option that it names, or use a newer compiler.
  - for: [syntax-error, undeclared-identifier, unsupported-platform, missing-dependency, missing-header, unknown]
    text: '(?i)C\+\+ ?(?:1[147]|2[03]).*(?:requir|or (?:later|newer))|requires? .*C\+\+ ?(?:1[147]|2[03])|''(?:optional|variant|string_view|filesystem|any|span|\w+_[tv])'' (?:in namespace ''std''|is not a member of ''std'')|\b(?:optional|variant|string_view|filesystem): No such'
    subject: '^(?:[^ui]|$)'  # uint8_t and its like lack a header
    hint: The source needs a newer C++ standard. Pass -std=c++17 or the like (CMAKE_CXX_STANDARD with CMake), with a compiler that is new enough. An MPI wrapper may call an older compiler than you expect.
  - for: [syntax-error, warning-as-error]
    text: 'Line truncated|line-truncation'
    hint: A Fortran line is over the length limit, often because it holds a long path. Add -ffree-line-length-none to FCFLAGS, or build in a shorter directory.
  - for: [syntax-error, incompatible-types, unknown]
    text: '\bBOZ\b'
    hint: gfortran 10 and later reject this constant. Add -fallow-invalid-boz to FFLAGS and FCFLAGS.
  - for: [unsupported-platform, prototype-conflict, unknown]
    text: 'SEEK_(?:SET|CUR|END) is #defined'
    hint: Include mpi.h before stdio.h and iostream, or compile with -DMPICH_IGNORE_CXX_SEEK.
  - for: [undeclared-identifier, implicit-declaration, undefined-symbol, prototype-conflict, incompatible-types, unknown]
    text: '[^\w ](?:__(?:malloc|free|realloc|memalign)_hook|__morecore|sys_(?:siglist|errlist|nerr)|_STAT_VER|SIGSTKSZ|pthread_yield|gettid|makedev|major|minor|struct ucontext|memfd_create)[^\w ]'
    hint: glibc has changed or removed this since the source was written. Use a newer release of the source, or build on an older system.
  - for: [undeclared-identifier, implicit-declaration, incompatible-types]
    text: '\bbfd_\w+'
    hint: binutils 2.34 changed libbfd's interface. Use a newer release, or for UCX configure with --disable-backtrace-detail.
  - for: [undeclared-identifier, implicit-declaration, incompatible-types, missing-link-library, undefined-symbol]
    subject: '^(?:cu(?:da)?[A-Z]|CU(?:DA)?_|CU[a-z]|nvml[A-Z]|NVML_)'
    text: 'error: '
    hint: This CUDA toolkit doesn't have $subject in that form. Use a toolkit of the source's own age or a newer release of the source, and check that only one toolkit is on the include path.
  - for: [undeclared-identifier, incompatible-types, implicit-declaration, undefined-symbol]
    text: '[^\w /](?:H5[A-Z]\w+|Petsc\w+|PETSC_\w+|(?:Mat|Vec|KSP|SNES|DM)[A-Z]\w+|HYPRE_\w+)'
    phase: '^$'
    hint: The source expects another version or configuration of HDF5, PETSc or hypre. Use the version that it names, and check that the headers and the library are of one install. For HDF5, -DH5_USE_110_API selects an older interface.
  - for: syntax-error
    text: '/libtool: '
    hint: A flag that libtool passes to the shell has a stray quote or bracket. Look at the flags, and at postdeps in the generated libtool, which configure read from the compiler.
  - for: [syntax-error, prototype-conflict]
    text: '^\s*/usr/include/'
    hint: A system header clashes with a header or macro that came before it. A newer release may have the fix for this system; otherwise change the order of the includes.
  - for: undeclared-identifier
    text: 'cudaDeviceProp'
    mpi: [mpich]
    hint: CUDA 13 removed members of cudaDeviceProp. Use MPICH 4.3.2 or later, or CUDA 12.
  - for: [undeclared-identifier, implicit-declaration, undefined-symbol, missing-link-library]
    subject: '^(?i:MPI_(?:[LU]B|Handler_function|Address|Type_(?:struct|extent|hvector|hindexed|[lu]b)|Errhandler_(?:create|get|set))_*|ompi_mpi_[lu]b)$'
    hint: MPI 3.0 removed $subject. Use its replacement, or an Open MPI configured with --enable-mpi1-compatibility.
  - for: library-not-found
    text: '-l\w+::\w'
    hint: That is the name of a CMake target, which this project never imported. Call find_package for it before the package that uses it.
  - for: [undeclared-identifier, undefined-symbol, missing-link-library, library-not-found]
    subject: '^(?:MPI(?:::(?:[^M]|M[^P])|$)|_ZN3MPI|ompi_(?:mpi_)?cxx|ompi_op_set_cxx|(?:lib)?mpi_cxx)'
    hint: That is part of MPI's C++ bindings, which Open MPI 5 no longer has. Link with mpicxx of an MPI that has them. If the program uses only the C interface, compile with -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX.
  - for: [undeclared-identifier, implicit-declaration, incompatible-types, prototype-conflict]
    text: '(?:error|Error).*\b(?i:pmix|hwloc|uc[pstc]|fi|ibv|rdma|psm2|nccl|nvml|slurm)_\w+'
    hint: The source expects another version of the library that this name is from, such as PMIx, hwloc, UCX, libfabric or rdma-core. Build with the bundled copy or a version of the source's own age, or turn off the component that uses it.
  - for: [undeclared-identifier, implicit-declaration]
    subject: '^MPIX?_'
    phase: '^$'
    hint: The mpi.h in use doesn't declare $subject. Check which MPI the compiler finds first, and whether that version is new enough.
  - for: undeclared-identifier
    subject: '^(?:std::)?u?int\d+_t$'
    hint: Include <stdint.h> or <cstdint>. Since gcc 13, other C++ headers no longer bring it in.
  - for: undeclared-identifier
    text: 'not found in module .mpi\b'
    hint: This MPI's module has no interface for $subject. Take the name out of the `only` list, or use mpi_f08.
  - for: fortran-module
    subject: '(?:^|/)(?i:mpi(?:_f08\w*)?(?:\.mod)?)$'
    phase: '^$'
    hint: Compile with mpifort, of an MPI that was built with this same Fortran compiler and version, and with its Fortran modules on.
  - for: fortran-module
    text: '(?i)different version|not generated by|not a G\w+ (?:Fortran )?module|Unexpected EOF|wrong module version|corrupt or old'
    hint: The module was made by another Fortran compiler or version. Rebuild its library with this one, or use the compiler that built it, and remove old .mod files.
  - for: fortran-argument-mismatch
    subject: '^(?i:mpi_)'
    text: 'mismatch between'
    phase: '^$'
    hint: gfortran 10 and later reject calls of one routine with different types. Write `use mpi` in place of mpif.h, or add -fallow-argument-mismatch to FFLAGS and FCFLAGS.
  - for: fortran-argument-mismatch
    text: '(?i)no (?:matching )?specific|resolve generic'
    hint: No interface fits these arguments. Check their types, kinds and ranks, and flags such as -fdefault-integer-8. With `use mpi`, the MPI may have been built by a compiler too old for its full interfaces.
  - for: missing-header
    subject: '^(?:cuda\w*|nvml)\.h$'
    hint: $subject comes with the CUDA toolkit. Add its include directory to CPPFLAGS.
  - for: missing-header
    subject: '^mpif?\.h$'
    phase: '^$'
    hint: Install an MPI's development package, such as libopenmpi-dev (apt) or openmpi-devel (dnf). Compile with its wrapper, such as mpicc, or add the include directory that `mpicc -show` prints.
  - for: missing-header
    subject: '^(?:sys/sysctl|xlocale|stropts|sys/ustat)\.h$'
    hint: Today's glibc no longer has $subject. Use a newer release of the source, or remove the include.

  - for: missing-link-library
    subject: '^(?:P?MPI_|ompi_)'
    phase: '^(?:make|install)$'
    mpi: [openmpi, mpich, mvapich, mvapich2]
    hint: That is the library being built, so look for a source file or a binding that was left out.
  - for: missing-link-library
    subject: '^(?:P?MPI_|ompi_)'
    hint: Link with the MPI's own wrapper, such as mpicc. If you do, this MPI lacks the function or isn't the one whose mpi.h was used.
  - for: missing-link-library
    subject: '^(?:hwloc_|PMIx_|ibv_|rdma_|fi_|ucp_|ev)'
    hint: Add it to LIBS. If it is on the link line already, the linker found an older version than the headers are from.
  - for: [undefined-symbol, missing-link-library]
    text: '__cxx11|\[abi:cxx11\]'
    hint: Two parts were compiled with different C++ library ABIs. Build them with one compiler and the same -D_GLIBCXX_USE_CXX11_ABI, and link with the C++ compiler.
  - for: undefined-symbol
    subject: '^_?(?:[sdcz](?:ge|sy|he|po|tr|la)[a-z0-9]{2,3}|[sdcz](?:axpy|copy|scal|dot)|blacs_\w+|p[sdcz][a-z]{4,5})_$'
    hint: $subject is from BLAS, LAPACK or ScaLAPACK. Add the library (such as -llapack -lblas) after what uses it. ScaLAPACK must be built for this MPI.
  - for: undefined-symbol
    subject: '^_?main$'
    hint: The link has no main program. Look for an earlier error, or a -c or -shared that was lost, and for a wrapper or flag that is meant for another compiler or MPI.
  - for: undefined-symbol
    subject: '^p?mpi_\w+_$'
    hint: That is one of MPI's Fortran routines. Link with mpifort, of an MPI that was built with Fortran and with this compiler.
  - for: undefined-symbol
    subject: '^(?:opal|orte|prte|pmix|mca|ucs|uct)_'
    hint: The linker found another version of the MPI's own libraries, or didn't look for them. Take older copies of Open MPI, PMIx and UCX out of the prefix, LD_LIBRARY_PATH and the -L directories, and link with the MPI's wrapper and the default linker.
  - for: [undefined-symbol, missing-link-library, missing-libm]
    text: '@+(?:GLIBC|GLIBCXX|CXXABI|GFORTRAN)_'
    near: '\.so[.\d]*: undefined reference to .*@'
    hint: A library was built against a newer C or C++ runtime than this toolchain links. Use the compiler that built it, and don't mix conda's toolchain or sysroot with the system's libraries.
  - for: library-not-found
    subject: '^-'
    hint: An -l has no name after it. A variable was empty, or configure misread the Fortran compiler's link line; see FLIBS and FCLIBS in config.log.
  - for: library-not-found
    subject: '^(?:lib)?(?:cuda|nvidia-ml)(?:\.so.*)?$'
    hint: $subject comes with NVIDIA's driver. To link without one, add the toolkit's lib64/stubs to LDFLAGS with -L.
  - for: library-not-found
    subject: '^(?:lib)?cu(?:dart|blas|fft|rand|sparse|solver)'
    hint: $subject comes with the CUDA toolkit. Add its lib64 to LDFLAGS with -L.
  - for: library-not-found
    subject: '^(?:c|m|dl|rt|pthread|util)$'
    hint: The C library provides $subject. A link with -static needs its static version (glibc-static with dnf), and one with -m32 its 32-bit version.
  - for: unsupported-flag
    subject: '^-(?:fallow-(?:argument-mismatch|invalid-boz)|std=|march=|mtune=|mavx512)|^(?:c|gnu)\+\+\d|^(?:znver\d|\w+lake\S*|sapphirerapids)$'
    hint: The compiler is older than $subject, or of another make. Use a newer one, or remove the option. `mpicc -show` tells which compiler a wrapper calls.
  - for: unsupported-flag
    text: '(?:Error|Fatal)-Unknown switch'
    hint: NVIDIA's compilers don't take $subject, which is probably gcc's. Add -noswitcherror to the flags, or use an MPI and libraries that were built with these compilers.
  - for: link-error
    text: 'static link of dynamic object'
    hint: The link has -static and names a shared library. Drop -static, or link that library's .a instead.
  - for: link-error
    text: 'truncated to fit: R_X86_64_(?:PC)?32|R_X86_64_\w+ out of range|convert GOTPCREL'
    hint: The program's static data is over 2 GB. Compile with -mcmodel=medium, or allocate the large arrays.
  - for: link-error
    text: 'truncated to fit: R_\w*GOT'
    hint: Compile with -fPIC in place of -fpic.
  - for: link-error
    text: 'lto object'
    hint: Use gcc-ar, gcc-nm and gcc-ranlib as AR, NM and RANLIB, or build without -flto.
  - for: link-error
    text: 'version node|VERSION script'
    hint: The linker's version script doesn't fit the library's symbols. Check the file given to --version-script.
  - for: link-error
    text: 'mismatches non-TLS'
    hint: One file declares the variable thread-local and another doesn't. Make them agree.
  - for: link-error
    text: '(?:unrecognized|unsupported|unknown) reloc'
    hint: The linker is older than the compiler that made an object. Use newer binutils.
  - for: libtool-archive
    text: '(?i)version mismatch'
    hint: ltmain.sh and the libtool macros are of different versions. Run `autoreconf -fi`, then configure in an empty directory.
  - for: libtool-archive
    text: 'no space between ''-L'
    hint: configure left a -L with no directory, for a library that it found on the system. Give that library's --with option a prefix, or leave it out with its --without option.
  - for: libtool-archive
    text: 'tag'
    hint: libtool doesn't know this compiler. Give it --tag=CC, or configure again with the compiler that make uses.
  - for: libtool-archive
    text: 'valid libtool object'
    hint: $subject wasn't written by libtool. Remove it and make again. For CUDA objects, see examples/cuda-libtool.

  # A part that doesn't build can often be left out.
  - for: &building [
      undeclared-identifier, implicit-declaration, incompatible-types, prototype-conflict, missing-header, syntax-error,
      warning-as-error, assembler-error, compiler-crash, unsupported-platform, unsupported-flag, undefined-symbol,
      missing-link-library, library-not-found, multiple-definition, libtool-archive, unknown]
    adds: true
    place: '(?:^|/)(?:oshmem/|sshmem_)'
    hint: If you don't need OpenSHMEM, configure with --disable-oshmem.
  - for: *building
    adds: true
    place: '/mca/(?P<framework>btl|mtl|pml|coll|osc|op|fs|reachable|accelerator|plm|ras)/(?P<component>openib|usnic|uct|ucx|ucc|ofi|psm2?|portals4|ugni|smcuda|cuda|rocm|hcoll|avx|aarch64|lustre|gpfs|pvfs2|ime|netlink|tm|lsf|alps)\b'
    hint: If you don't need this component, configure with --enable-mca-no-build=$framework-$component.
  - for: *building
    adds: true
    place: '(?:^|/)prov/(?P<provider>efa|opx|psm[23]?|usnic|verbs|gni|cxi|ucx)/'
    hint: If you don't need this provider, configure libfabric with --disable-$provider.
  - for: *building
    adds: true
    place: '/ompi/contrib/vt/'
    hint: If you don't need VampirTrace, configure with --disable-vt.
  - for: *building
    adds: true
    text: 'infiniband/'
    near: 'btl_openib'
    hint: If you don't need the openib transport, configure with --without-verbs.
  - for: *building
    adds: true
    place: '(?:^|/)(?:src/)?uc[tm]/(?P<part>cuda|rocm)/'
    hint: If you don't need it, configure UCX with --without-$part.
  - for: *building
    adds: true
    place: '(?:^|/)(?:mpi/fortran|binding/fortran)/'
    hint: If you don't need Fortran, configure with --disable-mpi-fortran (Open MPI) or --disable-fortran (MPICH).
