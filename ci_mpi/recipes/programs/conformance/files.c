/* Parallel I/O. What MPI wrote is read with POSIX calls, so that two faults can't cancel. */

static MPI_File file;
static MPI_Info file_hints; /* for the next file to be opened */
static int has_hints;
static char file_name[4200];

static void open_file(int mode)
{
    int code;
    patience = 120; /* disks stall */
    snprintf(file_name, sizeof file_name, "%s.data", program);
    meet();
    if (!rank && mode & MPI_MODE_CREATE)
        unlink(file_name);
    meet();
    call = "MPI_File_open", code = MPI_File_open(comm, file_name, mode, has_hints ? file_hints : MPI_INFO_NULL, &file);
    has_hints = 0;
    if (sum_of(code && is_unsupported(code)))
        skip("it was built without I/O");
    returned(code);
}

static void close_file(void)
{
    OK(MPI_File_close(&file));
    TRUE(file == MPI_FILE_NULL);
    meet();
}

static int *file_contents(int count)
{
    int *data = ints(count), descriptor = open(file_name, O_RDONLY);
    equal("the size of the file", lseek(descriptor, 0, SEEK_END), count * sizeof(int));
    if (pread(descriptor, data, count * sizeof(int), 0) < 0)
        wrong("the file can't be read");
    close(descriptor);
    return data;
}

static void check_moved(MPI_Status *status, int count)
{
    int moved = UNSET;
    returned(MPI_Get_count(status, MPI_INT, &moved));
    EQ(moved, count);
}

