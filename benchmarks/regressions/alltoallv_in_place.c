/* 2 ranks; alltoallv */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    int data[6], counts[2], rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 6; i++)
        data[i] = rank;
    counts[rank] = 1, counts[!rank] = 3;
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_INT, data, counts, (int[]) {0, 3}, MPI_INT, MPI_COMM_WORLD);
    MPI_Finalize();
    return data[3 * !rank + 2] != !rank;
}
