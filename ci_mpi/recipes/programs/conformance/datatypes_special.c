/* Datatypes that the seeded ones don't reach: mixed, empty, predefined and absolute. */

struct record { char letter; double numbers[2]; short small; int last; };

static MPI_Datatype record_type(void)
{
    MPI_Aint at[] = {offsetof(struct record, letter), offsetof(struct record, numbers), offsetof(struct record, small), offsetof(struct record, last)};
    MPI_Datatype type;
    OK(MPI_Type_create_struct(4, INTS(1, 2, 1, 1), at, (MPI_Datatype[]) {MPI_CHAR, MPI_DOUBLE, MPI_SHORT, MPI_INT}, &type));
    return committed(&type);
}

static struct record *records(int source, int count)
{
    struct record *all = bytes(count * sizeof *all);
    EACH(i, count)
        all[i].letter = 'a' + i % 26, all[i].numbers[0] = i / 4.0, all[i].numbers[1] = source, all[i].small = -i, all[i].last = value(source, i);
    return all;
}

CASE(struct_of_mixed_types, pair)
{
    MPI_Datatype type = record_type(), every_other;
    MPI_Status status;
    MPI_Aint lb, extent;
    int found;
    GIVES(extent, sizeof(struct record), MPI_Type_get_extent(type, &lb, &extent));
    GIVES(found, 17 + sizeof(short) + sizeof(int), MPI_Type_size(type, &found));
    OK(MPI_Type_vector(2, 1, 2, type, &every_other));
    committed(&every_other);
    EACH(i, 3) {
        int count = INTS(1, 7, 5000)[i];
        struct record *in = bytes(count * sizeof *in);
        OK(MPI_Sendrecv(records(rank, count), count, type, next, 0, in, count, type, previous, 0, comm, &status));
        BYTES(in, records(previous, count), count * sizeof *in);
        GIVES(found, 5 * count, MPI_Get_elements(&status, type, &found));
    }
    /* A message that ends within a record. */
    EACH(fields, 4) {
        MPI_Datatype start;
        OK(MPI_Type_create_struct(4, INTS(3, 1, fields < 2 ? fields : 2, fields == 3),
            (MPI_Aint[]) {0, 3 * extent, 3 * extent + offsetof(struct record, numbers), 3 * extent + offsetof(struct record, small)},
            (MPI_Datatype[]) {type, MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &start));
        OK(MPI_Sendrecv(records(rank, 4), 1, committed(&start), next, 0, records(0, 6), 2, every_other, previous, 0, comm, &status));
        GIVES(found, 16 + fields, MPI_Get_elements(&status, every_other, &found));
        GIVES(found, MPI_UNDEFINED, MPI_Get_count(&status, every_other, &found));
        OK(MPI_Type_free(&start));
    }
    OK(MPI_Type_free(&every_other));
    OK(MPI_Type_free(&type));
}

CASE(struct_is_padded, local)
{
    struct padded { double first; char second; };
    MPI_Datatype type;
    MPI_Aint lb, extent;
    OK(MPI_Type_create_struct(2, INTS(1, 1), (MPI_Aint[]) {0, 8}, (MPI_Datatype[]) {MPI_DOUBLE, MPI_CHAR}, &type));
    GIVES(extent, sizeof(struct padded), MPI_Type_get_extent(type, &lb, &extent));
    GIVES(extent, 9, MPI_Type_get_true_extent(type, &lb, &extent));
    OK(MPI_Type_free(&type));
}

CASE(absolute_addresses, pair)
{
    int *near = values(rank, 2);
    double far = rank;
    MPI_Aint at[2], second;
    MPI_Datatype type;
    OK(MPI_Get_address(near, &at[0]));
    OK(MPI_Get_address(&far, &at[1]));
    OK(MPI_Get_address(near + 1, &second));
    EQ(second - at[0], sizeof(int));
    IF_PROVIDED(EQ(MPI_Aint_add(at[0], sizeof(int)), second), EQ(MPI_Aint_diff(second, at[0]), sizeof(int));)
    OK(MPI_Type_create_struct(2, INTS(2, 1), at, (MPI_Datatype[]) {MPI_INT, MPI_DOUBLE}, &type));
    OK(MPI_Sendrecv_replace(MPI_BOTTOM, 1, committed(&type), next, 0, previous, 0, comm, MPI_STATUS_IGNORE));
    SAME(near, values(previous, 2), 2), EQ(far, previous);
    OK(MPI_Bcast(MPI_BOTTOM, 1, type, 1, comm));
    SAME(near, values(0, 2), 2), EQ(far, 0);
    OK(MPI_Type_free(&type));
}

static void try_empty_types(int first, int last)
{
    MPI_Datatype types[10], outer;
    MPI_Status status;
    MPI_Aint lb, extent, none[] = {0, 8};
    int found, *in = ints(4);
    OK(MPI_Type_contiguous(0, MPI_INT, &types[0]));
    OK(MPI_Type_vector(0, 2, 3, MPI_INT, &types[1]));
    OK(MPI_Type_create_hvector(0, 2, 12, MPI_INT, &types[2]));
    OK(MPI_Type_indexed(0, INTS(1), INTS(1), MPI_INT, &types[3]));
    OK(MPI_Type_create_indexed_block(0, 1, INTS(1), MPI_INT, &types[4]));
    OK(MPI_Type_create_struct(0, INTS(1), none, types, &types[5]));
    OK(MPI_Type_create_hindexed(0, INTS(1), none, MPI_INT, &types[6]));
    OK(MPI_Type_indexed(2, INTS(0, 0), INTS(0, 2), MPI_INT, &types[7]));
    OK(MPI_Type_create_struct(2, INTS(0, 0), none, (MPI_Datatype[]) {MPI_INT, MPI_DOUBLE}, &types[8]));
    OK(MPI_Type_vector(2, 0, 3, MPI_INT, &types[9]));
    EACH(i, LENGTH(types)) {
        WITH("empty type %d", i);
        if (i < first || i > last) {
            OK(MPI_Type_free(&types[i]));
            continue;
        }
        GIVES(found, 0, MPI_Type_size(committed(&types[i]), &found));
        if (i < 7)
            GIVES(extent, 0, MPI_Type_get_extent(types[i], &lb, &extent)), EQ(lb, 0);
        OK(MPI_Sendrecv(&rank, 3, types[i], next, 0, in, 3, types[i], previous, 0, comm, &status));
        GIVES(found, 0, MPI_Get_count(&status, types[i], &found));
        OK(MPI_Bcast(in, 2, types[i], 0, comm));
        SAME(in, ints(4), 4);
        OK(MPI_Type_create_struct(3, INTS(1, 1, 1), (MPI_Aint[]) {0, 4, 8}, (MPI_Datatype[]) {MPI_INT, types[i], MPI_INT}, &outer));
        OK(MPI_Sendrecv(INTS(1, 2, 3), 1, committed(&outer), next, 0, in, 2, MPI_INT, previous, 0, comm, &status));
        ARE(in, 1, 3), in = ints(4);
        OK(MPI_Type_free(&outer));
        OK(MPI_Type_free(&types[i]));
    }
}

CASE(empty_types, local) { try_empty_types(0, 8); }

CASE(vector_of_empty_blocks, local) { try_empty_types(9, 9); }

CASE(interleaved_types, pair)
{
    enum { ROWS = 90, COLUMNS = 70 };
    MPI_Datatype column, narrow;
    MPI_Request request;
    int *in = ints(ROWS * COLUMNS), *expected = ints(ROWS * COLUMNS);
    OK(MPI_Type_vector(ROWS, 1, COLUMNS, MPI_INT, &column));
    OK(MPI_Type_create_resized(column, 0, sizeof(int), &narrow));
    OK(MPI_Irecv(in, COLUMNS, committed(&narrow), previous, 0, comm, &request));
    OK(MPI_Type_free(&narrow)); /* the receive keeps it alive */
    OK(MPI_Type_free(&column));
    OK(MPI_Type_contiguous(5, MPI_CHAR, &column));
    meet();
    OK(MPI_Send(values(rank, ROWS * COLUMNS), ROWS * COLUMNS, MPI_INT, next, 0, comm));
    finish(&request);
    EACH(i, ROWS * COLUMNS)
        expected[i % ROWS * COLUMNS + i / ROWS] = value(previous, i);
    SAME(in, expected, ROWS * COLUMNS);
    OK(MPI_Type_free(&column));
}

CASE(pack_in_pieces, pair)
{
    MPI_Datatype type = record_type();
    MPI_Status status;
    char *out = bytes(1000), *in = bytes(1000);
    struct record *unpacked = bytes(3 * sizeof *unpacked);
    int position = 0, length, *numbers = ints(5);
    OK(MPI_Pack(values(rank, 5), 5, MPI_INT, out, 1000, &position, comm));
    OK(MPI_Pack(&rank, 0, MPI_INT, out, 1000, &position, comm));
    OK(MPI_Pack(records(rank, 3), 3, type, out, 1000, &position, comm));
    OK(MPI_Sendrecv(out, position, MPI_PACKED, next, 0, in, 1000, MPI_PACKED, previous, 0, comm, &status));
    GIVES(length, position, MPI_Get_count(&status, MPI_PACKED, &length));
    position = 0;
    OK(MPI_Unpack(in, length, &position, numbers, 2, MPI_INT, comm));
    OK(MPI_Unpack(in, length, &position, numbers + 2, 3, MPI_INT, comm));
    OK(MPI_Unpack(in, length, &position, unpacked, 3, type, comm));
    SAME(numbers, values(previous, 5), 5), BYTES(unpacked, records(previous, 3), 3 * sizeof *unpacked), EQ(position, length);
    OK(MPI_Type_free(&type));
}

CASE(pack_large_count, local)
{
    MPI_Count position = 0, back = 0, bound;
    char *packed = bytes(100);
    int *in = ints(6);
    OK(MPI_Pack_size_c(3, MPI_INT, comm, &bound));
    OK(MPI_Pack_c(INTS(1, 2, 3), 3, MPI_INT, packed, 100, &position, comm));
    TRUE(position > 0 && position <= bound);
    GIVES(bound, 12, MPI_Pack_external_size_c("external32", 3, MPI_INT, &bound));
    OK(MPI_Pack_external_c("external32", INTS(4, 5, 6), 3, MPI_INT, packed, 100, &position));
    OK(MPI_Unpack_c(packed, position, &back, in, 3, MPI_INT, comm));
    OK(MPI_Unpack_external_c("external32", packed, position, &back, in + 3, 3, MPI_INT));
    ARE(in, 1, 2, 3, 4, 5, 6), EQ(back, position);
}

CASE(types_beyond_an_int, local)
{
    MPI_Datatype block, huge;
    MPI_Count found, lb;
    int small;
    if (sizeof(void *) < 8)
        skip("addresses have 32 bits");
    OK(MPI_Type_contiguous(1 << 20, MPI_DOUBLE, &block));
    OK(MPI_Type_vector(1000, 2, 3, block, &huge));
    GIVES(small, MPI_UNDEFINED, MPI_Type_size(committed(&huge), &small));
    GIVES(found, 2000LL << 23, MPI_Type_size_x(huge, &found));
    GIVES(found, 2999LL << 23, MPI_Type_get_extent_x(huge, &lb, &found));
    GIVES(found, 2999LL << 23, MPI_Type_get_true_extent_x(huge, &lb, &found));
    OK(MPI_Type_free(&huge));
    OK(MPI_Type_free(&block));
}

CASE(type_names, local)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Datatype type;
    int length;
    OK(MPI_Type_contiguous(2, MPI_INT, &type));
    GIVES(length, 0, MPI_Type_get_name(type, name, &length));
    OK(MPI_Type_set_name(type, "a long first name"));
    OK(MPI_Type_set_name(type, "two ints"));
    GIVES(length, 8, MPI_Type_get_name(type, name, &length));
    TEXT(name, "two ints");
    OK(MPI_Type_free(&type));
}

