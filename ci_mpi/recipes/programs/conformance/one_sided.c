/* One-sided communication: each kind of window, with each kind of synchronisation. */

enum { CREATED, ALLOCATED, SHARED, DYNAMIC };
enum { FENCE, POST, LOCK, LOCK_ALL };
enum { CELLS = 42000 };
static MPI_Win window;
static int *memory, disp_unit, flavour;
static MPI_Aint bases[MOST]; /* of a dynamic window */

/* The displacement of a target's int number `index`. */
static MPI_Aint cell(int target, int index) { return flavour == DYNAMIC ? bases[target] + index * sizeof(int) : index * sizeof(int) / disp_unit; }

static void open_window(int kind, int cells)
{
    MPI_Aint length = cells * sizeof(int), base;
    MPI_Comm node = comm;
    int on_node = size;
    flavour = kind, disp_unit = kind == DYNAMIC ? 1 : kind == ALLOCATED ? 2 : sizeof(int), window = MPI_WIN_NULL;
    if (kind == CREATED || kind == DYNAMIC)
        OK(MPI_Alloc_mem(length, MPI_INFO_NULL, &memory));
    if (kind == CREATED)
        OK(MPI_Win_create(memory, length, disp_unit, MPI_INFO_NULL, comm, &window));
    IF_PROVIDED(if (kind == ALLOCATED) OK(MPI_Win_allocate(length, disp_unit, MPI_INFO_NULL, comm, &memory, &window));)
    IF_PROVIDED(if (kind == SHARED) OK(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)), OK(MPI_Comm_size(node, &on_node)), OK(MPI_Comm_free(&node));)
    IF_PROVIDED(if (kind == SHARED && on_node == size) OK(MPI_Win_allocate_shared(length, disp_unit, MPI_INFO_NULL, comm, &memory, &window));)
    IF_PROVIDED(if (kind == DYNAMIC) OK(MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window)), OK(MPI_Win_attach(window, memory, length));)
    if (window == MPI_WIN_NULL)
        skip("there is no such window here");
    if (kind == DYNAMIC) {
        OK(MPI_Get_address(memory, &base));
        OK(MPI_Allgather(&base, sizeof base, MPI_BYTE, bases, sizeof base, MPI_BYTE, comm));
    }
    OK(MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN));
}

static void close_window(void)
{
    meet();
    IF_PROVIDED(if (flavour == DYNAMIC) OK(MPI_Win_detach(window, memory));)
    OK(MPI_Win_free(&window));
    TRUE(window == MPI_WIN_NULL);
    if (flavour == CREATED || flavour == DYNAMIC)
        OK(MPI_Free_mem(memory));
}

/* Copies to or from the own window, as the separate memory model allows. */
static int *copy_own(int how, int *to, const int *from, int count)
{
    if (how >= LOCK)
        OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window));
    memcpy(to, from, count * sizeof(int));
    if (how >= LOCK)
        OK(MPI_Win_unlock(rank, window)), meet();
    return to;
}

/* An epoch in which each rank reaches the one so many steps on. */
static void begin_epoch(int how, int steps, int number)
{
    int target = (rank + steps) % size, origin = (rank + size - steps) % size;
    MPI_Group group;
    if (how == FENCE)
        OK(MPI_Win_fence(number % 2 ? MPI_MODE_NOPRECEDE : 0, window));
    if (how == POST) {
        group = group_of(comm, 1, &origin), OK(MPI_Win_post(group, 0, window)), OK(MPI_Group_free(&group));
        group = group_of(comm, 1, &target), OK(MPI_Win_start(group, 0, window)), OK(MPI_Group_free(&group));
    }
    if (how == LOCK)
        OK(MPI_Win_lock(number % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, window));
    IF_PROVIDED(if (how == LOCK_ALL) OK(MPI_Win_lock_all(0, window));)
}

