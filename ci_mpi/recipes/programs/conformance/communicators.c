/* Groups, communicators, and inter-communicators. */

/* A seeded choice of ranks, in a seeded order. */
static int some_ranks(int *ranks)
{
    int count = pick(size + 1);
    EACH(i, size)
        ranks[i] = i;
    EACH(i, size) {
        int other = i + pick(size - i), kept = ranks[i];
        ranks[i] = ranks[other], ranks[other] = kept;
    }
    return count;
}

static int index_of(int wanted, const int *ranks, int count)
{
    EACH(i, count)
        if (ranks[i] == wanted)
            return i;
    return -1;
}

static void free_group(MPI_Group *group)
{
    if (*group != MPI_GROUP_EMPTY)
        OK(MPI_Group_free(group));
}

CASE(group_set_operations, many)
{
    EACH(number, 60) {
        int a[MOST], b[MOST], na = some_ranks(a), nb = some_ranks(b), both[MOST], only[MOST], all[2 * MOST], n_both = 0, n_only = 0, n_all = na, found;
        int order[MOST + 1], *translated = ints(MOST + 1);
        MPI_Group first, second, result;
        if (number % 6 == 0)
            memcpy(b, a, sizeof a), nb = na;
        first = group_of(comm, na, a), second = group_of(comm, nb, b);
        WITH("groups of %d and %d, trial %d", na, nb, number);
        EACH(i, na) {
            all[i] = a[i], order[i] = i;
            if (index_of(a[i], b, nb) < 0) only[n_only++] = a[i]; else both[n_both++] = a[i];
        }
        EACH(i, nb)
            if (index_of(b[i], a, na) < 0)
                all[n_all++] = b[i];
        OK(MPI_Group_union(first, second, &result)), check_group(result, n_all, all);
        OK(MPI_Group_intersection(first, second, &result)), check_group(result, n_both, both);
        OK(MPI_Group_difference(first, second, &result));
        if (!n_only)
            GIVES(found, MPI_IDENT, MPI_Group_compare(result, MPI_GROUP_EMPTY, &found));
        check_group(result, n_only, only);
        GIVES(found, na != nb || n_only ? MPI_UNEQUAL : memcmp(a, b, na * sizeof(int)) ? MPI_SIMILAR : MPI_IDENT, MPI_Group_compare(first, second, &found));
        order[na] = MPI_PROC_NULL;
        OK(MPI_Group_translate_ranks(first, na + (na && nb), order, second, translated));
        EACH(i, na)
            EQ(translated[i], index_of(a[i], b, nb) < 0 ? MPI_UNDEFINED : index_of(a[i], b, nb));
        if (na && nb)
            EQ(translated[na], MPI_PROC_NULL);
        check_group(first, na, a), free_group(&second);
    }
}

CASE(group_subsets, many)
{
    EACH(number, 60) {
        int members[MOST], chosen[MOST], count = some_ranks(chosen), ranges[2][3], range_count = 0, listed = 0, expected[MOST];
        MPI_Group whole, result;
        some_ranks(members), whole = group_of(comm, size, members);
        if (number % 2) {
            /* Two ranges, on either side of a cut, in either direction. A last rank need not be on the stride. */
            int cut = pick(size);
            count = 0;
            EACH(side, 2) {
                int low = side ? cut : 0, high = side ? size - 1 : cut - 1, stride = (1 + pick(3)) * (pick(2) ? 1 : -1), *range = ranges[range_count];
                if (low > high)
                    continue;
                range[0] = stride > 0 ? low : high, range[1] = stride > 0 ? high : low, range[2] = stride, range_count++;
                for (int r = range[0]; r >= low && r <= high; r += stride)
                    chosen[count++] = r;
            }
        }
        WITH("%d ranks chosen, trial %d", count, number);
        EACH(i, count)
            expected[i] = members[chosen[i]];
        if (number % 2) OK(MPI_Group_range_incl(whole, range_count, ranges, &result)); else OK(MPI_Group_incl(whole, count, chosen, &result));
        check_group(result, count, expected);
        EACH(i, size)
            if (index_of(i, chosen, count) < 0)
                expected[listed++] = members[i];
        if (number % 2) OK(MPI_Group_range_excl(whole, range_count, ranges, &result)); else OK(MPI_Group_excl(whole, count, chosen, &result));
        check_group(result, listed, expected);
        free_group(&whole);
    }
}

