# Hints for autogen, configure and the tools that they need. The first that fits wins.
terms:
  wrapper: 'mpi(?:i?cc|cxx|c\+\+|CC|icpc|i?fort|f77|f90|icp?x|ifx)(?:\.\w+)?'

hints:
  # Programs that are built on an MPI.
  - for: compiler-broken
    text: 'No underlying compiler'
    hint: This Open MPI was built without that language. Install the compiler, such as gfortran, then build or install Open MPI again.
  - for: [missing-input, missing-dependency]
    near: 'wrapper-data\.txt'
    hint: Open MPI isn't in the prefix that it was configured for. Set OPAL_PREFIX to where it is now, or install it again.
  - for: missing-dependency
    text: '(?i)MPI.enabled|(?:built|compiled) with(?:out)? (?:MPI|parallel)|(?:MPI|parallel) support|have MPI built in'
    hint: A library or program was built without MPI. Install its MPI variant, or build it again with its parallel option and CC=mpicc, using the same MPI throughout.
  - for: compiler-broken
    text: '(?i)\bMPI\b.*\bFortran|Fortran.*\bMPI\b'
    hint: Set FC to the MPI's mpifort. The MPI must have been built with Fortran, by this same compiler and version. config.log has the failed command.
  - for: [missing-tool, compiler-broken]
    near: '\w+-(?:conda\w*|apple)-[\w.-]+-(?:g?cc|[cg]\+\+|clang\S*|gfortran)''?(?:: (?:command )?not found|: No such| in your PATH)'
    hint: Conda's MPI wrappers call conda's compilers. Install c-compiler, cxx-compiler and fortran-compiler in the environment, or name another compiler in OMPI_CC or MPICH_CC.
  - for: [missing-tool, compiler-broken]
    near: 'wrapper compiler was unable to find|<<wrapper>>: (?:line )?\d+: .*not found'
    hint: The MPI's wrapper can't find the compiler that the MPI was built with. Install or load that compiler, or name another in OMPI_CC, MPICH_CC or I_MPI_CC (and likewise for CXX and FC).
  - for: [library-not-found, undefined-symbol, missing-link-library, compiler-broken]
    near: 'compiler_compat/ld'
    hint: Conda's own linker doesn't search the system's libraries. Install the MPI and mpi4py from conda too, or move the environment's compiler_compat/ld aside for this build.
  - for: missing-dependency
    text: 'NOT find MPI_Fortran|missing: MPI_Fortran'
    hint: CMake can't use the MPI from Fortran. The MPI must have Fortran bindings that were built by this compiler, and `mpifort -show` must name the directory of mpi.mod. Set MPI_Fortran_COMPILER to that wrapper.
  - for: [missing-tool, compiler-broken, missing-dependency, library-not-found]
    phase: '^$'
    text: '\b(?:<<wrapper>>|mpirun|mpiexec)''?(?:: (?:[Cc]ommand )?not found|: No such| not found)|not found: mpi|-lmpi(?:ch)?\b|(?i:(?:find|found|locate|compile|link|detect)(?: a| an| any| the| working| suitable| simple)* MPI(?:\b|_[CF])|\b(?:lib)?MPI (?:\w+ ){0,3}(?:not (?:be )?found|not been built)|\bno MPI |\bMPI \w+ compiler|\bin MPI$|support\s+MPI)|\bMPI_(?:HOME|ROOT|DIR)\b|\bmpi\.h\b'
    hint: No working MPI was found. Install one with its development files, such as libopenmpi-dev (apt) or openmpi-devel (dnf, then `module load mpi`). Put its bin first on PATH, or give the build its prefix (often MPI_HOME) or its wrappers (CC=mpicc, FC=mpifort). Then configure again in an empty directory.

  - for: [compiler-broken, missing-tool, missing-dependency]
    text: '(?i)\bno (?:\w+ )?Fortran(?: \d+)? compiler|No CMAKE_Fortran_COMPILER|Fortran.*(?:requested|not (?:be )?found)'
    hint: Install a Fortran compiler such as gfortran and name it in FC, or turn the Fortran bindings off.
  - for: compiler-broken
    text: 'C\+\+ preprocessor|No CMAKE_CXX_COMPILER|cc1plus|(?i:\bno \w+ C\+\+ compiler)'
    hint: There is no working C++ compiler. Install g++ (apt) or gcc-c++ (dnf), or name one in CXX.
  - for: compiler-broken
    text: 'C preprocessor .*sanity'
    hint: Unset CPP, or set it to the compiler with -E, such as `mpicc -E`. If it was unset, config.log shows which header or flag failed.
  - for: compiler-broken
    text: 'no acceptable C compiler|No CMAKE_C_COMPILER'
    hint: Install a C compiler such as gcc, or name one in CC.
  - for: compiler-broken
    text: '(?i)(?:can ?not|could not|unable to) run|cannot compute sizeof'
    hint: configure's test program didn't run, usually because the loader can't find a library. Add the directories of the compiler's own libraries, and of those in LDFLAGS and LIBS, to LD_LIBRARY_PATH. config.log has the message.
  - for: compiler-broken
    text: '(?i)link compatible|Incompatible Fortran and C|linking to Fortran'
    hint: Use C, C++ and Fortran compilers of one family and version, with the same word size in their flags. An old configure misreads a new Fortran compiler's link line, so also try a newer release, or set FCLIBS and FLIBS.
  - for: [missing-dependency, conflicting-options]
    near: '(?i)external \w+ .*requires .*external|(?:internal|embedded) \w+ .*with (?:an )?external'
    hint: PMIx, libevent and hwloc must be all external or all internal. Give --with-pmix, --with-libevent and --with-hwloc the copies that PMIx was built with, or set all three to `internal`.
  - for: [missing-dependency, missing-input]
    text: 'Directory \S+/lib not found'
    hint: If the library is in lib64 or a multiarch directory, name that with the option's -libdir form, such as --with-pmix-libdir.
  - for: [missing-dependency, conflicting-options, unknown]
    near: '(?i)(?:warning|error): .*(?:libnl.* conflict|conflict.*libnl)'
    hint: Two libraries need different versions of libnl. Install only libnl 3's development files, or leave out the part that needs the other, as with --without-verbs.
  - for: missing-dependency
    near: 'checking (?:for )?\S+\.h(?: presence)?\.\.\. yes\n(?:looking .*\n)*checking for (?:library containing \w+|\w+ in -l\S+)\.\.\. no\n(?:.*\n){0,4}configure: error'
    hint: The header was found, but a test program didn't link; config.log says why. The library may be too old or in another directory, or need others that must be in LD_LIBRARY_PATH or LIBS.
  - for: missing-dependency
    text: '(?i)viable (?P<part>pmix|prrte)'
    hint: The copy that configure found is missing or doesn't fit; config.log says why. Give --with-pmix, --with-hwloc and --with-libevent copies that were built together, or set all three to `internal`.
  - for: missing-dependency
    text: '(?i)\b(?:lib)?pmi2?(?:\.h)?\b'
    hint: Slurm's PMI headers come with libpmi2-0-dev (apt) or slurm-devel (dnf). Give --with-pmi the prefix that has them, or build with PMIx instead.
  - for: [missing-dependency, invalid-option, unknown]
    near: '(?i)no ch4 netmod selected'
    hint: Choose a device, with --with-device=ch4:ofi, ch4:ucx or ch3.
  - for: missing-dependency
    text: 'No module named'
    hint: Install $subject with pip, for the Python that runs this step.
  - for: missing-dependency
    text: 'module\(s\) are unknown|a modulefile'
    hint: Look for its name with `module avail` or `module spider`. It may need a compiler's module first, or its directory added with `module use`.
  - for: missing-dependency
    text: 'in @INC'
    hint: Install the Perl module $subject. With dnf, Perl's standard modules are separate packages, and `dnf install perl` brings them all.
  - for: missing-dependency
    text: 'No match(?:ing package| for argument)|Unable to locate package|is needed by|Unmet build dep|nothing provides'
    hint: Install the package. If no repository has it, refresh the package lists, or enable the repository that does, such as CRB, PowerTools or EPEL.
  - for: missing-dependency
    text: '(?i)too old|or (?:newer|later|higher|greater|above)|at least|unsuitable version|but version of|minimum'
    hint: The version that was found is too old. Install a newer one and point the build at it, or use the copy that the source bundles.
  - for: missing-dependency
    near: 'package configuration file provided by|Could NOT find \w+ \(missing'
    subject: '^(?i:hdf5|netcdf\w*|petsc|trilinos|boost\w*|fftw\w*|(?:par)?metis|kokkos|adios2?|hypre|scalapack)$'
    hint: Install $subject with its development files, built with the same MPI, and add its prefix to CMAKE_PREFIX_PATH. Then configure in an empty directory.
  - for: missing-dependency
    text: '\b(?i:blas|lapack)\b'
    hint: Install a BLAS and LAPACK, such as libopenblas-dev (apt) or openblas-devel (dnf), or give the build their directory. PETSc can build its own with --download-fblaslapack.
  - for: missing-dependency
    text: 'unmet dependencies|held broken packages'
    hint: The packages come from repositories that don't fit together. Refresh the package lists, and take the MPI and its libraries from one repository.
  - for: missing-dependency
    phase: '^$'
    text: '(?i)\bmpi\b'
    hint: Give the build the MPI's wrappers (CC=mpicc, CXX=mpicxx, FC=mpifort) or its include and lib directories, from one MPI that has its development files. A library that is named must be built for that MPI too.
  - for: missing-tool
    subject: '^(?:aclocal|automake)-\d|^auto(?:conf|header)$'
    phase: '^(?:make|install|)$'
    hint: make is regenerating the build system, probably because the tree's timestamps were lost in copying. Unpack the tarball again, or run `autoreconf -fi`.

  - for: [autotools-error, missing-input]
    text: 'Missing \S+/Makefile\.am'
    hint: A directory is left over from another branch. Run `git clean -xfd` here and in each submodule, then `git submodule update --init --recursive`.
  - for: [autotools-error, missing-input]
    text: 'autogen_found_items|\./configure: No such'
    hint: A git checkout has no configure. Run the project's autogen script, not autoreconf, or build a release tarball.
  - for: autotools-error
    text: '\bOAC_|config/oac'
    hint: The checkout lacks a submodule. Run `git submodule update --init --recursive`, or build a release tarball.
  - for: autotools-error
    text: 'PKG_[A-Z]'
    hint: pkg-config's macros were missing when configure was generated. Install pkg-config, then generate it again.
  - for: autotools-error
    text: '\bAX_[A-Z]'
    hint: Install autoconf-archive, then generate configure again.
  - for: autotools-error
    text: 'LIBTOOL|\bLT_[A-Z]'
    hint: Install libtool, then generate configure again.
  - for: autotools-error
    text: 'guess|config\.sub|Invalid configuration'
    hint: config.guess and config.sub don't know this system. Replace them with newer copies, or pass --build.
  - for: autotools-error
    text: 'or higher is required|require Automake|recent enough'
    hint: The autotools here are too old. Install the version that the message names, or build a release tarball.
  - for: autotools-error
    text: 'newly created file is older'
    hint: The sources are dated in the future. Check this machine's clock.
  - for: autotools-error
    phase: 'autogen$'
    hint: ""
  - for: autotools-error
    text: '\b(?:autogen|aclocal|automake|autoconf|autoheader|autom4te|autoreconf|libtoolize)\b|\.(?:ac|am|m4):\d'
    hint: Use the versions of the autotools that the project names, in a clean checkout with its submodules. A release tarball needs none of them.
  - for: make-no-rule
    subject: '^-l'
    hint: A makefile lists $subject as a prerequisite, and make found no such library. Move it to the link flags, such as LDADD or LIBS.
  - for: make-no-rule
    subject: '^/(?:usr|opt|lib)'
    hint: The build remembers $subject, which this system doesn't have. Configure again in an empty directory.
  - for: make-no-rule
    subject: '^(?:all|install|check|test|\w*clean|)$'
    hint: This directory has no makefile with that target. Check that configure ended well, and ran here.
  - for: missing-input
    text: 'no input files'
    hint: The command was cut short or a variable was empty. Show it with `make V=1` or VERBOSE=1, and look for a semicolon or a line break in the flags.
  - for: missing-input
    subject: '^-'
    hint: The option $subject was taken for a file. Look for a stray quote or space, or an option before it that lacks its value.
  - for: missing-input
    subject: '^(?:Scrt1|crt\w+)\.o$'
    hint: The C library's start files are missing. Install libc6-dev (apt) or glibc-devel (dnf), or for -m32 their 32-bit versions.
  - for: missing-input
    subject: '^/(?:usr|opt|etc|lib)'
    hint: $subject isn't on this system. Install what provides it, or correct the option that names it.
  - for: missing-input
    subject: .
    phase: '^(?:autogen|configure|make|install|)$'
    hint: Check whether the tarball has $subject, and whether the build works in the source tree and without -j.

  # Advice that follows another hint. In a cell, the release is the very thing under test.
  - for: [missing-dependency, cuda-not-found]
    adds: true
    text: '(?i)(?:retry|reconfigure|configure|try|use|using|with) (?:with |again with )?''?(?P<option>--(?:disable|without|download)-[\w-]+)'
    hint: The message offers $option.
  - for: [
      undeclared-identifier, implicit-declaration, prototype-conflict, undefined-symbol, missing-link-library,
      missing-header, syntax-error, compiler-crash, assembler-error, unsupported-platform]
    adds: true
    phase: '^$'
    near: '(?i)(?:/|\b)(?:open-?mpi|ompi|opal|orte|prrte|mpich|mvapich2?|ucx|libfabric|pmix|hwloc)(?:-\d[\w.]*)?/(?:src|mca|prov|ompi|opal|orte|oshmem)/|\blibhydra|\blibopen-(?:pal|rte)\.a|CCLD +(?:lib(?:mpi|open-pal|pmix|fabric|uc[pst])|mca_|hydra)'
    hint: This is in the MPI stack's own source, so its newest release may have the fix.
