/* Process topologies, and the collectives among neighbours. */

CASE(dims_create, local)
{
    static const struct { int nodes, count, given[4], expected[4]; } table[] = {
        {6, 2, {0, 0}, {3, 2}}, {7, 2, {0, 0}, {7, 1}}, {6, 3, {0, 3, 0}, {2, 3, 1}}, {1, 3, {0}, {1, 1, 1}}, {16, 2, {0}, {4, 4}},
        {64, 3, {0}, {4, 4, 4}}, {30, 3, {0}, {5, 3, 2}}, {24, 3, {0, 0, 2}, {4, 3, 2}}, {12, 2, {4, 3}, {4, 3}}, {13, 1, {0}, {13}},
        {81, 4, {0}, {3, 3, 3, 3}}, {8, 4, {0}, {2, 2, 2, 1}}, {1024, 2, {0}, {32, 32}}, {20, 3, {5, 0, 0}, {5, 2, 2}},
        {2 * 9973, 2, {0}, {9973, 2}}, {49, 2, {0}, {7, 7}}, {210, 4, {0}, {7, 5, 3, 2}}, {12, 2, {0}, {4, 3}}, {24, 3, {0}, {4, 3, 2}},
    };
    EACH(i, LENGTH(table)) {
        int *dims = memcpy(ints(table[i].count), table[i].given, table[i].count * sizeof(int));
        WITH("%d nodes", table[i].nodes);
        OK(MPI_Dims_create(table[i].nodes, table[i].count, dims));
        SAME(dims, table[i].expected, table[i].count);
    }
    for (int nodes = 1; nodes < 400; nodes++) {
        int dims[5] = {0}, count = 2 + nodes % 4, product = 1;
        WITH("%d nodes in %d dimensions", nodes, count);
        OK(MPI_Dims_create(nodes, count, dims));
        EACH(d, count)
            product *= dims[d], TRUE(dims[d] > 0 && (!d || dims[d] <= dims[d - 1]));
        EQ(product, nodes);
    }
}

struct grid { int count, dims[3], periods[3]; };

/* The rank that is so many steps from `from` along a dimension. */
static int stepped(const struct grid *grid, int from, int dimension, int steps)
{
    int stride = 1, length = grid->dims[dimension], at, to;
    for (int d = dimension + 1; d < grid->count; d++)
        stride *= grid->dims[d];
    at = from / stride % length, to = at + steps;
    if (!grid->periods[dimension] && (to < 0 || to >= length))
        return MPI_PROC_NULL;
    return from + ((to % length + length) % length - at) * stride;
}

static void check_grid(MPI_Comm cart, const struct grid *grid)
{
    int *dims = ints(grid->count), *periods = ints(grid->count), *place = ints(grid->count), found, own, all, source, target;
    GIVES(found, MPI_CART, MPI_Topo_test(cart, &found));
    GIVES(found, grid->count, MPI_Cartdim_get(cart, &found));
    OK(MPI_Comm_rank(cart, &own));
    OK(MPI_Comm_size(cart, &all));
    EACH(r, all + 1) {
        int left = r < all ? r : own;
        if (r < all) OK(MPI_Cart_coords(cart, r, grid->count, place)); else OK(MPI_Cart_get(cart, grid->count, dims, periods, place));
        for (int d = grid->count - 1; d >= 0; left /= grid->dims[d--])
            EQ(place[d], left % grid->dims[d]), place[d] += grid->periods[d] * grid->dims[d] * (r % 4 - 2);
        if (grid->count)
            GIVES(found, r < all ? r : own, MPI_Cart_rank(cart, place, &found));
    }
    EACH(d, grid->count) {
        EQ(dims[d], grid->dims[d]), EQ(!!periods[d], grid->periods[d]);
        for (int steps = -6; steps <= 6; steps++) {
            GIVES(source, stepped(grid, own, d, -steps), MPI_Cart_shift(cart, d, steps, &source, &target));
            EQ(target, stepped(grid, own, d, steps));
        }
    }
}