/* After five ints of heading, each rank sees blocks of the file in turn, or with no `block` one whole stretch. */
static void set_view(int block, int count)
{
    MPI_Datatype own, tile;
    if (!block)
        return (void) OK(MPI_File_set_view(file, (5 + rank * count) * sizeof(int), MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_Type_create_indexed_block(2, block, INTS(rank * block, (size + rank) * block), MPI_INT, &own));
    OK(MPI_Type_create_resized(own, 0, 2 * size * block * sizeof(int), &tile));
    OK(MPI_File_set_view(file, 5 * sizeof(int), MPI_INT, committed(&tile), "native", MPI_INFO_NULL));
    OK(MPI_Type_free(&own)), OK(MPI_Type_free(&tile));
}

/* Each rank moves its data in two pieces. The calls use `at`, `data`, `count`, `status` and `request`. */
#define FILE_TRIALS(has_pointer, writing, reading) \
    EACH(number, 4) { \
        int block = INTS(0, 3, 1, 500)[number], all = INTS(3000, 18, 10, 6000)[number], *data, *expected; \
        MPI_Offset at, position; \
        MPI_Request request; \
        MPI_Status status; \
        trial(0, MOVING, 0); \
        expected = memset(ints(5 + all * size), 0, 5 * sizeof(int)); \
        WITH("%d ints as %s and %s, in blocks of %d", all, sent->name, received->name, block); \
        open_file(MPI_MODE_CREATE | MPI_MODE_RDWR); \
        EACH(is_reading, 2) { \
            set_view(block, all); \
            EACH(piece, 2) { \
                int count = piece ? all - 4 : 4, *mine = values(rank, all) + (at = 4 * piece); \
                data = is_reading ? room(received, count) : laid_out(sent, mine, count); \
                if (is_reading) { reading; } else { writing; } \
                check_moved(&status, count); \
                if (is_reading) \
                    SAME(data, laid_out(received, mine, count), span(received, count)); \
                GIVES(position, has_pointer ? at + count : 0, MPI_File_get_position(file, &position)); \
            } \
            close_file(); \
            if (!is_reading) \
                open_file(MPI_MODE_RDONLY); \
        } \
        EACH(r, size) \
            EACH(i, all) \
                expected[5 + (block ? (i / block * size + r) * block + i % block : r * all + i)] = value(r, i); \
        same_ints("the file after its heading", file_contents(5 + all * size) + 5, expected + 5, all * size); \
    }

#define WRITTEN data, SENT(count)

#define READ data, RECEIVED(count)

#define WAITED returned(MPI_Wait(&request, blank(&status)))

CASE(file_write_read_at, local) { FILE_TRIALS(0, OK(MPI_File_write_at(file, at, WRITTEN, blank(&status))), OK(MPI_File_read_at(file, at, READ, blank(&status)))) }

CASE(file_iwrite_iread_at, local) { FILE_TRIALS(0, OK(MPI_File_iwrite_at(file, at, WRITTEN, &request)); WAITED, OK(MPI_File_iread_at(file, at, READ, &request)); WAITED) }

CASE(file_write_read_at_all, many) { FILE_TRIALS(0, OK(MPI_File_write_at_all(file, at, WRITTEN, blank(&status))), OK(MPI_File_read_at_all(file, at, READ, blank(&status)))) }

CASE(file_iwrite_iread_at_all, local) { FILE_TRIALS(0, OK(MPI_File_iwrite_at_all(file, at, WRITTEN, &request)); WAITED, OK(MPI_File_iread_at_all(file, at, READ, &request)); WAITED) }

CASE(file_split_collective_at, local)
{
    FILE_TRIALS(0, OK(MPI_File_write_at_all_begin(file, at, WRITTEN)); OK(MPI_File_write_at_all_end(file, data, blank(&status))),
                OK(MPI_File_read_at_all_begin(file, at, READ)); OK(MPI_File_read_at_all_end(file, data, blank(&status))))
}

CASE(file_write_read, local) { FILE_TRIALS(1, OK(MPI_File_write(file, WRITTEN, blank(&status))), OK(MPI_File_read(file, READ, blank(&status)))) }

CASE(file_iwrite_iread, local) { FILE_TRIALS(1, OK(MPI_File_iwrite(file, WRITTEN, &request)); WAITED, OK(MPI_File_iread(file, READ, &request)); WAITED) }

CASE(file_write_read_all, local) { FILE_TRIALS(1, OK(MPI_File_write_all(file, WRITTEN, blank(&status))), OK(MPI_File_read_all(file, READ, blank(&status)))) }

CASE(file_iwrite_iread_all, local) { FILE_TRIALS(1, OK(MPI_File_iwrite_all(file, WRITTEN, &request)); WAITED, OK(MPI_File_iread_all(file, READ, &request)); WAITED) }

CASE(file_split_collective, local)
{
    FILE_TRIALS(1, OK(MPI_File_write_all_begin(file, WRITTEN)); OK(MPI_File_write_all_end(file, data, blank(&status))),
                OK(MPI_File_read_all_begin(file, READ)); OK(MPI_File_read_all_end(file, data, blank(&status))))
}

CASE(file_large_count, local) { FILE_TRIALS(0, OK(MPI_File_write_at_c(file, at, WRITTEN, &status)), OK(MPI_File_read_at_all_c(file, at, READ, &status))) }

static void check_shared_position(int expected)
{
    MPI_Offset position;
    meet();
    GIVES(position, expected, MPI_File_get_position_shared(file, &position));
    meet();
}

CASE(file_ordered, many)
{
    int mine = rank + 1, all = size * (size + 1) / 2, *expected = ints(2 * all), *in, *end = expected;
    MPI_Status status;
    open_file(MPI_MODE_CREATE | MPI_MODE_RDWR);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_write_ordered(file, values(rank, mine), mine, MPI_INT, blank(&status))), check_moved(&status, mine);
    check_shared_position(all);
    OK(MPI_File_write_ordered_begin(file, in = values(size + rank, mine), mine, MPI_INT));
    OK(MPI_File_write_ordered_end(file, in, blank(&status))), check_moved(&status, mine);
    OK(MPI_File_sync(file)), meet(), OK(MPI_File_sync(file));
    OK(MPI_File_seek_shared(file, -all, MPI_SEEK_CUR));
    check_shared_position(all);
    OK(MPI_File_read_ordered(file, in = ints(mine), mine, MPI_INT, blank(&status))), check_moved(&status, mine);
    SAME(in, values(size + rank, mine), mine);
    OK(MPI_File_seek_shared(file, -2 * all, MPI_SEEK_END));
    OK(MPI_File_read_ordered_begin(file, in = ints(mine), mine, MPI_INT));
    OK(MPI_File_read_ordered_end(file, in, blank(&status))), check_moved(&status, mine);
    SAME(in, values(rank, mine), mine);
    close_file();
    EACH(r, 2 * size)
        EACH(i, r % size + 1)
            *end++ = value(r, i);
    SAME(file_contents(2 * all), expected, 2 * all);
}