static void end_epoch(int how, int steps, int number)
{
    int flag;
    if (how == FENCE)
        OK(MPI_Win_fence(number % 2 ? MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE : MPI_MODE_NOSUCCEED, window));
    if (how == POST) {
        OK(MPI_Win_complete(window));
        if (number % 2) OK(MPI_Win_wait(window)); else UNTIL(flag, MPI_Win_test(window, &flag));
    }
    if (how == LOCK)
        OK(MPI_Win_unlock((rank + steps) % size, window));
    IF_PROVIDED(if (how == LOCK_ALL) OK(MPI_Win_unlock_all(window));)
    /* MPICH's ch4 counts posts from any rank, so one that comes early for the next group hangs it, but only by chance. */
    if (how >= LOCK || (how == POST && !steps))
        meet();
}

enum { PUT, GET, ACCUMULATE, REPLACE, GET_ACCUMULATE, FETCH_ONLY, ACCESSES };
enum { PLAIN, REQUESTED, LARGE, LARGE_REQUESTED };

#define ORIGIN out, SENT(n)

#define RESULT in, SENT(n)

#define TARGET target, cell(target, 3), RECEIVED(n)

static void access_window(int access, int style, int *out, int *in, int target)
{
    MPI_Op op = access == REPLACE ? MPI_REPLACE : MPI_SUM;
    MPI_Request request;
    IF_PROVIDED(op = access == FETCH_ONLY ? MPI_NO_OP : op;)
    switch (4 * (access == REPLACE || access == FETCH_ONLY ? access - 1 : access) + style) {
    case 4 * PUT: OK(MPI_Put(ORIGIN, TARGET, window)); break;
    case 4 * GET: OK(MPI_Get(RESULT, TARGET, window)); break;
    case 4 * ACCUMULATE: OK(MPI_Accumulate(ORIGIN, TARGET, op, window)); break;
    IF_PROVIDED(case 4 * GET_ACCUMULATE: OK(MPI_Get_accumulate(ORIGIN, RESULT, TARGET, op, window)); break;)
    IF_PROVIDED(case 4 * PUT + REQUESTED: OK(MPI_Rput(ORIGIN, TARGET, window, &request)); break;)
    IF_PROVIDED(case 4 * GET + REQUESTED: OK(MPI_Rget(RESULT, TARGET, window, &request)); break;)
    IF_PROVIDED(case 4 * ACCUMULATE + REQUESTED: OK(MPI_Raccumulate(ORIGIN, TARGET, op, window, &request)); break;)
    IF_PROVIDED(case 4 * GET_ACCUMULATE + REQUESTED: OK(MPI_Rget_accumulate(ORIGIN, RESULT, TARGET, op, window, &request)); break;)
    IF_PROVIDED(case 4 * PUT + LARGE: OK(MPI_Put_c(ORIGIN, TARGET, window)); break;)
    IF_PROVIDED(case 4 * GET + LARGE: OK(MPI_Get_c(RESULT, TARGET, window)); break;)
    IF_PROVIDED(case 4 * ACCUMULATE + LARGE: OK(MPI_Accumulate_c(ORIGIN, TARGET, op, window)); break;)
    IF_PROVIDED(case 4 * GET_ACCUMULATE + LARGE: OK(MPI_Get_accumulate_c(ORIGIN, RESULT, TARGET, op, window)); break;)
    IF_PROVIDED(case 4 * PUT + LARGE_REQUESTED: OK(MPI_Rput_c(ORIGIN, TARGET, window, &request)); break;)
    IF_PROVIDED(case 4 * GET + LARGE_REQUESTED: OK(MPI_Rget_c(RESULT, TARGET, window, &request)); break;)
    IF_PROVIDED(case 4 * ACCUMULATE + LARGE_REQUESTED: OK(MPI_Raccumulate_c(ORIGIN, TARGET, op, window, &request)); break;)
    IF_PROVIDED(case 4 * GET_ACCUMULATE + LARGE_REQUESTED: OK(MPI_Rget_accumulate_c(ORIGIN, RESULT, TARGET, op, window, &request)); break;)
    }
    if (style % 2)
        finish(&request), memset(out, 0, span(sent, n) * sizeof(int));
}

