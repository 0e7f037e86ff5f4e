/* Usage: smoke RANKS [again]. Compiles as C and as C++. With -DDEVICE the buffers are in GPU memory. */
#if defined(__STRICT_ANSI__) && !defined(__cplusplus)
#define _XOPEN_SOURCE 600
#endif
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "hurry.h"

#define LARGE (1 << 20) /* ints: 4 MiB, far past every eager limit */
#define AGAIN (1 << 16) /* for a repeated launch: still past them */

static int rank, size;

static void fail(const char *what, long where, long got, long expected)
{
    fprintf(stderr, "ci-mpi smoke: %s: at %ld got %ld, expected %ld\n", what, where, got, expected);
    exit(1);
}

#ifdef DEVICE
/* The driver is loaded by hand, so that this test needs no toolkit and suits any MPI build. */
#include <dlfcn.h>
static void *driver;

static void *entry(const char *name)
{
    void *function = driver ? dlsym(driver, name) : NULL;
    if (!function) {
        fprintf(stderr, "ci-mpi smoke: no usable GPU: the driver lacks %s\n", name);
        exit(77);
    }
    return function;
}

#define CU(name, types, arguments)                                                       \
    do {                                                                                 \
        int status = ((int(*) types) entry(name)) arguments;                             \
        if (status) {                                                                    \
            fprintf(stderr, "ci-mpi smoke: no usable GPU: %s gave %d\n", name, status);  \
            exit(77);                                                                    \
        }                                                                                \
    } while (0)

static void start(void)
{
    void *context;
    int device;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    CU("cuInit", (unsigned), (0));
    CU("cuDeviceGet", (int *, int), (&device, 0));
    CU("cuDevicePrimaryCtxRetain", (void **, int), (&context, device));
    CU("cuCtxSetCurrent", (void *), (context));
}

static int *allocate(size_t bytes)
{
    void *buffer;
    CU("cuMemAlloc_v2", (void **, size_t), (&buffer, bytes));
    return (int *) buffer;
}

static void copy(int *to, const int *from, size_t bytes)
{
    CU("cuMemcpy", (void *, const void *, size_t), (to, from, bytes));
    CU("cuCtxSynchronize", (void), ());
}
#else
static void start(void) {}
static int *allocate(size_t bytes) { return (int *) malloc(bytes); }
static void copy(int *to, const int *from, size_t bytes) { memcpy(to, from, bytes); }
#endif

static int value(int of_rank, int index) { return (of_rank + 1) * 1000 + index % 99991; }

/* Pass `count` values round the ring, then sum them over all ranks. */
static void exchange(int count, int *mine, int *out, int *in)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, i, r, sum;
    size_t bytes = count * sizeof(int);
    MPI_Status status;

    memset(mine, 0, bytes);
    copy(in, mine, bytes);
    for (i = 0; i < count; i++)
        mine[i] = value(rank, i);
    copy(out, mine, bytes);
    if (rank == 0)
        MPI_Send(out, count, MPI_INT, next, 7, MPI_COMM_WORLD);
    MPI_Recv(in, count, MPI_INT, previous, 7, MPI_COMM_WORLD, &status);
    if (rank != 0)
        MPI_Send(out, count, MPI_INT, next, 7, MPI_COMM_WORLD);
    copy(mine, in, bytes);
    for (i = 0; i < count; i++)
        if (mine[i] != value(previous, i))
            fail("wrong data: message", i, mine[i], value(previous, i));

    MPI_Allreduce(out, in, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    copy(mine, in, bytes);
    for (i = 0; i < count; i++) {
        for (sum = r = 0; r < size; r++)
            sum += value(r, i);
        if (mine[i] != sum)
            fail("wrong data: collective", i, mine[i], sum);
    }
}

int main(int argc, char **argv)
{
    int expected = atoi(argv[1]), large = argc > 2 ? AGAIN : LARGE, *mine, *out, *in;
    char host[256] = "";

    start();
    HURRIED(large == AGAIN, MPI_Init(&argc, &argv));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != expected) /* a launcher from another MPI starts many worlds of one */
        fail("wrong world size", rank, size, expected);
    mine = (int *) malloc(large * sizeof(int));
    out = allocate(large * sizeof(int));
    in = allocate(large * sizeof(int));
    exchange(3, mine, out, in);
    exchange(large, mine, out, in);
    MPI_Finalize();
    gethostname(host, sizeof host - 1);
    printf("ci-mpi smoke: rank %d is done on %s\n", rank, host);
    return 0;
}
