/* 2 ranks; matched_probe */
#include <mpi.h>
#include <stdlib.h>

int main(void)
{
    int rank, out[2] = {7, 8}, in[3] = {0};
    MPI_Datatype types[2] = {MPI_2INT};
    MPI_Message message;
    MPI_Request request;
    MPI_Comm reversed;
    setenv("MPIR_CVAR_NOLOCAL", "1", 1);
    setenv("MPIR_CVAR_CH4_NETMOD", "ofi", 1);
    setenv("FI_PROVIDER", "tcp,sockets", 1);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Type_vector(2, 1, 2, MPI_INT, &types[1]);
    MPI_Type_commit(&types[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Isend(out, 2, MPI_INT, rank, 0, reversed, &request);
        MPI_Mprobe(MPI_ANY_SOURCE, 0, reversed, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, 1, types[i], &message, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&types[1]);
    MPI_Finalize();
    return in[2] != 8;
}
