/* What every case stands on. It needs no more of MPI than the smoke test does.
 * docs/conformance.md says how the files of this directory become one program. */
#define _XOPEN_SOURCE 700
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif
#include "hurry.h"

#define LENGTH(array) ((int) (sizeof(array) / sizeof *(array)))
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define MOST 8 /* ranks */
#define UNSET (-77)

static int rank, size, next, previous; /* in `comm` */
static int world_rank, world_size, journal = 1, thread_level;
static const char *program, *volatile current = "MPI_Init", *volatile call = "";
static volatile sig_atomic_t progress, is_wrong;
static char arguments[300];
static volatile int patience = 15; /* seconds that one call may wait */
static jmp_buf leave;

/* On NFS, appends from several nodes overwrite each other unless each holds a lock. */
static void lock_journal(short type)
{
    struct flock whole = {.l_type = type};
    fcntl(journal, F_SETLKW, &whole);
}

/* One write a line, so that the ranks' lines stay whole. A launcher may lose output when a rank dies. */
static void say(const char *event, const char *format, ...)
{
    char line[1200];
    int used = snprintf(line, 200, "ci-mpi conformance: %s %s ", event, current);
    va_list values;
    va_start(values, format);
    vsnprintf(line + used, sizeof line - used - 1, format, values);
    va_end(values);
    for (used = 0; line[used]; used++)
        line[used] = line[used] == '\n' ? ' ' : line[used];
    line[used] = '\n';
    lock_journal(F_WRLCK);
    if (write(journal, line, used + 1) < 0)
        _exit(3);
    lock_journal(F_UNLCK);
}

static void report(const char *event, const char *text)
{
    int name = (int) strcspn(call, "(");
    say(event, "%.*s on rank %d: %s%s%s; the call was %.300s", name, call, world_rank, text, *arguments ? "; with " : "", arguments, call);
}

/* The case goes on, so that the ranks stay in step. Only its first finding is told. */
static void wrong(const char *format, ...)
{
    char text[500];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (!is_wrong)
        report("wrong", text);
    is_wrong = 1;
}

/* Names the arguments of the calls that follow. */
#define WITH(...) snprintf(arguments, sizeof arguments, __VA_ARGS__)

/* All ranks must skip together. */
static void skip(const char *why)
{
    if (!world_rank)
        say("skip", "%s", why);
    longjmp(leave, 1);
}

static int is_unsupported(int code)
{
    char text[4096] = "";
    int length, kind;
    IF_PROVIDED(MPI_Error_string(code, text, &length);)
    IF_PROVIDED(if (!MPI_Error_class(code, &kind) && kind == MPI_ERR_UNSUPPORTED_OPERATION) return 1;)
    return strstr(text, "not implemented") != NULL;
}

/* After an error MPI's state is undefined, so the launch ends. */
static void returned(int code)
{
    char text[4096] = "";
    int length = 0;
    if (!code)
        return;
    IF_PROVIDED(MPI_Error_string(code, text, &length);)
    if (is_unsupported(code))
        report("skip", "it is not implemented");
    else
        wrong("it returned an error, expected MPI_SUCCESS: %.60s ... %s", text, text + (length > 160 ? length - 100 : length > 60 ? 60 : length));
    _exit(1);
}

#define OK(...) (call = #__VA_ARGS__, returned(__VA_ARGS__), progress++)
/* Polling is no progress. */
#define UNTIL(done, ...) do call = #__VA_ARGS__, returned(__VA_ARGS__); while (!(done))

static void equal(const char *what, long long got, long long expected)
{
    if (got != expected)
        wrong("%s is %lld, expected %lld", what, got, expected);
}

static void holds(const char *what, int truth)
{
    if (!truth)
        wrong("expected %s, and it is false", what);
}

static void same_text(const char *what, const char *got, const char *expected)
{
    if (strcmp(got, expected))
        wrong("%s is \"%.100s\", expected \"%.100s\"", what, got, expected);
}

static void same_ints(const char *what, const int *got, const int *expected, int count)
{
    if (count && memcmp(got, expected, count * sizeof(int)))
        EACH(i, count)
            if (got[i] != expected[i] && !is_wrong)
                wrong("%s[%d] is %d, expected %d", what, i, got[i], expected[i]);
}

static void same_bytes(const char *what, const void *got, const void *expected, long count)
{
    const unsigned char *a = got, *b = expected;
    if (count && memcmp(a, b, count))
        for (long i = 0; i < count && !is_wrong; i++)
            if (a[i] != b[i])
                wrong("byte %ld of %s is %d, expected %d", i, what, a[i], b[i]);
}

#define EQ(got, expected) equal(#got, (long long) (got), (long long) (expected))
#define TRUE(...) holds(#__VA_ARGS__, !!(__VA_ARGS__))
#define TEXT(got, expected) same_text(#got, got, expected)
#define SAME(got, expected, count) same_ints(#got, got, expected, count)
#define BYTES(got, expected, count) same_bytes(#got, got, expected, count)
#define INTS(...) ((int[]) {__VA_ARGS__})
#define ARE(got, ...) same_ints(#got, got, INTS(__VA_ARGS__), LENGTH(INTS(__VA_ARGS__)))
/* The call must set the variable, and to this value. */
#define GIVES(variable, expected, ...) (variable = UNSET, OK(__VA_ARGS__), EQ(variable, expected))
#define FLAG(variable, expected, ...) (variable = !(expected), OK(__VA_ARGS__), equal(#variable, !!variable, expected))

