/* Collectives between the two sides of an inter-communicator. */

static MPI_Comm inter;
static int root_argument, is_root, is_far_from_root;

/* As `trial`, with each side in turn as the root's, on sides of 2 and 3 and then of 4 and 1. */
static int inter_trial(int number, int kind)
{
    static const int chosen[] = {0, 8, 2, 10, 12, 14, 6, 4}; /* trials on MPI_COMM_WORLD */
    int is_more = trial(number < LENGTH(chosen) ? chosen[number] : 99, kind, 0);
    if (number == 6 || !is_more)
        OK(MPI_Comm_free(&inter));
    if (number == 0 || number == 6)
        inter = bridge(number ? size - 1 : 2);
    root = number % 2 ? cut + root % (size - cut) : root % cut, in_place = 0;
    is_root = rank == root, is_far_from_root = (root >= cut) != is_high;
    root_argument = is_root ? MPI_ROOT : is_far_from_root ? root - far_first : MPI_PROC_NULL;
    WITH("%d ints as %s and %s, sides of %d and %d, root %d of the world%s%s", n, sent->name, received->name, cut, size - cut, root,
         kind ? ", " : "", kind ? operations[operation].name : "");
    return is_more;
}

#define INTER_TRIALS(kind) for (int number = 0; inter_trial(number, kind); number++)

CASE(barrier_inter, many)
{
    INTER_TRIALS(MOVING)
        FORM(MPI_Barrier, inter);
}

CASE(bcast_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *full = laid_out(sent, values(root, n), n), *data = is_root ? full : room(sent, n);
        FORM(MPI_Bcast, data, SENT(n), root_argument, inter);
        SAME(data, is_root || is_far_from_root ? full : room(sent, n), span(sent, n));
    }
}

/* The far side's blocks, each made by `source` plus `step` times its rank. With `is_even` they lie end to end. */
static int *far_blocks(const struct layout *layout, int source, int step, int is_even)
{
    int *all = room(layout, size * (n + 6));
    EACH(r, far_size) {
        int count = is_even ? n : share(far_first + r, 0);
        place(layout, all, is_even ? r * n : start_of(r), values(source + step * (far_first + r), count), count);
    }
    return all;
}

#define FAR_COUNTS(layout) EACH(r, far_size) counts[r] = share(far_first + r, 0) / layout->ints, starts[r] = start_of(r) / layout->ints

#define ALL_BLOCKS span(received, size * (n + 6))

CASE(gather_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS);
        FORM(MPI_Gather, laid_out(sent, values(rank, n), n), SENT(n), in, RECEIVED(n), root_argument, inter);
        SAME(in, is_root ? far_blocks(received, 0, 1, 1) : ints(ALL_BLOCKS), ALL_BLOCKS);
    }
}

CASE(gatherv_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS), mine = share(rank, 0);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        FAR_COUNTS(received);
        FORM(MPI_Gatherv, laid_out(sent, values(rank, mine), mine), SENT(mine), in, counts, starts, received->type, root_argument, inter);
        SAME(in, is_root ? far_blocks(received, 0, 1, 0) : ints(ALL_BLOCKS), ALL_BLOCKS);
    }
}

CASE(scatter_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = room(received, n);
        FORM(MPI_Scatter, far_blocks(sent, 0, 1, 1), SENT(n), in, RECEIVED(n), root_argument, inter);
        SAME(in, is_far_from_root ? laid_out(received, values(rank, n), n) : room(received, n), span(received, n));
    }
}

CASE(scatterv_inter, many)
{
    INTER_TRIALS(MOVING) {
        int mine = share(rank, 0), *in = room(received, mine);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        FAR_COUNTS(sent);
        FORM(MPI_Scatterv, far_blocks(sent, 0, 1, 0), counts, starts, sent->type, in, RECEIVED(mine), root_argument, inter);
        SAME(in, is_far_from_root ? laid_out(received, values(rank, mine), mine) : room(received, mine), span(received, mine));
    }
}

CASE(allgather_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS);
        FORM(MPI_Allgather, laid_out(sent, values(rank, n), n), SENT(n), in, RECEIVED(n), inter);
        SAME(in, far_blocks(received, 0, 1, 1), ALL_BLOCKS);
    }
}

