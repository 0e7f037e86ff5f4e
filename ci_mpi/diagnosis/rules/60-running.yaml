terms:
  launcher: '\b(?:mpirun|mpiexec|orterun|prterun|prte|oshrun)(?:\.\w+)?'
  launching: '(?i:\b(?:host ?file|rank ?file|daemons?|prted|orted|slots?|allocat\w+|bind(?:ing)?|map(?:ping|ped)?|launch\w*|ppr|relative host|out-of-band|cpus?|executable|working directory)\b)'
  refusal: '\b(?:not|no|cannot|unable|bad|invalid|improperly|failed|conflicting|insufficient|exceeds|beyond)\b'
  hydra: '\[(?:mpiexec|proxy[:\d]*)@\S+\] \w+ \([^)]*\): '
  box: '^-{74}$'
  # The first line of a box, which is prose, unlike a program's banner or the output between two boxes.
  box-start: '\A(?P<message>(?P<at>(?:An?|The|There|No(?:ne)?|Your?|While|When|Some|One|Either|Both|We|At|It|Unable|Failed to|Sorry!|PRR?TE|ORTE|PMIx|Open MPI|MPI_\w+|mpirun|mpiexec|\w+run) .*))\n'
  box-line: '(?:|[^-\n].*|-[^-\n].*|--[^-\n].*)\n'
  signal: 'Segmentation (?:[Ff]ault|violation)|Bus error|Illegal instruction|Floating point exception|Aborted|Abort trap|Trace/breakpoint trap'