CASE(cartesian, many)
{
    static struct grid grids[] = {{1, {5}, {1}}, {1, {4}, {0}}, {2, {2, 2}, {0, 1}}, {3, {2, 1, 2}, {1, 1, 0}}, {2, {1, 3}, {0, 1}}, {3, {1, 2, 2}}};
    int found;
    GIVES(found, MPI_UNDEFINED, MPI_Topo_test(comm, &found));
    EACH(i, LENGTH(grids)) {
        struct grid *grid = &grids[i];
        int all = 1;
        MPI_Comm cart, other;
        EACH(d, grid->count)
            all *= grid->dims[d];
        WITH("grid %d, of %d dimensions", i, grid->count);
        OK(MPI_Cart_create(comm, grid->count, grid->dims, grid->periods, i == 2, &cart));
        EQ(sum_of(cart != MPI_COMM_NULL), all);
        if (cart == MPI_COMM_NULL)
            continue;
        if (i != 2)
            GIVES(found, rank, MPI_Comm_rank(cart, &found));
        check_grid(cart, grid);
        OK(MPI_Comm_dup(cart, &other)), check_grid(other, grid), OK(MPI_Comm_free(&other));
        for (int mask = 1; mask < 1 << grid->count; mask += grid->count == 3 ? 2 - i % 2 : 1) {
            struct grid part = {0};
            int keep[3], place[3], own, expected = 0, members = 1;
            OK(MPI_Comm_rank(cart, &own));
            OK(MPI_Cart_coords(cart, own, grid->count, place));
            EACH(d, grid->count)
                if ((keep[d] = mask >> d & 1)) {
                    part.dims[part.count] = grid->dims[d], part.periods[part.count++] = grid->periods[d];
                    expected = expected * grid->dims[d] + place[d], members *= grid->dims[d];
                }
            OK(MPI_Cart_sub(cart, keep, &other));
            GIVES(found, members, MPI_Comm_size(other, &found));
            GIVES(found, expected, MPI_Comm_rank(other, &found));
            check_grid(other, &part);
            OK(MPI_Comm_free(&other));
        }
        OK(MPI_Comm_free(&cart));
    }
}

CASE(cartesian_of_no_dimensions, local)
{
    MPI_Comm line, point;
    int found;
    OK(MPI_Cart_create(comm, 0, INTS(1), INTS(0), 0, &point));
    EQ(sum_of(point != MPI_COMM_NULL), 1);
    if (point != MPI_COMM_NULL)
        GIVES(found, 0, MPI_Cartdim_get(point, &found)), OK(MPI_Comm_free(&point));
    OK(MPI_Cart_create(comm, 1, &size, INTS(0), 0, &line));
    OK(MPI_Cart_sub(line, INTS(0), &point));
    if (point != MPI_COMM_NULL)
        GIVES(found, 1, MPI_Comm_size(point, &found)), OK(MPI_Comm_free(&point));
    OK(MPI_Comm_free(&line));
}

static int graph_index[] = {3, 5, 7, 8}, graph_edges[] = {2, 1, 3, 0, 2, 1, 0, 0};

/* Each place goes to one rank, and the other ranks get none. */
CASE(topology_maps, many)
{
    int place;
    OK(MPI_Cart_map(comm, 2, INTS(2, 2), INTS(0, 1), &place));
    EQ(sum_of(place == MPI_UNDEFINED ? 0 : 1 << place), 15);
    OK(MPI_Graph_map(comm, 4, graph_index, graph_edges, &place));
    EQ(sum_of(place == MPI_UNDEFINED ? 0 : 1 << place), 15);
}

CASE(graph, many)
{
    MPI_Comm graph, copy;
    int found, edge_count, *index = ints(4), *edges = ints(8);
    OK(MPI_Graph_create(comm, 4, graph_index, graph_edges, 0, &graph));
    EQ(graph == MPI_COMM_NULL, rank >= 4);
    if (graph == MPI_COMM_NULL)
        return;
    OK(MPI_Comm_dup(graph, &copy));
    EACH(i, 2) {
        MPI_Comm *own = i ? &copy : &graph;
        GIVES(found, MPI_GRAPH, MPI_Topo_test(*own, &found));
        GIVES(found, 4, MPI_Graphdims_get(*own, &found, &edge_count)), EQ(edge_count, 8);
        OK(MPI_Graph_get(*own, 4, 8, index = ints(4), edges = ints(8)));
        SAME(index, graph_index, 4), SAME(edges, graph_edges, 8);
        EACH(r, 4) {
            int first = r ? graph_index[r - 1] : 0, count = graph_index[r] - first;
            GIVES(found, count, MPI_Graph_neighbors_count(*own, r, &found));
            OK(MPI_Graph_neighbors(*own, r, count, edges = ints(count)));
            SAME(edges, graph_edges + first, count);
        }
        OK(MPI_Comm_free(own));
    }
}

/* A directed graph in which ranks have unequal degrees, and the last has no edge out. */
static int has_edge(int from, int to) { return from != size - 1 && from != to && (from + 2 * to) % 3 != 2; }