CASE(allgatherv_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS), mine = share(rank, 0);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        FAR_COUNTS(received);
        FORM(MPI_Allgatherv, laid_out(sent, values(rank, mine), mine), SENT(mine), in, counts, starts, received->type, inter);
        SAME(in, far_blocks(received, 0, 1, 0), ALL_BLOCKS);
    }
}

CASE(alltoall_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS);
        FORM(MPI_Alltoall, far_blocks(sent, rank * MOST, 1, 1), SENT(n), in, RECEIVED(n), inter);
        SAME(in, far_blocks(received, rank, MOST, 1), ALL_BLOCKS);
    }
}

/* What this rank sends to each of the far side, `share(rank, 0)` ints each. */
static int *own_blocks(void)
{
    int *all = room(sent, size * (n + 6)), mine = share(rank, 0);
    EACH(r, far_size)
        place(sent, all, r * (n + 6), values(rank * MOST + far_first + r, mine), mine);
    return all;
}

CASE(alltoallv_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS);
        COUNT counts[MOST], out_counts[MOST];
        DISPLACEMENT starts[MOST], out_starts[MOST];
        FAR_COUNTS(received), out_counts[r] = share(rank, 0) / sent->ints, out_starts[r] = r * (n + 6) / sent->ints;
        FORM(MPI_Alltoallv, own_blocks(), out_counts, out_starts, sent->type, in, counts, starts, received->type, inter);
        SAME(in, far_blocks(received, rank, MOST, 0), ALL_BLOCKS);
    }
}

CASE(alltoallw_inter, many)
{
    INTER_TRIALS(MOVING) {
        int *in = ints(ALL_BLOCKS);
        COUNT counts[MOST], out_counts[MOST];
        DISPLACEMENT starts[MOST], out_starts[MOST];
        MPI_Datatype types[MOST], out_types[MOST];
        FAR_COUNTS(received), starts[r] *= received->extent * sizeof(int), types[r] = received->type;
        EACH(r, far_size)
            out_counts[r] = share(rank, 0) / sent->ints, out_starts[r] = span(sent, r * (n + 6)) * sizeof(int), out_types[r] = sent->type;
        FORM(MPI_Alltoallw, own_blocks(), out_counts, out_starts, out_types, in, counts, starts, types, inter);
        SAME(in, far_blocks(received, rank, MOST, 0), ALL_BLOCKS);
    }
}

CASE(reduce_inter, many)
{
    INTER_TRIALS(REDUCING) {
        int *in = room(sent, n);
        FORM(MPI_Reduce, laid_out(sent, operand(rank, n), n), in, SENT(n), operations[operation].op, root_argument, inter);
        if (is_root)
            SAME(in, laid_out(sent, reduced(far_first, far_size, n), n), span(sent, n));
    }
}

CASE(allreduce_inter, many)
{
    INTER_TRIALS(REDUCING) {
        int *in = room(sent, n);
        FORM(MPI_Allreduce, laid_out(sent, operand(rank, n), n), in, SENT(n), operations[operation].op, inter);
        SAME(in, laid_out(sent, reduced(far_first, far_size, n), n), span(sent, n));
    }
}

CASE(reduce_scatter_block_inter, many)
{
    INTER_TRIALS(REDUCING) {
        int mine = n * far_size, all = mine * near_size, *in = room(sent, mine);
        FORM(MPI_Reduce_scatter_block, laid_out(sent, operand(rank, all), all), in, SENT(mine), operations[operation].op, inter);
        SAME(in, laid_out(sent, reduced(far_first, far_size, all) + near_rank * mine, mine), span(sent, mine));
    }
}

CASE(reduce_scatter_inter, many)
{
    INTER_TRIALS(REDUCING) {
        /* Each gets n, and the last also the rest. */
        int all = n * size, mine = near_rank < near_size - 1 ? n : all - n * near_rank, *in = room(sent, mine);
        COUNT counts[MOST];
        EACH(r, near_size)
            counts[r] = (r < near_size - 1 ? n : all - n * r) / sent->ints;
        FORM(MPI_Reduce_scatter, laid_out(sent, operand(rank, all), all), in, counts, sent->type, operations[operation].op, inter);
        SAME(in, laid_out(sent, reduced(far_first, far_size, all) + near_rank * n, mine), span(sent, mine));
    }
}
