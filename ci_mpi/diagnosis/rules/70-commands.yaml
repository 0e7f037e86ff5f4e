# Shells, make and the small tools. Builds survive many of these, so most are only suspects.
rules:
  - class: make-no-rule  # scripts clean trees that were never configured
    role: suspect
    match: 'No rule to make target ''(?P<subject>(?:dist|real|maintainer-)?clean)'''
  - class: make-no-rule
    match:
      - 'No rule to make target ''(?P<subject>[^'']+)'''
      - '(?:don''t know how to make|Don''t know how to make target) ''?(?P<subject>[^\s'']*[^\s''.])'
      - 'ninja: error: (?:unknown target )?''(?P<subject>[^'']+)''(?:, needed by .* missing and no known rule|$|, did you)'
      - 'No targets specified and no makefile found|make: no target to make'
  - class: syntax-error
    match:
      - ':\d+: \*\*\* (?P<message>(?:missing separator|(?:recipe|commands) commences? before|unterminated|missing ''endif''|extraneous|multiple target patterns|invalid syntax|Recursive variable).*)'
      - '(?:''.*'',? line \d+|\*\*\* Parse error(?: in \S+)?): (?P<message>(?:Need an operator|Missing dependency operator|Invalid line|Unknown directive|Malformed conditional|Unassociated shell).*)'
  - class: permission-denied
    role: suspect
    explains: [missing-input]
    match:
      - '''(?P<subject>[^'']+)'': (?:Permission denied|Read-only file system|Operation not permitted)'
      - '(?P<subject>[^\s:'']+): (?:[^:]*(?:[Cc]annot|bad interp)[^:]*: )?(?:Permission denied|Read-only file system|Operation not permitted)$'
      - 'Permission denied: ''(?P<subject>[^'']+)'''
      - 'PermissionError: \[Errno \d+\]'
      - 'Permission denied|: permission denied|Read-only file system|Maybe need administrative privileges'
  - class: missing-tool  # scripts try these for a version stamp or the manual, and do without
    role: suspect
    often_survived: true
    explains: [missing-input, unknown, autotools-error]
    match: '(?:^|[ /])(?P<subject>git|hg|svn|svnversion|bzr|cvs|lsb_release|hostname|which|tput|dot): (?:[Cc]ommand )?not found'
  - class: missing-tool
    role: suspect
    explains: [missing-input, unknown, autotools-error]
    match:
      - '(?P<subject>[^\s:]+): (?:[Cc]ommand not found|bad interpreter)'
      - '<<shell>>(?P<subject>[^\s:]+): (?:not found|cannot execute: required file not found)'
      - 'command not found: (?P<subject>\S+)'
      - 'could not spawn ''(?P<subject>[^\s'']+).*no such file'
      - '(?:\benv|<<make>>): (?:execvp: )?''?(?P<subject>[^\s:'']+)''?: No such file or directory'
      - 'exec\((?P<subject>[^)]+)\)(?: failed \(|: )No such file'
      - 'Can''t exec ''(?P<subject>[^'']+)'': '
      - '(?P<subject>[^\s:]+): Cannot exec: No such file'
      - '\btype: (?P<subject>\S+): not found'
      - '(?i)^''?(?P<subject><<tool>>)''? (?:utility |program )?not found(?:$|!| in )'
      - '^You must have (?P<subject>\S+) .*installed|CommandNotFoundError: '
      - 'WARNING: ''(?P<subject>[^'']+)'' is (?:missing on your system|needed, and)'
      - '<<shell>>(?P<subject>\S*/s?bin/[^\s:]+): No such file'
      - 'collect2: fatal error: cannot find ''(?P<subject>\S+)'''
  - class: missing-tool
    role: suspect
    preceded_by: 'in _execute_child\n.*\z'
    match: '^FileNotFoundError: .*''(?P<subject>[^'']+)'''
  - class: missing-dependency
    role: suspect
    match:
      - '(?:ModuleNotFoundError|ImportError): No module named ''?(?P<subject>[\w.]+)'
      - 'Can''t locate (?P<subject>\S+) in @INC'
      - 'Package dependency requirement ''(?P<subject>[^\s'']+).* could not be satisfied|^Requested ''.*'' but version of|^Meson version is \S+ but project requires|Unsatisfiable dependencies|Backend ''\S+'' is not available'
      - '^(?:No package|Package) ''?(?P<subject>[^\s'',]+)''?(?: found|,? .*not found)'
      - '(?:E: Unable to locate package|No matching package to install:|No match for argument:|nothing provides) ''?(?P<subject>[^\s'']+)'
      - 'Unmet build dependencies: (?P<subject>[^\s:]+)|^(?P<detail>\S+)(?: [<>=]+ \S+)? is needed by \S+$'
      - 'The following module\(s\) are unknown: +''(?P<subject>[^'']+)''|Unable to locate a modulefile for ''(?P<detail>[^'']+)'''
      - 'cannot find cimported module ''(?P<subject>[^'']+)'''
  - class: invalid-option
    match: '(?i:(?:invalid|illegal|unrecogni[sz]ed|unknown) option)(?::| --)? +[''\[]?(?P<subject>-*\w[^\s''\]]*)'
    followed_by: '\A(?:.*\n){0,2}\s*(?i:usage):(?:(?:.*\n){10}|.*(?:\n(?:[ \t].*)?)*\z)'  # the usage text hides the trailer
  - class: invalid-option
    role: suspect
    match:
      - '(?i:(?:invalid|illegal|unrecogni[sz]ed|unknown|bad) (?:command.line )?(?:option|switch|flag)s?)(?::| --)? +[''\[]?(?P<subject>-[^\s''\]]+|[^\s''\]]''?$)'
      - '(?:invalid|illegal|unknown) option -- ''?(?P<subject>[\w-]+)'
      - 'error: unrecognized arguments: (?P<subject>\S+)'
      - 'error: (?:unknown (?:sub)?command|no such option:|argument \S+ invalid choice:) ''?(?P<subject>[^\s'']+)'
      - '[Uu]nknown option:? ''?(?P<subject>[\w-]+)''?$|[Oo]ption (?:\S+ )?requires an argument|^no such option: |: illegal option combination|: option \S+ (?:is unknown|not recognized)|^Unknown argument -'
  - class: invalid-option
    role: suspect
    often_survived: true
    match: '[Tt]ry ''\S+ --help'' (?:or .* )?for more information'
    preceded_by: '(?m)^(?P<message>(?P<at>\S+: .*))\z'
  - class: syntax-error
    role: suspect
    match: '<<shell>>(?P<message>[Ss]yntax error.*|[Bb]ad substitution|unexpected EOF while.*)|^SyntaxError: .*|^syntax error at \S+ line \d'
  - class: missing-input
    role: suspect
    match:
      - '(?:cannot (?:stat|open|access|create regular file)|can''t (?:read|open(?: file)?|cd to)|Can''t open perl script) ''?(?P<subject>[^\s'':]+)''?(?:.*No such file|$)'
      - 'can''t find file to patch'
      - '(?:No such file or directory: )''(?P<subject>[^'']+)'''
      - '(?P<subject>[^\s:'']+)''?: (?:stat: |Cannot open: )?No such file or directory'

  - class: permission-denied
    role: suspect
    match: '\bEACCES: |file (?:INSTALL )?cannot (?:create directory|set permissions|make directory)|You don''t have write permissions'
  - class: libtool-archive
    role: suspect
    match: '^libtool: +(?:link: |compile: )?error: (?P<message>.*)'
  - class: syntax-error
    role: suspect
    match: 'ninja: error: \S+\.ninja:\d+: (?P<message>(?:bad \$-escape|lexing error|expected|unexpected).*)'

  - role: suspect  # the linker's summing up
    match: '<<linker>>: (?:error: )?(?:final link failed|failed to set dynamic section sizes|link errors found)'
  - class: link-error
    role: suspect
    match: '(?:^|[/-])\bld(?:\.\w+|64\.lld)?: (?:fatal: |error: )?(?P<message>.*[^:])$'
    followed_by: '\A(?:(?:>>>|.*final link failed).*\n)*.*(?:linker command failed|ld returned \d|Error code \d)'

  # `tool` marks the trailers of one command, as opposed to a job of make's.
  - role: trailer
    match:
      - '<<make>>: \*\*\* \[(?:[^\]]*:\d+: )?(?P<target>[^\]]*)\] '
      - '<<make>>: \*\*\* [^WD]|: \*\*\* .*  ?Stop\.$'
      - '<<make>>: (?:stopped (?:making|in)|Fatal error)'
      - '\*\*\* (?:\[(?P<target>[^\]]*)\] )?(?:Error code|Signal) \d+|recipe for target ''[^'']*'' failed$'
      - 'ninja: (?:build stopped|error|fatal)|-- Configuring incomplete, errors occurred'
      - '(?P<tool>collect2|clang\S*|flang\S*|icx|nvcc)(?:: error: |: )(?:ld returned|linker command failed)'
      - '(?P<tool>compilation) (?:terminated\.|aborted for)'
      - '^\d+ (?P<tool>errors?) (?:generated|detected in the compilation)'
      - 'detected that one or more processes exited with non-zero|Primary job +terminated normally, but|srun: error: .*Exited with exit code'
      - 'Process completed with exit code [1-9]|ERROR: Job failed|Finished: FAILURE|dpkg-buildpackage: error|Bad exit status from|error: subprocess-exited-with-error|returned a non-zero code|did not complete successfully|error: command ''.*'' failed with exit|==> Error: ProcessError|compilation completed with severe errors|cc: acomp failed for'
      - 'UNABLE to CONFIGURE with GIVEN OPTIONS|^jsrun return value: [1-9]|\brank \d+ exited with code [1-9]|MPI process \(rank: \d+.* exited with status [1-9]'
      - '^RPM build errors:|^E: Build failure \(dpkg|^dh_auto_\w+: error: .* returned exit code|^\S+ +FAIL non-zero exit status \d'
      - 'FAILED: Installation ended unsuccessfully|^ERROR: (?:Build|Installation) of \S+ failed|^Errors while running CTest|^===> +Script ''.*'' failed unexpectedly'
  - role: header
    match:
      - '^\d+ errors? found in build log:$'
      - '^FAILED: (?:\[code=\d+\] )?(?P<target>\S+)'
      - '^CMake Error'
  - role: suspect
    match:
      - '(?:^|[:\]] |^==> )(?:[Ff]atal [Ee]rror|error|ERROR|Error|fatal|FATAL) ?: +(?P<message>[^\d\s-].*)'
      - '^[A-Z]\w+(?:Error|Exception): .*|^(?:nv\w+|ptxas) (?:fatal|error) +: .*'
