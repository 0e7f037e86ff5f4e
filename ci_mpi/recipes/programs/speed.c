/* How fast two ranks communicate. Usage: speed STARTED [NAME...]
 * With no argument it prints the time, which is STARTED for the launch that follows. With no NAME it measures all.
 * It needs only Send, Recv and Allreduce of ints. HAVE_name says what else the header declares. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "hurry.h"

#define BATCH 1e-4    /* seconds. Far shorter than a time slice, so that most batches run undisturbed */
#define SLICE 3e-3    /* for one measurement */
#define DEADLINE 0.4  /* for all, so that a slow MPI takes no longer than this and one more operation */
#define BATCHES 256
#define WINDOW 64
#define LARGEST (1 << 20)
#define ROOM (2 * LARGEST + 4096)

static int rank, *buffers[2], *out, *in, wanted_count;
static char **wanted;
static double began;

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void ping_pong(int count)
{
    MPI_Status status;
    if (rank)
        MPI_Recv(in, count, MPI_INT, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Send(out, count, MPI_INT, !rank, 0, MPI_COMM_WORLD);
    if (!rank)
        MPI_Recv(in, count, MPI_INT, 1, 0, MPI_COMM_WORLD, &status);
}

static void allreduce(int count) { MPI_Allreduce(out, in, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }

#if defined HAVE_MPI_Isend && defined HAVE_MPI_Irecv && defined HAVE_MPI_Waitall
#define STREAMS
static int window(int bytes) { return bytes * WINDOW > 2 * LARGEST ? 2 * LARGEST / bytes : WINDOW; }

static void stream(int count)
{
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW];
    int i, messages = window(count * sizeof(int));
    for (i = 0; i < messages; i++)
        if (rank)
            MPI_Irecv(in + i * count, count, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Isend(out + i * count, count, MPI_INT, 1, 1, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(messages, requests, statuses);
    if (rank)
        MPI_Send(out, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
    else
        MPI_Recv(in, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, statuses);
}
#endif

/* The root changes with each call. A fixed one could run ahead, and only its queue would be timed. */
#ifdef HAVE_MPI_Bcast
static void bcast(int count)
{
    MPI_Bcast(in, count, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(in, count, MPI_INT, 1, MPI_COMM_WORLD);
}
#endif
#ifdef HAVE_MPI_Reduce
static void reduce(int count)
{
    MPI_Reduce(out, in, count, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Reduce(out, in, count, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
}
#endif
#ifdef HAVE_MPI_Allgather
static void allgather(int count) { MPI_Allgather(out, count, MPI_INT, in, count, MPI_INT, MPI_COMM_WORLD); }
#endif
#ifdef HAVE_MPI_Alltoall
static void alltoall(int count) { MPI_Alltoall(out, count, MPI_INT, in, count, MPI_INT, MPI_COMM_WORLD); }
#endif
#ifdef HAVE_MPI_Barrier
static void barrier(int count) { MPI_Barrier(MPI_COMM_WORLD); }
#endif

static int is_wanted(const char *name)
{
    int i;
    for (i = 0; i < wanted_count; i++)
        if (!strcmp(wanted[i], name))
            return 1;
    return !wanted_count;
}

/* Rank 0 keeps the time, and so decides for both. */
static int agreed(int number)
{
    int own = rank ? 0 : number, sum;
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Print the lower quartile of the batches. One call of `operation` does `work` of what the unit counts, or that many operations. */
static void measure(const char *name, int bytes, void (*operation)(int), double work, const char *unit)
{
    double times[BATCHES], start = seconds(CLOCK_MONOTONIC), before, now, time;
    int done = 0, calls = start - began < DEADLINE, cold, i;
    char label[64];
    sprintf(label, bytes ? "%s at %d B" : "%s", name, bytes);
    if (!is_wanted(label))
        return;
    while ((calls = agreed(calls))) {
        /* One unlucky place in the page can triple a copy's time in one build, so each batch takes another. */
        out = buffers[0] + done * 37 % 64 * 16;
        in = buffers[1] + done * 23 % 64 * 16;
        before = seconds(CLOCK_MONOTONIC);
        for (i = 0; i < calls; i++)
            operation(bytes / sizeof(int));
        now = seconds(CLOCK_MONOTONIC);
        times[done++] = (now - before) / calls;
        if (done == BATCHES || now - began > DEADLINE || (done > 1 && now - start > (done > 8 ? 1 : 10) * SLICE))
            calls = 0;
        else if (now - before < BATCH)
            calls *= 2;
    }
    if (!rank && !done)
        printf("too late for %s\n", label);
    if (rank || !done)
        return;
    cold = (done + 1) / 3; /* the first batches make connections and touch new pages */
    qsort(times + cold, done - cold, sizeof *times, ascending);
    time = times[cold + (done - cold - 1) / 4];
    printf("SPEED: %s: %.4g %s\n", label, strchr(unit, '/') ? work / time : 1e6 * time / work, unit);
    fflush(stdout);
}

/* Two ranks that poll on one core would measure the scheduler. */
static void take_a_core(void)
{
#ifdef CPU_SET
    cpu_set_t cores;
    int core, skipped = 0;
    if (sched_getaffinity(0, sizeof cores, &cores))
        return;
    for (core = CPU_SETSIZE - 1; core >= 0; core--)
        if (CPU_ISSET(core, &cores) && skipped++ == rank) {
            CPU_ZERO(&cores);
            CPU_SET(core, &cores);
            sched_setaffinity(0, sizeof cores, &cores);
            return;
        }
#endif
}

int main(int argc, char **argv)
{
    int bytes, mine[2] = {0, 0}, skipped[2];
    double started;
    if (argc < 2)
        return printf("%.6f\n", seconds(CLOCK_REALTIME)) < 0;
    HURRIED(1, MPI_Init(&argc, &argv));
    started = 1e3 * (seconds(CLOCK_REALTIME) - atof(argv[1]));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mine[rank] = skipped_ms; /* users would wait through that sleep, so it counts */
    MPI_Allreduce(mine, skipped, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (!rank)
        printf("SPEED: start-up: %.4g ms\n", started + skipped[skipped[1] > skipped[0]]);
    wanted = argv + 2;
    wanted_count = argc - 2;
    take_a_core();
    buffers[0] = (int *) memset(malloc(ROOM), 1, ROOM);
    buffers[1] = (int *) memset(malloc(ROOM), 1, ROOM);
    began = seconds(CLOCK_MONOTONIC);
    /* Small sizes come first, so that the deadline leaves out no kind of operation. */
    for (bytes = 4; bytes <= LARGEST; bytes *= 512) {
        measure("latency", bytes, ping_pong, 2, "us");
        measure("allreduce", bytes, allreduce, 1, "us");
#ifdef STREAMS
        if (bytes == 4)
            measure("message rate", bytes, stream, WINDOW * 1e-6, "Mmsg/s");
        else
            measure("bandwidth", bytes, stream, 1e-6 * bytes * window(bytes), "MB/s");
#endif
#ifdef HAVE_MPI_Barrier
        if (bytes == 4)
            measure("barrier", 0, barrier, 1, "us");
#endif
        if (bytes != 4 && bytes != LARGEST)
            continue;
#ifdef HAVE_MPI_Bcast
        measure("bcast", bytes, bcast, 2, "us");
#endif
#ifdef HAVE_MPI_Reduce
        measure("reduce", bytes, reduce, 2, "us");
#endif
#ifdef HAVE_MPI_Allgather
        measure("allgather", bytes, allgather, 1, "us");
#endif
#ifdef HAVE_MPI_Alltoall
        measure("alltoall", bytes, alltoall, 1, "us");
#endif
    }
    /* Most libraries have changed their protocol by this size. */
    measure("latency", 1 << 16, ping_pong, 2, "us");
    measure("allreduce", 1 << 16, allreduce, 1, "us");
#ifdef STREAMS
    measure("bandwidth", 1 << 16, stream, 1e-6 * (1 << 16) * window(1 << 16), "MB/s");
#endif
    return MPI_Finalize();
}
