/* Derived datatypes. Each is built twice from the same seeded arguments: by the MPI, and as a plain list of bytes. */

struct model {
    DATATYPE type;
    long lb, ub, true_lb, true_ub; /* the last two bound its data */
    int size, elements, *map; /* for each byte of data, its displacement */
    int is_derived;
};

static char history[200];

static struct model basic(DATATYPE type, int width)
{
    struct model model = {type, 0, width, 0, width, width, 1, ints(width)};
    EACH(i, width)
        model.map[i] = i;
    return model;
}

/* Appends `count` copies of `old`, the first at a displacement in bytes. */
static void append(struct model *model, const struct model *old, long at, int count)
{
    for (; count--; at += old->ub - old->lb) {
        int is_first = !model->size;
        EACH(i, old->size)
            model->map[model->size++] = at + old->map[i];
        model->elements += old->elements;
        if (is_first || at + old->lb < model->lb) model->lb = at + old->lb;
        if (is_first || at + old->ub > model->ub) model->ub = at + old->ub;
        if (is_first || at + old->true_lb < model->true_lb) model->true_lb = at + old->true_lb;
        if (is_first || at + old->true_ub > model->true_ub) model->true_ub = at + old->true_ub;
    }
}

/* The constructor's arguments can be read back. */
static void check_contents(MPI_Datatype type, int combiner, int int_count, const int *given, int address_count,
                           const MPI_Aint *addresses, int type_count, const struct model *old)
{
    int counts[4] = {UNSET, UNSET, UNSET, UNSET}, *integers = ints(int_count);
    MPI_Aint *found = bytes(address_count * sizeof(MPI_Aint));
    MPI_Datatype *types = bytes(type_count * sizeof(MPI_Datatype));
    returned(MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &counts[3]));
    ARE(counts, int_count, address_count, type_count, combiner);
    if (is_wrong)
        return;
    returned(MPI_Type_get_contents(type, int_count, address_count, type_count, integers, found, types));
    SAME(integers, given, int_count);
    EACH(i, address_count)
        EQ(found[i], addresses[i]);
    EACH(i, type_count) {
        int old_size = UNSET;
        returned(MPI_Type_size(types[i], &old_size));
        EQ(old_size, old->size);
        if (old->is_derived)
            returned(MPI_Type_free(&types[i]));
        else
            TRUE(types[i] == old->type);
    }
}

/* The same for a large-count constructor, which has everything among the large counts. */
static void check_large_contents(MPI_Datatype type, int combiner, int int_count, const int *given, int address_count, const MPI_Aint *addresses)
{
    MPI_Count counts[4] = {UNSET, UNSET, UNSET, UNSET}, large[32];
    MPI_Datatype types[8];
    MPI_Aint none[32];
    int kind, integers[32];
    GIVES(kind, combiner, MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &kind));
    EQ(counts[0] + counts[1] + counts[2], int_count + address_count);
    if (is_wrong)
        return;
    OK(MPI_Type_get_contents_c(type, counts[0], counts[1], counts[2], counts[3], integers, none, large, types));
    EACH(i, counts[0] ? 0 : counts[2])
        EQ(large[i], i < int_count ? given[i] : addresses[i - int_count]);
    EACH(i, counts[3]) {
        MPI_Count unused;
        OK(MPI_Type_get_envelope_c(types[i], &unused, &unused, &unused, &unused, &kind));
        if (kind != MPI_COMBINER_NAMED)
            OK(MPI_Type_free(&types[i]));
    }
}

enum { CONTIGUOUS, VECTOR, HVECTOR, INDEXED, HINDEXED, INDEXED_BLOCK, HINDEXED_BLOCK, STRUCT, SUBARRAY, DARRAY, RESIZED, DUP, CONSTRUCTORS };
static int is_large; /* use the large-count constructors */

#define LARGE_COUNTS(array, count) widened(array, count, bytes(8 * sizeof(MPI_Count)))

