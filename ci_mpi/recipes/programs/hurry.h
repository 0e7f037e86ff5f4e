/* Open MPI 5 sleeps for a second in MPI_Init when it has libfabric and no use for it. A program that is launched
 * many times cuts one such sleep short. A loop that sleeps between retries loses only one of its pauses. */
#include <time.h>
#include <unistd.h>
static __thread int is_hurried;
static int skipped_ms;
#define HURRIED(when, call) (is_hurried = (when), call, is_hurried = 0)
unsigned sleep(unsigned length)
{
    struct timespec left = {0, 10000000};
    if (is_hurried && length)
        skipped_ms = 1000 * length - 10, is_hurried = 0;
    else
        left.tv_sec = length, left.tv_nsec = 0;
    return nanosleep(&left, &left) ? (unsigned) left.tv_sec : 0;
}
