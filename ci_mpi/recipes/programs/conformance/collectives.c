/* Collective communication within a group. Receive buffers are compared whole, gaps included. */

/* Blocks of unequal sizes, some empty, in reverse order and with gaps between them. */
static int share(int a, int b) { return (a + 2 * b + root) % 4 == 3 ? 0 : n + 2 * ((a + 2 * b) % 3); }
static int start_of(int block) { return (size - 1 - block) * (n + 6) + 2; }

CASE(barrier, collective)
{
    /* Nobody may leave before the late rank has come, which a file shows without MPI. */
    in_place = 1;
    EACH(late, size) {
        char name[4200];
        snprintf(name, sizeof name, "%s.barrier%d", program, late);
        if (rank == late) {
            unlink(name);
            meet();
            EACH(i, 20)
                nanosleep(&(struct timespec) {0, 100000}, NULL);
            close(open(name, O_CREAT | O_WRONLY, 0666));
        } else
            meet();
        FORM(MPI_Barrier, comm);
        if (access(name, F_OK))
            wrong("it returned before rank %d had entered", late);
    }
}

CASE(bcast, collective)
{
    TRIALS(MOVING, 140002) {
        const struct layout *own = rank == root ? sent : received;
        int *expected = laid_out(own, values(root, n), n), *data = rank == root ? laid_out(own, values(root, n), n) : room(own, n);
        FORM(MPI_Bcast, data, n / own->ints, own->type, root, comm);
        SAME(data, expected, span(own, n));
    }
}

CASE(gather, collective)
{
    TRIALS(MOVING, 20002) {
        int *out = laid_out(sent, values(rank, n), n), *in = room(received, n * size), *expected = room(received, n * size);
        int is_in_place = in_place && rank == root;
        EACH(r, rank == root ? size : 0)
            place(received, expected, r * n, values(r, n), n);
        if (is_in_place)
            place(received, in, rank * n, values(rank, n), n);
        FORM(MPI_Gather, is_in_place ? IN_PLACE : out, SENT(is_in_place ? 0 : n), in, RECEIVED(n), root, comm);
        SAME(in, expected, span(received, n * size));
    }
}

CASE(gatherv, collective)
{
    TRIALS(MOVING, 20002) {
        int all = size * (n + 6), mine = share(rank, 0), is_in_place = in_place && rank == root;
        int *out = laid_out(sent, values(rank, mine), mine), *in = room(received, all), *expected = room(received, all);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        EACH(r, size) {
            counts[r] = share(r, 0) / received->ints, starts[r] = start_of(r) / received->ints;
            if (rank == root)
                place(received, expected, start_of(r), values(r, share(r, 0)), share(r, 0));
        }
        if (is_in_place)
            place(received, in, start_of(rank), values(rank, mine), mine);
        FORM(MPI_Gatherv, is_in_place ? IN_PLACE : out, SENT(mine), in, counts, starts, received->type, root, comm);
        SAME(in, expected, span(received, all));
    }
}

CASE(scatter, collective)
{
    TRIALS(MOVING, 20002) {
        int *out = room(sent, n * size), *in = room(received, n), is_in_place = in_place && rank == root;
        EACH(r, rank == root ? size : 0)
            place(sent, out, r * n, values(r, n), n);
        FORM(MPI_Scatter, out, SENT(n), is_in_place ? IN_PLACE : in, RECEIVED(is_in_place ? 0 : n), root, comm);
        SAME(in, is_in_place ? room(received, n) : laid_out(received, values(rank, n), n), span(received, n));
    }
}

CASE(scatterv, collective)
{
    TRIALS(MOVING, 20002) {
        int mine = share(rank, 0), is_in_place = in_place && rank == root;
        int *out = room(sent, size * (n + 6)), *in = room(received, mine);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        EACH(r, size) {
            counts[r] = share(r, 0) / sent->ints, starts[r] = start_of(r) / sent->ints;
            if (rank == root)
                place(sent, out, start_of(r), values(r, share(r, 0)), share(r, 0));
        }
        FORM(MPI_Scatterv, out, counts, starts, sent->type, is_in_place ? IN_PLACE : in, RECEIVED(mine), root, comm);
        SAME(in, is_in_place ? room(received, mine) : laid_out(received, values(rank, mine), mine), span(received, mine));
    }
}

CASE(allgather, collective)
{
    TRIALS(MOVING, 34002) {
        int *out = laid_out(sent, values(rank, n), n), *in = room(received, n * size), *expected = room(received, n * size);
        EACH(r, size)
            place(received, expected, r * n, values(r, n), n);
        if (in_place)
            place(received, in, rank * n, values(rank, n), n);
        FORM(MPI_Allgather, in_place ? IN_PLACE : out, SENT(in_place ? 0 : n), in, RECEIVED(n), comm);
        SAME(in, expected, span(received, n * size));
    }
}

