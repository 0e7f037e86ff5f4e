/* 2 ranks; reduce reduce_c */
#include <mpi.h>
#include <stddef.h>

static void add(void *in, void *sum, int *count, MPI_Datatype *type)
{
    for (int i = 0; i < *count; i++)
        ((int *) sum)[i] += ((int *) in)[i];
}

int main(void)
{
    static int data[2000] = {1};
    MPI_Op op;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(add, 1, &op);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : data, data, 2000, MPI_INT, op, 1, MPI_COMM_WORLD);
    MPI_Finalize();
    return rank == 1 && data[0] != 2;
}
