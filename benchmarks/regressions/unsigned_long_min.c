/* 2 ranks; op_order_of_unsigned */
#include <limits.h>
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    unsigned long mine, least;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mine = rank ? ULONG_MAX : 1;
    MPI_Allreduce(&mine, &least, 1, MPI_UNSIGNED_LONG, MPI_MIN, MPI_COMM_WORLD);
    MPI_Finalize();
    return least != 1;
}
