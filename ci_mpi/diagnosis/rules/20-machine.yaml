# The machine's faults. Their wording must be the operating system's or a tool's, never a program's own.
rules:
  - class: disk-full
    role: fatal
    explains: [assembler-error, missing-input, bad-archive, compiler-crash, compiler-broken]
    match:
      - '[Nn]o space left on device|Dis[ck] quota exceeded'
      - 'write failed, file ?system is full|\bNot enough space on (?:the )?disk|E: You don''t have enough free space|tar: .*: Wrote only \d+ of \d+ bytes'
  - class: file-too-large
    role: fatal
    explains: [assembler-error, missing-input, bad-archive, compiler-crash, runtime-crash]
    match: '[Ff]ile ?size limit exceeded|[Ww]rit(?:e|ing).*: File too large$'
  - class: out-of-memory
    role: fatal
    explains: [assembler-error, compiler-crash, compiler-broken]
    match:
      - 'Killed signal terminated program|internal (?:compiler )?error: Killed|Internal error: Killed'
      - 'virtual memory exhausted|out of memory allocating \d+|: [Mm]emory exhausted'
      - 'LLVM ERROR: out of memory|unable to execute command: Killed'
      - '(?:ld|cc1\w*|f951) terminated with signal 9|(?:died due to|TERMINATED by) signal 9|error #10106: .*terminated by kill signal'
      - '(?:fork|vfork|posix_spawn|execvp?)(?:: retry)?: Cannot allocate memory|[Cc]annot fork: (?:Cannot allocate|Out of) memory'
      - '\b(?:ld(?:\.\w+)?|as|ar|mold|cc1\w*|make(?:\[\d+\])?): .*(?:Cannot allocate memory|[Oo]ut of memory|cannot reserve)'
      - '[Cc]atastrophic error: out of memory|Fatal compilation error: Out of memory|ptxas fatal *: Memory allocation failure'
      - 'FATAL ERROR: .* heap out of memory|^Out of memory!$'
      - 'Detected \d+ oom[-_]kill event|Out of memory: Kill|task \d+: Out Of Memory|Exceeded (?:job|step) memory limit$|exceeded (?:virtual )?memory limit \(.*being killed|TERM_MEMLIMIT|PBS: job killed: v?mem|\bOOMKilled$'
  - class: out-of-memory
    match: '(?:exited on signal|KILLED BY SIGNAL:) 9 \(Killed\)'
    followed_by: '(?P<at>.*(?P<message>Detected \d+ oom[-_]kill event).*)'
  - class: out-of-memory  # Slurm says this of jobs that finish, too
    role: suspect
    often_survived: true
    match: 'Exceeded (?:job|step) memory limit at some point'
  - class: out-of-memory  # in a compiler; a program's own bad_alloc may be its own bug
    match: 'instance of ''std::bad_alloc'''
    followed_by: 'PLEASE submit a bug|internal compiler error|terminated program|nvcc error|ld terminated'
  - class: out-of-memory
    role: suspect
    match:
      - ': line \d+: +\d+ Killed\b|^Killed(?:: 9)?$'
      - 'failed to map segment from shared object'
      - '^MemoryError\b|fatal error: (?:error in backend: )?[Oo]ut of memory$'
  - class: out-of-memory
    match: '<<make>>: \*\*\* \[.*\] Killed'
  - class: out-of-memory  # a program that can't get memory may have asked for too much
    role: suspect
    own_fault: true
    explains: [runtime-crash]
    match: 'Allocation would exceed memory limit|Operating system error: Cannot allocate memory|Error allocating \d+ bytes|forrtl: severe \(41\)'
  - class: download-failure
    role: suspect
    explains: [bad-source]
    match:
      - 'curl: \((?:[5-9]|1[68]|2[28]|35|47|5[1256]|60|7[78]|92)\) '
      - 'HTTP request sent, awaiting response\.\.\. [45]\d\d|ERROR [45]\d\d: '
      - 'wget: (?:unable to resolve|bad address|server returned error|can''t connect|download timed out)'
      - '^(?:Resolving|Connecting to) .*\.\.\. failed: |Unable to establish SSL connection|ERROR: cannot verify .* certificate'
      - 'fatal: (?:unable to (?:access ''[a-z]+://|connect to|look up)|repository ''.*'' not found|Could not read from remote|early EOF|clone of)'
      - 'error: RPC failed|Failed to clone repository|[Ee]rror: downloading ''|Each download failed|file DOWNLOAD cannot'
      - 'E: (?:Failed to fetch|Unable to fetch some)|Failed to download metadata for repo|Errors during downloading metadata'
      - 'urlopen error|HTTP Error [45]\d\d|Max retries exceeded with url|FetchError: |CondaHTTPError'
      - 'Could not resolve host: |(?:Failed|Unable|Couldn''t|Could not) (?:to )?download |[Dd]ownload failed'
      - 'All fetchers failed|FailedDownloadError: |Couldn''t find file \S+ anywhere, and downloading it didn''t work|fetch: [a-z]+://\S+: (?:Not Found|Forbidden|No address|Operation timed out)|=> Couldn''t fetch it|SSL: CERTIFICATE_VERIFY_FAILED'
    read_before: ['(?s).*[a-z]://\S*/(?P<subject>[\w.+-]+\.(?:tar\.\w+|tgz|zip|git))']
    read_after: ['\A.*[a-z]://\S*/(?P<subject>[\w.+-]+\.(?:tar\.\w+|tgz|zip|git))']
  - class: bad-source  # as Spack and EasyBuild say it: a release's own checksums and patches are its own fault
    match:
      - 'Checksum verification for (?:extension source )?(?:\S*/)?(?P<subject>\S+) (?:using .* )?failed'
      - '(?:ChecksumError|==> Error): (?:sha\d+|md5) checksum failed for (?:\S*/)?(?P<subject>\S+)'
      - '^==> Patch (?:\S*/)?(?P<subject>\S+) failed\.'
  - class: bad-source  # within a build, so of an archive or a patch that the release brought along
    role: suspect
    own_fault: true
    read_before: ['(?s).*patching file (?P<subject>\S+)']
    match:
      - '^(?P<subject>\S+\.(?:tar\.\w+|tgz|zip)): FAILED$'
      - '(?i:(?:checksum|hash|sha256|md5) mismatch|Incorrect hash for)|computed checksums? did NOT match|VERIFY FAILED'
      - '^Hunk #\d+ FAILED|out of \d+ hunks? FAILED|patch: \*+ (?:Only garbage|malformed patch)|error: patch failed: '
      - '\b(?:gzip|bzip2|xz|zstd|tar|unzip): .*(?:not in gzip format|[Uu]nexpected (?:end of (?:file|input)|EOF)|does not look like a tar|[Ff]ormat not recognized|Unrecognized archive format|invalid compressed data|is not a bzip2 file|data is corrupt)|BadZipFile: |End-of-central-directory signature not found'
  - class: bad-source
    role: suspect
    own_fault: true
    often_survived: true
    match: '^Reversed \(or previously applied\) patch|out of \d+ hunks? ignored'
  - class: bad-source  # so that the download which should have brought it explains it
    role: suspect
    own_fault: true
    match: '(?P<subject>[^\s/]+\.(?:tar\.\w+|tgz|tar)): Cannot open: No such file'
    preceded_by: '(?:curl: \(|wget: |ERROR: cannot verify|ERROR [45]\d\d: |\.\.\. failed: ).*(?:\n.*){0,3}\z'
  - class: engine-failure
    role: suspect
    match:
      - 'Cannot connect to the Docker daemon|Error response from daemon|OCI runtime \w+ failed'
  - class: timeout
    match:
      - 'CANCELLED AT \S+ DUE TO TIME LIMIT|PBS: job killed: walltime|TERM_RUNLIMIT|[Jj]ob exceeded (?:its )?wall(?:time|clock)|job ending due to env var MPIEXEC_TIMEOUT'
      - 'The user-provided time limit for job execution has been reached|APPLICATION TIMED OUT'
      - 'has exceeded the maximum execution time|Job failed: execution took longer than|The action .*has timed out'
      - 'Build timed out \(after|Timeout has been exceeded|No output has been received in the last|Too long with no output'
      - 'Build killed with signal \w+ after \d+ minutes|^timeout: sending signal'
      - 'Test +#\d+: (?P<subject>\S+) \.*\*\*\*Timeout|^ *\d+/\d+ (?P<detail>.*\S) +TIMEOUT +\d'
      - '<<make>>: \*\*\* \[(?:\S+ )?(?P<subject>.*)\] Error 124$'
      - 'CPU time limit exceeded'
  - class: timeout
    role: suspect
    explains: [test-failure]
    match: '(?i:request has timed out|timed out after \d|time ?(?:out|limit) (?:of .* )?(?:was )?(?:exceeded|reached|expired)(?:$|[^ ]| [^=])|killed (?:after|by) .*timeout)|TimeoutExpired'
  - class: timeout
    role: suspect
    explains: [test-failure]
    match: '^\d+ - (?P<subject>\S+) \(Timeout\)|Failed: Timeout >|DUE TO TIME LIMIT|job exceeded the maximum time limit|job\.exception .*type=timeout'
