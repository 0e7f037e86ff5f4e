# Lines that look like failures and aren't. Files are read in order of name, and the first rule that fits wins.
terms:
  make: '\b(?:g|b|gnu)?make(?:\[(?P<depth>\d{1,3})\])?'
  # How the shells introduce their own complaints.
  shell: '(?:(?:: line \d+|sh: \d+|: \d+|sh(?:\[\d+\])?|: eval|: exec|\[\d+\]): )'
  # The line belongs to the indented text of a CMake error, not of a warning.
  in-cmake-error: 'CMake Error.*(?:\n(?: .*)?)*\z'

rules:
  - role: forgiven
    match:
      - '<<make>>: (?:\*\*\* )?\[.*\] .*\(ignored\)'
      - '\*\*\* (?:\[.*\] )?Error code \d+ \(ignored\)'

  - {role: tests-began, match: '^Test project /'}
  - {role: tests-passed, match: '^100% tests passed, 0 tests failed'}

  - role: resumed  # a check that printed nothing but its answer
    match: '^checking \w[^:]*$'

  # Warnings that matter only if what they warn of then happens.
  - class: wrong-architecture
    role: clue
    explains: [library-not-found]
    match:
      - 'skipping incompatible (?:\S*/)?(?P<subject>\S+) (?:when|while) searching for (?:-l)?(?P<about>\S+)'
  - class: wrong-architecture
    role: clue
    explains: [undefined-symbol, missing-link-library]
    match:
      - 'ld: warning: ignoring file ''?(?:\S*/)?(?P<subject>[^\s'',:]+).*(?:built for|found architecture|missing required architecture)'
  - class: library-not-found
    role: clue
    explains: [undefined-symbol, missing-link-library]
    hint: A library on the link line needs $subject, which the linker can't find. Add -Wl,-rpath-link,DIR to LDFLAGS.
    match: 'warning: (?P<subject>\S+), needed by \S+, not found'
  - class: libtool-relink
    role: clue
    explains: [libtool-relink]
    hint: >-
      libtool found no shared $subject, so it relinked a static module and had no shared one to install.
      Compare deplibs_check_method and build_libtool_libs in the generated libtool with a working build's.
    match: '\*\*\* Warning: linker path does not have real file for library'
    read_after: ['for library\s+(?:-l)?(?P<subject>[\w+-]+)']
  - class: shared-library-load
    role: clue
    explains: [mpi-init-failure]
    match:
      - 'unable to open \S+ .*undefined symbol: (?P<subject>\w+)'

  - class: transport-error  # a network adapter's errno, such as "No space left on device", is about no disk
    role: suspect
    explains: [runtime-crash]
    match: 'UCX +ERROR +(?P<message>ibv_.*No space left)'
  - class: transport-error  # called a warning, but the run then hangs or fails
    role: suspect
    match: '^WARNING: Open MPI failed to TCP connect to a peer'

  - role: harmless
    match:
      - '^\d+ \|(?: |$)|^\| .*[;{}]$|^\| +(?:#|/\*|[~^])'  # source quoted by a compiler or in config.log
      - '^(?:[^'':]*:|''[^'']*'', line [\d.:]+){0,6}\s*(?:[Ww]arning|WARNING|note|remark|Note)(?: #?[\w-]+| \(\w+\))?:'
      - '^\s*(?:\+ |@)?(?:echo|printf|if|then|else|elif|test|for|case|grep|sed) .*['';\\]'  # make shows a recipe
      - '(?:\|\||&&|;|\{) *echo |; *\\$'
      - '^\s*(?:#\s*(?:define|error|warning|pragma)|f?printf ?\(|perror ?\(|/\*|//)'
      - '^\s*(?:PASS|XFAIL|SKIP|ok \d+)\b'
      - '^\s*(?:-- )?(?:[Cc]hecking|Looking for|Performing Test) [^:]*$'
      - 'command line (?:warning|remark)|-Warning-|\b(?:NV\w+\+*|PG\w+|F90)[-/][WI]-|-\d+ \w+: (?:WARNING|CAUTION) '
      - '(?:component_find|component_repository_open): unable to open'  # Open MPI goes on without it
      - '^\[hwloc/|^\* (?:hwloc .*(?:an error|invalid information)|Error occurred in topology)|^mbind: |\*\*\* End of error message'
      - '\(ignored\)$|cannot be preloaded.*: ignored\.$'
      - '(?i)^(?:\w+ )?errors? ?: +(?:none|no)\.?$'
      - '\brm(?:dir)?: .*(?:No such file|Is a directory|not empty)'
      - 'fatal: (?:[Nn]ot a git repository|No names found|no tag exactly|detected dubious|No tags)'
      - 'ldconfig(?:\.real)?: |ldconfig: (?:command )?not found'  # libtool runs it, and doesn't mind
      - 'error: unrecognized command.line option ''-(?:V|qversion|version)''|error: (?:unknown argument|argument to) ''-(?:V|qversion|version)'''  # configure asks
      - '^(?:config\.status|libtoolize|autoreconf\S*): (?:creating|copying|running|linking|executing) \S+ \S'
  - role: harmless  # a CUDA-aware Open MPI on a node with no driver
    match: 'libcuda\S*: cannot open shared object file'
    preceded_by: 'CUDA-aware support is disabled'
  - role: harmless
    match: '^/\S+/help-\S+\.txt: No such file'
    preceded_by: 'couldn''t open the help file'
  - role: harmless
    match: '^tar \(child\): cannot run '
    followed_by: '\Atar \(child\): trying '
  - role: harmless
    match: '^curl: \('
    followed_by: '\AWarning: .*Will retry'
  - role: harmless  # source quoted with no margin, by older compilers
    match: .
    preceded_by: '(?:warning|note|remark)(?: #[\w-]+)?: .*\z'
    followed_by: '\A[ \t~]*\^'

  - role: progress
    match:
      - '^\s*(?:CC|CXX|FC|F77|PPFC|CPPAS|CCAS|CCLD|CXXLD|FCLD|GEN|AR|LD|NVCC|MOD|LN_S|INSTALL)\s+\S+$'
      - '^\s*(?:\S*/)?(?:[\w.-]+-)?(?:g?cc|[cg]\+\+|clang(?:\+\+)?|gfortran|flang(?:-new)?|mpi[^re4\W]\w*|nvcc|ic[cx]|ar|ranlib|ln|mv|cp|install|mkdir)(?:-\d+)? +[^\s:]+(?: |$)'
      - '^\s*(?:\S*/)?mpi(?:run|exec)\S* +[-./]'
      - '(?i)^(?:all )?done\W*$|\b(?:succeeded|successful(?:ly)?|no errors|all .*passed)\b|(?:build|install\w*) (?:complete|finished)'
      - '^\[ *\d+(?:%|/\d+)\] |^Making \w+ in |^libtool: (?:compile|link|install|finish):|--mode=\w+ '
      - '<<make>>: (?:Entering|Leaving|Nothing to be done)|^checking |^config\.status: |^-- |^\s*PASS: '
  - role: finished
    match:
      - '<<make>>: (?:Leaving directory|Nothing to be done)'
      - '^\[100%\] Built target|^-- (?:Installing|Up-to-date|Build files have been written)|^configure: exit 0'
      - '^Successfully (?:installed|built)|^Finished: SUCCESS|^Job succeeded'
      - '^Status: successful$|^Wrote: \S+\.rpm$'
      - '^(?:yes|no)$'  # the answer of a configure check that printed errors on its way
      - '^\[ +PASSED +\] \d+ tests?\.$'
      - '^== (?:COMPLETED: Installation ended successfully|Build succeeded for)|^\[\+\] /\S+|^==> \S+ Successfully installed'
