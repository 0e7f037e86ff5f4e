/* Usage: conformance JOURNAL RANKS CASE...  The journal is a file to append to, or "-". */

enum { TICK_MICROSECONDS = 100, HANG_CPU_SECONDS = 4 };
static struct sigaction earlier[32];

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* An MPI that yields when idle gives its whole turn to any other work on the machine. A nap keeps its place. */
int sched_yield(void) { return nanosleep(&(struct timespec) {0, 1000}, NULL), 0; }

/* Ranks that busy-poll keep the cores from those that they wait for, so one that is stuck in a call naps.
 * A hang goes by processor time, which a busy machine doesn't stretch, or by a long wait. */
static void tick(int number)
{
    static int seen, stuck;
    static double cpu, wall;
    int saved = errno;
    stuck = seen == progress ? stuck + 1 : 0;
    seen = progress;
    if (stuck == 256)
        cpu = seconds(CLOCK_PROCESS_CPUTIME_ID), wall = seconds(CLOCK_MONOTONIC);
    if (stuck > 256 && stuck % 256 == 0
        && (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu > (is_wrong ? 1 : HANG_CPU_SECONDS)
            || seconds(CLOCK_MONOTONIC) - wall > patience)) {
        report("hang", "it never returned");
        _exit(1);
    }
    if (stuck)
        sched_yield();
    set_timer(TICK_MICROSECONDS);
    errno = saved;
}

static void died(int number)
{
    char text[40];
    snprintf(text, sizeof text, "it died of signal %d", number);
    report("crash", text);
    sigaction(number, &earlier[number], NULL); /* the MPI's own handler may print a backtrace */
    raise(number);
}

/* An MPI's failed assertion may end the process so. */
static void exited(void)
{
    if (strcmp(current, "MPI_Finalize"))
        report("crash", "it ended the process");
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, &earlier[number]);
}

static void run(const char *name)
{
    static double began;
    static int found;
    for (found = 0; strcmp(cases[found].name, name); found++)
        if (found + 1 == LENGTH(cases)) {
            fprintf(stderr, "There is no case %s.\n", name);
            _exit(2);
        }
    current = name;
    if (!world_rank)
        say(cases[found].body ? "begin" : "skip", cases[found].body ? "" : "mpi.h lacks a name that it uses");
    if (!cases[found].body)
        return;
    meet(); /* nobody can die in this case before the journal names it */
    patience = 15;
    began = seconds(CLOCK_MONOTONIC);
    for (seed = 0; *name; name++)
        seed = seed * 31 + *name;
    if (!setjmp(leave))
        cases[found].body();
    release();
    *arguments = 0;
    use(MPI_COMM_WORLD);
    meet();
    is_wrong = 0;
    if (!world_rank)
        say("end", "%.3f", seconds(CLOCK_MONOTONIC) - began);
}

int main(int argc, char **argv)
{
    int is_started = 0, wanted = -1, ranks = atoi(argv[2]);
    program = argv[0];
#ifdef __linux__
    prctl(PR_SET_TIMERSLACK, 10000); /* nanoseconds by which a nap may be late */
#endif
    if (strcmp(argv[1], "-") && (journal = open(argv[1], O_WRONLY | O_APPEND | O_CREAT, 0666)) < 0)
        return perror(argv[1]), 2;
    allow_ticks(SIG_BLOCK); /* the MPI's own threads inherit this */
    IF_PROVIDED(EACH(i, argc) if (!strncmp(argv[i], "threads_", 8)) wanted = MPI_THREAD_MULTIPLE;)
    IF_PROVIDED(before_init();)
#if HAS_open_device
    if (!strncmp(argv[argc - 1], "device_", 7))
        open_device();
#endif
    IF_PROVIDED(if (wanted != -1) HURRIED(1, OK(MPI_Init_thread(&argc, &argv, wanted, &thread_level))), is_started = 1;)
    if (!is_started)
        HURRIED(1, OK(MPI_Init(&argc, &argv)));
    IF_PROVIDED(OK(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));)
    IF_PROVIDED(OK(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));)
    use(MPI_COMM_WORLD);
    world_rank = rank, world_size = size;
    EQ(size, ranks);
    if (is_wrong)
        return 1;
    IF_PROVIDED(tell_version();)
    handle(SIGALRM, tick);
    EACH(i, 5)
        handle(INTS(SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT)[i], died);
    atexit(exited);
    allow_ticks(SIG_UNBLOCK);
    set_timer(TICK_MICROSECONDS);
    for (int i = 3; i < argc; i++)
        run(argv[i]);
    current = "MPI_Finalize";
    if (!world_rank)
        say("begin", "");
    meet();
    forget_trials();
    IF_PROVIDED(before_finalize();)
    OK(MPI_Finalize());
    allow_ticks(SIG_BLOCK);
    IF_PROVIDED(after_finalize();)
    if (!world_rank)
        say("end", "0");
    return is_wrong;
}