static void try_window(int kind, int how, int style)
{
    static const char *names[] = {"put", "get", "accumulate", "replace", "get and accumulate", "fetch"};
    int accesses = GET_ACCUMULATE;
    IF_PROVIDED((void) MPI_Get_accumulate, accesses = ACCESSES;)
    open_window(kind, CELLS);
    EACH(number, 3 * accesses) {
        int access = number % accesses, steps = number % 5 == 4 ? 0 : 1, target = (rank + steps) % size, origin = (rank + size - steps) % size;
        int is_fetching = access == GET || access >= GET_ACCUMULATE, cells, *in, *before, *after, *sum, *expected;
        trial(0, MOVING, 0);
        n = number < accesses ? 2 * pick(4) : number < 2 * accesses ? 100 + 2 * pick(600) : 10000 + 2 * pick(5000);
        cells = span(received, n) + 6, in = room(sent, n), before = ints(cells), after = ints(cells), sum = values(origin, n);
        WITH("%s of %d ints as %s and %s, to rank %d", names[access], n, sent->name, received->name, target);
        place(received, before + 3, 0, values(MOST + rank, n), n);
        copy_own(how, memory, before, cells);
        begin_epoch(how, steps, number);
        access_window(access, style, laid_out(sent, values(rank, n), n), in, target);
        expected = is_fetching ? laid_out(sent, values(MOST + target, n), n) : room(sent, n);
        if (style % 2)
            SAME(in, expected, span(sent, n));
        end_epoch(how, steps, number);
        SAME(in, expected, span(sent, n));
        if (access == ACCUMULATE || access == GET_ACCUMULATE)
            apply(ADD, layouts, values(MOST + rank, n), sum, n);
        if (access != GET && access != FETCH_ONLY)
            place(received, before + 3, 0, sum, n);
        same_ints("the window", copy_own(how, after, memory, cells), before, cells);
    }
    close_window();
}

CASE(rma_fence, pair) { try_window(CREATED, FENCE, PLAIN); }

CASE(rma_post_start, local) { try_window(CREATED, POST, PLAIN); }

CASE(rma_lock, pair) { try_window(CREATED, LOCK, PLAIN); }

CASE(rma_lock_all, local) { (void) MPI_Win_lock_all, try_window(CREATED, LOCK_ALL, PLAIN); }

CASE(rma_requests, pair) { (void) MPI_Rput, try_window(CREATED, LOCK, REQUESTED); }

CASE(rma_allocated_fence, local) { (void) MPI_Win_allocate, try_window(ALLOCATED, FENCE, PLAIN); }

CASE(rma_allocated_post_start, local) { (void) MPI_Win_allocate, try_window(ALLOCATED, POST, PLAIN); }

CASE(rma_allocated_lock, pair) { (void) MPI_Win_allocate, try_window(ALLOCATED, LOCK, PLAIN); }

CASE(rma_allocated_requests, local) { (void) MPI_Rput, try_window(ALLOCATED, LOCK_ALL, REQUESTED); }

CASE(rma_shared_fence, local) { (void) MPI_Win_allocate_shared, try_window(SHARED, FENCE, PLAIN); }

CASE(rma_shared_lock_all, local) { (void) MPI_Win_allocate_shared, try_window(SHARED, LOCK_ALL, PLAIN); }

CASE(rma_dynamic_fence, local) { (void) MPI_Win_create_dynamic, try_window(DYNAMIC, FENCE, PLAIN); }

CASE(rma_dynamic_lock_all, pair) { (void) MPI_Win_create_dynamic, try_window(DYNAMIC, LOCK_ALL, PLAIN); }

