/* 2 ranks; synchronous_send_waits */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    MPI_Request request;
    int rank, data = 0, done = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Ssend_init(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* no receive has begun, so it can't be done */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(&data, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Finalize();
    return done;
}