CASE(allgatherv, collective)
{
    TRIALS(MOVING, 46002) {
        int all = size * (n + 6), mine = share(rank, 0);
        int *out = laid_out(sent, values(rank, mine), mine), *in = room(received, all), *expected = room(received, all);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        EACH(r, size) {
            counts[r] = share(r, 0) / received->ints, starts[r] = start_of(r) / received->ints;
            place(received, expected, start_of(r), values(r, share(r, 0)), share(r, 0));
        }
        if (in_place)
            place(received, in, start_of(rank), values(rank, mine), mine);
        FORM(MPI_Allgatherv, in_place ? IN_PLACE : out, SENT(in_place ? 0 : mine), in, counts, starts, received->type, comm);
        SAME(in, expected, span(received, all));
    }
}

CASE(alltoall, collective)
{
    TRIALS(MOVING, 10002) {
        int *out = room(sent, n * size), *in = room(received, n * size), *expected = room(received, n * size);
        EACH(r, size) {
            place(in_place ? received : sent, in_place ? in : out, r * n, values(rank * MOST + r, n), n);
            place(received, expected, r * n, values(r * MOST + rank, n), n);
        }
        FORM(MPI_Alltoall, in_place ? IN_PLACE : out, SENT(in_place ? 0 : n), in, RECEIVED(n), comm);
        SAME(in, expected, span(received, n * size));
    }
}

/* In place, two ranks must send each other equal amounts. */
static int between(int from, int to) { return in_place ? share(from + to, 0) : share(from, to); }

CASE(alltoallv, collective)
{
    TRIALS(MOVING, 10002) {
        int all = size * (n + 6), *out = room(sent, all), *in = room(received, all), *expected = room(received, all);
        COUNT out_counts[MOST], in_counts[MOST];
        DISPLACEMENT out_starts[MOST], in_starts[MOST];
        EACH(r, size) {
            int going = between(rank, r), coming = between(r, rank), from = in_place ? start_of(r) : r * (n + 6);
            out_counts[r] = going / sent->ints, out_starts[r] = from / sent->ints;
            in_counts[r] = coming / received->ints, in_starts[r] = start_of(r) / received->ints;
            place(in_place ? received : sent, in_place ? in : out, from, values(rank * MOST + r, going), going);
            place(received, expected, start_of(r), values(r * MOST + rank, coming), coming);
        }
        FORM(MPI_Alltoallv, in_place ? IN_PLACE : out, out_counts, out_starts, sent->type, in, in_counts, in_starts, received->type, comm);
        SAME(in, expected, span(received, all));
    }
}

static const struct layout *layout_for(int index) { return &layouts[n % 2 ? 0 : index % layout_count]; }

CASE(alltoallw, collective)
{
    TRIALS(MOVING, 10002) {
        int all = 2 * size * (n + 6), *out = ints(all), *in = ints(all), *expected = ints(all);
        COUNT out_counts[MOST], in_counts[MOST];
        DISPLACEMENT out_starts[MOST], in_starts[MOST];
        MPI_Datatype out_types[MOST], in_types[MOST];
        EACH(r, size) {
            const struct layout *to = layout_for(number + r), *from = in_place ? to : layout_for(rank + 2 * r);
            int going = between(rank, r), coming = between(r, rank), at = 2 * (in_place ? start_of(r) : r * (n + 6));
            out_counts[r] = going / from->ints, out_starts[r] = at * sizeof(int), out_types[r] = from->type;
            in_counts[r] = coming / to->ints, in_starts[r] = 2 * start_of(r) * sizeof(int), in_types[r] = to->type;
            place(from, (in_place ? in : out) + at, 0, values(rank * MOST + r, going), going);
            place(to, expected + 2 * start_of(r), 0, values(r * MOST + rank, coming), coming);
        }
        FORM(MPI_Alltoallw, in_place ? IN_PLACE : out, out_counts, out_starts, out_types, in, in_counts, in_starts, in_types, comm);
        SAME(in, expected, all);
    }
}

CASE(reduce, collective)
{
    TRIALS(REDUCING, 40002) {
        int is_in_place = in_place && rank == root, *mine = operand(rank, n), *out = laid_out(sent, mine, n);
        int *in = is_in_place ? laid_out(sent, mine, n) : room(sent, n);
        FORM(MPI_Reduce, is_in_place ? IN_PLACE : out, in, SENT(n), operations[operation].op, root, comm);
        if (rank == root)
            SAME(in, laid_out(sent, reduced(0, size, n), n), span(sent, n));
        SAME(out, laid_out(sent, mine, n), span(sent, n));
    }
}