CASE(file_shared_pointer, local)
{
    MPI_Request request;
    MPI_Status status;
    open_file(MPI_MODE_CREATE | MPI_MODE_RDWR);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    EACH(turn, 2 * size) {
        if (turn % size == rank && turn < size)
            OK(MPI_File_write_shared(file, values(turn, 3), 3, MPI_INT, blank(&status))), check_moved(&status, 3);
        else if (turn % size == rank)
            OK(MPI_File_iwrite_shared(file, values(turn, 3), 3, MPI_INT, &request)), finish(&request);
        check_shared_position(3 * turn + 3);
    }
    close_file();
    EACH(turn, 2 * size)
        SAME(file_contents(6 * size) + 3 * turn, values(turn, 3), 3);
    open_file(MPI_MODE_RDONLY);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_seek_shared(file, 3, MPI_SEEK_SET));
    EACH(turn, 2 * size - 1) {
        int *in = ints(3);
        if (turn % size == rank && turn < size)
            OK(MPI_File_read_shared(file, in, 3, MPI_INT, blank(&status))), check_moved(&status, 3);
        else if (turn % size == rank)
            OK(MPI_File_iread_shared(file, in, 3, MPI_INT, &request)), finish(&request);
        if (turn % size == rank)
            SAME(in, values(turn + 1, 3), 3);
        check_shared_position(3 * turn + 6);
    }
    close_file();
}

