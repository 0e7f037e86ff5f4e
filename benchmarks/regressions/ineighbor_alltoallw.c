/* 2 ranks; ineighbor_alltoallw */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    /* Rank 0 sends two messages to rank 1, and gets none. So each has one set of arrays that is empty. */
    int rank, peers[2], out[2] = {7, 8}, in[2] = {0, 0}, counts[2] = {1, 1}, none[2] = {0, 0};
    MPI_Aint at[2] = {0, sizeof(int)};
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Comm graph;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peers[0] = peers[1] = 1 - rank;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2 * rank, peers, MPI_UNWEIGHTED, 2 - 2 * rank, peers, MPI_UNWEIGHTED,
                                   MPI_INFO_NULL, 0, &graph);
    MPI_Ineighbor_alltoallw(out, rank ? none : counts, at, types, in, rank ? counts : none, at, types, graph, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return rank == 1 && in[0] + in[1] != 15;
}