/* It has these ranks of `comm`, and carries messages. Frees it. */
static void check_communicator(MPI_Comm made, int count, const int *ranks)
{
    int own = index_of(rank, ranks, count), found, *all = ints(MOST);
    const char *maker = call;
    MPI_Group group;
    EQ(made == MPI_COMM_NULL, own < 0);
    if (made == MPI_COMM_NULL)
        return;
    returned(MPI_Comm_group(made, &group));
    check_group(group, count, ranks);
    GIVES(found, count, MPI_Comm_size(made, &found));
    GIVES(found, own, MPI_Comm_rank(made, &found));
    FLAG(found, 0, MPI_Comm_test_inter(made, &found));
    OK(MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, made));
    SAME(all, ranks, count);
    EACH(i, count)
        all[i] = i;
    GIVES(found, count < size ? MPI_UNEQUAL : memcmp(all, ranks, count * sizeof(int)) ? MPI_SIMILAR : MPI_CONGRUENT, MPI_Comm_compare(made, comm, &found));
    GIVES(found, MPI_IDENT, MPI_Comm_compare(made, made, &found));
    OK(MPI_Comm_free(&made));
    TRUE(made == MPI_COMM_NULL);
    call = maker;
}

static const int everyone[MOST] = {0, 1, 2, 3, 4, 5, 6, 7};

CASE(comm_split, many)
{
    EACH(number, 12) {
        int colours[MOST], keys[MOST], ranks[MOST], count = 0;
        MPI_Comm made;
        EACH(r, size)
            colours[r] = pick(5) ? pick(number % 3 + 1) * 1000 : MPI_UNDEFINED, keys[r] = pick(4) - 2;
        for (int key = -2; key < 2; key++)
            EACH(r, size)
                if (keys[r] == key && colours[r] == colours[rank] && colours[r] != MPI_UNDEFINED)
                    ranks[count++] = r;
        WITH("colour %d, key %d", colours[rank], keys[rank]);
        OK(MPI_Comm_split(comm, colours[rank], keys[rank], &made));
        check_communicator(made, count, ranks);
    }
}

CASE(comm_split_type, many)
{
    EACH(first, 2) {
        int ranks[MOST];
        MPI_Comm made;
        EACH(i, size)
            ranks[i] = size - 1 - i;
        OK(MPI_Comm_split_type(comm, rank < first ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &made));
        if (made != MPI_COMM_NULL && MPI_Comm_size(made, ranks + MOST - 1) == 0 && ranks[MOST - 1] < size - first)
            OK(MPI_Comm_free(&made)); /* the ranks are on several nodes */
        else
            check_communicator(made, size - first, ranks);
    }
}

CASE(comm_create, many)
{
    EACH(number, 10) {
        int ranks[MOST], count = some_ranks(ranks), *own = ranks;
        MPI_Group group;
        MPI_Comm made;
        if (number % 2 && MPI_VERSION > 2 && index_of(rank, ranks, count) < 0) /* the rest make one of their own */
            own += count, count = size - count;
        group = group_of(comm, count, own);
        OK(MPI_Comm_create(comm, group, &made));
        free_group(&group);
        check_communicator(made, count, own);
    }
}

CASE(comm_create_group, many)
{
    EACH(number, 8) {
        int ranks[MOST], count = some_ranks(ranks);
        MPI_Group group = group_of(comm, count, ranks);
        MPI_Comm made;
        if (index_of(rank, ranks, count) >= 0)
            OK(MPI_Comm_create_group(comm, group, number, &made)), check_communicator(made, count, ranks);
        free_group(&group);
    }
}