CASE(file_views_and_seeks, local)
{
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_Datatype element, tile;
    MPI_Offset offset;
    MPI_Status status;
    MPI_Aint extent;
    int *in = ints(9), found;
    open_file(MPI_MODE_CREATE | MPI_MODE_RDWR);
    if (!rank)
        OK(MPI_File_write(file, values(0, 5 + 12 * size), 5 + 12 * size, MPI_INT, &status));
    OK(MPI_File_sync(file)), meet(), OK(MPI_File_sync(file));
    set_view(3, 0);
    GIVES(offset, 5 * sizeof(int), MPI_File_get_view(file, &offset, &element, &tile, representation));
    TEXT(representation, "native"), TRUE(element == MPI_INT);
    GIVES(found, 6 * sizeof(int), MPI_Type_size(tile, &found)), OK(MPI_Type_free(&tile));
    GIVES(extent, sizeof(double), MPI_File_get_type_extent(file, MPI_DOUBLE, &extent));
    EACH(i, 12)
        GIVES(offset, (5 + (i / 3 * size + rank) * 3 + i % 3) * sizeof(int), MPI_File_get_byte_offset(file, i, &offset));
    EACH(i, 3) {
        int expected = INTS(7, 4, 9)[i];
        OK(MPI_File_seek(file, INTS(7, -4, 4)[i], i ? MPI_SEEK_CUR : MPI_SEEK_SET));
        GIVES(offset, expected, MPI_File_get_position(file, &offset));
        GIVES(found, value(0, 5 + (expected / 3 * size + rank) * 3 + expected % 3), MPI_File_read(file, &found, 1, MPI_INT, &status));
    }
    OK(MPI_File_set_view(file, sizeof(int), MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_seek(file, -2, MPI_SEEK_END));
    GIVES(offset, 2 + 12 * size, MPI_File_get_position(file, &offset));
    OK(MPI_File_read(file, in, 9, MPI_INT, &status)), check_moved(&status, 2); /* the file ends */
    ARE(in, value(0, 3 + 12 * size), value(0, 4 + 12 * size));
    close_file();
}

CASE(file_properties, local)
{
    MPI_Info info = info_of("cb_buffer_size", "65536");
    MPI_Group group;
    MPI_Offset length;
    int found;
    open_file(MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR);
    GIVES(found, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, MPI_File_get_amode(file, &found));
    OK(MPI_File_get_group(file, &group)), check_group(group, size, everyone);
    FLAG(found, 0, MPI_File_get_atomicity(file, &found));
    OK(MPI_File_set_atomicity(file, 1));
    FLAG(found, 1, MPI_File_get_atomicity(file, &found));
    OK(MPI_File_set_info(file, info)), OK(MPI_Info_free(&info));
    OK(MPI_File_get_info(file, &info)), OK(MPI_Info_free(&info));
    TRUE(MPI_File_f2c(MPI_File_c2f(file)) == file);
    OK(MPI_File_write_at(file, rank * sizeof(int), &next, 1, MPI_INT, MPI_STATUS_IGNORE));
    meet();
    GIVES(found, rank, MPI_File_read_at(file, previous * sizeof(int), &found, 1, MPI_INT, MPI_STATUS_IGNORE));
    EACH(i, 4) {
        meet();
        if (i < 2) OK(MPI_File_set_size(file, i ? 40 : 1000)); else OK(MPI_File_preallocate(file, i == 2 ? 400 : 80));
        meet();
        GIVES(length, INTS(1000, 40, 400, 400)[i], MPI_File_get_size(file, &length));
    }
    close_file();
    EQ(file_contents(100)[0], 1);
    open_file(MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE);
    GIVES(length, 400, MPI_File_get_position(file, &length));
    close_file();
    TRUE(access(file_name, F_OK));
}

CASE(file_errors, local)
{
    int data = 0;
    open_file(MPI_MODE_CREATE | MPI_MODE_WRONLY);
    TRUE(MPI_File_read_at(file, 0, &data, 1, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    close_file();
    TRUE(MPI_File_open(comm, file_name, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, MPI_INFO_NULL, &file) != MPI_SUCCESS);
    FAILS(MPI_ERR_AMODE, MPI_File_open(comm, file_name, MPI_MODE_CREATE | MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    open_file(MPI_MODE_RDONLY);
    TRUE(MPI_File_write_at(file, 0, &data, 1, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    close_file();
    if (!rank)
        OK(MPI_File_delete(file_name, MPI_INFO_NULL));
    meet();
    FAILS(MPI_ERR_NO_SUCH_FILE, MPI_File_open(comm, file_name, MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    TRUE(MPI_File_delete(file_name, MPI_INFO_NULL) != MPI_SUCCESS);
}

/* A block-cyclic matrix and a strip of one, with a collective buffer so small that a write takes several rounds. */
CASE(file_distributed_arrays, many)
{
    enum { ROWS = 23, COLUMNS = 40 };
    EACH(is_cyclic, 2) {
        MPI_Info info = info_of("cb_buffer_size", "1024");
        MPI_Datatype tile;
        int *mine = ints(ROWS * COLUMNS), *in = ints(ROWS * COLUMNS), count = 0, width = COLUMNS / size;
        EACH(i, ROWS * COLUMNS)
            if (is_cyclic ? i % COLUMNS / 3 % size == rank : i % COLUMNS / width == rank)
                mine[count++] = value(0, i);
        if (is_cyclic)
            OK(MPI_Type_create_darray(size, rank, 2, INTS(ROWS, COLUMNS), INTS(MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC),
                                      INTS(MPI_DISTRIBUTE_DFLT_DARG, 3), INTS(1, size), MPI_ORDER_C, MPI_INT, &tile));
        else
            OK(MPI_Type_create_subarray(2, INTS(ROWS, COLUMNS), INTS(ROWS, width), INTS(0, rank * width), MPI_ORDER_C, MPI_INT, &tile));
        open_file(MPI_MODE_CREATE | MPI_MODE_RDWR);
        OK(MPI_File_set_view(file, 0, MPI_INT, committed(&tile), "native", info));
        OK(MPI_File_write_all(file, mine, count, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_sync(file)), meet(), OK(MPI_File_sync(file));
        OK(MPI_File_read_at_all(file, 0, in, count, MPI_INT, MPI_STATUS_IGNORE));
        SAME(in, mine, ROWS * COLUMNS);
        close_file();
        if (COLUMNS % size == 0)
            SAME(file_contents(ROWS * COLUMNS), values(0, ROWS * COLUMNS), ROWS * COLUMNS);
        OK(MPI_Type_free(&tile)), OK(MPI_Info_free(&info));
    }
}

/* Writes leave what lies between their pieces alone. Small buffers make an MPI that sieves data take many rounds. */
static void try_holes(void (*move)(int is_reading, int *data, int count))
{
    enum { TILES = 60 };
    EACH(number, 3) {
        MPI_Info info = info_of("cb_buffer_size", "512");
        MPI_Datatype tile, wide;
        int block = 2 + 2 * number, step = size * block + 3, all = TILES * step, first = 1 + 2 * number, count = TILES * block - first - 3;
        int *expected, *mine, *in;
        trial(0, MOVING, 0);
        expected = values(MOST, all), mine = values(rank, count), in = room(received, count);
        WITH("%d ints as %s and %s, in blocks of %d", count, sent->name, received->name, block);
        OK(MPI_Info_set(info, "ind_wr_buffer_size", "300")), OK(MPI_Info_set(info, "ind_rd_buffer_size", "300"));
        OK(MPI_Info_set(info, "cb_config_list", "*:*")), OK(MPI_Info_set(info, "cb_nodes", number ? "2" : "1"));
        if (!rank) {
            FILE *plain = fopen((snprintf(file_name, sizeof file_name, "%s.data", program), file_name), "w");
            fwrite(expected, sizeof(int), all, plain), fclose(plain);
        }
        file_hints = info, has_hints = 1, open_file(MPI_MODE_RDWR);
        OK(MPI_Type_create_hvector(3, block, step * sizeof(int), MPI_INT, &tile));
        OK(MPI_Type_create_resized(tile, 0, 3 * step * sizeof(int), &wide));
        OK(MPI_File_set_view(file, rank * block * sizeof(int), MPI_INT, committed(&wide), "native", MPI_INFO_NULL));
        EACH(is_reading, 2) {
            OK(MPI_File_seek(file, first, MPI_SEEK_SET));
            move(is_reading, is_reading ? in : laid_out(sent, mine, count), count);
            OK(MPI_File_sync(file)), meet(), OK(MPI_File_sync(file));
        }
        SAME(in, laid_out(received, mine, count), span(received, count));
        close_file();
        EACH(r, size)
            EACH(i, count)
                expected[(first + i) / block * step + r * block + (first + i) % block] = value(r, i);
        SAME(file_contents(all), expected, all);
        meet();
        OK(MPI_Type_free(&tile)), OK(MPI_Type_free(&wide)), OK(MPI_Info_free(&info));
    }
}

static void move_independently(int is_reading, int *data, int count)
{
    if (is_reading) OK(MPI_File_read(file, READ, MPI_STATUS_IGNORE)); else OK(MPI_File_write(file, WRITTEN, MPI_STATUS_IGNORE));
}

static void move_together(int is_reading, int *data, int count)
{
    if (is_reading) OK(MPI_File_read_all(file, READ, MPI_STATUS_IGNORE)); else OK(MPI_File_write_all(file, WRITTEN, MPI_STATUS_IGNORE));
}

static void move_together_later(int is_reading, int *data, int count)
{
    MPI_Request request;
    if (is_reading) OK(MPI_File_iread_all(file, READ, &request)); else OK(MPI_File_iwrite_all(file, WRITTEN, &request));
    finish(&request);
}

CASE(file_holes, local) { try_holes(move_independently); }

CASE(file_holes_all, many) { try_holes(move_together); }

CASE(file_holes_iall, many) { try_holes(move_together_later); }

/* Seeded datatypes in memory. */
CASE(file_of_derived_types, local)
{
    open_file(MPI_MODE_CREATE | MPI_MODE_RDWR);
    is_large = 0;
    EACH(number, 2 * CONSTRUCTORS) {
        struct model leaf = some_leaf(), model = some_type(number / 2, number % 2, &leaf);
        int length = 2 * model.size;
        char *stream = stream_of(rank, length), *full = scattered(&model, 2, stream, length), *flat = bytes(length), *copy = scattered(&model, 2, stream, 0);
        OK(MPI_File_write_at(file, rank << 16, full - model.true_lb, 2, committed(&model.type), MPI_STATUS_IGNORE));
        OK(MPI_File_read_at(file, rank << 16, flat, length, MPI_BYTE, MPI_STATUS_IGNORE));
        BYTES(flat, stream, length);
        OK(MPI_File_read_at(file, rank << 16, copy - model.true_lb, 2, model.type, MPI_STATUS_IGNORE));
        BYTES(copy, full, reach(&model, 2));
        OK(MPI_Type_free(&model.type));
    }
    close_file();
}