static MPI_Count *widened(const int *narrow, int count, MPI_Count *wide)
{
    EACH(i, count)
        wide[i] = narrow[i];
    return wide;
}

static void construct_large(int kind, const int *a, const int *offsets, MPI_Datatype old, MPI_Datatype *type)
{
    int count = a[0];
    MPI_Datatype olds[] = {old, old, old, old};
    switch (kind) {
    case CONTIGUOUS: OK(MPI_Type_contiguous_c(count, old, type)); break;
    case VECTOR: OK(MPI_Type_vector_c(count, a[1], a[2], old, type)); break;
    case HVECTOR: OK(MPI_Type_create_hvector_c(count, a[1], offsets[0], old, type)); break;
    case INDEXED: OK(MPI_Type_indexed_c(count, LARGE_COUNTS(a + 1, count), LARGE_COUNTS(a + 1 + count, count), old, type)); break;
    case HINDEXED: OK(MPI_Type_create_hindexed_c(count, LARGE_COUNTS(a + 1, count), LARGE_COUNTS(offsets, count), old, type)); break;
    case INDEXED_BLOCK: OK(MPI_Type_create_indexed_block_c(count, a[1], LARGE_COUNTS(a + 2, count), old, type)); break;
    case HINDEXED_BLOCK: OK(MPI_Type_create_hindexed_block_c(count, a[1], LARGE_COUNTS(offsets, count), old, type)); break;
    case STRUCT: OK(MPI_Type_create_struct_c(count, LARGE_COUNTS(a + 1, count), LARGE_COUNTS(offsets, count), olds, type)); break;
    case SUBARRAY:
        OK(MPI_Type_create_subarray_c(count, LARGE_COUNTS(a + 1, count), LARGE_COUNTS(a + 1 + count, count),
                                      LARGE_COUNTS(a + 1 + 2 * count, count), a[1 + 3 * count], old, type));
        break;
    case DARRAY:
        count = a[2];
        OK(MPI_Type_create_darray_c(a[0], a[1], count, LARGE_COUNTS(a + 3, count), a + 3 + count, a + 3 + 2 * count, a + 3 + 3 * count, a[3 + 4 * count], old, type));
        break;
    case RESIZED: OK(MPI_Type_create_resized_c(old, offsets[0], offsets[1], type)); break;
    default: OK(MPI_Type_dup(old, type));
    }
}

/* `a` holds the integer arguments as MPI_Type_get_contents lists them. */
static void construct(int kind, int *a, MPI_Aint *at, MPI_Datatype old, MPI_Datatype *type)
{
    int count = a[0];
    MPI_Datatype olds[] = {old, old, old, old};
    switch (kind) {
    case CONTIGUOUS: OK(MPI_Type_contiguous(count, old, type)); break;
    case VECTOR: OK(MPI_Type_vector(count, a[1], a[2], old, type)); break;
    case HVECTOR: OK(MPI_Type_create_hvector(count, a[1], at[0], old, type)); break;
    case INDEXED: OK(MPI_Type_indexed(count, a + 1, a + 1 + count, old, type)); break;
    case HINDEXED: OK(MPI_Type_create_hindexed(count, a + 1, at, old, type)); break;
    case INDEXED_BLOCK: OK(MPI_Type_create_indexed_block(count, a[1], a + 2, old, type)); break;
    case HINDEXED_BLOCK: OK(MPI_Type_create_hindexed_block(count, a[1], at, old, type)); break;
    case STRUCT: OK(MPI_Type_create_struct(count, a + 1, at, olds, type)); break;
    case SUBARRAY: OK(MPI_Type_create_subarray(count, a + 1, a + 1 + count, a + 1 + 2 * count, a[1 + 3 * count], old, type)); break;
    case DARRAY:
        count = a[2];
        OK(MPI_Type_create_darray(a[0], a[1], count, a + 3, a + 3 + count, a + 3 + 2 * count, a + 3 + 3 * count, a[3 + 4 * count], old, type));
        break;
    case RESIZED: OK(MPI_Type_create_resized(old, at[0], at[1], type)); break;
    default: OK(MPI_Type_dup(old, type));
    }
}

