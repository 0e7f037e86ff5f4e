terms:
  under-petsc-banner: 'UNABLE to CONFIGURE with GIVEN OPTIONS.*\n.*\z'
  configure-error: 'configure(?::\d+)?: error:'
  tool: 'flex|lex|bison|yacc|perl|python[\d.]*|m4|pkg-config|g?make|g?awk|patch|pandoc|sphinx|doxygen|autoconf|automake|libtool(?:ize)?|javac|cython|cmake|ninja|meson|bash|git|curl|wget|swig|gperf|makeinfo'
  lacking: >-
    (?i:not (?:be )?(?:found|available|installed|present|usable|functional|located|detected)|(?:can ?not|can't|could ?not|couldn't|unable to|failed to|did not|didn't) (?:find|locate|link|detect|be built)|\bno .*(?:found|available)|\bno (?:usable|suitable|working|acceptable)|missing|requested|requires?|does not (?:exist|meet)|required|\bneed|too old|not met|please (?:install|upgrade)|library.* does not work|not compatible with \S+ versions?|unavailable|or (?:newer|later|higher|greater|above)|at least)

rules:
  - role: trailer
    within: <<configure-error>>
    match: '(?P<tool>error): (?:in ''|.*configure(?:\.gnu)?''? failed|Failed to configure|.*did not configure successfully|.*configuration failed)'
  - class: compiler-broken
    within: <<configure-error>>
    match: '(?i)could not (?:run|compile) a simple|Incompatible Fortran and C'
    read_before: ['(?P<at>It appears that your \S+ compiler.*)']
  - class: fortran-argument-mismatch
    within: <<configure-error>>
    subject: configure
    match: 'mismatched arguments|will not compile files that call the same routine|-fallow-argument-mismatch'
  - class: fortran-argument-mismatch
    within: <<configure-error>>
    subject: configure
    match: 'The selected Fortran'
    followed_by: '\A.*(?:\n.*)?(?:different types|mismatch)'
  - class: invalid-option
    within: <<configure-error>>
    match:
      - '(?:[Uu]nrecognized options?|invalid (?:feature|package|variable) name|missing argument to|expected an absolute directory name for):? ''?(?P<subject>[^\s'',:]+)'
      - '(?i)(?:invalid|bad|unknown|unrecognized|illegal|unsupported) (?:value|argument|option|device|netmod|channel).*|Device \S+ is unknown|[Nn]etwork module \S+ is unknown|Invalid configuration|(?:must have|requires) an (?:argument|explicit)|Valid values for|must be an absolute'
  - class: conflicting-options
    within: <<configure-error>>
    match:
      - '(?i)mutually exclusive|cannot (?:be )?(?:use|specif|enabl|combin|build)\w* (?:both|together|with --)|--\S+ (?:is )?(?:incompatible with|conflicts with|requires --)|only one of|was selected as|has (?:changed since|not been set in) the previous run|changes in the environment can compromise|source directory already configured'
  - class: autotools-error
    match:
      - '(?:configure|config\.status): error: cannot find (?:install-sh|required auxiliary files?|input file|sources):? ?[''(]?(?P<subject>[^\s'',)]*)'
      - 'configure: error: (?:cannot (?:guess build type|run .*config\.sub)|.*config\.sub \S+ failed|conditional ''(?P<subject>\w+)'' was never defined|newly created file is older)'
      - 'config\.status: error: .*|config\.guess: unable to guess system type|configure\.ac:\d+: version mismatch|version mismatch\. +This is Automake'
      - 'configure: (?:line )?\d+: [Ss]yntax error.*'
      - '\b(?:aclocal|automake|autoconf|autoheader|autom4te|autoreconf|libtoolize)(?:-[\d.]+)?: +error: (?P<message>.*)'
      - '\b(?:aclocal|automake|autom4te|autoreconf)(?:-[\d.]+)?: \S+ failed with exit status'
  - class: autotools-error
    role: suspect
    match: 'configure: (?:line )?\d+: (?P<subject>(?:A[CMXS]|PKG|LT)_\w+): (?:command )?not found'
    explains: [autotools-error, unknown]
  - class: compiler-broken
    within: <<configure-error>>
    match:
      - '(?P<subject>C|C\+\+|Fortran(?: \d+)?) (?:compiler cannot create executables|preprocessor .*fails sanity check)'
      - 'cannot run (?P<subject>\S+)(?: \d+)? compiled programs'
      - '(?i)cannot compute (?:suffix|sizeof|alignment)|could not determine (?:size|alignment) of|compiler (?:\S+ )?(?:does not|doesn''t) (?:seem to |appear to )?work|not link compatible|cannot compile a simple|linking to Fortran libraries from C fails|no (?:acceptable|working|suitable) \S+ (?:\d+ )?compiler|compiler.* (?:is broken|cannot create)|no \S+ (?:\d+ )?compiler (?:was )?found|Unable to (?:compile|run|link) a simple|compiler with support for|requires a \S+ compiler|compiler (?:does not support|is too old)'
  - class: cuda-not-found
    within: <<configure-error>>
    subject: CUDA
    read_after: ['\A.*error: (?P<detail>.*)']
    match:
      - '\b(?P<subject>nvcc|cuda\w*\.h)\b'
      - '(?i)(?:\bcuda|libcuda|nvml).*<<lacking>>|<<lacking>>.*(?:\bcuda|libcuda|nvml)|(?:retrieving|embedded|linked with) cuda'
  - class: missing-tool
    within: <<configure-error>>
    match:
      - '(?i)error: (?:.*(?:find|no|requires?|need|needs|without|install)(?: acceptable| suitable| a| the| GNU)* |GNU |The )?''?(?P<subject>flex|lex|bison|yacc|perl|python[\d.]*|m4|pkg-config|g?make|g?awk|sed|grep|ar|ld|patch|pandoc|sphinx|doxygen|autoconf|automake|libtool|javac|cython|cmake|bash|git)(?:[ ''.,]|$)(?:[^h]|$)'
  - class: missing-dependency
    within: <<configure-error>>
    match:
      - 'Package requirements \((?P<subject>[^\s)]+)'
      - '(?i)error: +(?:\*+ )?(?:External )?(?P<subject>[\w+./-]+) (?:support )?(?:was |is )?(?:requested|not found)'
      - '<<lacking>>'
  # Open MPI gives its reason in warnings, then says only "Cannot continue".
  - class: cuda-not-found
    within: <<configure-error>>
    match: '(?i)Can ?not continue|Abort|error: *$'
    subject: CUDA
    preceded_by: '(?i)WARNING: .*cuda.*(?:\n.*){0,4}\z'
  - class: missing-tool
    within: <<configure-error>>
    match: '(?i)Can ?not continue|Abort|error: *$'
    preceded_by: '(?i)(?P<at>WARNING: .*not find (?:a suitable )?(?P<subject><<tool>>)\b.*)(?:\n(?:configure: WARNING|[^c]).*){0,8}\z'
  - class: compiler-broken
    within: <<configure-error>>
    match: '(?i)Cannot continue|Aborting'
    preceded_by: '(?P<message>\S+ compiler is unable to produce working|does not seem to be link compatible|WARNING: Your \S* ?compiler does not support .*|Could not (?:determine|compile|run|link) (?:size|alignment|KIND|value|Fortran|a simple).*)'
  - class: conflicting-options
    within: <<configure-error>>
    match: '(?i)Cannot continue|Aborting'
    preceded_by: '(?i)WARNING: (?P<message>.*(?:mutually exclusive|cannot be used (?:with|together)|incompatible with|conflict).*)(?:\n.*){0,6}\z'
  - class: missing-dependency
    within: <<configure-error>>
    match: '(?i)Can ?not continue|Abort|error: *$'
    preceded_by: '(?P<at>WARNING: (?P<message>.*<<lacking>>.*))(?:\n(?:configure: WARNING|[^c]).*){0,8}\z'
  - within: <<configure-error>>  # 80-wording.yaml reads the warnings
    match: 'error:(?P<message>(?i:\W*(?:can ?not continue|abort|please (?:correct|fix|check|see)|see above).*| *$))'
    preceded_by: '(?P<at>configure: WARNING: .*\w.*)(?:\nconfigure: WARNING.*){0,12}\z'
    read_before: ['WARNING: (?P<detail>.*)\z']
  - within: <<configure-error>>
    match: 'error:(?P<message>.*)'
    read_before:
      - '(?:WARNING:|checking) (?P<detail>.*)\z'
      - 'checking .*\n(?P<at>(?:configure: WARNING|ERROR|Unable|\*\*\*).*)(?:\nconfigure: WARNING.*){0,6}\z'
      - '(?m)^(?P<at>(?:ERROR|Error|Unable|Could not|Cannot)\b.*)\z'

  - class: compiler-broken
    match:
      - '^-- Check for working (?P<subject>\w+) compiler: .* (?:- |-- )broken'
      - 'ERROR: (?:Compiler \S+ .*can ?not compile programs|Unknown compiler\(s\)|Executables created by .* are not runnable)'
  - class: compiler-broken
    preceded_by: <<in-cmake-error>>
    match:
      - 'is not able to compile a simple test program'
      - '(?i:can ?not|could not|unable to|failed to) (?:compile|link|run) a (?:simple |trivial )?test program'
      - 'No CMAKE_(?P<subject>\w+)_COMPILER could be found|is not a full path (?:to an existing compiler|and was not found)|Could not find compiler set in environment'
  - class: compiler-broken
    preceded_by: <<in-cmake-error>>
    match: 'Compiling the (?P<subject>\w+) compiler identification source file'
  - class: missing-tool
    preceded_by: <<in-cmake-error>>
    match: 'Could NOT find (?P<subject>BISON|FLEX|Perl|PkgConfig|Doxygen|Git|SWIG|PythonInterp)\b'
  - class: missing-tool
    match:
      - 'CMake was unable to find a build program corresponding to ''(?P<subject>[^'']+)'''
      - 'ERROR: Program ''(?P<subject>[^'']+)'' not found'
      - 'The Open MPI wrapper compiler was unable to find the specified compiler'
  - class: missing-dependency
    preceded_by: <<in-cmake-error>>
    match:
      - '^Could NOT find (?P<subject>[\w+-]+)'
      - '(?:By not providing ''Find|package configuration file provided by ''|configuration file for package '')(?P<subject>[\w+-]+)'
      - '(?:A required package was|The following required packages were) not found|None of the required ''.*'' found'
      - '^(?:Could not find|Unable to find|Cannot find|Failed to find) (?:the requested |a suitable |required )?(?P<subject>[A-Z][\w+-]+|lib\w+)'
      - '^(?P<subject>[\w+-]+) (?:library |support )?(?:was |is )?(?:not found|requested but|required|could not be found)'
      - 'CMake [\d.]+ or higher is required'
    read_after: ['\A.*not found:\s+- (?P<subject>[\w+.-]+)']
    read_before: ['(?P<at>-- +(?:No package|Package) ''(?P<subject>[^'']+)''.*found)\n.*FindPkgConfig.*\z']
  - class: missing-dependency
    role: suspect
    match: '^Could NOT find (?P<subject>[\w+-]+)'
  - class: missing-dependency  # only a status line, but little that asks for MPI does without it
    role: suspect
    often_survived: true
    match: '^-- Could NOT find (?P<subject>MPI_\w+)'
    followed_by: '\A(?:[^C\n].*\n?)*\z'
  - class: missing-dependency
    match:
      - 'ERROR: (?:Dependency|C\S* (?:shared or static library|header)) ''(?P<subject>[^'']+)'' not found'
      - 'variables are used in this project, but they are set to NOTFOUND'
  - class: missing-input
    preceded_by: <<in-cmake-error>>
    match: 'Cannot find source file:|file INSTALL cannot find|include could not find (?:load|requested) file|INCLUDE could not find|which is not an existing directory'
    read_after: ['\A.*[:d]\s+''?(?P<subject>[^\s'']*[./][^\s'']+)']
  - class: syntax-error
    preceded_by: <<in-cmake-error>>
    match: '^Parse error\. .*'
  - class: missing-input
    match: 'CMake Error: The source directory ''.*'' does not (?:exist|appear to contain CMakeLists\.txt)'
  - class: invalid-option
    match:
      - 'CMake Error: (?:Unknown argument|Could not create named generator) (?P<subject>\S+)'
      - 'ERROR: Unknown options?: ''(?P<subject>[^'']+)'''

  - class: permission-denied
    preceded_by: <<in-cmake-error>>
    match: 'cannot (?:create|make) directory.*Maybe need'
  - match: 'meson\.build:\d+:\d+: ERROR: (?P<message>.*)'
  - role: suspect  # 80-wording.yaml says what kind of thing is lacking
    preceded_by: <<in-cmake-error>>
    match: '^[^C].*<<lacking>>|^(?:Could not|Cannot|Can''t|No) .*(?:find|found|locate)|but the target was not found'
  - class: compiler-broken  # PETSc's configure gives its reason under a banner
    preceded_by: <<under-petsc-banner>>
    match: 'compiler.* (?:cannot be found or )?does not work|Cannot run executables created with'
  - class: missing-dependency
    preceded_by: <<under-petsc-banner>>
    match: '^You must specify a path for (?P<subject>\w+)|^(?:Could not|Unable to|Did not) (?:find|locate) |^Package \S+ requested |^--with-\S+ did not work'
  - class: missing-input
    role: suspect
    hint: The checkout lacks the submodule $subject. Run `git submodule update --init --recursive`, or build a release tarball.
    match:
      - '[Ss]ubmodule ''(?P<subject>[^'']+)'' (?:is|was) (?:missing|empty|not (?:checked out|initiali[sz]ed))'
      - '[Ss]ubmodule (?P<subject>[\w./-]+) is not (?:checked out|initiali[sz]ed)'
  - class: autotools-error
    role: suspect
    match:
      - 'Libtool library used but ''LIBTOOL'' is undefined|Autoconf version \S+ or higher is required|require Automake \S+, but have|macro ''(?P<subject>\w+)'' not found in library|''configure\.ac'' (?:or ''configure\.in'' )?is required'
      - 'Invalid configuration ''.*'': (?:machine|system|OS) .*not recognized|autogen\S*: .*(?:failed|[Aa]borting)| at \S*autogen\.pl line \d|I could not find a recent enough copy of'

  - role: resumed
    match:
      - '^(?:configure:\d+: )?checking \w'
      - '^configure: creating \./config\.status|^-- Configuring done|^configure: exit 0'