CASE(rma_large_count, local) { (void) MPI_Put_c, try_window(CREATED, FENCE, LARGE), try_window(CREATED, LOCK, LARGE_REQUESTED); }

/* Every rank accumulates into rank 0, with each operation on each type. */
CASE(rma_operations, local)
{
    static const char symbols[] = "+*<>AOX&|^";
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};
    struct number list[40];
    int listed = list_numbers(list);
    open_window(CREATED, 40 * 64);
    EACH(k, LENGTH(ops)) {
        int kinds = k < 4 ? INTEGRAL | REAL : k < 7 ? TRUTH : INTEGRAL | BITS;
        EACH(pass, 3) {
            EACH(i, listed) {
                if (!(list[i].kind & kinds) || list[i].type == MPI_DATATYPE_NULL)
                    continue;
                WITH("9 of %s, operation %c", list[i].name, symbols[k]);
                if (pass == 0)
                    memcpy(memory + 64 * i, terms(symbols[k], &list[i], 0, 9), 9 * list[i].width);
                else if (pass == 1 && rank)
                    OK(MPI_Accumulate(terms(symbols[k], &list[i], rank, 9), 9, list[i].type, 0, 64 * i, 9, list[i].type, ops[k], window));
                else if (pass == 2 && !rank)
                    check_terms(symbols[k], &list[i], (char *) (memory + 64 * i), size, 9);
            }
            OK(MPI_Win_fence(0, window));
        }
    }
    close_window();
}

static void try_atomics(int kind)
{
    enum { ROUNDS = 6 };
    int old, tickets = 0, won, total = ROUNDS * size, own[4], one = 1, mine = rank + 1, nobody = 0;
    open_window(kind, 4);
    copy_own(LOCK, memory, INTS(0, 0, 5, 9), 4);
    OK(MPI_Win_lock_all(0, window));
    EACH(round, ROUNDS) {
        OK(MPI_Fetch_and_op(&one, &old, MPI_INT, 0, cell(0, 0), MPI_SUM, window));
        switch (round % 4) {
        case 0: OK(MPI_Win_flush(0, window)); break;
        case 1: OK(MPI_Win_flush_all(window)); break;
        case 2: OK(MPI_Win_flush_local(0, window)); break;
        case 3: OK(MPI_Win_flush_local_all(window));
        }
        tickets += old;
    }
    EQ(sum_of(tickets), total * (total - 1) / 2);
    OK(MPI_Compare_and_swap(&mine, &nobody, &old, MPI_INT, size - 1, cell(size - 1, 1), window));
    OK(MPI_Win_flush_all(window));
    won = sum_of(old ? 0 : mine);
    EQ(sum_of(!old), 1), TRUE(!old || old == won);
    /* Accumulates from one origin to one place keep their order. */
    OK(MPI_Accumulate(&mine, 1, MPI_INT, next, cell(next, 2), 1, MPI_INT, MPI_REPLACE, window));
    OK(MPI_Fetch_and_op(NULL, &own[0], MPI_INT, next, cell(next, 2), MPI_NO_OP, window));
    OK(MPI_Fetch_and_op(&total, &own[1], MPI_INT, next, cell(next, 2), MPI_REPLACE, window));
    OK(MPI_Win_flush(next, window));
    OK(MPI_Compare_and_swap(&one, &nobody, &own[2], MPI_INT, rank, cell(rank, 3), window));
    OK(MPI_Win_flush(rank, window));
    OK(MPI_Compare_and_swap(&mine, &own[2], &own[3], MPI_INT, rank, cell(rank, 3), window));
    OK(MPI_Win_flush(rank, window));
    ARE(own, mine, mine, 9, 9);
    meet();
    OK(MPI_Win_sync(window));
    ARE(memory, rank ? 0 : total, next ? 0 : won, total, mine);
    OK(MPI_Win_unlock_all(window));
    close_window();
}

