# For a failure that no rule above has named: the words by which a kind of fault is stated, whoever states it.
# These see the whole message, on one line.
terms:
  in-source: '<<placed-error>>|^(?:Fatal )?Error: .*(?:at \(1\)|#error)'
  exception: '^(?:[\w.]*\w(?:Error|Exception)|(?:[\w.]+\.)?Exception)(?:: |$)'
  backtrace: '^Image +PC +Routine|^Traceback \(most recent|^=+ backtrace|^(?:\[\S+\] )?\[ ?\d+\] \S+\(\w*\+0x|^#\d+ +0x[0-9a-fA-F]+ in |^Backtrace for this error'
  # A rank says that it is the only one.
  alone: '(?i:\b(?:rank|process(?:or)?|task):? 0,? (?:out )?of 1\b|\brank 0/1\b)'
  in-box: '^-{74} '
  # Leads to the compiler's own words: past the path, and outside the names that it quotes.
  says: '(?:\b(?i:error)(?: #?\w+)?[: ] ?|[-/][SF]-|\([SU]\) )(?:[^'']*''[^'']*'')*[^'']*'

rules:
  - {role: wording, within: <<in-source>>, class: unsupported-platform, match: '# *error\b'}
  - role: wording
    within: <<in-source>>
    class: cuda-host-compiler
    match: '^/usr/(?:include/(?:c\+\+|(?:[\w-]+/)?bits)|lib\w*/gcc)/\S+\(\d+\): error: '
  - {role: wording, within: <<in-source>>, class: assembler-error, match: '\.[sS]:\d+:|<<says>>(?i:\b(?:asm|assembly|mnemonic)\b)'}
  - {role: wording, within: <<in-source>>, class: fortran-module, match: '<<says>>(?i:\bmodule file|\.s?mod\b)'}
  - role: wording
    within: <<in-source>>
    class: fortran-argument-mismatch
    match: '<<says>>(?i:\b(?:actual|dummy) (?:argument|procedure)|mismatch (?:of|in) (?:function|argument)|specific (?:procedure|subroutine|function))'
  - role: wording
    within: <<in-source>>
    class: missing-header
    match: '<<says>>(?i:(?:open|find|locate)\w* .*includ)|fatal error: (?P<subject>\S+\.(?:h|hpp|hh|inc)): '
  - role: wording
    within: <<in-source>>
    class: warning-as-error
    match: '<<says>>(?i:\bnever (?:used|referenced)|treated as (?:an )?error)'
  - role: wording
    within: <<in-source>>
    class: prototype-conflict
    match: '<<says>>(?i:\bre(?:defin|declar)|previous(?:ly)? (?:declar|defin)|already (?:been )?(?:declared|defined)|conflicting|function it overrides|out-of-line (?:definition|declaration)|duplicate member|\balias\b|different language linkage)'
  - role: wording
    within: <<in-source>>
    class: undeclared-identifier
    match: '<<says>>(?i:\bundeclared|\bnot (?:been |be )?(?:explicitly )?(?:declared|defined)|\bis undefined|unknown (?:type|name|identifier|symbol)|\bno (?:\w+ )?(?:member|field|component)\b|not a (?:member|field|component)\b|does not name a|incomplete type|\baccessible\b|must have (?:a|an explicit) type|no implicit type|\bnot found\b|does not exist)'
  - role: wording
    within: <<in-source>>
    class: incompatible-types
    match: '<<says>>(?i:incompatible|\bconver(?:t|sion)|\b(?:type|kind|rank)s? (?:mismatch|differ|do(?:es)? not match)|\b(?:invalid|illegal|bad|wrong) (?:\w+ )?(?:type|operand|cast)|must be (?:of type|integer|real|logical|character)|number of arguments|no (?:matching|viable)|\bkind (?:type )?parameter|\bkind \S+ (?:is )?not supported)'
  - role: wording
    within: <<in-source>>
    class: syntax-error
    match: '<<says>>(?i:\b(?:un)?expect(?:ed|ing)\b|\bsyntax|\btoken|\bmissing ''|conflict marker|\bcontinuation\b|\b(?:invalid|illegal|bad) (?:character|#|directive|statement)|misplaced|\bunbalanced|\bjunk\b)'
  - {role: wording, within: <<in-source>>, match: .}

  - {role: wording, within: <<in-box>>, class: cuda-runtime-error, match: 'call to (?P<subject>cu[A-Z]\w+)\S* .*failed'}
  - role: wording
    within: <<in-box>>
    class: launcher-error
    match: 'help about: \S*(?:rmaps|plm|ras|odls|prte|orterun|prun|orted|hostfile)'
  - {role: wording, within: <<in-box>>, class: mpi-init-failure, match: '(?i)MPI_INIT (?:has )?failed|help about: \S*init'}
  - role: wording
    within: <<in-box>>
    class: invalid-option
    match: '(?i)command.line option|\b(?:option|directive|policy|modifier|qualifier) (?:is |was )?(?:not recognized|unrecognized)|unrecognized (?:option|directive|qualifier|modifier|value)|invalid value was|requires a value|negation operator'
  - role: wording
    within: <<in-box>>
    class: transport-error
    match: '\b(?:BTL|MTL|OpenFabrics|InfiniBand|usNIC|PSM2?|OFI|RDMA|UCX|queue pair|completion queue|MPI (?:TCP|peer)|peer MPI)\b'
  - role: wording
    within: <<in-box>>
    class: runtime-crash
    match: '(?i)has exited due to process|exiting improperly|unexpectedly disconnected|MPI_FINALIZE|erroneous'
  - {role: wording, within: <<in-box>>, class: launcher-error, match: <<launching>>}
  - role: wording
    within: <<in-box>>
    class: mpi-init-failure
    match: '(?i)\bMPI_INIT|initiali[sz]|start-?up|usable plugins|\bPMIx\b|\bcomponents?\b|shared memory'
  - {role: wording, within: <<in-box>>, match: .}

  - {role: wording, class: runtime-crash, match: 'malloc: .*error for object|heap corruption'}
  - {role: wording, class: undefined-symbol, match: 'unresolved external symbol _*(?P<subject>\w+)'}
  - role: wording
    class: permission-denied
    match: '(?i)permission denied|write access|administrative privileges|read-only file system|not writ(?:e)?able'
  - role: wording
    class: bad-source
    match: '(?i)\b(?:hash|checksum|sha\d+|md5)\b.*(?:mismatch|not match|fail)|(?:incorrect|wrong|bad) (?:hash|checksum)|\bpatch (?:failed|does not apply)|archive format|problem extracting|not a zip file'
  - role: wording
    class: download-failure
    match: '(?i)(?:error (?:during|while)|failed to|unable to|could not) (?:download|fetch|clon)|certificate .*(?:match|expired|verif)|remote branch \S+ not found|unadvertised object|HTTP request sent.* error'
  - {role: wording, within: '<<driver>>: ', class: unsupported-flag, match: '(?i)\b(?:option|argument|switch|flag)s?\b.*''-|''-\S+''.* (?:option|not (?:supported|allowed)|incompatible|requires)'}
  - role: wording
    class: wrong-library
    match: '(?i)(?:size changed|has the wrong size).*(?:binary incompat|recompil)|but found lib\S+ already initialized|(?:header|library) version.*(?:mismatch|not match)|header files .* do not match|(?:built|compiled|linked|configured) (?:with|against|for) .* but .*(?:running|loaded|at run.?time)|different (?:version of |implementation of )?MPI (?:librar|implem|than)'
  - role: wording
    class: wrong-architecture
    match: '(?i)(?:wrong|incompatible|not of required|mismatched) architecture|wrong ELF class|not a valid Win32 application'
  - {role: wording, class: link-error, match: '^(?:\S*[/-])?<<linker>>(?::| fatal| error) '}
  - {role: wording, class: cuda-architecture, match: '(?i)(?:invalid|unsupported|unknown).*(?:gpu|cuda).arch'}
  - {role: wording, class: warning-as-error, match: 'CMake Error \(dev\)|Fatal warnings enabled|CMake Deprecation Error'}
  - role: wording
    class: conflicting-options
    match: '(?i)mutually exclusive|only one of|correct the configure command|\b(?:can ?not|can''t|must not) \w+ (?:\w+ )?(?:both|together)|at the same time|(?:options?|flags) .*(?:are incompatible|conflict)|(?:incompatible|conflicts|not compatible) with (?:--|-D|the option)|does not match the (?:source|generator)|is different than the directory|failed to concretize|Unsatisfiable\w*Error|because these module|conflicts with ''|conflicting (?:options|dependencies|requests|variant)|is incompatible with \w+='
  - role: wording
    class: invalid-option
    match:
      - '(?i)(?:unknown|unrecogni[sz]ed|invalid|illegal|no such) (?:(?:option|switch)s?:? ''?|argument:? '')(?P<subject>[\w=-]*)'
      - '(?i)option \S+ (?:is )?(?:unknown|not recogni[sz]ed)|not one of the choices|(?:invalid|unknown|illegal|unsupported) value|must be one of|arguments are required|flag provided but not defined|invalid (?:host|command.line) |unknown (?:command.line|keyword|variant)|try ''\S+ --help'
  - {role: wording, class: cuda-host-compiler, match: '(?i)(?:invalid|unsupported) (?:host )?compiler for CUDA|nvcc.*host compiler'}
  - role: wording
    class: cuda-not-found
    match: '(?i)(?:\bcuda|nvcc).{0,80}(?:<<lacking>>|must point)|<<lacking>>.{0,40}(?:\bcuda|nvcc)|CMakeDetermineCUDACompiler'
  - role: wording
    class: compiler-broken
    match: '(?i)compiler.{0,120}(?:does not work|is broken|not working|can ?not (?:compile|create|link))|(?:can ?not|unable to|could not) (?:compile|link|run) (?:an? )?(?:\S+ ){0,3}programs?\b|(?:fortran|compiler|\bmpi\w+) (?:could not|cannot|failed to) (?:compile|link)|no underlying compiler|\bno compilers? (?:with|found|available|for)|requires .{0,20}Fortran compiler|\bno (?:\w+ )?(?:C|C\+\+|Fortran) compiler|(?:C|C\+\+|Fortran) compiler .{0,60}(?:not (?:be )?found|not support|too old)|sanity check executable|pre-?processor defines|\blicen[cs]e (?:for|server)'
  - role: wording
    class: syntax-error
    match: '(?i)(?:parse|syntax) error|ERROR: Expecting |not properly nested|unexpected (?:EOF|token|end of file)|unterminated '
  - role: wording
    class: missing-tool
    match:
      - '(?i)(?:(?:not|n''t|unable to|failed to) (?:find|detect|locate|execute)|requires|need|must have)(?: an?| the| GNU| suitable| command)* ''?(?P<subject><<tool>>)\b'
      - '(?i)\b(?P<subject><<tool>>)''? (?:\w+ )?(?:is |was )?(?:not (?:found|installed|available)|required|missing(?:$|[^ ]| [^m])|version is)'
      - '(?i)(?:not|n''t|unable to) (?:find|locate) (?:\S+ ){0,3}(?:executable|binary)\b|\b(?:executable|binary|command) (?:\S+ )?(?:was )?not found|is not recognized as an internal or'
      - '\b(?:in|on) (?:your |the )?(?:search path|\$?PATH)\b|(?i:(?:not|unable to|failed to) (?:execute|run) (?:the )?(?:command|program))|Running ''\S+'' ''--version'' failed'
  - role: wording
    class: missing-input
    match:
      - '(?i)\b(?:file|dir|directory) ''?(?P<subject>[^\s'']+)''? does not (?:exist|contain)'
      - '(?i)No such file or directory|nonexistent .*file|(?:cannot|can''t|could not|failed to) (?:open|find)(?: \w+)? file|file not found|line \d+: (?:Could not find|Cannot open) '
  - role: wording
    within: 'CMake Error|meson\.build|^==> Error: |^E: |unmet dependencies|configure: |: \*\*\* |(?i:\berror:.*(?:dependenc|not (?:be )?(?:found|installed)|(?:not|n''t|unable to) (?:find|locate)))|^Package |^(?:Could not|Unable to) (?:find|locate) '
    class: missing-dependency
    match: '<<lacking>>|(?i:does not (?:support|have|provide)|must be (?:used|built|compiled|installed|set)|not (?:built|compiled|configured) with|please set \w+_(?:DIR|ROOT|HOME)|unmet|unsatisf|be satisfied|\b(?:MPI|parallel|serial)\b.* (?:is not|but|without)\b|(?:without|no) (?:MPI|parallel)|has to be (?:configured|built|compiled)|(?:old|unsupported|incompatible|insufficient|wrong) (?:\S+ )?(?:version|installation)|dependenc(?:y lookup|ies:)|supported version)'
  - {role: wording, class: library-not-found, match: '(?i)(?:not|n''t|unable to|failed to) (?:find|locate) (?:the )?(?:shared |static )?library'}
  - {role: wording, class: shared-library-load, match: '(?i)(?:not|n''t|unable to|failed to) (?:load|dlopen|open) .*(?:library|\.so\b|\.dylib|\.dll)|\.dll\b.* (?:not found|missing)|-1073741515|0xc0000135|UnsatisfiedLinkError|(?:namespace|library|module) load failed|failed to load (?:\S+ )?(?:module|plugin|extension)'}
  - role: wording  # a configure step stops over one of the things that it is given
    class: missing-dependency
    within: '<<configure-error>>|^CMake Error|meson\.build:|^\S+:\d+: \*\*\* |UNABLE to CONFIGURE'
    match: '(?i)(?: |^)(?:MPI\w*|lib\w*|headers?|include (?:path|dir\w*|and)|version|package|installation|wrapper)(?:$|[ .,:!])'
  - role: wording  # whatever its words, configure stopped right after it looked for something in vain
    class: missing-dependency
    within: <<configure-error>>
    preceded_by: 'checking (?:for (?:library containing )?(?:\S+ in -l)?(?P<subject>[\w./+-]+)|[^\n]*).*\.\.\. (?:no|not found)\z'
    match: .

  # At run time, who speaks tells how far the run got.
  - {role: wording, class: runtime-crash, match: 'processes exited with non-zero|Primary job +terminated|: tasks? [\d,-]+: Exited with|function was called (?:before|after)|assert \(!closed\)'}
  - role: wording
    class: cuda-runtime-error
    match: '(?i:\b(?:cuda|gpu|cublas|cufft|cusolver|nvml)\w*\b.{0,40}\b(?:error|fail|out of memory)|\b(?:error|failed)\b.{0,40}\b(?:cuda|gpu)|\bno (?:\w+ )?GPUs?\b)'
  - role: wording
    class: out-of-memory
    match: '(?i)out of (?:host )?memory|(?:insufficient|not enough) (?:virtual )?memory|(?:not|n''t|unable to|failed to) allocate (?:\S+ ){0,2}(?:memory|bytes|[KMG]i?B)|bad_alloc|(?:return|exit) ?code\W+(?:-9|137)\b'
  - role: wording
    class: transport-error
    match: '\b(?:NCCL|nccl[A-Z]\w+|[Gg]loo|fi_[a-z_]+\(|OFI|PSM[23]?|DAPL|RDMA|IB|MR|QP|InfiniBand|rdma_\w+)|(?i:connection (?:refused|reset|closed|timed out)|no route to host|network is unreachable)'
  - {role: wording, class: transport-error, match: '\b(?:UCX +ERROR|libfabric:|ibv_\w+|uc[pt]_\w+|[bmp][tm]l_\w+\.c|Read -1, expected)\b'}
  - {role: wording, class: transport-error, match: '(?i)\bBTL\b|\bshmem: |shared.memory (?:segment|file|region)'}
  - {role: wording, class: launcher-error, match: '(?i)number of (?:MPI )?(?:process|ranks|tasks)|(?:must|should) be (?:run|launched|started) (?:with|on|using)|\b(?:host|node|machine) ?(?:file|list)\b|(?:failed|unable) to (?:launch|spawn)|\bssh\b|\b(?:needs?|requires?) (?:at least |exactly )?\w+ (?:MPI )?(?:process|ranks|tasks)|(?:too (?:few|many)|not enough) (?:MPI )?(?:process|ranks|tasks|slots)|<<alone>>'}
  - {role: wording, class: launcher-error, match: '^\W*(?:<<launcher>>|srun|proxy)[:@ ]|(?:ORTE|PRR?TE)(?:_ERROR_LOG| ERROR)|PMIX ERROR: .* in file \S*server'}
  - {role: wording, class: mpi-init-failure, match: '(?:PMIX|OPAL) ERROR|\bMPI startup\(\)|(?i:\bMPI_Init(?:_thread)?\b(?:$|[^(]|\(\)(?: [^c]|[^ ]|$))|MPI_THREAD_[A-Z]|initiali[sz]\w+ (?:of )?MPI\b|\bMPI initiali[sz]|\bPMI[2x]?_\w+|opal_ifinit)'}
  - {role: wording, class: timeout, match: '(?i)\btimed out\b|Timeout(?:Error|Exception)'}
  - {role: wording, class: test-failure, match: '(?i)\btests? (?:\S+ )?(?:has |have )?failed\b|\d+ (?:out )?of \d+ tests|\*\*FAILED'}
  - {role: wording, class: runtime-crash, match: '^HDF5-DIAG: |\bADIOI?_\w+|\bmca_(?:sharedfp|fbtl|fcoll|fs|io)_|NetCDF: |PETSC ERROR: |\bMPI_ERR_[A-Z]'}

  # Whoever speaks, it lacks something that it needs.
  - role: wording
    class: missing-dependency
    match: '(?i)(?:not|n''t|unable to|failed to) (?:find|locate|detect|import)\b|not (?:be )?(?:found|available|installed)|\brequires? (?:an? )?(?:\w+ )?(?:MPI|parallel)\b|\bnot (?:been )?(?:built|compiled|configured)\b|_(?:HOME|DIR|ROOT|PATH)\b.* (?:not set|not defined|must be set)|please install|environment (?:variable \S+ )?(?:is )?not set|no module named|ModuleNotFound|finding module spec|could not be located|held broken packages|(?:n''t|not) have \w+ (?:built in|support)|(?:is|was) not (?:enabled in this|parallel)|detection failed|no matching distribution|(?:without|no) (?:MPI|parallel) support|attribute ''\w*mpio''|name ''mpi4py'' is not|^ImportError: '
  - {role: wording, class: runtime-crash, match: <<exception>>}  # that nothing caught

  # An application declares an error in a form of its own. These count only where the log ends.
  - role: last-words
    match:
      - '<<exception>>|^Exception in thread |^Error in \S.* : |^Execution halted'
      - '^(?:\S+ +){0,4}\W*(?:[A-Z]+_)?(?:ERROR|FATAL|CRITICAL|ABORT(?:ING)?)\b\W*(?:$|[^\W\d]\S* +[^\d\s=])'
      - '^(?:\S+ +){0,4}\W*(?:(?:[Ff]atal|[Ii]nternal) )?[Ee]rror ?[:!]\W*(?:$|[^\W\d])'
      - '(?:^|[:\]] |\* )(?:Fatal e|[Ee])rror (?:in|on|while|during|when|detected|occurred|from|(?:open|read|writ|load|pars|creat|runn|execut|initiali[sz]|build|allocat|obtain)ing) \D'
      - '(?i)\b(?:aborting|cannot continue|giving up|bailing out)\W*$|\bfailed (?:with|to|in) |\b(?:installation|build|configur\w+|compilation|job|run) (?:has )?failed\b'
      - '(?i)\b(?:exit(?:s|ed)?|ended|failed|terminated|returned) (?:with )?(?:an? )?(?:non-zero )?(?:(?:exit|return|error) ?)?(?:code|status)\W+[1-9]'
      - '(?i)\b(?:NCCL|CUDA|MPI|HIP) (?:\w+ )?(?:failure|failed|error)\b\W*\w|^fi_\w+\(\).*ret=-\d'
      - 'has the wrong size, try recompiling|^No underlying compiler was specified|\*\*FAILED|(?i:\[(?:error|fatal) *\]|(?:exit|stopp)ing with (?:an )?error)|: internal ERROR'
      - '<<backtrace>>|^E: \w|^STOP [1-9]|\bError #\d+: |^Lmod has detected|have unmet dependencies:$|^thread .* panicked at|function was called (?:before|after) MPI_'
  - role: last-words  # in any form, if next to nothing follows
    match: '(?i)(?:^|[^\w/.=-])(?:failed|fatal|aborted|error:|(?:an|due to) error|error termination|look for errors)(?:$|[^\w/=.-]|\.(?:$| ))'
    followed_by: '\A(?:[^\n]*\n){0,2}[^\n]*(?:\n(?:[ \t].*)?)*\z'
  - {role: last-words, match: <<alone>>, followed_by: '\A.*<<alone>>'}

  # No words give a class, so the lines around decide. During a build, the program that stopped may be any tool.
  - {role: setting, match: '<<placed-error>>|<<make>>: |^CMake Error|<<configure-error>>'}
  - {role: setting, class: runtime-crash, match: '<<launcher>> |\bsrun\b|\b(?:on|MPI) (?:rank|process|task)\b'}
  - role: setting
    match: ': \*\*\* |^(?:CMake|ninja|meson|configure|checking|libtool|collect2|dpkg|dh_|rpm|==> |== |-- |FAILED: )|(?i:\b(?:compil|build|install|link|configur)(?:e|ing|ation|er)?\b)|setup\.py|subprocess-exited|\bpip\b'
  - {role: setting, class: test-failure, match: '(?i)^\W*(?:testing|running tests?)\b|\b(?:pytest|ctest)\b'}
  - {role: setting, class: runtime-crash, match: .}
