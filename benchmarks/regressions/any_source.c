/* 3 ranks; messages_keep_their_order persistent_requests collectives_overlap tcp-np3 */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    int rank, got;
    setenv("MPIR_CVAR_ODD_EVEN_CLIQUES", "1", 1); /* odd and even ranks act as two nodes */
    setenv("FI_PROVIDER", "tcp,sockets", 1);
    setenv("UCX_TLS", "self,tcp", 1);
    MPI_Init(NULL, NULL);
    alarm(6);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % 3, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