/* The same sequence on every rank, seeded by the case's name. */
static uint64_t seed;
static int pick(int below)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (int) (seed >> 33) % below;
}

static int value(int source, int index) { return (source + 1) * 1000003 + index; }

/* Buffers have guard bytes on both sides, and last until `release`. */
enum { GUARD = 64, BLANK = 0xA5 };
static struct { unsigned char *start; size_t bytes; } buffers[4096];
static int buffer_count;

static void *bytes(size_t count)
{
    unsigned char *start = malloc(count + 2 * GUARD);
    if (!start || buffer_count == LENGTH(buffers))
        abort();
    memset(start, BLANK, count + 2 * GUARD);
    buffers[buffer_count].start = start;
    buffers[buffer_count++].bytes = count;
    return start + GUARD;
}

static void release(void)
{
    while (buffer_count) {
        unsigned char *start = buffers[--buffer_count].start;
        size_t count = buffers[buffer_count].bytes;
        EACH(i, GUARD)
            if (start[i] != BLANK || start[GUARD + count + i] != BLANK)
                wrong("it wrote outside a buffer of %lu bytes", (unsigned long) count);
        free(start);
    }
}

static int *ints(int count) { return bytes(count * sizeof(int)); }

static int *values(int source, int count)
{
    int *data = ints(count);
    for (register int *at = data, *end = data + count, number = value(source, 0); at < end;)
        *at++ = number++;
    return data;
}

/* Some MPIs have no type MPI_Comm, so a probe names it. */
static COMMUNICATOR comm;

static void use(COMMUNICATOR chosen)
{
    comm = chosen;
    OK(MPI_Comm_rank(comm, &rank));
    OK(MPI_Comm_size(comm, &size));
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
}

static int sum_of(int mine)
{
    int sum = 0;
    OK(MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comm));
    return sum;
}

static void meet(void) { sum_of(0); }

static void check_class(int code, int expected)
{
    int error_class = UNSET;
    MPI_Error_class(code, &error_class);
    EQ(error_class, expected);
}

#define FAILS(expected, ...) (call = #__VA_ARGS__, check_class(__VA_ARGS__, expected))

static MPI_Status *blank(MPI_Status *status)
{
    memset(status, BLANK, sizeof *status);
    return status;
}

static void check_status(MPI_Status *status, int source, int tag, int count)
{
    int counted = UNSET;
    EQ(status->MPI_SOURCE, source);
    EQ(status->MPI_TAG, tag);
    IF_PROVIDED(returned(MPI_Get_count(status, MPI_INT, &counted)); EQ(counted, count);)
}

static void finish(MPI_Request *request)
{
    MPI_Status status;
    returned(MPI_Wait(request, &status));
    TRUE(*request == MPI_REQUEST_NULL);
    progress++;
}

static MPI_Datatype committed(MPI_Datatype *type)
{
    OK(MPI_Type_commit(type));
    return *type;
}

static MPI_Info info_of(const char *key, const char *text)
{
    MPI_Info info;
    OK(MPI_Info_create(&info));
    OK(MPI_Info_set(info, (char *) key, (char *) text));
    return info;
}

static MPI_Group group_of(MPI_Comm whole, int count, int *ranks)
{
    MPI_Group all, some;
    OK(MPI_Comm_group(whole, &all));
    OK(MPI_Group_incl(all, count, ranks, &some));
    OK(MPI_Group_free(&all));
    return some;
}

/* Its members, in order, are these ranks of `comm`. Frees it. */
static void check_group(MPI_Group group, int count, const int *expected)
{
    MPI_Group all;
    int members = UNSET, place = UNSET, own = MPI_UNDEFINED, order[MOST], *ranks = ints(MOST);
    returned(MPI_Group_size(group, &members));
    EQ(members, count);
    EACH(i, count)
        order[i] = i, own = expected[i] == rank ? i : own;
    returned(MPI_Group_rank(group, &place));
    EQ(place, own);
    returned(MPI_Comm_group(comm, &all));
    if (count && members == count) {
        returned(MPI_Group_translate_ranks(group, count, order, all, ranks));
        SAME(ranks, expected, count);
    }
    returned(MPI_Group_free(&all));
    if (group != MPI_GROUP_EMPTY) {
        returned(MPI_Group_free(&group));
        TRUE(group == MPI_GROUP_NULL);
    }
}

/* The timer that main.c handles. It is set anew each time, so that a slow machine isn't buried in signals. */
static void set_timer(int microseconds)
{
    struct itimerval once = {{0, 0}, {0, microseconds}};
    setitimer(ITIMER_REAL, &once, NULL);
}

static void allow_ticks(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    pthread_sigmask(how, &signals, NULL);
}