CASE(rma_atomics, pair many) { try_atomics(CREATED); }

CASE(rma_atomics_allocated, pair many) { try_atomics(ALLOCATED); }

CASE(rma_compare_and_swap_types, local)
{
    struct number list[40];
    open_window(CREATED, 8);
    EACH(i, list_numbers(list))
        EACH(is_equal, list[i].kind & (INTEGRAL | ADDRESS | BITS) ? 2 : 0) {
            int width = list[i].width;
            char *start = stream_of(0, width), *other = stream_of(0, width), *fresh = stream_of(7, width), *old = bytes(width);
            other[width - 1] += !is_equal;
            WITH("%s, %s", list[i].name, is_equal ? "equal" : "unequal");
            memcpy(memory, start, width);
            OK(MPI_Win_fence(0, window));
            OK(MPI_Compare_and_swap(fresh, other, old, list[i].type, next, 0, window));
            OK(MPI_Win_fence(0, window));
            BYTES(old, start, width), BYTES(memory, is_equal ? fresh : start, width);
        }
    close_window();
}

CASE(rma_exclusive_lock, many)
{
    int count;
    open_window(CREATED, 1);
    copy_own(LOCK, memory, INTS(0), 1);
    EACH(round, 5) {
        OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window));
        OK(MPI_Get(&count, 1, MPI_INT, 1, 0, 1, MPI_INT, window));
        OK(MPI_Win_flush(1, window));
        count++;
        OK(MPI_Put(&count, 1, MPI_INT, 1, 0, 1, MPI_INT, window));
        OK(MPI_Win_unlock(1, window));
    }
    meet();
    EQ(*copy_own(LOCK, &count, memory, 1), rank == 1 ? 5 * size : 0);
    close_window();
}

CASE(rma_all_to_all, many)
{
    MPI_Group all;
    int *out = values(rank, size), *expected = ints(size), flag;
    open_window(CREATED, size);
    OK(MPI_Win_get_group(window, &all));
    EACH(how, 2) {
        memset(memory, 0, size * sizeof(int));
        if (how == FENCE) OK(MPI_Win_fence(0, window)); else OK(MPI_Win_post(all, 0, window));
        if (how == POST) {
            FLAG(flag, 0, MPI_Win_test(window, &flag));
            OK(MPI_Win_start(all, 0, window));
        }
        EACH(r, size)
            OK(MPI_Put(out + r, 1, MPI_INT, r, rank, 1, MPI_INT, window)), expected[r] = value(r, rank);
        OK(MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window));
        OK(MPI_Get(expected, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window));
        OK(MPI_Accumulate(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, MPI_SUM, window));
        if (how == FENCE) OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, window)); else OK(MPI_Win_complete(window)), OK(MPI_Win_wait(window));
        SAME(memory, expected, size);
    }
    check_group(all, size, everyone);
    close_window();
}

