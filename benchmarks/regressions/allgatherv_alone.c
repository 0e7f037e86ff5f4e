/* 1 rank; allgatherv_alone iallgatherv_alone */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    int mine = 7, all[2] = {0, 0}, count = 1, displacement = 1;
    MPI_Init(NULL, NULL);
    MPI_Allgatherv(&mine, 1, MPI_INT, all, &count, &displacement, MPI_INT, MPI_COMM_WORLD);
    MPI_Finalize();
    return all[1] != 7;
}