/* A part of an array. Returns the number of integer arguments. */
static int model_array(int kind, int *a, struct model *model, const struct model *old)
{
    int dimensions = 1 + pick(3), is_c = pick(2), all = 1, *sizes = a + (kind == DARRAY ? 3 : 1), *rest = sizes + dimensions;
    int block[3], grid[3], place[3], ranks = 1, own = 0, vectors = kind == DARRAY ? 4 : 3;
    EACH(d, dimensions) {
        all *= sizes[d] = 2 + pick(dimensions == 1 ? 12 : dimensions == 2 ? 6 : 3);
        if (kind == SUBARRAY) {
            rest[d] = 1 + pick(sizes[d]), rest[dimensions + d] = pick(sizes[d] - rest[d] + 1);
            continue;
        }
        int how = pick(5), is_default = how == 4 || pick(2);
        /* MPICH loses data of a cyclic dimension that has one block of rows with gaps. */
        is_default |= how >= 2 && d != (is_c ? dimensions - 1 : 0);
        grid[d] = how == 4 ? 1 : 1 + pick(3);
        block[d] = how == 4 ? sizes[d] : (how < 2 ? (sizes[d] + grid[d] - 1) / grid[d] : 1) + (is_default ? 0 : pick(2));
        do place[d] = pick(grid[d]); while (place[d] * block[d] >= sizes[d]);
        rest[d] = how == 4 ? MPI_DISTRIBUTE_NONE : how < 2 ? MPI_DISTRIBUTE_BLOCK : MPI_DISTRIBUTE_CYCLIC;
        rest[dimensions + d] = is_default ? MPI_DISTRIBUTE_DFLT_DARG : block[d], rest[2 * dimensions + d] = grid[d];
        ranks *= grid[d], own = own * grid[d] + place[d];
    }
    if (kind == DARRAY)
        a[0] = ranks, a[1] = own;
    sizes[-1] = dimensions, sizes[vectors * dimensions] = is_c ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    EACH(cell, all) {
        int is_in = 1, left = cell;
        EACH(k, dimensions) {
            int d = is_c ? dimensions - 1 - k : k, i = left % sizes[d];
            is_in &= kind == DARRAY ? i / block[d] % grid[d] == place[d] : i >= rest[dimensions + d] && i < rest[dimensions + d] + rest[d];
            left /= sizes[d];
        }
        append(model, old, cell * (old->ub - old->lb), is_in);
    }
    model->lb = 0, model->ub = all * (old->ub - old->lb);
    return sizes - a + vectors * dimensions + 1;
}