CASE(type_match_size, local)
{
    EACH(i, 5) {
        MPI_Datatype type;
        int width = INTS(4, 8, 4, 8, 16)[i], found;
        if (MPI_INTEGER == MPI_DATATYPE_NULL || MPI_Type_size(MPI_INTEGER, &found) || !found)
            skip("it has no Fortran types");
        OK(MPI_Type_match_size(i < 2 ? MPI_TYPECLASS_INTEGER : i < 4 ? MPI_TYPECLASS_REAL : MPI_TYPECLASS_COMPLEX, width, &type));
        GIVES(found, width, MPI_Type_size(type, &found));
    }
}

#define PAIRS(type, c_type) \
    { \
        struct { c_type number; int index; } out[3] = {{1, 2}, {3, 4}, {5, 6}}, in[4] = {{0}}; \
        WITH("3 of %s", #type); \
        GIVES(extent, sizeof *out, MPI_Type_get_extent(type, &lb, &extent)); \
        GIVES(extent, (char *) (&out->index + 1) - (char *) out, MPI_Type_get_true_extent(type, &lb, &extent)), EQ(lb, 0); \
        OK(MPI_Sendrecv(out, 3, type, next, 0, in, 4, type, previous, 0, comm, &status)); \
        GIVES(count, 3, MPI_Get_count(&status, type, &count)); \
        ARE(INTS(in[0].number, in[1].index, in[2].number, in[2].index, in[3].index), 1, 4, 5, 6, 0); \
    }

CASE(pair_types, local)
{
    MPI_Status status;
    MPI_Aint lb, extent;
    int count;
    PAIRS(MPI_2INT, int)
    PAIRS(MPI_SHORT_INT, short)
    PAIRS(MPI_LONG_INT, long)
    PAIRS(MPI_FLOAT_INT, float)
    PAIRS(MPI_DOUBLE_INT, double)
}