static int sources[MOST], targets[MOST], source_count, target_count;

static void list_edges(void)
{
    source_count = target_count = 0;
    for (int r = size - 1; r >= 0; r--) {
        if (has_edge(r, rank)) sources[source_count++] = r;
        if (has_edge(rank, r)) targets[target_count++] = r;
    }
}

CASE(distributed_graph, many)
{
    list_edges();
    EACH(number, 6) {
        int is_weighted = number % 2, in_weights[MOST], out_weights[MOST * MOST], ends[MOST * MOST], degrees[MOST] = {0}, edges = 0;
        int in, out, weighted, *found[4] = {ints(source_count), ints(source_count), ints(target_count), ints(target_count)};
        MPI_Comm graph, copy;
        EACH(i, source_count) in_weights[i] = 10 * sources[i] + rank;
        EACH(i, target_count) out_weights[i] = 10 * rank + targets[i];
        WITH("%s, %s", number < 2 ? "adjacent" : number < 4 ? "each giving its own edges" : "each giving some edges", is_weighted ? "weighted" : "unweighted");
        if (number < 2)
            OK(MPI_Dist_graph_create_adjacent(comm, source_count, sources, is_weighted ? in_weights : MPI_UNWEIGHTED, target_count, targets,
                                              is_weighted ? out_weights : MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph));
        else if (number < 4)
            OK(MPI_Dist_graph_create(comm, 1, &rank, &target_count, targets, is_weighted ? out_weights : MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph));
        else {
            EACH(from, size)
                EACH(to, size)
                    if (has_edge(from, to) && to % 2 == rank)
                        degrees[from]++, ends[edges] = to, out_weights[edges++] = 10 * from + to;
            OK(MPI_Dist_graph_create(comm, rank < 2 ? size : 0, (int *) everyone, degrees, ends, is_weighted ? out_weights : MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph));
        }
        if (number % 3 == 1)
            OK(MPI_Comm_dup(graph, &copy)), OK(MPI_Comm_free(&graph)), graph = copy;
        GIVES(in, MPI_DIST_GRAPH, MPI_Topo_test(graph, &in));
        GIVES(in, source_count, MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted));
        EQ(out, target_count), EQ(!!weighted, is_weighted);
        OK(MPI_Dist_graph_neighbors(graph, source_count, found[0], found[1], target_count, found[2], found[3]));
        EACH(i, source_count) {
            int at = index_of(sources[i], found[0], source_count);
            TRUE(number < 2 ? at == i : at >= 0);
            if (is_weighted && at >= 0) EQ(found[1][at], 10 * sources[i] + rank);
        }
        EACH(i, target_count) {
            int at = index_of(targets[i], found[2], target_count);
            TRUE(number < 2 ? at == i : at >= 0);
            if (is_weighted && at >= 0) EQ(found[3][at], 10 * rank + targets[i]);
        }
        OK(MPI_Comm_free(&graph));
    }
}

static MPI_Comm neighbours;

/* As `trial`, on a distributed graph, a ring, an open grid and a graph in turn. It lists the neighbours. */
static int neighbour_trial(int number)
{
    static const int chosen[] = {0, 14, 8, 4, 10, 2, 12, 6}; /* trials on MPI_COMM_WORLD */
    static const char *names[] = {"distributed graph", "ring", "open grid", "graph"};
    int is_more = trial(number < LENGTH(chosen) ? chosen[number] : 99, MOVING, 0), index[MOST], edges[2 * MOST];
    struct grid grid = number / 2 == 1 ? (struct grid) {1, {size}, {1}} : (struct grid) {2, {1, size}};
    in_place = 0;
    if (number % 2 == 0 && number)
        OK(MPI_Comm_free(&neighbours));
    if (!is_more)
        return 0;
    WITH("%d ints as %s and %s on a %s", n, sent->name, received->name, names[number / 2]);
    if (number == 0) {
        list_edges();
        OK(MPI_Dist_graph_create_adjacent(comm, source_count, sources, MPI_UNWEIGHTED, target_count, targets, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &neighbours));
    } else if (number == 6) {
        EACH(r, size)
            index[r] = 2 * r + 2, edges[2 * r] = (r + 2) % size, edges[2 * r + 1] = (r + size - 2) % size;
        EACH(i, source_count = target_count = 2)
            sources[i] = targets[i] = edges[2 * rank + i];
        OK(MPI_Graph_create(comm, size, index, edges, 0, &neighbours));
    } else if (number % 2 == 0) {
        EACH(i, source_count = target_count = 2 * grid.count)
            sources[i] = targets[i] = stepped(&grid, rank, i / 2, i % 2 ? 1 : -1);
        OK(MPI_Cart_create(comm, grid.count, grid.dims, grid.periods, 0, &neighbours));
    }
    return 1;
}