/* Blocks never overlap, so the type may also be received into. Frees `old`. */
static struct model derive(int kind, struct model old, int unit)
{
    static const char *names[] = {"contiguous", "vector", "hvector", "indexed", "hindexed", "indexed_block", "hindexed_block", "struct", "subarray", "darray", "resized", "dup"};
    const int combiners[] = {MPI_COMBINER_CONTIGUOUS, MPI_COMBINER_VECTOR, MPI_COMBINER_HVECTOR, MPI_COMBINER_INDEXED,
        MPI_COMBINER_HINDEXED, MPI_COMBINER_INDEXED_BLOCK, MPI_COMBINER_HINDEXED_BLOCK, MPI_COMBINER_STRUCT,
        MPI_COMBINER_SUBARRAY, MPI_COMBINER_DARRAY, MPI_COMBINER_RESIZED, MPI_COMBINER_DUP};
    struct model model = {.map = ints(64 * old.size), .is_derived = 1};
    int count = 1 + pick(4), length = 1 + pick(3), a[20] = {count, length}, int_count = 1, address_count = 0, offsets[4];
    int extent = old.ub - old.lb, is_in_bytes = kind == HVECTOR || kind == HINDEXED || kind == HINDEXED_BLOCK || kind == STRUCT;
    int step = is_in_bytes ? unit : extent, is_dense = !pick(3), is_backwards = !pick(4), end = step * (pick(5) - 1);
    MPI_Aint at[4];
    if (kind == CONTIGUOUS)
        append(&model, &old, 0, count);
    else if (kind == VECTOR || kind == HVECTOR) {
        int stride = (length * extent + (is_dense ? 0 : step * (1 + pick(3)))) * (is_backwards ? -1 : 1);
        EACH(i, count)
            append(&model, &old, i * stride, length);
        a[2] = stride / extent, offsets[0] = stride, int_count = 3 - is_in_bytes, address_count = is_in_bytes;
    } else if (kind <= STRUCT) {
        int is_block = kind == INDEXED_BLOCK || kind == HINDEXED_BLOCK, lengths[4];
        int_count = is_block ? 2 : 1 + count;
        EACH(k, count) {
            int i = is_backwards ? count - 1 - k : k;
            lengths[i] = is_block ? length : k == count / 2 ? 1 + pick(3) : pick(4);
            offsets[i] = end, end += lengths[i] * extent + (is_dense ? 0 : step * pick(3));
        }
        EACH(i, count) {
            append(&model, &old, offsets[i], lengths[i]);
            a[is_block ? 1 : 1 + i] = lengths[i], a[int_count + i] = offsets[i] / extent;
        }
        *(is_in_bytes ? &address_count : &int_count) += count;
    } else if (kind <= DARRAY)
        int_count = model_array(kind, a, &model, &old);
    else {
        append(&model, &old, 0, 1), int_count = 0;
        if (kind == RESIZED) {
            model.lb = old.true_lb - unit * pick(3), model.ub = old.true_ub + unit * pick(3);
            offsets[0] = model.lb, offsets[1] = model.ub - model.lb, address_count = 2;
        }
    }
    EACH(i, address_count)
        at[i] = offsets[i];
    EACH(i, 1 + int_count + address_count) {
        size_t used = strlen(history);
        if (i)
            snprintf(history + used, sizeof history - used, " %d", i > int_count ? offsets[i - 1 - int_count] : a[i - 1]);
        else
            snprintf(history + used, sizeof history - used, ", then %s", names[kind]);
    }
    WITH("%s", history);
    if (is_large) {
        IF_PROVIDED(construct_large(kind, a, offsets, old.type, &model.type);)
        IF_PROVIDED(check_large_contents(model.type, combiners[kind], int_count, a, address_count, at);)
    } else {
        construct(kind, a, at, old.type, &model.type);
        check_contents(model.type, combiners[kind], int_count, a, address_count, at, kind == STRUCT ? count : 1, &old);
    }
    if (old.is_derived)
        OK(MPI_Type_free(&old.type)), TRUE(old.type == MPI_DATATYPE_NULL);
    return model;
}

static void check_bounds(const struct model *model)
{
    MPI_Aint lb = UNSET, extent, true_lb = UNSET, true_extent;
    int type_size;
    GIVES(type_size, model->size, MPI_Type_size(model->type, &type_size));
    GIVES(extent, model->ub - model->lb, MPI_Type_get_extent(model->type, &lb, &extent));
    EQ(lb, model->lb);
    GIVES(true_extent, model->true_ub - model->true_lb, MPI_Type_get_true_extent(model->type, &true_lb, &true_extent));
    EQ(true_lb, model->true_lb);
    IF_PROVIDED(MPI_Count low, high; GIVES(high, model->size, MPI_Type_size_x(model->type, &high));)
    IF_PROVIDED(GIVES(high, extent, MPI_Type_get_extent_x(model->type, &low, &high)), EQ(low, lb);)
    IF_PROVIDED(GIVES(high, true_extent, MPI_Type_get_true_extent_x(model->type, &low, &high)), EQ(low, true_lb);)
    IF_PROVIDED(GIVES(high, model->size, MPI_Type_size_c(model->type, &high));)
    IF_PROVIDED(GIVES(high, extent, MPI_Type_get_extent_c(model->type, &low, &high)), EQ(low, lb);)
    IF_PROVIDED(GIVES(high, true_extent, MPI_Type_get_true_extent_c(model->type, &low, &high)), EQ(low, true_lb);)
}

