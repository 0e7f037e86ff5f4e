/* 2 ranks; rma_operations */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    long target = 6, mask = 3;
    MPI_Win window;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank)
        MPI_Accumulate(&mask, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_BAND, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Finalize();
    return !rank && target != 2;
}