#define NEIGHBOUR_TRIALS for (int number = 0; neighbour_trial(number); number++)

#define NEIGHBOUR_BLOCKS span(received, size * (n + 6))

/* What the sources send: the same to all, or with `is_personal` something for each. */
static int *from_sources(int is_personal, int is_even)
{
    int *all = ints(NEIGHBOUR_BLOCKS);
    EACH(i, source_count) {
        int count = is_even ? n : share(sources[i], is_personal * rank);
        if (sources[i] != MPI_PROC_NULL)
            place(received, all, is_even ? i * n : start_of(i), values(sources[i] * MOST + is_personal * rank, count), count);
    }
    return all;
}

static int *to_targets(int is_even)
{
    int *all = room(sent, size * (n + 6));
    EACH(i, target_count) {
        int count = is_even ? n : share(rank, abs(targets[i]));
        place(sent, all, i * (is_even ? n : n + 6), values(rank * MOST + targets[i], count), count);
    }
    return all;
}

CASE(neighbor_allgather, many)
{
    NEIGHBOUR_TRIALS {
        int *in = ints(NEIGHBOUR_BLOCKS);
        FORM(MPI_Neighbor_allgather, laid_out(sent, values(rank * MOST, n), n), SENT(n), in, RECEIVED(n), neighbours);
        SAME(in, from_sources(0, 1), NEIGHBOUR_BLOCKS);
    }
}

CASE(neighbor_allgatherv, many)
{
    NEIGHBOUR_TRIALS {
        int *in = ints(NEIGHBOUR_BLOCKS), mine = share(rank, 0);
        COUNT counts[MOST];
        DISPLACEMENT starts[MOST];
        EACH(i, source_count)
            counts[i] = share(abs(sources[i]), 0) / received->ints, starts[i] = start_of(i) / received->ints;
        FORM(MPI_Neighbor_allgatherv, laid_out(sent, values(rank * MOST, mine), mine), SENT(mine), in, counts, starts, received->type, neighbours);
        SAME(in, from_sources(0, 0), NEIGHBOUR_BLOCKS);
    }
}

CASE(neighbor_alltoall, many)
{
    NEIGHBOUR_TRIALS {
        int *in = ints(NEIGHBOUR_BLOCKS);
        FORM(MPI_Neighbor_alltoall, to_targets(1), SENT(n), in, RECEIVED(n), neighbours);
        SAME(in, from_sources(1, 1), NEIGHBOUR_BLOCKS);
    }
}

CASE(neighbor_alltoallv, many)
{
    NEIGHBOUR_TRIALS {
        int *in = ints(NEIGHBOUR_BLOCKS);
        COUNT counts[MOST], out_counts[MOST];
        DISPLACEMENT starts[MOST], out_starts[MOST];
        EACH(i, source_count)
            counts[i] = share(abs(sources[i]), rank) / received->ints, starts[i] = start_of(i) / received->ints;
        EACH(i, target_count)
            out_counts[i] = share(rank, abs(targets[i])) / sent->ints, out_starts[i] = i * (n + 6) / sent->ints;
        FORM(MPI_Neighbor_alltoallv, to_targets(0), out_counts, out_starts, sent->type, in, counts, starts, received->type, neighbours);
        SAME(in, from_sources(1, 0), NEIGHBOUR_BLOCKS);
    }
}

CASE(neighbor_alltoallw, many)
{
    NEIGHBOUR_TRIALS {
        int *in = ints(NEIGHBOUR_BLOCKS);
        COUNT counts[MOST], out_counts[MOST];
        MPI_Aint starts[MOST], out_starts[MOST];
        MPI_Datatype types[MOST], out_types[MOST];
        EACH(i, source_count)
            counts[i] = share(abs(sources[i]), rank) / received->ints, starts[i] = span(received, start_of(i)) * sizeof(int), types[i] = received->type;
        EACH(i, target_count)
            out_counts[i] = share(rank, abs(targets[i])) / sent->ints, out_starts[i] = span(sent, i * (n + 6)) * sizeof(int), out_types[i] = sent->type;
        FORM(MPI_Neighbor_alltoallw, to_targets(0), out_counts, out_starts, out_types, in, counts, starts, types, neighbours);
        SAME(in, from_sources(1, 0), NEIGHBOUR_BLOCKS);
    }
}