/* The same tag on each gets its own message. */
static void check_apart(MPI_Comm *copies, int count)
{
    MPI_Request *requests = bytes(count * sizeof *requests);
    int *out = values(rank, count), in;
    EACH(i, count)
        OK(MPI_Isend(out + i, 1, MPI_INT, next, 0, copies[i], &requests[i]));
    EACH(i, count)
        GIVES(in, value(previous, count - 1 - i), MPI_Recv(&in, 1, MPI_INT, previous, 0, copies[count - 1 - i], MPI_STATUS_IGNORE));
    OK(MPI_Waitall(count, requests, MPI_STATUSES_IGNORE));
}

CASE(comm_dup, local)
{
    MPI_Comm copies[70], own[3];
    EACH(i, rank % 3) /* so that the ranks have different contexts free */
        OK(MPI_Comm_dup(MPI_COMM_SELF, &own[i]));
    EACH(i, 70)
        OK(MPI_Comm_dup(i % 4 ? copies[i - 1] : comm, &copies[i]));
    EACH(i, 23)
        OK(MPI_Comm_free(&copies[3 * i]));
    EACH(i, 23)
        OK(MPI_Comm_dup(comm, &copies[3 * i]));
    check_apart(copies, 70);
    check_communicator(copies[69], size, everyone);
    EACH(i, 69)
        OK(MPI_Comm_free(&copies[i]));
    EACH(i, rank % 3)
        OK(MPI_Comm_free(&own[i]));
}

/* More than some MPIs can hold at once, so a leak shows. Others take too long for so many. */
CASE(comm_free_releases, local)
{
    clock_t began = clock();
    EACH(i, 2100) {
        MPI_Comm copy;
        OK(MPI_Comm_dup(MPI_COMM_SELF, &copy));
        OK(MPI_Comm_free(&copy));
        if (i > 20 && clock() - began > CLOCKS_PER_SEC / 20)
            break;
    }
}

CASE(comm_free_while_in_use, local)
{
    MPI_Comm copy;
    MPI_Request requests[2];
    int in = UNSET;
    OK(MPI_Comm_dup(comm, &copy));
    OK(MPI_Irecv(&in, 1, MPI_INT, previous, 0, copy, &requests[0]));
    OK(MPI_Isend(&rank, 1, MPI_INT, next, 0, copy, &requests[1]));
    OK(MPI_Comm_free(&copy));
    OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    EQ(in, previous);
}

CASE(comm_idup, many local)
{
    MPI_Comm copies[5], parents[4];
    MPI_Request requests[4];
    EACH(i, 4)
        OK(MPI_Comm_dup(comm, &parents[i]));
    EACH(i, 4)
        OK(MPI_Comm_idup(parents[i], &copies[i], &requests[i]));
    OK(MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
    copies[4] = comm;
    check_apart(copies, 5);
    EACH(i, 4)
        check_communicator(copies[i], size, everyone), OK(MPI_Comm_free(&parents[i]));
}

CASE(comm_with_info, local)
{
    MPI_Info info = info_of("mpi_assert_no_any_tag", "true"), used;
    MPI_Comm copy;
    MPI_Request request;
    char text[20];
    int flag;
    OK(MPI_Comm_dup_with_info(comm, info, &copy));
    OK(MPI_Comm_get_info(copy, &used));
    OK(MPI_Info_get(used, "mpi_assert_no_any_tag", 19, text, &flag));
    if (flag)
        TEXT(text, "true");
    OK(MPI_Info_free(&used));
    OK(MPI_Comm_set_info(copy, info));
    check_communicator(copy, size, everyone);
    IF_PROVIDED(OK(MPI_Comm_idup_with_info(comm, info, &copy, &request)), finish(&request), check_communicator(copy, size, everyone);)
    OK(MPI_Info_free(&info));
}

CASE(comm_names, local)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm copy;
    int length;
    GIVES(length, 14, MPI_Comm_get_name(MPI_COMM_WORLD, name, &length)), TEXT(name, "MPI_COMM_WORLD");
    GIVES(length, 13, MPI_Comm_get_name(MPI_COMM_SELF, name, &length)), TEXT(name, "MPI_COMM_SELF");
    OK(MPI_Comm_dup(comm, &copy));
    OK(MPI_Comm_set_name(copy, "a long first name"));
    OK(MPI_Comm_set_name(copy, "mine"));
    GIVES(length, 4, MPI_Comm_get_name(copy, name, &length)), TEXT(name, "mine");
    OK(MPI_Comm_free(&copy));
    GIVES(length, 1, MPI_Comm_size(MPI_COMM_SELF, &length));
    GIVES(length, 0, MPI_Comm_rank(MPI_COMM_SELF, &length));
}

