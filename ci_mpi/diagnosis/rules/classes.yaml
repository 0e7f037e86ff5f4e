classes:
  libtool-relink:
    meaning: Something failed in libtool's relink or install step
    hint: libtool links a library again when it installs it, and that failed. Install into an empty prefix, the one given to configure, with the build's environment and without -j.
    remedies:
      - env: {lt_cv_deplibs_check_method: pass_all}
      - {configure: [--disable-dlopen], mpi: [openmpi]}
  libtool-archive:
    meaning: A bad or missing `.la` or `.lo`, a libtool version mismatch, no tag, or a bad `-L` path
    hint: Look for a stale .la file that names a path that is gone, or a --with option that was given no directory.
  missing-libm:
    meaning: A function of the maths library is undefined
    hint: Put -lm after the objects and libraries that call $subject; with configure, set LIBS=-lm.
    mpi_hints:
      mvapich2: MVAPICH2 links its own library with MPICH2LIB_LIBS, so set MPICH2LIB_LIBS=-lm.
      mpich: MPICH links its own library with MPICHLIB_LIBS.
    remedies:
      - {env: {LIBS: -lm}, likely: true}
      - env: {LDFLAGS: -lm}
      - env: {MPICH2LIB_LIBS: -lm}
      - {env: {MPICHLIB_LIBS: -lm}, mpi: [mpich, mvapich, mvapich2]}
  missing-link-library:
    meaning: A symbol of another well-known library is undefined
    hint: Put the library after the objects that use it; with configure, add it to LIBS.
    remedies:
      - {env: {LIBS: -l$library}, likely: true}
      - env: {LDFLAGS: -l$library}
      - {env: {MPICHLIB_LIBS: -l$library}, mpi: [mpich, mvapich, mvapich2]}
  undefined-symbol:
    meaning: Any other symbol is undefined at link time
    hint: Nothing on the link line defines $subject. Add the library or source file that does, after what uses it. If it is there, the headers and the library are of different versions, or old objects need a `make clean`.
  library-not-found:
    meaning: The linker can't find a library
    hint: The linker can't find $subject. Install its development package, or add its directory to LDFLAGS with -L.
    lacks: libraries
  multiple-definition:
    meaning: Two objects define one symbol
    hint: If $subject is a variable defined in a header, declare it extern there, or add -fcommon to CFLAGS (the default until gcc 10 and clang 11).
    remedies: [{env: {CFLAGS: -fcommon}}]
  missing-fpic:
    meaning: Code that isn't position-independent went into a shared library or PIE
    hint: Rebuild $subject from clean with -fPIC in that language's flags (CFLAGS, CXXFLAGS or FCFLAGS), or link its shared library instead.
    remedies:
      - configure: [--with-pic]
      - env: {CFLAGS: -fPIC, CXXFLAGS: -fPIC, FCFLAGS: -fPIC}
  wrong-architecture:
    meaning: An object, library or program is for another processor or word size
    hint: Run `file` on $subject. Use the same -m32 or -m64 for every language, and libraries built for that target.
  bad-archive:
    meaning: An object or archive is damaged, or a library won't archive
    hint: Run `file` on $subject, and check that AR, RANLIB and NM belong to the compiler in use.
  link-error:
    meaning: Another fault at link time, such as a relocation out of range
    hint: ""
  prototype-conflict:
    meaning: Two declarations of one name disagree
    hint: Make the declarations of $subject agree, or build against the version of the header that this release was written for.
    remedies: [{env: {CFLAGS: -std=gnu17}}]
  implicit-declaration:
    meaning: A function is called, or a type assumed, without a declaration
    hint: Include the header that declares $subject. gcc 14 and clang 16 reject this; -Wno-error=implicit-function-declaration restores the warning.
    remedies:
      - env: {CPPFLAGS: -D_GNU_SOURCE}
      - env: {CFLAGS: -Wno-error=implicit-function-declaration -Wno-error=implicit-int}
  undeclared-identifier:
    meaning: An undeclared name, unknown type or missing member
    hint: "No included header declares $subject. Either an #include is missing, or this version of a dependency doesn't have it."
    remedies: [{env: {CPPFLAGS: -D_GNU_SOURCE}}]
  incompatible-types:
    meaning: A pointer or integer mismatch, or wrong arguments in a call
    hint: Compare the use with the declaration; a dependency's interface may have changed. gcc 14 and clang 16 reject mismatches that older versions warned of, so use a newer release, or add -Wno-error=incompatible-pointer-types -Wno-error=int-conversion to CFLAGS.
    by_place: true
    remedies:
      - env: {CFLAGS: -Wno-error=incompatible-pointer-types -Wno-error=int-conversion}
      - env: {CFLAGS: -std=gnu17}
  missing-header:
    meaning: An included file isn't found
    hint: Install the development package that has $subject, or add its directory to CPPFLAGS. If it is the project's own, the tarball lacks it or the build only works in the source tree.
    lacks: headers
  warning-as-error:
    meaning: "`-Werror` made a warning fatal, and it has no class of its own"
    hint: A compiler that is newer than the source often finds new things to warn of. Fix the warning, use a newer release, or build without -Werror.
    by_place: true
    remedies:
      - {env: {CFLAGS: -Wno-error=$subject, CXXFLAGS: -Wno-error=$subject}, subject: '^[\w-]+$', likely: true}
      - configure: [--disable-werror]
  syntax-error:
    meaning: Source, a script or a makefile doesn't parse
    hint: If the code builds elsewhere, check the language standard (-std=), macros that expand to nothing, and which shell and make are in use.
    by_place: true
    remedies: [{env: {CFLAGS: -std=gnu17}}, {env: {CFLAGS: -std=gnu99}}]
  unsupported-flag:
    meaning: A compiler, assembler or linker rejects an option
    hint: This toolchain doesn't take $subject. Remove it from the flags, or use the compiler it was meant for. It may come from an MPI's wrapper; see `mpicc -show`.
  unsupported-platform:
    meaning: The source refuses this system with `#error`
    hint: "Read the condition above the #error; the release may not support this processor, system or compiler."
  assembler-error:
    meaning: The assembler rejects an instruction or operand
    hint: The code is for another processor or word size, or the assembler is older than the compiler. Check -march, -m32 and the binutils version.
    mpi_hints:
      openmpi: --enable-builtin-atomics avoids Open MPI's own assembly.
    by_place: true
    remedies: [{configure: [--enable-builtin-atomics], mpi: [openmpi]}]
  compiler-crash:
    meaning: The compiler or linker crashed
    hint: Try a lower optimisation level or another version of the compiler, and report the crash to its makers.
    by_place: true
    remedies: [{env: {CFLAGS: -O1, CXXFLAGS: -O1, FCFLAGS: -O1}}]
  fortran-argument-mismatch:
    meaning: A Fortran call's arguments don't fit the procedure or its other calls
    hint: gfortran 10 and later reject this. Add -fallow-argument-mismatch to FFLAGS and FCFLAGS.
    mpi_hints:
      mpich: MPICH 4.1 and later don't need the flag.
    remedies: [{env: {FFLAGS: -fallow-argument-mismatch, FCFLAGS: -fallow-argument-mismatch}, likely: true}]
  fortran-module:
    meaning: A Fortran module file is missing or from another compiler
    hint: Build $subject with this same compiler and put its directory on the include path. If only -j fails, a makefile lacks a dependency on it.
  compiler-broken:
    meaning: The compiler can't make or run programs
    hint: Check that CC, CXX and FC name installed compilers and that their flags are valid, by building an empty program with them. config.log or CMake's log has the failed command.
  missing-dependency:
    meaning: configure, CMake or a script lacks a package
    hint: Install its development package, point the build at it (by its own option, or CPPFLAGS and LDFLAGS, CMAKE_PREFIX_PATH or PKG_CONFIG_PATH), or turn off the feature that needs it. If you have it, config.log or CMake's log shows why the check failed.
    lacks: libraries
  missing-tool:
    meaning: A command isn't installed
    hint: Install $subject or put it on PATH.
    lacks: tools
  missing-input:
    meaning: A file that a command reads doesn't exist
    hint: ""
  autotools-error:
    meaning: autoconf, automake or their output is at fault
    hint: Regenerate the build system (autogen, or autoreconf -fi) with the autotools and macro packages that the project asks for.
  make-no-rule:
    meaning: make or ninja can't make a prerequisite
    hint: If $subject is a source file, check that the tarball or checkout has it, submodules included. If it is generated, look for an earlier error, then configure again in a clean tree and build without -j.
  cuda-not-found:
    meaning: The CUDA toolkit or nvcc isn't found or isn't usable
    hint: Give the build the toolkit's top directory, which holds bin/nvcc, include/cuda.h and lib64. Without a driver, libcuda is in lib64/stubs.
    mpi_hints:
      openmpi: Open MPI 5 also needs --with-cuda-libdir.
      mpich: MPICH doesn't search lib64/stubs, so add it to LDFLAGS.
  cuda-host-compiler:
    meaning: nvcc can't use the host compiler or its headers
    hint: Use a newer CUDA toolkit, or give nvcc an older compiler with -ccbin. The toolkit's include/crt/host_config.h names the newest it takes.
    remedies: [{env: {NVCC_APPEND_FLAGS: -allow-unsupported-compiler}}]
  cuda-architecture:
    meaning: The toolkit doesn't support the GPU architecture asked for
    hint: "Build for your GPU's architecture, with a toolkit that has it; `nvcc --list-gpu-arch` lists them. CUDA 13 dropped everything below sm_75."
    mpi_hints:
      mpich: Choose with --with-cuda-sm.
      mvapich: Choose with --with-cuda-sm.
    remedies: [{configure: [--with-cuda-sm=80], mpi: [mpich, mvapich]}]
  nvcc-arguments:
    meaning: nvcc rejects its command line
    hint: Pass the host compiler's options through -Xcompiler, and look for a stray space or quote in a -D option. Under libtool, see examples/cuda-libtool.
  cuda-runtime-error:
    meaning: A CUDA call failed at run time
    hint: Check with nvidia-smi that a GPU is visible and that the driver is new enough for the toolkit.
  cuda-not-built:
    meaning: CUDA was asked for, and the installed MPI lacks it
    hint: configure turned CUDA off without failing. Search config.log for the first CUDA check that failed.
    mpi_hints:
      openmpi: Open MPI 5 needs --with-cuda-libdir to name a directory that holds libcuda.
      mpich: MPICH needs a ch4 device, a working nvcc and libcuda on the link path.
  shared-library-load:
    meaning: A library or symbol is missing when a program loads
    hint: Install $subject on every node, or add its directory to LD_LIBRARY_PATH or the rpath. If another version has replaced it, rebuild the program. ldd shows what is found.
  unresolved-symbol:
    meaning: An installed library or plug-in uses symbols that nothing provides
    hint: An object or library was left out of the link. If the symbol is defined in a .cu file, libtool dropped its object; see examples/cuda-libtool.
  wrong-library:
    meaning: The MPI loads another copy of a dependency than it was built with
    hint: Run ldd on the MPI library, then correct its rpath or LD_LIBRARY_PATH so that the intended $subject comes first.
  missing-install:
    meaning: An expected file wasn't installed
    hint: Read configure's summary to see whether the part that provides $subject was turned off.
  needs-build-tree:
    meaning: An installed file loads from, or points into, the build or source tree
    hint: It works only until that tree is removed. Install what it needs, and keep the tree's paths out of run paths, links and installed flags.
  dangling-link:
    meaning: An installed link leads nowhere
    hint: Install the link's target, or drop the link. A changed library version often leaves one behind.
  bad-pkg-config:
    meaning: A program doesn't build with an installed pkg-config file's flags
    hint: Compare its Cflags, Libs and Requires with what the compiler wrapper passes.
  ignores-destdir:
    meaning: A staged install writes outside DESTDIR, lacks files, or holds DESTDIR's path
    hint: Put $(DESTDIR) before every path that an install rule writes to, and never into a file or a link's target.
  install-race:
    meaning: A parallel install leaves files out
    hint: One install rule counts on another having run. Make it depend on that rule.
  not-relocatable:
    meaning: A moved install doesn't work
    hint: A wrapper, launcher or library holds the prefix that configure was given. Derive it from the file's own place, or from a variable.
    mpi_hints:
      mpich: MPICH's wrappers hold the prefix, so packagers rewrite them.
  not-found-by-cmake:
    meaning: CMake's FindMPI doesn't find this MPI
    hint: FindMPI asks the wrappers for their flags with -show, -showme or -compile-info. Check that they answer, and that the flags build a program.
  uninstall-leftover:
    meaning: "`make uninstall` leaves a file"
    hint: Each install hook needs an uninstall hook that removes what it made.
  invalid-option:
    meaning: A program other than a compiler rejects an option
    hint: This version doesn't take $subject. See its --help; the option may belong to another version, or to a build with other features.
  conflicting-options:
    meaning: configure's options contradict each other or an earlier run
    hint: Drop one of the options, and configure in an empty directory.
  launcher-error:
    meaning: The ranks never start
    hint: Check the launcher's arguments, and that the launcher, the program and every node use the same MPI and version. If `mpiexec -n 2 hostname` fails too, the fault is in the install or the hosts.
    mpi_hints:
      openmpi: In a container, Open MPI may need --allow-run-as-root and --oversubscribe.
      mpich: Hydra needs the host's own name to resolve.
    remedies:
      - {configure: [--with-pmix=internal], mpi: [openmpi], subject: mca_base_component_path}
  mpi-init-failure:
    meaning: "`MPI_Init` fails"
    hint: Check that the transport asked for was built and can load, and that no other MPI is first on the library path.
    mpi_hints:
      openmpi: ompi_info lists the components that were built.
      mvapich2: With more ranks than cores, set MV2_ENABLE_AFFINITY=0.
  transport-error:
    meaning: Ranks start and can't exchange data
    hint: Try shared memory or TCP alone to find the transport at fault. Containers often forbid single-copy transfers.
  sanitizer-report:
    meaning: AddressSanitizer or UBSan finds a fault
    hint: The first frames of the report show where. Add -g to CFLAGS for line numbers.
  sanitizer-not-built:
    meaning: A sanitizer was asked for, and nothing that was installed has it
    hint: The build ignored CC, which carries -fsanitize. Look for a configure flag that names another compiler.
  runtime-crash:
    meaning: A program or rank dies
    hint: Check with ldd that the program and its libraries load the one MPI that they were built with. Then build with -g and read the backtrace, or use a debugger.
  test-failure:
    meaning: A test fails
    hint: Read the test's own log, then run it alone.
  wrong-result:
    meaning: A program ran and got the wrong data
    hint: Data was corrupted between ranks. Try another transport and a lower optimisation level to narrow it down.
  permission-denied:
    meaning: A file can't be written or run
    hint: Check the owner and mode of $subject. Install into a prefix that you own; a script may have lost its execute bit.
  timeout:
    meaning: A step ran out of time
    hint: The end of the log shows where it stopped. If it was only slow, raise the time limit.
  endless-output:
    meaning: A step printed more than the log's limit
    hint: The end of the log shows what repeats. A loop of reconfiguring usually means timestamps in the future.
  too-many-processes:
    meaning: A step reached the container's limit on processes and threads
    hint: Look for a make or a script that calls itself. If the build needs that many, raise `processes` under the platform's `limits`.
  file-too-large:
    meaning: A file grew to the limit on a file's size
    hint: Look for a program that writes without end. If the file must be that large, raise `file_mb` under the platform's `limits`, or `ulimit -f` outside a container.
  out-of-memory:
    meaning: Memory ran out, or a build process was killed
    hint: Run fewer jobs at once, or allow the build more memory; in a container, with `memory_mb` under the platform's `limits`.
    machinery: true
  disk-full:
    meaning: A disk or quota is full
    hint: Free space in the build directory, TMPDIR and /dev/shm, then run again.
    machinery: true
  download-failure:
    meaning: A download failed
    hint: Check the address, the network and any proxy, then run again.
    machinery: true
  bad-source:
    meaning: A checksum is wrong, an archive is damaged or unsafe, or a patch doesn't apply
    hint: Check the source, its sha256 and its patches in the matrix.
    machinery: true
  dependency-failed:
    meaning: Something that the cell is built on did not build
    hint: Its own cell tells why.
    machinery: true
  engine-failure:
    meaning: The container engine, scheduler or remote host failed
    hint: Run `ci-mpi doctor`, then run again.
    machinery: true
  image-failure:
    meaning: The platform's image couldn't be pulled or built
    hint: Check the image's name, and that its package manager can reach a mirror.
    machinery: true
  unknown:
    meaning: Something failed, and no rule explains it
    hint: Read the log around this line. To name such failures, write a rule (see docs/causes.md).
    by_place: true
