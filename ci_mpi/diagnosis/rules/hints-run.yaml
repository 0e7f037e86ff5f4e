# Hints for launching and running. One fault shows in several classes, by how far the run got. The first that fits wins.
hints:
  - for: launcher-error
    text: 'wrong world size:.* got 1\b'
    hint: Each rank started as a job of its own, which happens when the launcher and the library are of different MPIs.
  - for: launcher-error
    text: 'wrong world size:.* got (?:0\b|-)'
    hint: No job has that size, so MPI_Comm_size didn't deliver its result. Check that this binding's header or module belongs to the library that is loaded, and that both use the same integer size.
  - for: launcher-error
    text: 'wrong world size:.* finished'
    hint: The launcher reported success, but not every rank reported its end. Look above for ranks that never started, or output that was lost.
  - for: launcher-error
    text: 'wrong world size'
    hint: The job has another number of ranks than was asked for. Check the launcher's options and the allocation.
  - for: [launcher-error, mpi-init-failure]
    near: 'system-required executable'
    hint: A program that is started without mpirun must find its MPI's own daemon. Install it (openmpi-bin with apt), or put that MPI's bin first on PATH.
  - for: [launcher-error, mpi-init-failure, missing-input]
    near: 'couldn''t open the help file'
    hint: Open MPI isn't in the prefix that it was configured for, or parts of two installs are mixed. Set OPAL_PREFIX to where it is now, or install it again.
  - for: launcher-error
    text: 'recursive calls'
    hint: A process that mpirun started, or that has called MPI_Init, runs mpirun again. Launch only once, or clear the OMPI_ and PMIX_ variables for the inner command.
  - for: launcher-error
    text: 'open host ?file|open the hostfile'
    hint: The launcher can't read the list of hosts. Check its path. In a container, bind the scheduler's file or unset the variable that names it, such as PBS_NODEFILE.
  - for: launcher-error
    text: 'run as root'
    hint: Run as another user, or pass --allow-run-as-root. Setting both OMPI_ALLOW_RUN_AS_ROOT and OMPI_ALLOW_RUN_AS_ROOT_CONFIRM to 1 does the same.
  - for: launcher-error
    text: 'enough slots|already filled|more processes than|not enough resources'
    hint: Open MPI counts one slot for each core, or what the hostfile or the allocation gives. Ask for fewer ranks, give more slots (`--host NAME:N`), or pass --oversubscribe or --use-hwthread-cpus.
  - for: &starting [launcher-error, mpi-init-failure]
    near: 'plm_\w+_agent'
    hint: Open MPI needs an ssh client even on one node. Install openssh-client (apt) or openssh-clients (dnf).
  - for: launcher-error
    text: '(?i)\bbind|cpubind|cpus-per'
    hint: The ranks can't be bound to the cores that this job may use. Pass `--bind-to none` (`--cpu-bind=none` to srun), or ask for fewer ranks or more cores.
  - for: launcher-error
    text: 'problem with execution|execvp|execve|specified (?:application|executable)|find an executable'
    hint: The program must be executable at the same path on every node. Give its full path or ./NAME, and put a script's interpreter before it. Check that the launcher is this MPI's, since another's may take an option for the program.
  - for: launcher-error
    text: '(?i)requires (?:exactly|at least)|number of (?:MPI )?(?:process|ranks|tasks)|(?:needs?|requires?|too few|not enough) .*(?:process|ranks|tasks)'
    hint: Start as many ranks as the program or its input needs. If you did, each started as a job of its own. Use the launcher of the MPI that the program is linked with, or give srun the --mpi type that this MPI was built for.
  - for: launcher-error
    text: <<alone>>
    hint: Each rank started as a job of its own. Use the mpiexec of the MPI that the program is linked with, or an srun --mpi type that it supports. A container must keep the launcher's environment and have a matching MPI.
  - for: *starting
    near: 'Host key verification|Permission denied \(publickey|Permission denied, please'
    hint: ssh must log in from each node to the others with no prompt. Set up keys, and put the hosts in known_hosts.
  - for: &running [launcher-error, mpi-init-failure, transport-error]
    near: '(?i)gethostbyname failed|getaddrinfo.* fail|resolve hostname|unable to get host address|name or service not known'
    hint: A host's name doesn't resolve. Check its spelling, and add it to /etc/hosts on every node. A single machine can list its own name for 127.0.0.1.
  - for: *starting
    near: 'ssh: connect to host'
    hint: Check that sshd runs on that host and port, and that no firewall is in the way. In a batch job, use the scheduler's launcher instead of ssh.
  - for: [launcher-error, missing-tool]
    near: '\b(?:orted|prted|hydra_\w+_proxy)''?: (?:[Cc]ommand not found|not found|No such|error while loading)'
    hint: The MPI must be installed at the same path on every node, and be on PATH and LD_LIBRARY_PATH in a non-interactive shell there. With Open MPI, run mpirun by its full path or pass --prefix.
  - for: *starting
    near: '(?i)direct.launched|SLURM''s PMI|No PMIx server|plugin name for mpi|mpi/pmi[x2]|cannot (?:find|create) mpi|PMI2?_(?:Init|Get\w+|KVS_\w+|Job_GetId) (?:failed|returned)|PMI server not found|write_line error.*cmd=init|PMIU_write error.*cmd=init'
    hint: The launcher and the MPI don't speak the same PMI. Use the MPI's own mpirun, or give srun an --mpi type (pmix or pmi2; see `srun --mpi=list`) that both Slurm and the MPI were built with.
  - for: launcher-error
    text: 'bstrap|boo?t?strap prox'
    hint: Intel MPI can't start its proxy on a node. Check ssh between the nodes and their firewalls, or choose another way with I_MPI_HYDRA_BOOTSTRAP (ssh, slurm or fork) and I_MPI_HYDRA_IFACE.
  - for: launcher-error
    text: 'executing task of job|tm_spawn|lsb_launch'
    hint: The scheduler didn't start the launcher's daemon. Ask for those hosts in the job, or use ssh instead, with Hydra's `-launcher ssh` or Open MPI's `--mca plm rsh` (`ssh` in version 5).
  - for: launcher-error
    text: '\b(?:srun|sbatch|salloc): '
    hint: Slurm refused the request. Compare the tasks, cores, memory and partition asked for with the allocation, and with `sinfo`.
  - for: launcher-error
    text: '(?i)\b(?:host|node|machine) ?(?:file|list)\b'
    hint: Check the list of hosts. Open MPI takes `NAME slots=N` and Hydra `NAME:N`, and in a batch job each must be a name that the allocation has.
  - for: *running
    near: '(?i)psec|munge'
    hint: PMIx's authentication failed. Set PMIX_MCA_psec=native, or make MUNGE available to the ranks.
  - for: *running
    near: 'open\(file_name=/proc/\d+/fd'
    hint: UCX's ranks can't open each other's shared memory through /proc, as happens across user namespaces. Set UCX_POSIX_USE_PROC_LINK=n, or UCX_TLS=^posix.
  - for: *running
    near: 'fabric is not available and fallback'
    hint: I_MPI_FABRICS names a fabric that this node lacks. Unset it or choose another, such as shm:ofi, or shm:dapl or shm:tcp before Intel MPI 2019.
  - for: [mpi-init-failure, runtime-crash]
    near: 'MV2_ENABLE_AFFINITY|(?i:setting CPU affinity|CPU oversubscri)'
    hint: MVAPICH can't bind the ranks to cores. Set MV2_ENABLE_AFFINITY=0.
  - for: [mpi-init-failure, runtime-crash, transport-error]
    near: '(?:RDMAV|FI_EFA)_FORK_SAFE'
    hint: The program forks while the network holds its memory. Set RDMAV_FORK_SAFE=1, or FI_EFA_FORK_SAFE=1 on EFA.
  - for: *starting
    near: '(?i)unable to start a daemon on the local node|singleton'
    hint: A program that is started without mpirun must find its MPI's own daemon. Install it (openmpi-bin with apt), put that MPI's bin first on PATH, or start the program with `mpirun -n 1`.
  - for: *running
    near: '(?i)session.dir|call to mkdir|TMPDIR|path.* too long|ftruncate|listener thread failed|bind\(\) failed'
    hint: Open MPI can't use its session directory. Set TMPDIR to a short, writable path on a local disk, such as /tmp, and check that the node has a network interface up.
  - for: *running
    near: '(?i)system limit on|too many open files'
    hint: Raise the limits on open files and processes (`ulimit -n` and `ulimit -u`), or start fewer ranks on a node.
  - for: *starting
    near: '(?i)unpack would read past|UNPACK.(?:FAILURE|INADEQUATE|READ)|pack data mismatch|PACK.MISMATCH|version mismatch|being used with version'
    hint: Two sides can't read each other's messages. Use the same version of the MPI, with the same PMIx and hwloc, on every node and inside any container, and rebuild a program that was built with another.
  - for: launcher-error
    near: '(?i)daemon|route a message|lost communication|unable to connect|out-of-band'
    hint: The launcher's daemon didn't start on a node, or can't connect back. Check that every node has the same MPI version on PATH and LD_LIBRARY_PATH, and that no firewall is between them. On hosts with several networks, name one (oob_tcp_if_include, or Hydra's -iface).
  - for: *running
    near: 'PMIX ERROR: .* in file \S*(?:gds|dstore)'
    hint: PMIx's shared-memory store failed. Set PMIX_MCA_gds=hash, and use one version of PMIx for the launcher and the MPI.
  - for: *running
    near: '(?:unable to open|Unable to load) \S*mca_\w+'
    hint: A plug-in doesn't fit the library. If it is left from an older version, install into an empty prefix. If libmpi is loaded with dlopen, load it with RTLD_GLOBAL or configure with --disable-dlopen.
  - for: *running
    near: 'BTL is no longer available'
    hint: An --mca option, an OMPI_MCA_ variable or mca-params.conf names a transport that this version lacks. Remove it, or write vader for sm in Open MPI 3 and 4.
  - for: mpi-init-failure
    near: 'requested component was not found'
    hint: This Open MPI lacks the component that an --mca option, an OMPI_MCA_ variable or mca-params.conf asks for. Remove that setting, or build with its library. ompi_info lists the components.

  - for: [transport-error, runtime-crash]
    near: 'Read -1, expected \d+, errno = 14'
    hint: The buffer's address isn't valid host memory. If it is on a GPU, use an MPI that was built with GPU support (--with-cuda), or copy it to the host first.
  - for: *running
    near: 'Read -1, expected|process_vm_(?:read|write)v|cma_ep\.c|(?:read from|write to) remote process|CMA is not available'
    hint: Single-copy transfers aren't permitted here. Give the container --cap-add=SYS_PTRACE, or turn them off with OMPI_MCA_btl_vader_single_copy_mechanism=none, UCX_TLS=^cma, MV2_SMP_USE_CMA=0, or Intel MPI's I_MPI_SHM_CMA=0 (I_MPI_SHM_LMT=shm before 2019).
  - for: *running
    near: '(?i)create a completion queue|memlock|locked memory|ulimit -l|(?:ibv_\w+|reg_mr).*Cannot allocate memory|register memory'
    hint: The limit on locked memory is too low. Set `ulimit -l unlimited` on every node, also for the scheduler's daemons and in containers.
  - for: [launcher-error, mpi-init-failure, transport-error, runtime-crash, disk-full]
    near: '/dev/shm|shm_open|shmget|shmem: |shared.memory (?:segment|file|BTL)|Bus error'
    hint: Shared memory may have run out. Check the size of /dev/shm and of TMPDIR. Docker gives 64 MB unless it is run with --shm-size or --ipc=host.
  - for: *running
    near: 'btl_tcp|TCP connect|inbound MPI TCP|unexpected process identifier'
    hint: Open MPI tries every network interface, also those that lead nowhere, such as docker0. Name the right one with `--mca btl_tcp_if_include`, and check the firewall.
  - for: [mpi-init-failure, transport-error]
    near: '\bPSM[23]?\b|hfi_|/dev/ipath'
    hint: The PSM adapter is missing, down or out of contexts. Use another transport, with `--mca pml ob1` or FI_PROVIDER=tcp, or start fewer ranks on a node.
  - for: [mpi-init-failure, transport-error]
    near: '(?i)(?:\b|_)OFI(?:\b|_)|libfabric|\bfi_\w+'
    hint: libfabric chose a provider or interface that doesn't work here. `fi_info -l` lists the providers. Choose one with FI_PROVIDER, such as tcp. On one node, Intel MPI can use I_MPI_FABRICS=shm and Open MPI `--mca pml ob1 --mca btl ^ofi`.
  - for: [transport-error, runtime-crash]
    text: 'MPI_Win_|MPI_ERR_WIN'
    hint: Try another of Open MPI's one-sided components, with `--mca osc` and one of ucx, rdma, sm or (before version 5) pt2pt.
  - for: [mpi-init-failure, transport-error]
    near: '(?i)(?:\b|_)UCX(?:\b|_)|\bucp_'
    hint: UCX chose a device or transport that doesn't work here. `ucx_info -d` lists them. Choose with UCX_NET_DEVICES and UCX_TLS (such as tcp,self,sm), or leave UCX out, with Open MPI's `--mca pml ob1` or an MPICH built for ch4:ofi.
  - for: [mpi-init-failure, transport-error]
    near: '(?i)openib|OpenFabrics|InfiniBand|\bibv_'
    hint: Check with ibv_devinfo that the port is active on every node. With Open MPI, use UCX (`--mca pml ucx`) and turn the old transport off with `--mca btl ^openib`.
  - for: [mpi-init-failure, transport-error]
    near: 'unable to reach each other'
    hint: No transport joins two ranks. Check what --mca btl allows, which must include self, and that every node has the same components.
  - for: *running
    near: '(?i)connection (?:refused|timed out)|no route to host|network is unreachable|unable to connect|Communication error with rank'
    hint: One node can't connect to another. Open the firewall between them, check that each host's name resolves to an address that the others reach and not to 127.0.1.1, and name the interface to use.
  - for: transport-error
    near: '(?i)connection (?:reset|closed)|socket closed'
    hint: The other rank probably died first. Look for its own error, or for a kill for lack of memory on its node.
  - for: mpi-init-failure
    near: '(?i)PMIx|orte_|ompi_rte_init|NULL communicator'
    hint: The rank can't join its launcher. Use the mpirun of the very MPI that the program loads, with no other MPI or PMIx on PATH or LD_LIBRARY_PATH. In a Slurm job, start it with mpirun or `srun --mpi=pmix`, even for one rank. A rank can't start another MPI program as its child.

  - for: runtime-crash
    text: 'NotImplementedError'
    near: 'mpi4py'
    hint: The MPI that mpi4py was built with lacks this routine. Use a newer MPI, and rebuild mpi4py with it.
  - for: runtime-crash
    text: '^\s*(?:Attribute|Type|Name|NotImplemented)Error: '
    hint: The script probably doesn't fit the version of a module or of Python. Its traceback shows which. Upgrade the script's package, or install the versions that it names.
  - for: runtime-crash
    near: '(?i)(?:error|fail|must|assert|abort).*(?:\b(?:mpi|world|comm)[ _]?size\b|number of (?:MPI )?(?:process|ranks|tasks)|\bnprocs?\b)|no domain decomposition'
    hint: The number of ranks doesn't suit the program or its input. Start as many as it needs. If it sees only one, the launcher belongs to another MPI than the program.
  - for: [runtime-crash, mpi-init-failure, launcher-error]
    near: 'pthread_create failed|Thread creation failed|(?:fork|pthread_create).*Resource temporarily unavailable'
    hint: Every rank starts a thread for each core, which reaches the limit on processes. Set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1, or raise `ulimit -u`.
  - for: [runtime-crash, mpi-init-failure, missing-dependency]
    text: 'MPI_THREAD_[A-Z]'
    hint: This MPI or transport doesn't give that thread level. Use one that does (UCX needs --enable-mt), or have the program ask for less.
  - for: runtime-crash
    text: 'exited with non-zero|Primary job +terminated|Exited with exit code|assert \(!closed\)|CalledProcessError'
    hint: This only says that a process ended with an error. Its own message is further up, or in its output files. Run it with one rank to see it.
  - for: runtime-crash
    text: 'MPI_ERR_SPAWN|MPI_Comm_spawn'
    hint: Spawning needs free slots and a launcher that supports it. Start the parent with the MPI's own `mpiexec -n 1`, not srun, and with Open MPI add --oversubscribe.
  - for: runtime-crash
    near: 'Too many communicators|Cannot allocate context ID'
    hint: The program makes communicators and doesn't free them. Call MPI_Comm_free, or reuse one.
  - for: runtime-crash
    near: 'must not be aliased|memcpy argument memory ranges overlap'
    hint: The program passes one buffer for both sending and receiving, which this MPI checks. Use MPI_IN_PLACE, or a release of the program that does.
  - for: runtime-crash
    near: 'Negative count|count=-\d{6}|OverflowError'
    hint: A count has overflowed 32 bits. Send the data in pieces under 2 GB, use more ranks, or use MPI 4's large-count routines.
  - for: runtime-crash
    near: 'Invalid tag|MPI_ERR_TAG'
    hint: The tag is negative or above this MPI's MPI_TAG_UB, which is lower with UCX and libfabric. Use smaller tags, or another transport.
  - for: runtime-crash
    near: 'Invalid (?:communicator|datatype|MPI_Op)|MPI_ERR_(?:COMM|TYPE|OP)\b'
    hint: A handle isn't valid for this MPI. Most often, part of the program was compiled with another MPI's mpi.h. Rebuild it and its libraries with one MPI, and check with ldd.
  - for: runtime-crash
    near: 'MPI_ERR_(?:RANK|TRUNCATE|COUNT|ARG|TAG|BUFFER|ROOT)|Invalid (?:rank|count|tag|root|buffer)|Message truncated'
    hint: The program gave MPI a wrong argument. Check the counts, types and ranks of that call, and whether the program needs a certain number of ranks.
  - for: runtime-crash
    text: 'was called (?:before|after)|Attempting to use an MPI routine'
    hint: Call MPI_Init before any other MPI routine, and none after MPI_Finalize. If the program does, it is linked with two MPIs; check with ldd.
  - for: runtime-crash
    near: 'exiting improperly|without calling .?(?:finalize|MPI_Finalize)'
    hint: A rank ended without MPI_Finalize. Look for its own message above, and check that the launcher belongs to the MPI that the program is linked with.
  - for: runtime-crash
    near: 'Illegal instruction|SIGILL'
    hint: The code was built for a newer processor than this one. Rebuild it without -march=native, or on this kind of node.
  - for: runtime-crash
    near: '(?i:signal:? 9\b)|Killed \(9\)|EXIT CODE: 9\b'
    hint: Something killed the rank, most often for lack of memory. Look in dmesg or the scheduler's accounting, and use fewer ranks on a node or more memory.
  - for: runtime-crash
    near: 'Signal code: Invalid permissions|invalid permissions for mapped object'
    hint: If the buffer is in GPU memory, the MPI read it as host memory. Use an MPI and a UCX that were built with GPU support, and turn it on.
  - for: runtime-crash
    near: '\((?:opal_)?hwloc\w+\+0x|libhwloc\.so'
    hint: The crash is in hwloc. Check with ldd that only one version of it is loaded, and try a newer one, or leave a plug-in out, as with HWLOC_COMPONENTS=-gl,-opencl.
  - for: runtime-crash
    near: 'mca_coll_hcoll|libhcoll'
    hint: The crash is in HCOLL. Leave it out with `--mca coll ^hcoll`.
  - for: runtime-crash
    near: 'mca_(?:io|fcoll|fbtl|sharedfp|common_ompio)_\w+|libmca_common_ompio'
    hint: The crash is in Open MPI's file I/O. Try its other implementation with `--mca io ^ompio`, or a newer release.
  - for: runtime-crash
    near: '\b(?:libuc[tp][._]|uc[tp]_[a-z]\w+|mca_pml_ucx|(?:ib|rc|ud|dc|mm)_\w+\.c:\d)'
    hint: The crash is in UCX. Try a newer UCX, other transports (such as UCX_TLS=tcp,self,sm), or Open MPI's `--mca pml ob1`. A bad buffer from the program also crashes here.
  - for: runtime-crash
    near: 'lib(?:fabric|psm2?|psm_infinipath)[.-]|mca_[bm]tl_(?:ofi|psm|openib)|libibverbs'
    hint: The crash is in a network library. Try another transport, with FI_PROVIDER=tcp or Open MPI's `--mca pml ob1 --mca btl self,vader,tcp`, or a newer version of the library.
  - for: runtime-crash
    near: 'forrtl: severe \(174\)|(?i:stack overflow)'
    hint: Fortran's large arrays often overflow the stack. Set `ulimit -s unlimited` on every node and raise OMP_STACKSIZE. If it still crashes, build with -g and bounds checks.
  - for: runtime-crash
    near: 'Fortran runtime error: (?:Index|Array bound|Attempt|Allocatable)|forrtl: severe \((?:408|15[13])\)'
    hint: The program misuses an array at the line shown. If its input is right, that is its own bug, so try its newest release or report it.
  - for: runtime-crash
    near: 'Fortran runtime error: (?:End of file|Bad |Cannot open)|forrtl: severe \((?:2[49]|59|64)\)'
    hint: The program can't read a file. Check that its input is complete, is in this version's format, and is at that path on every node.
  - for: runtime-crash
    text: 'Assertion|assert'
    hint: A check inside the program or a library failed; the file's name shows which. Try its newest release, and report it there with the input and the number of ranks.
  - for: runtime-crash
    text: '^\s*[\w.]+(?:Error|Exception): '
    hint: A script raised this, and its traceback shows where. Check its input, and whether it works with one rank and in its newest release.
  - for: runtime-crash
    near: 'MPI_ABORT was invoked|called MPI_Abort|FOAM FATAL'
    hint: The program stopped itself. Its reason is in its own output or log files, and is usually about its input or its environment.
  - for: runtime-crash
    phase: '^$'
    near: '<<signal>>|SIGSEGV|signal 11|An error occurred in MPI_|Fatal error in |BAD TERMINATION|<<backtrace>>'
    hint: Check with ldd that the program and its libraries load the one MPI that they were built with, and that the launcher is that MPI's. If so, try the newest releases of the program and the MPI, and get a backtrace from a build with -g.
  - for: runtime-crash
    phase: '^$'
    text: '(?i)error|fatal|fail|abort|^\s*STOP'
    hint: The program stopped itself. Check its input against this message, and whether it works with one rank and in its newest release.

  - for: test-failure
    phase: '^$'
    near: '\d+ tests failed out of|\*\*\*Failed|\((?:Failed|SEGFAULT)\)'
    hint: Run one test with `ctest --output-on-failure -R NAME`. If most fail, check that they use this MPI's launcher and have enough slots. If a few do, try another version of the MPI or the compiler.

  - for: shared-library-load
    text: 'static TLS block'
    hint: The library was loaded too late. Import or link it first, or name it in LD_PRELOAD.
  - for: shared-library-load
    text: 'version ''GLIBC_'
    hint: This was built on a system with a newer glibc. Build it here or use a build for this system. In a container, don't bind a newer host's libraries into an older image.
  - for: shared-library-load
    text: 'mca_\w+\.so.*undefined symbol'
    hint: An Open MPI plug-in doesn't fit the library. If it is left from an older version, install into an empty prefix. If libmpi is loaded with dlopen, load it with RTLD_GLOBAL or configure with --disable-dlopen.
  - for: shared-library-load
    text: 'version ''.*'' not found'
    hint: The library that was loaded is older than the one that the program was built with. Put the newer one, such as the compiler's own libstdc++, first in LD_LIBRARY_PATH, or rebuild on this system.
  - for: shared-library-load
    text: '(?i)undefined symbol|symbol not found'
    hint: The library that was loaded isn't the one that the program was built with, or one was left off the link. Check with ldd for a second MPI or version, then correct LD_LIBRARY_PATH or rebuild against the one in use.
  - for: shared-library-load
    text: 'lib(?:mpi|open-(?:pal|rte))\w*[.-]|cannot load MPI'
    hint: The MPI that this was built with isn't installed, or isn't on the loader's path. Install that MPI and version, and add its lib to LD_LIBRARY_PATH or run ldconfig. Otherwise rebuild against the MPI that you have.
  - for: shared-library-load
    subject: '^lib(?:cuda|nvidia-ml)\.so'
    hint: $subject comes with NVIDIA's driver. Run where there is one, or add the toolkit's lib64/stubs to LD_LIBRARY_PATH, with a link of that name.
  - for: shared-library-load
    text: '(?i)\bDLL\b|-1073741515|0xc0000135'
    hint: A library that this needs isn't installed or on PATH. On Windows, an MPI program needs the runtime of Microsoft MPI or Intel MPI.
  - for: invalid-option
    subject: '^$'
    hint: Correct the command line as the message says. Options differ between versions, and two may stand for the same thing; see --help.
  - for: invalid-option
    subject: '^-*(?:oversubscribe|allow-run-as-root|mca|use-hwthread-cpus|tag-output|x)$'
    text: 'match_arg'
    hint: $subject is Open MPI's option, and this mpiexec is MPICH's or Intel MPI's. Put the launcher of the program's own MPI first on PATH, or drop the option.
  - for: invalid-option
    text: '\b(?:mpirun|mpiexec|prterun)\b|match_arg'
    hint: This launcher doesn't take $subject. The option may be another MPI's, or another version's, so check `mpiexec --version`. If it is meant for the program, start the program through a script.