/* The ranks before `cut` are one side of an inter-communicator, and the rest the other. */
static int cut, is_high, near_first, near_size, far_first, far_size, near_rank;

static MPI_Comm bridge(int at)
{
    MPI_Comm side, inter;
    cut = at, is_high = rank >= cut;
    near_first = is_high ? cut : 0, near_size = is_high ? size - cut : cut, near_rank = rank - near_first;
    far_first = is_high ? 0 : cut, far_size = size - near_size;
    OK(MPI_Comm_split(comm, is_high, 0, &side));
    OK(MPI_Intercomm_create(side, near_size - 1, comm, far_first + far_size - 1, 7, &inter));
    OK(MPI_Comm_free(&side));
    return inter;
}

static void check_sides(MPI_Comm inter, int near_count, const int *near, int far_count, const int *far)
{
    MPI_Group group;
    MPI_Request requests[MOST];
    MPI_Status status;
    int found;
    returned(MPI_Comm_group(inter, &group)), check_group(group, near_count, near);
    returned(MPI_Comm_remote_group(inter, &group)), check_group(group, far_count, far);
    FLAG(found, 1, MPI_Comm_test_inter(inter, &found));
    GIVES(found, near_count, MPI_Comm_size(inter, &found));
    GIVES(found, far_count, MPI_Comm_remote_size(inter, &found));
    GIVES(found, index_of(rank, near, near_count), MPI_Comm_rank(inter, &found));
    EACH(r, far_count)
        OK(MPI_Isend(&rank, 1, MPI_INT, r, 1, inter, &requests[r]));
    EACH(r, far_count)
        GIVES(found, far[r], MPI_Recv(&found, 1, MPI_INT, r, 1, inter, &status)), EQ(status.MPI_SOURCE, r);
    OK(MPI_Waitall(far_count, requests, MPI_STATUSES_IGNORE));
}

#define BOTH_SIDES near_size, everyone + near_first, far_size, everyone + far_first

CASE(intercomm_create_and_merge, many)
{
    for (int at = 1; at < 4; at++) {
        MPI_Comm inter = bridge(at), other;
        MPI_Request request;
        int ranks[MOST], found;
        WITH("sides of %d and %d", at, size - at);
        check_sides(inter, BOTH_SIDES);
        OK(MPI_Comm_dup(inter, &other));
        check_sides(other, BOTH_SIDES);
        GIVES(found, MPI_CONGRUENT, MPI_Comm_compare(inter, other, &found));
        GIVES(found, MPI_UNEQUAL, MPI_Comm_compare(inter, comm, &found));
        OK(MPI_Comm_free(&other));
        IF_PROVIDED(OK(MPI_Comm_idup(inter, &other, &request)), finish(&request), check_sides(other, BOTH_SIDES), OK(MPI_Comm_free(&other));)
        OK(MPI_Intercomm_merge(inter, is_high, &other));
        check_communicator(other, size, everyone);
        EACH(i, size)
            ranks[i] = (i + at) % size;
        OK(MPI_Intercomm_merge(inter, !is_high, &other));
        check_communicator(other, size, ranks);
        OK(MPI_Intercomm_merge(inter, at % 2, &other)); /* either order, but the same on all */
        OK(MPI_Allgather(&rank, 1, MPI_INT, &found, 1, MPI_INT, MPI_COMM_SELF));
        OK(MPI_Bcast(&found, 1, MPI_INT, 0, other));
        check_communicator(other, size, found ? ranks : everyone);
        OK(MPI_Comm_free(&inter));
    }
}

