/* Buffers in GPU memory. The driver is loaded by hand, as in the smoke test, so no toolkit is needed.
 * The standard says nothing of them. These are the calls that CUDA-aware MPIs agree in supporting. */
#include <dlfcn.h>

static void *driver;
static struct { int *host, *device; size_t length; } mirrors[8];
static int mirror_count;

static void *driver_entry(const char *name)
{
    void *function = driver ? dlsym(driver, name) : NULL;
    if (!function)
        report("skip", "there is no usable CUDA driver"), _exit(1);
    return function;
}

#define CU(name, types, arguments) \
    if (((int (*) types) driver_entry(name)) arguments) \
        wrong("the driver's %s failed", name), _exit(1)

/* Before MPI_Init, which looks for the context. */
static void open_device(void)
{
    void *context;
    int device;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    CU("cuInit", (unsigned), (0));
    CU("cuDeviceGet", (int *, int), (&device, 0));
    CU("cuDevicePrimaryCtxRetain", (void **, int), (&context, device));
    CU("cuCtxSetCurrent", (void *), (context));
}

static void copy_memory(void *to, const void *from, size_t length)
{
    allow_ticks(SIG_BLOCK);
    CU("cuMemcpy", (void *, const void *, size_t), (to, from, length));
    CU("cuCtxSynchronize", (void), ());
    allow_ticks(SIG_UNBLOCK);
}

/* A copy of a buffer, guard bytes included, on the device. Device memory is kept, since MPIs cache its handles. */
static int *on_device(int *host, int count)
{
    enum { ROOM = 16 << 20 };
    int own = mirror_count++;
    patience = 120; /* the ranks take turns on one GPU */
    if (!mirrors[own].device)
        CU("cuMemAlloc_v2", (void *, size_t), (&mirrors[own].device, ROOM));
    mirrors[own].host = host - GUARD / sizeof(int), mirrors[own].length = count * sizeof(int) + 2 * GUARD;
    copy_memory(mirrors[own].device, mirrors[own].host, mirrors[own].length);
    return mirrors[own].device + GUARD / sizeof(int);
}

static void from_device(void)
{
    while (mirror_count)
        mirror_count--, copy_memory(mirrors[mirror_count].host, mirrors[mirror_count].device, mirrors[mirror_count].length);
}

/* Every fifth trial has one side in host memory. Derived types move piece by piece, so they stay small. */
#define DEVICE_TRIALS(kind, out_count, in_count, fill, ...) \
    TRIALS(kind, 300001) { \
        if (n > 100 || kind == REDUCING) \
            sent = received = layouts, operation %= PAIR_ADD; \
        int *out = room(sent, out_count), *in = room(received, in_count), *expected = room(received, in_count), *from, *to; \
        MPI_Request requests[2]; \
        WITH("%d ints as %s and %s, root %d", n, sent->name, received->name, root); \
        fill; \
        from = number % 5 == 3 && kind == MOVING ? out : on_device(out, span(sent, out_count)); \
        to = on_device(in, span(received, in_count)); \
        __VA_ARGS__; \
        from_device(); \
        SAME(in, expected, span(received, in_count)); \
    }

#define ROUND_THE_RING place(sent, out, 0, values(rank, n), n); place(received, expected, 0, values(previous, n), n)

CASE(device_sendrecv, device)
{
    DEVICE_TRIALS(MOVING, n, n, ROUND_THE_RING, OK(MPI_Sendrecv(from, SENT(n), next, 0, to, RECEIVED(n), previous, 0, comm, MPI_STATUS_IGNORE)))
}

CASE(device_isend_irecv, device)
{
    DEVICE_TRIALS(MOVING, n, n, ROUND_THE_RING, OK(MPI_Irecv(to, RECEIVED(n), previous, 0, comm, &requests[0]));
                  OK(MPI_Issend(from, SENT(n), next, 0, comm, &requests[1])); OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)))
}

CASE(device_bcast, device)
{
    DEVICE_TRIALS(MOVING, 0, n, place(received, expected, 0, values(root, n), n); if (rank == root) place(received, in, 0, values(root, n), n),
                  OK(MPI_Bcast(to, RECEIVED(n), root, comm)))
}

#define FROM_ALL(ranks) place(sent, out, 0, values(rank, n), n); EACH(r, ranks) place(received, expected, r * n, values(r, n), n)

CASE(device_gather, device)
{
    DEVICE_TRIALS(MOVING, n, n * size, FROM_ALL(rank == root ? size : 0), OK(MPI_Gather(from, SENT(n), to, RECEIVED(n), root, comm)))
}

CASE(device_allgather, device) { DEVICE_TRIALS(MOVING, n, n * size, FROM_ALL(size), OK(MPI_Allgather(from, SENT(n), to, RECEIVED(n), comm))) }

#define TO_EACH EACH(r, size) place(sent, out, r * n, values(rank * MOST + r, n), n)

CASE(device_scatter, device)
{
    DEVICE_TRIALS(MOVING, n * size, n, TO_EACH; place(received, expected, 0, values(root * MOST + rank, n), n),
                  OK(MPI_Scatter(from, SENT(n), to, RECEIVED(n), root, comm)))
}

CASE(device_alltoall, device)
{
    DEVICE_TRIALS(MOVING, n * size, n * size, TO_EACH; EACH(r, size) place(received, expected, r * n, values(r * MOST + rank, n), n),
                  OK(MPI_Alltoall(from, SENT(n), to, RECEIVED(n), comm)))
}

#define SUMS(ranks) memcpy(out, operand(rank, n), n * sizeof(int)); \
    if (ranks) memcpy(expected, reduced(0, ranks, n), n * sizeof(int))

CASE(device_reduce, device)
{
    DEVICE_TRIALS(REDUCING, n, n, SUMS(rank == root ? size : 0), OK(MPI_Reduce(from, to, SENT(n), operations[operation].op, root, comm)))
}

CASE(device_allreduce, device) { DEVICE_TRIALS(REDUCING, n, n, SUMS(size), OK(MPI_Allreduce(from, to, SENT(n), operations[operation].op, comm))) }

CASE(device_scan, device) { DEVICE_TRIALS(REDUCING, n, n, SUMS(rank + 1), OK(MPI_Scan(from, to, SENT(n), operations[operation].op, comm))) }
