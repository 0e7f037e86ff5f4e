# For a failure that no rule above has named: the words by which a kind of fault is stated, whoever states it.
# These see the whole message, on one line.
terms:
  in-source: '<<placed-error>>|^(?:Fatal )?Error: .*(?:at \(1\)|#error)'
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
    match: '<<says>>(?i:incompatible|\bconver(?:t|sion)|\b(?:type|kind|rank)s? (?:mismatch|differ|do(?:es)? not match)|\b(?:invalid|illegal|bad|wrong) (?:\w+ )?(?:type|operand|cast)|must be (?:of type|integer|real|logical|character)|number of arguments|no (?:matching|viable))'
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
  - {role: wording, class: link-error, match: '^(?:\S*[/-])?<<linker>>(?::| fatal| error) '}
  - {role: wording, class: cuda-architecture, match: '(?i)(?:invalid|unsupported|unknown).*(?:gpu|cuda).arch'}
  - {role: wording, class: warning-as-error, match: 'CMake Error \(dev\)|Fatal warnings enabled|CMake Deprecation Error'}
  - role: wording
    class: conflicting-options
    match: '(?i)mutually exclusive|only one of|correct the configure command|\b(?:can ?not|can''t|must not) \w+ (?:\w+ )?(?:both|together)|at the same time|(?:options?|flags) .*(?:are incompatible|conflict)|(?:incompatible|conflicts|not compatible) with (?:--|-D|the option)|does not match the (?:source|generator)|is different than the directory'
  - role: wording
    class: invalid-option
    match:
      - '(?i)(?:unknown|unrecogni[sz]ed|invalid|illegal|no such) (?:(?:option|switch)s?:? ''?|argument:? '')(?P<subject>[\w=-]*)'
      - '(?i)option \S+ (?:is )?(?:unknown|not recogni[sz]ed)|not one of the choices|(?:invalid|unknown|illegal|unsupported) value|must be one of|try ''\S+ --help'
  - {role: wording, class: cuda-host-compiler, match: '(?i)(?:invalid|unsupported) (?:host )?compiler for CUDA|nvcc.*host compiler'}
  - role: wording
    class: cuda-not-found
    match: '(?i)(?:\bcuda|nvcc).{0,80}(?:<<lacking>>|must point)|<<lacking>>.{0,40}(?:\bcuda|nvcc)|CMakeDetermineCUDACompiler'
  - role: wording
    class: compiler-broken
    match: '(?i)compiler.{0,120}(?:does not work|is broken|not working|can ?not (?:compile|create|link))|(?:can ?not|unable to|could not) (?:compile|link|run) (?:an? )?(?:\S+ ){0,3}programs?\b|sanity check executable|pre-?processor defines|\blicen[cs]e (?:for|server)'
  - role: wording
    class: syntax-error
    match: '(?i)(?:parse|syntax) error|ERROR: Expecting |not properly nested|unexpected (?:EOF|token|end of file)|unterminated '
  - role: wording
    class: missing-tool
    match:
      - '(?i)(?:(?:not|n''t|unable to|failed to) (?:find|detect|locate|execute)|requires|need|must have)(?: an?| the| GNU| suitable| command)* ''?(?P<subject><<tool>>)\b'
      - '(?i)\b(?P<subject><<tool>>)''? (?:\w+ )?(?:is |was )?(?:not (?:found|installed|available)|required|missing(?:$|[^ ]| [^m])|version is)'
      - '\b(?:in|on) (?:your |the )?(?:search path|\$?PATH)\b|(?i:(?:not|unable to|failed to) (?:execute|run) (?:the )?(?:command|program))|Running ''\S+'' ''--version'' failed'
  - role: wording
    class: missing-input
    match:
      - '(?i)\b(?:file|dir|directory) ''?(?P<subject>[^\s'']+)''? does not (?:exist|contain)'
      - '(?i)No such file or directory|nonexistent .*file|(?:cannot|can''t|could not|failed to) (?:open|find)(?: \w+)? file|file not found|line \d+: (?:Could not find|Cannot open) '
  - role: wording
    within: 'CMake Error|meson\.build|configure: |: \*\*\* |(?i:\berror:.*(?:dependenc|not (?:be )?(?:found|installed)|(?:not|n''t|unable to) (?:find|locate)))|^Package |^(?:Could not|Unable to) (?:find|locate) '
    class: missing-dependency
    match: '<<lacking>>|(?i:does not (?:support|have|provide)|must be (?:used|built|compiled|installed|set)|not (?:built|compiled|configured) with|please set \w+_(?:DIR|ROOT|HOME)|unmet|unsatisf|be satisfied|dependenc(?:y lookup|ies:)|supported version)'
  - {role: wording, class: library-not-found, match: '(?i)(?:not|n''t|unable to|failed to) (?:find|locate) (?:the )?(?:shared |static )?library'}
  - {role: wording, class: shared-library-load, match: '(?i)(?:not|n''t|unable to|failed to) (?:load|dlopen|open) .*(?:library|\.so\b|\.dylib)'}
  - role: wording  # whatever its words, configure stopped right after it looked for something in vain
    class: missing-dependency
    within: <<configure-error>>
    preceded_by: 'checking (?:for (?:library containing )?(?:\S+ in -l)?(?P<subject>[\w./+-]+)|[^\n]*).*\.\.\. (?:no|not found)\z'
    match: .

  # At run time, who speaks tells how far the run got.
  - {role: wording, class: transport-error, match: '\b(?:UCX +ERROR|libfabric:|ibv_\w+|uc[pt]_\w+|[bmp][tm]l_\w+\.c|Read -1, expected)\b'}
  - {role: wording, class: transport-error, match: '(?i)\bBTL\b|\bshmem: |shared.memory (?:segment|file|region)'}
  - {role: wording, class: launcher-error, match: '(?i)number of (?:MPI )?(?:process|ranks|tasks)|(?:must|should) be (?:run|launched|started) (?:with|on|using)'}
  - {role: wording, class: launcher-error, match: '^\W*(?:<<launcher>>|srun|proxy)[:@ ]|(?:ORTE|PRR?TE)(?:_ERROR_LOG| ERROR)|PMIX ERROR: .* in file \S*server'}
  - {role: wording, class: mpi-init-failure, match: '(?:PMIX|OPAL) ERROR|\bMPI startup\(\)|(?i:\bMPI_Init)'}

  # Whoever speaks, it lacks something that it needs.
  - role: wording
    class: missing-dependency
    match: '(?i)(?:not|n''t|unable to|failed to) (?:find|locate|detect|import)\b|not (?:be )?(?:found|available|installed)|\brequires? (?:an? )?(?:\w+ )?(?:MPI|parallel)\b|\bnot (?:been )?(?:built|compiled|configured)\b|_(?:HOME|DIR|ROOT|PATH)\b.* (?:not set|not defined|must be set)|please install'
  - {role: wording, class: runtime-crash, match: '^[\w.]*[a-z](?:Error|Exception): '}  # an exception that nothing caught