CASE(rma_shared_memory, many)
{
    MPI_Comm node;
    OK(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    use(node);
    EACH(is_apart, 2) {
        MPI_Info info = info_of("alloc_shared_noncontig", is_apart ? "true" : "false");
        MPI_Aint length;
        int unit, *theirs, *end = NULL;
        OK(MPI_Win_allocate_shared(rank * sizeof(int), sizeof(int), info, node, &memory, &window));
        OK(MPI_Win_lock_all(MPI_MODE_NOCHECK, window));
        memcpy(memory, values(rank, rank), rank * sizeof(int));
        OK(MPI_Win_sync(window)), meet(), OK(MPI_Win_sync(window));
        for (int r = 1; r < size; r++) {
            OK(MPI_Win_shared_query(window, r, &length, &unit, &theirs));
            TRUE(is_apart ? length >= r * sizeof(int) : length == r * sizeof(int)), EQ(unit, sizeof(int));
            SAME(theirs, values(r, r), r);
            TRUE(is_apart || !end || theirs == end), TRUE(r != rank || theirs == memory);
            end = theirs + r;
        }
        OK(MPI_Win_shared_query(window, MPI_PROC_NULL, &length, &unit, &theirs));
        if (size > 1)
            EQ(*theirs, value(1, 0));
        OK(MPI_Win_unlock_all(window));
        OK(MPI_Win_free(&window));
        OK(MPI_Info_free(&info));
    }
    OK(MPI_Comm_free(&node));
}

static void check_properties(int first, int last)
{
    for (int kind = first; kind <= last; kind++) {
        char name[MPI_MAX_OBJECT_NAME];
        MPI_Info info = info_of("no_locks", "false");
        MPI_Aint *length;
        void *base;
        int flag, *number;
        open_window(kind, 6 + rank);
        WITH("window of kind %d", kind);
        FLAG(flag, 1, MPI_Win_get_attr(window, MPI_WIN_BASE, &base, &flag)), TRUE(base == (kind == DYNAMIC ? MPI_BOTTOM : memory));
        FLAG(flag, 1, MPI_Win_get_attr(window, MPI_WIN_SIZE, &length, &flag));
        if (kind != DYNAMIC)
            EQ(*length, (6 + rank) * sizeof(int));
        FLAG(flag, 1, MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, &number, &flag)), EQ(*number, disp_unit);
        FLAG(flag, 1, MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &number, &flag));
        EQ(*number, INTS(MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED, MPI_WIN_FLAVOR_DYNAMIC)[kind]);
        FLAG(flag, 1, MPI_Win_get_attr(window, MPI_WIN_MODEL, &number, &flag)), TRUE(*number == MPI_WIN_UNIFIED || *number == MPI_WIN_SEPARATE);
        OK(MPI_Win_set_name(window, "a long first name"));
        OK(MPI_Win_set_name(window, "mine"));
        GIVES(flag, 4, MPI_Win_get_name(window, name, &flag)), TEXT(name, "mine");
        OK(MPI_Win_set_info(window, info)), OK(MPI_Info_free(&info));
        OK(MPI_Win_get_info(window, &info)), OK(MPI_Info_free(&info));
        TRUE(MPI_Win_f2c(MPI_Win_c2f(window)) == window);
        close_window();
    }
}

CASE(window_properties, local) { check_properties(CREATED, ALLOCATED), check_properties(DYNAMIC, DYNAMIC); }

CASE(shared_window_properties, local) { check_properties(SHARED, SHARED); }

/* Seeded datatypes on the target's side, which must travel with the operation. */
CASE(rma_derived_types, local)
{
    open_window(CREATED, 20000);
    is_large = 0;
    EACH(number, 24) {
        struct model leaf = (strcpy(history, "int"), basic(MPI_INT, sizeof(int))), model = some_type(NO_ARRAYS, number % 2, &leaf);
        int count = 2 * model.elements, length = reach(&model, 2), *in = ints(count), *twice = values(previous, count);
        MPI_Aint at = 4000 - model.true_lb / (int) sizeof(int);
        memset(memory + 4000, BLANK, length), apply(ADD, layouts, twice, twice, count);
        OK(MPI_Win_fence(0, window));
        OK(MPI_Put(values(rank, count), count, MPI_INT, next, at, 2, committed(&model.type), window));
        OK(MPI_Win_fence(0, window));
        OK(MPI_Get(in, count, MPI_INT, next, at, 2, model.type, window));
        OK(MPI_Win_fence(0, window));
        OK(MPI_Accumulate(in, count, MPI_INT, next, at, 2, model.type, MPI_SUM, window));
        OK(MPI_Type_free(&model.type));
        OK(MPI_Win_fence(0, window));
        SAME(in, values(rank, count), count);
        BYTES(memory + 4000, scattered(&model, 2, (char *) twice, count * sizeof(int)), length);
    }
    close_window();
}