static long reach(const struct model *model, int count) { return (count - 1) * (model->ub - model->lb) + model->true_ub - model->true_lb; }

/* A buffer for `count` of the type, from its first byte of data on, that holds the first `length` bytes of a stream. */
static char *scattered(const struct model *model, int count, const char *stream, long length)
{
    char *buffer = bytes(reach(model, count)), *origin = buffer - model->true_lb;
    for (long i = 0; i < length; origin += model->ub - model->lb)
        for (int k = 0; k < model->size && i < length; k++)
            origin[model->map[k]] = stream[i++];
    return buffer;
}

static char *stream_of(int source, long length)
{
    char *stream = bytes(length);
    for (long i = 0; i < length; i++)
        stream[i] = (char) ((i * 7 + i / 251 + source) % 63 + 1); /* never part of a NaN */
    return stream;
}

/* Moves data to and from the type, by packing and by messages, also ones that fill only a part of it. */
static void check_transfers(struct model *model, const struct model *leaf, int count, int is_remote)
{
    int length = count * model->size, leaves = length / leaf->size, part = leaves - pick(model->elements + 1), position = 0, bound, found;
    int to = is_remote ? next : rank, from = is_remote ? previous : rank;
    char *stream = stream_of(0, length), *full = scattered(model, count, stream, length), *flat = bytes(length), *packed, *copy;
    MPI_Datatype type = committed(&model->type);
    MPI_Status status;
    long shift = model->true_lb;
    OK(MPI_Sendrecv(full - shift, count, type, to, 0, flat, leaves, leaf->type, from, 0, comm, &status));
    BYTES(flat, stream, length);
    copy = scattered(model, count, stream, 0);
    OK(MPI_Sendrecv(stream, part, leaf->type, to, 0, copy - shift, count, type, from, 0, comm, &status));
    BYTES(copy, scattered(model, count, stream, part * leaf->size), reach(model, count));
    if (!strstr(history, "darray"))
        GIVES(found, part, MPI_Get_elements(&status, type, &found));
    GIVES(found, part % model->elements ? MPI_UNDEFINED : part / model->elements, MPI_Get_count(&status, type, &found));
    OK(MPI_Pack_size(count, type, comm, &bound));
    packed = bytes(bound), copy = scattered(model, count, stream, 0);
    OK(MPI_Pack(full - shift, count, type, packed, bound, &position, comm));
    TRUE(position > 0 && position <= bound);
    found = 0;
    OK(MPI_Unpack(packed, position, &found, copy - shift, count, type, comm));
    EQ(found, position);
    BYTES(copy, full, reach(model, count));
    copy = scattered(model, count, stream, 0);
    OK(MPI_Allgather(full - shift, count, type, copy - shift, count, type, MPI_COMM_SELF));
    BYTES(copy, full, reach(model, count));
}

/* external32 is big-endian, with no padding. */
static void check_external(const struct model *model, const struct model *leaf, int count)
{
    int length = count * model->size, width = leaf->size, is_little = *(char *) INTS(1);
    char *stream = stream_of(0, length), *full = scattered(model, count, stream, length), *packed = bytes(length), *expected = bytes(length);
    char *copy = scattered(model, count, stream, 0);
    MPI_Aint position = 0, bound;
    EACH(i, length)
        expected[i] = stream[is_little ? i - i % width + width - 1 - i % width : i];
    GIVES(bound, length, MPI_Pack_external_size("external32", count, model->type, &bound));
    OK(MPI_Pack_external("external32", full - model->true_lb, count, model->type, packed, length, &position));
    EQ(position, length);
    BYTES(packed, expected, length);
    position = 0;
    OK(MPI_Unpack_external("external32", expected, length, &position, copy - model->true_lb, count, model->type));
    EQ(position, length);
    BYTES(copy, full, reach(model, count));
}