rules:
  - class: shared-library-load
    match:
      - 'error while loading shared libraries: (?P<subject>[^\s:]+)'
      - '(?:symbol lookup error|relocation error|ImportError|OSError): .*(?:undefined symbol: |: symbol )(?P<subject>\w+)'
      - '(?:ImportError|OSError): (?P<subject>\S+): cannot open shared object file'
      - ': version ''(?P<subject>[^'']+)'' not found \(required by'
      - 'dyld(?:\[\d+\])?: (?:lazy symbol binding failed: )?(?:Library not loaded|Symbol not found|symbol not found in flat namespace):? ''?(?P<subject>[^\s'']+)'
      - 'Shared object ''(?P<subject>[^'']+)'' not found'
      - '(?:ld-elf\.so\.1: .*|\.so[.\d]*): Undefined (?:PLT )?symbol ''(?P<subject>[^'']+)'''
      - 'ld\.so\.1: .*fatal: (?:(?P<subject>\S+): open failed|relocation error)'
      - 'exec\(\): 0509-036 Cannot load program|Dependent module (?P<subject>\S+) could not be loaded'
      - 'Error (?:loading shared library|relocating \S+) (?P<subject>[^\s:]+): (?:No such|symbol not found)'
  - class: shared-library-load
    role: suspect
    match:
      - '(?P<subject>[^\s:]+): cannot open shared object file'
      - '\S: undefined symbol: (?P<subject>\w+)(?:, version \S+)?$'
      - 'Error: (?:cannot load \S+ library|DLL load failed|dlopen\()|(?:could not load library|unable to load shared object) ''(?P<subject>[^'']+)''|could not load symbol |cannot allocate memory in static TLS block'
      - 'dlopen\(.*\): (?:[Ss]ymbol not found(?: in flat namespace|:)|Library not loaded:) ''?(?P<subject>[^\s'']+)'
      - 'dlopen\((?P<subject>[^\s,]+), \w+\)[:;] (?:image not found|no suitable image|tried: )'

  - class: wrong-result
    match: 'ci-mpi smoke: wrong data'
  - class: wrong-result
    role: suspect
    explains: [runtime-crash, test-failure]
    match:
      - '(?i)data validation (?:error:|failed).*|(?:^|: |got )(?:wrong|incorrect) (?:data|result|answer|received)\b.*|(?:verification|validation) (?:failed$|= +UNSUCCESSFUL)|FAILED comparison'
      - '(?i)\bexpect(?:ed)? \S+ but got|\] (?:is|=) \S+ \(?(?:want|expected) |Got invalid buffer|Found [1-9]\d* errors'
  - class: launcher-error
    subject: mca_base_component_path
    hint: The platform's PMIx (5.0.1 does) gives ranks its own plug-in path, so CUDA support isn't loaded. Configure with --with-pmix=internal, or use a newer PMIx.
    match: 'ci-mpi verify: the launcher hides Open MPI''s plug-ins'
  - class: launcher-error
    subject: placement
    hint: The launcher left out a node. Under Slurm, build the MPI with Slurm support or launch with srun. For the check two-nodes, see the recipe's two_nodes options.
    match: 'ci-mpi smoke: wrong placement'
  - class: launcher-error
    subject: world size
    match: 'ci-mpi smoke: wrong world size'
  - class: invalid-option
    match:
      - '<<launcher>>: Error: unknown option ''(?P<subject>[^'']+)'''
      - 'match_arg .*unrecognized argument (?P<subject>\S+)'
      - 'An unrecognized option was included on the \S+ command line|command line contains an unrecognized option|has detected that a parameter given to a command line'
    read_after: ['Option: +(?P<subject>\S+)']
  - class: launcher-error
    read_after: ['Executable: +(?P<subject>\S+)']
    match:
      - 'There are not enough slots available|All nodes which are allocated for this job are already filled'
      - 'has detected an attempt to run as root'
      - 'was unable to (?:launch|find|start) the specified (?:application|executable)|could not find anything to do|No executable was specified'
      - '(?:ORTE|PRTE) (?:was unable to reliably start|does not know how to route|has lost communication)|daemon has unexpectedly failed after launch|A daemon \(pid \S+\) died unexpectedly'
      - 'The value of the MCA parameter ''plm_\w+_agent'' was set to a path|The SLURM process starter for \w+ ?\w* was unable'
      - 'A request was made to bind|unable to open the hostfile|A hostfile was provided that|requested more processes than the ppr|There are no allocated resources|The (?:mapping|binding|map-by) (?:request|directive|policy) .*(?:unrecognized|invalid|not recognized)'
      - 'execvp error(?: on file (?P<subject>\S+))?'
      - 'unable to change wdir to|unable to (?:find|launch) the (?:specified|following)|PMII_singinit: execv failed|[Cc]annot connect to local mpd|Your job has requested more processes|There are not enough resources'
      - 'unable to (?:get host address for|open host file|run bstrap_proxy|launch hydra)|Unable to run bstrap_proxy|HYDU_sock_connect .*unable to connect|error launching procs|unable to find an executable|no executable (?:specified|provided)'
      - 'Error in init phase, aborting|\[(?:mpirun_rsh|mpispawn_\d+)\]\S* .*(?:[Cc]annot|[Ff]ailed to|Unable to) (?:exec|launch|connect|resolve)'
      - '<<launcher>> failed to initialize|Either the -host or -hostfile options were given|An internal error has occurred in (?:ORTE|PRR?TE)|(?:ORTE|PRR?TE) daemon has unexpectedly failed'
      - '(?:ORTE|PRTE) has detected .*launch|A request was made to bind|While computing bindings, we found no|Open MPI tried to bind a new process, but|At least one of the requested hosts is not|Your job failed to map|could not find anything to launch'
      - '\b(?:srun|sbatch|salloc): (?:error|fatal): (?:Unable to (?:allocate|create|confirm)|Batch job submission failed|Invalid|invalid|Couldn''t find the specified plugin|Task launch for|task \d+ launch failed|timeout waiting for task launch|Couldn''t load specified plugin name for mpi|MPI: (?:Cannot create|Unable to load)| mpi/pmix\S* init: |Application launch failed|cannot (?:find|create) mpi|Could not establish).*'
      - 'error: execve\(\): (?P<subject>[^\s:]+)'
      - 'tried to fork a new process via|^problem with execution of |mpdboot\S* .*failed to'
  - class: launcher-error
    role: suspect
    match:
      - 'ssh: (?:Could not resolve hostname|connect to host)|Host key verification failed|Permission denied \(publickey'
      - '\b(?P<subject>orted|prted?|hydra_\w+_proxy|mpispawn): (?:[Cc]ommand not found|not found|No such file)'
      - 'error: executing task of job \d+ failed|ssh_exchange_identification: |kex_exchange_identification: '
    explains: [launcher-error, runtime-crash]
  - class: launcher-error  # Hydra's own fault, unlike `assert (!closed)`, which follows a rank's death
    role: suspect
    explains: [runtime-crash]
    match: '<<hydra>>(?P<message>(?:assert \([^!]|error allocating).*)'
  - class: launcher-error
    role: suspect
    match: '<<hydra>>(?P<message>(?:unable|error (?:pars|setting|launch)|cannot|failed|\w+\(\) failed|launcher init returned|duplicate |invalid |Launch proxy failed|error enq).*)'

  - class: launcher-error  # the launcher's own start-up, which prints the same box as a rank's
    role: suspect
    explains: [mpi-init-failure]
    match: '(?:ORTE|PRR?TE)_ERROR_LOG: .* in file (?:\S*/)?ess_hnp\w*\.c'
  - class: mpi-init-failure  # the log line above the box
    role: suspect
    explains: [mpi-init-failure]
    match: '(?:(?:PMIX|OPAL) ERROR|(?:ORTE|PRR?TE|OMPI)_ERROR_LOG): .* in file '
    followed_by: '\A(?:.*\n){0,3}.*(?:It looks like .*(?:init|INIT) failed|An error occurred in MPI_Init)'
    read_after: ['(?m)^\s+(?P<subject>\w[\w :]*?)(?:\(\))? failed\n\s+--> Returned']
  - class: mpi-init-failure  # the rank can't greet its process manager
    match: '(?:write_line|PMIU_write) error; fd=\S+ buf=:cmd=init\b'
    subject: PMI
  - class: mpi-init-failure  # a relocated Open MPI can name only the topic of its message
    match: '^(?P<subject>\w+_init):startup:internal-failure$'
  - class: mpi-init-failure
    match: 'A requested component was not found, or was unable to be opened'
    read_after: ['Framework: +(?P<detail>\S+)\s+Component: +(?P<subject>\S+)']
  - class: mpi-init-failure
    summary: true
    match: 'Fatal error in (?:P?MPI|internal)_Init'
    read_after: ['(?s).*\n(?P<subject>\w+)\(\d+\)\.*: ']
  - class: mpi-init-failure
    match:
      - 'No components were able to be opened in the (?P<subject>\w+) framework'
      - 'It looks like (?:MPI_INIT|(?:orte|opal|prte|pmix)_init|MPI runtime init|SHMEM_INIT) failed|MPI_INIT has failed because'
      - 'An error occurred in MPI_Init|PML \w+ cannot be selected|direct launched using ''\w+''|Local abort before MPI_INIT|PMIx_Init failed|MPI startup\(\): .*(?:not available|failed)'
      - 'MPIR?I?_Init_thread\(\d+\)|PMI2?_Init (?:failed|returned)|Error initializing MVAPICH'
    read_after:
      - '(?m)^\s+(?P<subject>\w[\w :]*?)(?:\(\))? failed\n\s+--> Returned'
      - '(?s).*\n(?P<subject>\w+)\(\d+\)\.*: '
  - class: transport-error
    match:
      - 'At least one pair of MPI processes are unable to reach each other'
      - 'InfiniBand retry count between two MPI processes|Open MPI failed to TCP connect to a peer'
      - 'UCX +Fatal: transport error|Transport retry count exceeded on|UCX +ERROR +Error .* was not handled for ep'
      - 'ib_mlx5_log\.c:\d+ +(?:Remote|Local|Transport|RNR) '
  - class: transport-error  # MPICH's error stack ends in the network
    match: 'Fatal error in (?:P|internal_)?(?P<subject>\w+): (?:Other MPI error|Unknown error|A process has failed|Internal MPI error)'
    followed_by: '\A(?:.*\(.*\).*\n){0,20}?(?P<at>.*(?:OFI .*failed|(?i:connection (?:refused|reset|fail)|unable to connect to rank)|Communication error|ucx function returned|MPIDI_(?:UCX|OFI)_\w+\(\d+\)\.*: +\S|(?:read from|write to) remote process|process_vm_|socket closed|(?:read|write)v? (?:from|to) socket).*)'
  - class: transport-error
    role: suspect
    often_survived: true  # Open MPI tries the next transport
    explains: [runtime-crash]
    match:
      - 'Open MPI failed an OFI Libfabric library call \((?P<subject>\w+)'
      - '(?P<subject>PSM2?) (?:was unable to open an endpoint|can''t open \w+ unit)'
  - class: transport-error
    role: suspect
    explains: [runtime-crash]
    followed_by: '(?i)non-zero|\*\*\* |Exited with|abort|signal|BAD TERM'  # runs often pass in spite of these
    match:
      - 'UCX +ERROR +(?P<message>.*)'
      - 'Read -1, expected \d+, errno = \d+|process_vm_readv.*(?:not permitted|failed)'
      - 'connect\(\) to \S+ failed|error polling \w+ CQ with status|Got completion with error'
  - class: transport-error  # no endpoint can be made, or a transfer fails
    role: suspect
    explains: [runtime-crash]
    match:
      - 'ucp_ep_create\S* failed|\bmlx\d: \S+ got completion with error|mca_btl_tcp_endpoint_\w+\] (?:connect\(\) to \S+ failed|received unexpected process)'
      - 'Error returned from fi_\w+|completion with error: |error polling \w+ CQ|Failed to create UCP worker|pml_ob1_\w+\.c:\d+ FATAL|Unable to write to EQ: |CQ error status|^MPT ERROR: ib|process_vm_(?:read|write)v\(.*returned -1|detected an inbound MPI TCP connection'
      - 'UCX +ERROR +(?P<message>(?:no .*transport to|Invalid gid|ibv_(?:create_(?:ah|qp|cq)|modify_qp)\b|failed to (?:create|modify|connect) .*(?:QP|qp)|connect\(.*failed|\w+ ep failed to connect).*)'
  - role: suspect  # the same, and the like, with no sign that the run stopped
    often_survived: true
    match: 'UCX +ERROR +(?P<message>.*)|^srun: error: spank: '
  - role: suspect  # a system call that Open MPI does without, with or without its box
    often_survived: true
    match: '^Error: +(?P<message>.*)'
    preceded_by: 'System call: .*\z'
  - role: suspect  # a field of one of Open MPI's boxed messages, most of which are warnings
    often_survived: true
    match: '^Error: +(?P<message>.*)'
    preceded_by: '-{60}\n(?:.*(?:Open MPI|PSM|WARNING)|Failed to).*(?:\n(?:[^-\n].*)?)*\z'
  - class: sanitizer-report
    explains: [runtime-crash, test-failure]
    match:
      - 'ERROR: \w+Sanitizer: (?:attempting |detected )?(?P<subject>memory leaks|[\w-]+)'
      - '\S+:\d+:\d+: runtime error: (?P<subject>[a-z][a-z -]*[a-z])'
    read_after: ['#\d+ 0x[0-9a-f]+ in (?P<detail>[A-Za-z]\w*)']
  - class: runtime-crash
    match:
      - '\*\*\* Process received signal \*\*\*'
      - 'Signal: (?P<subject><<signal>>) \(\d+\)'
      - '(?:exited on signal \d+ \(|Caught (?:signal \d+ \(|error: )|EXIT STRING: |KILLED BY SIGNAL: \d+ \(|tasks? [\d,-]+: )(?P<subject><<signal>>)'
      - 'BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES'
    read_after:
      - '(?P<subject><<signal>>)'
      - '\[ ?\d+\] \S*(?:mca_|libmpi|libopen-|libuc|libpmix)\S*\((?P<detail>\w+)\+0x'
  - class: runtime-crash
    match:
      - 'Assertion ''(?P<subject>.*)'' failed'
      - 'Assertion failed(?: in file \S+ at line \d+)?: (?P<subject>.*)'
      - 'Program received signal (?P<subject>SIG\w+)|forrtl: (?:severe|error) \(\d+\): .*|Fortran runtime error: .*'
      - 'terminate called after throwing an instance of ''(?P<subject>[^'']+)'''
      - '\*\*\* (?:stack smashing|buffer overflow|glibc) detected'
      - '(?:free|malloc|munmap_chunk|realloc)\(\): (?:invalid|double free|corrupted)|^double free or corruption|^corrupted (?:size vs|double-linked)'
      - '(?:\*\*\* An error occurred in|Fatal error in) (?:P|internal_)?(?P<subject>MPI_\w+|[A-Z][a-z_]+:)'
      - '<<make>>: \*\*\* \[.*\] (?P<subject><<signal>>)'
      - 'Test +#\d+: (?P<subject>\S+) \.*(?:\*\*\*Exception|(?:Subprocess|Child) aborted)'
  - class: runtime-crash
    summary: true
    match: 'MPI_ABORT was invoked on rank|application called MPI_Abort'
  - class: runtime-crash
    match: '<<launcher>> has exited due to process rank \d+ .* exiting|exited on signal \d+|rank \d+ died from signal (?:[4-8]|11)\b|APPLICATION TERMINATED WITH THE EXIT STRING|Caught signal \d+|caused collective abort'
  - class: runtime-crash
    role: suspect
    explains: [test-failure]
    match:
      - '(?:^|\d+ )(?P<subject><<signal>>)(?:: \d+)?(?: +\(core dumped\)|$|  )'
      - '^[\w.-]+: (?P<subject>Segmentation (?:[Ff]ault|violation))$'
  - class: runtime-crash  # a program's last words
    role: suspect
    explains: [runtime-crash]
    match: '--> FOAM FATAL (?:IO )?ERROR|^Error in routine \w+ \(\d+\):|^ERROR on proc \d+: |^FATAL from PE +\d+: |^Memory access fault by GPU|PETSC ERROR: (?:Caught signal|Null |Argument out of range|Invalid argument|Corrupt argument|Petsc has generated|Error in external library|Object is in wrong state|Nonconforming)|^<<signal>> \((?:Address not mapped|Invalid permissions|Signal sent)'
  - class: runtime-crash  # UCX quotes the source of a failed assertion above its backtrace
    role: suspect
    explains: [runtime-crash]
    match: '^==> +\d+ +(?P<message>uc[smtp]_(?:assert|fatal|bug)\w*\(.*)'
  - class: missing-install  # rpmbuild and debhelper
    match:
      - '^error: (?:File|Directory) not found(?: by glob)?: (?P<subject>\S+)'
      - '^dh_install: .*missing files: (?P<subject>\S+)'
  - class: missing-install  # EasyBuild's sanity check
    match:
      - '(?:file|directory) ''(?P<subject>[^'']+)''(?: or ''.*'')? found: FAILED'
      - 'Sanity check failed: no (?:file|\(non-empty\) directory) found at ''(?P<subject>[^'']+)'''
  - class: test-failure  # test-suite.log has each test's output under a heading
    match: '^FAIL: (?P<subject>[\w./+-]+)$'
    followed_by: '\A={1,70}\n(?:(?:[^F\n].*)?\n){0,20}?(?P<at> *(?:[^F\n].*\b)?(?:Failure|[Ff]ailed|failure|[Ee]rror|ERROR)\b.*)'
  - class: test-failure
    match:
      - '^(?:FAIL|XPASS): (?P<subject>[\w./+-]+)$'
      - '^FAIL (?P<subject>\S+) \(exit status: \d+\)$'
      - 'Test +#\d+: (?P<subject>\S+) \.*\*\*\*Failed'
      - '^not ok \d+ - (?P<subject>\S+)[^#]*$|^\d+ tests failed out of \d+'
      - '^\d+ - (?P<subject>\S+) \((?:Failed|SEGFAULT|ILLEGAL|Not Run|Subprocess aborted|Child aborted)\)(?: |$)|Sanity check failed: '
      - '^# (?:FAIL|ERROR): +[1-9]\d*$|^\d+ of \d+ tests? failed$'
      - '^\d+/\d+ (?P<subject>.*\S) +FAIL +\d'  # meson
      - '^(?:FAIL|ERROR): (?P<subject>test\w*) \(|^FAILED \S+::\S+|^FAILED \((?:failures|errors)='  # unittest, pytest
      - '^\[  FAILED  \] (?P<subject>\w+[./]\w+)|: error:? in ''\S+'': check .*|^# +Failed test .*|Test Failed at \S+:\d|Some tests did not pass|\S+ exited without No Errors'
  - class: test-failure
    match: '^\S+:\d+: Failure$'
    read_before: ['(?s).*\[ RUN +\] (?P<subject>\S+)']
    read_after: ['\[  FAILED  \] (?P<subject>\w+[./]\w+)']
  - class: test-failure
    role: suspect
    match: '^(?:E +)?AssertionError\b.*|^[Cc]heck failed: .*|Sorry! Unexpected result.*'
  # Later words of a failed run. They name the cause when an excerpt has nothing more exact.
  - class: launcher-error
    role: suspect
    explains: [launcher-error]
    match:
      - '<<launcher>> (?:was unable to|could not|cannot|has exited due to process .* without calling ''init|does not support recursive)'
      - '(?:ORTE|PRR?TE)(?:_ERROR_LOG| ERROR): .* in file (?:\S*/)?(?:grpcomm|routed|rml|plm|ras|rmaps|odls|oob|iof|ess_hnp|orted|prted|prte\.c|nidmap|session_dir)'
      - '(?:ORTE|PRR?TE) (?:was unable|has encountered|does not)|(?:prte|orte)_(?:ess_init|plm_base_select|session_dir) failed|FORCE-TERMINATE AT|The PMIx server''s listener thread failed to start'
      - '(?i:rankfile|hostfile|machinefile|appfile) .*(?:claimed|could not|cannot|parse error|not (?:found|allocated))|detected a parse error in the hostfile|Conflicting directives for (?:mapping|binding|ranking)|A request for multiple cpus-per-proc|No nodes are available for this job|was unable to (?:map|bind) |system limit on (?:the )?number of (?:pipes|children|files|network)'
      - 'A process or daemon was unable to complete a TCP connection|No network interfaces were found for out-of-band|A call to mkdir was unable to create|was unable to obtain the number of cpus|failed to (?:start|launch) (?:the )?(?:daemon|prox)'
      - '\b(?:orted|prted|hydra_pmi_proxy|hydra_bstrap_proxy)\]?: .*(?:[Ee]rror|unable)|check_exit_codes .*unable|error waiting for event.*bstrap|error setting up the boo?t?strap prox|[Uu]nable to connect to (?:the )?(?:smpd|hydra service|mpd)|no mpd is running|mpdboot\S* .*failed'
      - '\b(?:aprun(?:\.x)?|jsrun|ibrun|lrun|apsched|flux-(?:run|job)|qsub|bsub): .*(?:claim exceeds|not supported|[Cc]annot|[Uu]nable|[Ff]ailed|exceeds|not enough)|job\.exception .*type=(?:exec|alloc)|Error initializing RM connection'
      - '\bsrun: (?:error|fatal): .*(?:More processors requested|not available|mutually exclusive|CPU binding outside|Unable to satisfy|Job step aborted before|[Pp]lugin|Step requested|Only allocated|credential)'
  - class: launcher-error  # a launcher complains under its own name, or a program of how it was started
    role: suspect
    match:
      - '^(?:mpiexec|mpirun|mpd\w*|prterun|orterun)(?:[._][\w.-]+)?(?: \(\w+ \d+\))?: (?P<message>(?:.*, )?(?i:(?:no|cannot|unable|failed|could not|invalid)\b).*)'
      - '^MPT ERROR: (?P<message>(?:Cannot|could not) (?:run|launch).*)'
      - 'hwloc_set_cpubind returned|^This (?:test|benchmark|program) requires (?:exactly|at least) \w+ processes'
      - 'Unable to start a daemon on the local node|Job failed to spawn: '
  - class: launcher-error  # srun waits and may get its step; singletons may be what the user wants
    role: suspect
    often_survived: true
    match: 'step creation (?:temporarily|still) disabled|No PMIx server was reachable'
  - class: mpi-init-failure
    role: suspect
    match:
      - '\b(?P<subject>(?:P?MPI|MPIR|MPIDI?|MPIDU|MPIDI_[A-Z3]+(?:_mpi)?|MPID_nem\w*|ompi_(?:mpi|rte)|orte|opal|PMI[2x]?)_[Ii]nit\w*)(?:\(\d*\))?(?:\.*: .*| )(?:[Ff]ail|returned (?:error|-?[1-9]))'
      - '\b(?:MPID_Init|MPIDI_(?:OFI|UCX)_(?:mpi_)?init\w*|MPIDU_Init_shm\w*|MPIR_pmi_init|InitPG|MPIDI_CH3_Init)\(\d+\)\.*:'
      - '(?P<subject>(?:opal|orte|ompi|mca|pmix)_\w+_(?:select|open|init)|PML add procs) failed'
      - '(?:OPAL|PMIX) ERROR: (?i:unreachable|not initialized|init|error|bad.param|not.found) in file \S*(?:client|ext\dx|pmix\dx)|direct.launched using|not buil[dt] with SLURM''s PMI'
      - '(?i:(?:failed|unable) to (?:initiali[sz]e|init) (?:MPI|PMI)|MPI initiali[sz]ation failed)|_pmi2?_init.*(?:failed|returned -?[1-9])|PMI server not found|\berror: .*mpi/pmi[x2]\w*: .*(?:Bad request|[Cc]annot|[Ff]ailed|[Ii]nvalid)|Unable to decode hostport|OFI (?:addrinfo|fi_getinfo|fi_open domain)\S* failed'
  - class: transport-error  # a frame of MPICH's error stack, which only a failed call prints
    role: suspect
    match: '^MPID\w+\(\d+\)\.*: +(?:OFI|ucx) .*(?:failed|error)'
  - class: transport-error
    role: suspect
    match:
      - '\bOFI (?:\w+ ){1,3}failed \(|received unexpected process identifier|Communication error with rank \d+|mca_btl_tcp_\w+\].*(?:failed|[Rr]eset by peer)'
      - 'pml_ucx\.c:\d+ +Error: (?:ucp_ep_create|Failed to (?:resolve|receive)|ucx send failed)|Destination is unreachable|RETRY EXCEEDED ERROR|MPICH ERROR .*Network error'
    often_survived: true
    explains: [runtime-crash]
  - class: runtime-crash
    role: suspect
    match:
      - '<<launcher>> (?:has exited due to process|noticed that (?:process|job) rank)|exiting (?:improperly|without calling ''finalize)|terminated without calling MPI_Finalize|\brank \d+ died from signal|MPI_ERRORS_ARE_FATAL|^Abort\(\d+\) on node \d+|\*\*\* The MPI_\w+\(\) function was called (?:before|after)|Attempting to use an MPI routine|MPI_ABORT was invoked'
      - '(?:[Rr]eceived|[Cc]aught|[Tt]erminated (?:with|by)|[Kk]illed by|died (?:with|from|of)|exit(?:ed)? (?:with|on)) signal:? (?:number )?(?:[4-8]|11|SIG(?:SEGV|BUS|ILL|FPE|ABRT))\b|signal \(?\d+\)?: <<signal>>|Fatal Python error: |Caught a fatal signal'
      - '^(?:Program|Thread \d+ .*) (?:terminated with|received) signal SIG(?:SEGV|BUS|ILL|FPE|ABRT)|stop reason = (?:EXC_BAD|signal SIG)|Signal code: (?:Address not mapped|Invalid permissions)|Failing at address: '
      - 'MPI\.Exception: MPI_ERR|signaled with <<signal>>|pointer being freed was not allocated|^terminate called |terminating (?:with|due to) uncaught exception|^Error termination\. Backtrace|^ERROR STOP\b|\bMPI process \(rank: \d+.*terminated|\bApid \d+: initiated application termination|PE RANK \d+ exit signal'
      - '(?:\bsh|zsh): (?:\d+ )?(?:segmentation fault|bus error|abort|illegal hardware instruction) |Fatal: Assertion|Assertion failure at |amrex::Abort::|^-* ?FATAL CALLED |Erroneous arithmetic operation|Program aborted\. Backtrace|process exited without calling finalize|\] (?:application aborted|fatal error)$'
      - '^libc\S* +[0-9A-F]{16} +(?:abort|gsignal) |^#\d+ +0x[0-9a-f]+ in (?:__GI_)?abort \('
  - role: suspect  # 80-wording.yaml names these by who speaks
    often_survived: true
    match: '(?P<message>(?:(?:PMIX|OPAL|PRR?TE) ERROR|(?:ORTE|PRR?TE|OMPI)_ERROR_LOG): .*) in file |(?P<detail>Read -1, expected) \d+, errno'

  # Open MPI and PRRTE have hundreds of boxed messages. 80-wording.yaml names those that stop a run.
  - role: box
    match: <<box>>
    followed_by: '<<box-start>><<box-line>>*Please correct .* try again'
  - role: harmless
    match: <<box>>
    followed_by: '\A<<box-line>>*.*(?:(?i:warning|deprecat|performance|will continue|non-fatal|be ignored|used instead|more process|job may|at most once|assuming)|NOTE|disabled|Primary job)'
  - role: box
    match: <<box>>
    followed_by: '<<box-start>><<box-line>>*.*(?:(?:will|now|to|are)\s+abort|try\s+again|Please\s+(?:correct|check for|revise|recheck|specify|provide)|annot\s+(?:continue|be\s+launched)|unable to proceed|:alloc-error)'
  - role: box
    match: <<box>>
    followed_by: '\A(?P<message>(?P<at>Failed to .*))\n<<box-line>>*-{74}'
  - role: box  # the launcher finds fault with what it was asked
    match: <<box>>
    followed_by: '\A(?:(?:An?|The|There|No(?:ne)?|Your?|While|Some|One|Either|We|PRR?TE|ORTE|Open MPI|mpirun|mpiexec|\w+run) (?:.*\s){0,3}?(?:<<refusal>>(?:.*\s){0,2}?.*<<launching>>|<<launching>>(?:.*\s){0,2}?.*<<refusal>>)).*\n<<box-line>>*-{74}'
    read_after: ['\A.*\n(?P<message>(?P<at>.*))']
  - role: suspect
    often_survived: true
    match: <<box>>
    followed_by: '<<box-start>><<box-line>>*-{74}'