static void narrow_sides(int is_split)
{
    MPI_Comm inter = bridge(2), made;
    for (int number = is_split; number < 10; number += 2) {
        int colours[MOST], sides[2][MOST], counts[2] = {0, 0}, own[MOST], found;
        MPI_Group group;
        EACH(r, size)
            colours[r] = number < 2 ? 0 : is_split && r < 4 ? (r + number / 2) % 2 : pick(3) ? is_split * pick(2) : MPI_UNDEFINED;
        for (int r = size - 1; r >= 0; r--)
            if (colours[r] == (number % 2 ? colours[rank] : 0) && colours[r] != MPI_UNDEFINED)
                sides[r >= cut][counts[r >= cut]++] = r;
        EACH(i, counts[is_high])
            own[i] = sides[is_high][i] - near_first;
        WITH("trial %d", number);
        if (number % 2)
            OK(MPI_Comm_split(inter, colours[rank], -rank, &made));
        else
            group = group_of(inter, counts[is_high], own), OK(MPI_Comm_create(inter, group, &made)), free_group(&group);
        EQ(made == MPI_COMM_NULL, colours[rank] == MPI_UNDEFINED || !counts[!is_high]);
        if (made == MPI_COMM_NULL)
            continue;
        check_sides(made, counts[is_high], sides[is_high], counts[!is_high], sides[!is_high]);
        GIVES(found, counts[0] + counts[1] == size ? MPI_SIMILAR : MPI_UNEQUAL, MPI_Comm_compare(inter, made, &found));
        OK(MPI_Comm_free(&made));
    }
    OK(MPI_Comm_free(&inter));
}

CASE(intercomm_split, many) { narrow_sides(1); }

CASE(intercomm_comm_create, many) { narrow_sides(0); }

CASE(comm_from_groups, many)
{
    MPI_Comm made, inter = bridge(2);
    MPI_Group near, far;
    MPI_Comm_free(&inter);
    near = group_of(comm, near_size, (int *) everyone + near_first), far = group_of(comm, far_size, (int *) everyone + far_first);
    OK(MPI_Comm_create_from_group(near, is_high ? "ci-mpi.high" : "ci-mpi.low", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made));
    check_communicator(made, near_size, everyone + near_first);
    free_group(&near), free_group(&far);
}

CASE(intercomm_from_groups, many)
{
    MPI_Comm made, inter = bridge(2);
    MPI_Group near, far;
    MPI_Comm_free(&inter);
    near = group_of(comm, near_size, (int *) everyone + near_first), far = group_of(comm, far_size, (int *) everyone + far_first);
    OK(MPI_Intercomm_create_from_groups(near, 0, far, 0, "ci-mpi.both", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made));
    check_sides(made, BOTH_SIDES);
    OK(MPI_Comm_free(&made));
    free_group(&near), free_group(&far);
}

CASE(comm_split_by_hardware, local)
{
    MPI_Info info = info_of("mpi_hw_resource_type", "mpi_shared_memory");
    MPI_Comm guided, node;
    int found;
    OK(MPI_Comm_split_type(comm, MPI_COMM_TYPE_HW_GUIDED, -rank, info, &guided));
    OK(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &node));
    GIVES(found, MPI_CONGRUENT, MPI_Comm_compare(guided, node, &found));
    OK(MPI_Comm_free(&guided)), OK(MPI_Comm_free(&node)), OK(MPI_Info_free(&info));
}