static struct model some_leaf(void)
{
    static const char *names[] = {"char", "short", "int", "float", "double"};
    int which = pick(5);
    strcpy(history, names[which]);
    return basic((MPI_Datatype[]) {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_FLOAT, MPI_DOUBLE}[which], INTS(1, sizeof(short), sizeof(int), 4, 8)[which]);
}

/* Types of up to three levels, of which one is of this kind. Parts of arrays are nested only by ANY_KIND. */
enum { ANY_KIND = -2, NO_ARRAYS };
static struct model some_type(int kind, int number, const struct model *leaf)
{
    struct model model = *leaf;
    int depth = 1 + number % 3, own = kind == SUBARRAY || kind == DARRAY ? depth - 1 : pick(depth);
    EACH(level, depth)
        if (model.size < 600 && model.ub - model.lb < 3000) {
            int chosen = kind >= 0 && level == own ? kind : pick(CONSTRUCTORS);
            int is_array = chosen == SUBARRAY || chosen == DARRAY;
            if (is_array && kind != ANY_KIND && (level != own || chosen != kind))
                chosen = chosen == SUBARRAY ? VECTOR : RESIZED;
            else if (is_array && (model.lb || model.true_lb))
                continue; /* MPIs differ on where an array's elements lie if their type doesn't start at 0 */
            model = derive(chosen, model, leaf->size);
            check_bounds(&model);
        }
    return model;
}

static void try_types(int kind, int large, int external, int trials)
{
    is_large = large;
    EACH(number, trials) {
        struct model leaf = some_leaf(), model = some_type(kind, number, &leaf);
        int is_long = number % 30 == 7 && model.ub - model.lb < 8 * model.size;
        if (external)
            committed(&model.type), check_external(&model, &leaf, 1 + number % 4);
        else
            check_transfers(&model, &leaf, is_long ? 1 + 70000 / model.size : 1 + number % 4, is_long || number % 5 == 0);
        OK(MPI_Type_free(&model.type));
        release();
    }
}

CASE(type_contiguous, local) { try_types(CONTIGUOUS, 0, 0, 45); }

CASE(type_vector, local) { try_types(VECTOR, 0, 0, 45); }

CASE(type_hvector, local) { try_types(HVECTOR, 0, 0, 45); }

CASE(type_indexed, local) { try_types(INDEXED, 0, 0, 45); }

CASE(type_hindexed, local) { try_types(HINDEXED, 0, 0, 45); }

CASE(type_indexed_block, local) { try_types(INDEXED_BLOCK, 0, 0, 45); }

CASE(type_hindexed_block, local) { try_types(HINDEXED_BLOCK, 0, 0, 45); }

CASE(type_struct, local) { try_types(STRUCT, 0, 0, 45); }

CASE(type_subarray, local) { try_types(SUBARRAY, 0, 0, 45); }

CASE(type_darray, local) { try_types(DARRAY, 0, 0, 45); }

CASE(type_resized, local) { try_types(RESIZED, 0, 0, 45); }

CASE(type_dup, local) { try_types(DUP, 0, 0, 45); }

CASE(types_nested, pair) { try_types(NO_ARRAYS, 0, 0, 90); }

CASE(types_nested_arrays, local) { try_types(ANY_KIND, 0, 0, 45); }

CASE(types_large_count, local) { (void) construct_large, try_types(NO_ARRAYS, 1, 0, 60), try_types(SUBARRAY, 1, 0, 6), try_types(DARRAY, 1, 0, 6); }

CASE(types_external32, local) { try_types(NO_ARRAYS, 0, 1, 60); }