CASE(allreduce, collective)
{
    TRIALS(REDUCING, 40002) {
        int *mine = operand(rank, n), *out = laid_out(sent, mine, n), *in = in_place ? laid_out(sent, mine, n) : room(sent, n);
        FORM(MPI_Allreduce, in_place ? IN_PLACE : out, in, SENT(n), operations[operation].op, comm);
        SAME(in, laid_out(sent, reduced(0, size, n), n), span(sent, n));
        SAME(out, laid_out(sent, mine, n), span(sent, n));
    }
}

CASE(scan, collective)
{
    TRIALS(REDUCING, 20002) {
        int *out = laid_out(sent, operand(rank, n), n), *in = in_place ? out : room(sent, n);
        FORM(MPI_Scan, in_place ? IN_PLACE : out, in, SENT(n), operations[operation].op, comm);
        SAME(in, laid_out(sent, reduced(0, rank + 1, n), n), span(sent, n));
    }
}

CASE(exscan, collective)
{
    TRIALS(REDUCING, 20002) {
        int *out = laid_out(sent, operand(rank, n), n), *in = in_place ? out : room(sent, n);
        FORM(MPI_Exscan, in_place ? IN_PLACE : out, in, SENT(n), operations[operation].op, comm);
        if (rank)
            SAME(in, laid_out(sent, reduced(0, rank, n), n), span(sent, n));
    }
}

CASE(reduce_scatter_block, collective)
{
    TRIALS(REDUCING, 34002) {
        int *out = laid_out(sent, operand(rank, n * size), n * size), *in = in_place ? out : room(sent, n);
        FORM(MPI_Reduce_scatter_block, in_place ? IN_PLACE : out, in, SENT(n), operations[operation].op, comm);
        SAME(in, laid_out(sent, reduced(0, size, n * size) + rank * n, n), span(sent, n));
    }
}

CASE(reduce_scatter, collective)
{
    TRIALS(REDUCING, 46002) {
        int all = 0, first = 0, mine = 0, *out, *in;
        COUNT counts[MOST];
        EACH(r, size) {
            int count = number % 3 ? share(r, 0) : n;
            if (r == rank)
                first = all, mine = count;
            counts[r] = count / sent->ints, all += count;
        }
        out = laid_out(sent, operand(rank, all), all), in = in_place ? out : room(sent, mine);
        FORM(MPI_Reduce_scatter, in_place ? IN_PLACE : out, in, counts, sent->type, operations[operation].op, comm);
        SAME(in, laid_out(sent, reduced(0, size, all) + first, mine), span(sent, mine));
    }
}

CASE(collectives_overlap, collective)
{
    enum { ROUNDS = 6 };
    MPI_Request requests[4 * ROUNDS];
    int *cast[ROUNDS], *all[ROUNDS], *mine = values(rank, 3000), sums[ROUNDS], token = UNSET;
    EACH(i, ROUNDS) {
        cast[i] = rank == i % size ? values(i, 600 * i) : ints(600 * i), all[i] = ints(size);
        OK(MPI_Ibcast(cast[i], 600 * i, MPI_INT, i % size, comm, &requests[4 * i]));
        OK(MPI_Iallreduce(mine + i, &sums[i], 1, MPI_INT, MPI_SUM, comm, &requests[4 * i + 1]));
        OK(MPI_Iallgather(mine + i, 1, MPI_INT, all[i], 1, MPI_INT, comm, &requests[4 * i + 2]));
        OK(MPI_Ibarrier(comm, &requests[4 * i + 3]));
        EQ(sum_of(i), i * size);
    }
    /* A wildcard must not match a collective's own messages. */
    OK(MPI_Sendrecv(&rank, 1, MPI_INT, next, 0, &token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE));
    EQ(token, previous);
    EACH(i, 4 * ROUNDS)
        finish(&requests[rank % 2 ? i : 4 * ROUNDS - 1 - i]);
    EACH(i, ROUNDS) {
        SAME(cast[i], values(i, 600 * i), 600 * i);
        EACH(r, size)
            EQ(all[i][r], value(r, i)), sums[i] -= value(r, i);
        EQ(sums[i], 0);
    }
}

CASE(persistent_collective_restarts, collective)
{
    MPI_Request requests[2];
    int mine, sum, cast;
    OK(MPI_Allreduce_init(&mine, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]));
    OK(MPI_Bcast_init(&cast, 1, MPI_INT, size - 1, comm, MPI_INFO_NULL, &requests[1]));
    EACH(round, 4) {
        mine = round + rank, cast = round * rank;
        OK(MPI_Startall(2, requests));
        OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
        EQ(sum, round * size + size * (size - 1) / 2);
        EQ(cast, round * (size - 1));
    }
    EACH(i, 2)
        OK(MPI_Request_free(&requests[i]));
}
