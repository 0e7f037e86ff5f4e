/* Seeded arguments for one call: its communicator, size, root, datatypes and operation. */

/* A datatype that holds ints, and where it puts them. */
struct layout {
    const char *name;
    int ints, extent, offset[2];
    DATATYPE type;
};

static struct layout layouts[] = {
    {"MPI_INT", 1, 1, {0}}, {"contiguous", 2, 2, {0, 1}}, {"vector", 2, 3, {0, 2}}, {"resized indexed", 2, 4, {3, 1}},
};
static int layout_count;

static void derive_layouts(void)
{
    MPI_Datatype backwards;
    OK(MPI_Type_contiguous(2, MPI_INT, &layouts[1].type));
    OK(MPI_Type_vector(2, 1, 2, MPI_INT, &layouts[2].type));
    OK(MPI_Type_indexed(2, INTS(1, 1), INTS(3, 1), MPI_INT, &backwards));
    OK(MPI_Type_create_resized(backwards, 0, 4 * sizeof(int), &layouts[3].type));
    OK(MPI_Type_free(&backwards));
    for (; layout_count < LENGTH(layouts); layout_count++)
        committed(&layouts[layout_count].type);
}

static int span(const struct layout *layout, int count) { return count / layout->ints * layout->extent; }

static int *room(const struct layout *layout, int count) { return ints(span(layout, count)); }

/* Puts `count` ints into a buffer, the first as its int number `first`. */
static int *place(const struct layout *layout, int *buffer, int first, const int *data, int count)
{
    register int *at = buffer + span(layout, first), a = layout->offset[0], b = layout->offset[1], step = layout->extent;
    if (layout->ints == layout->extent)
        memcpy(at, data, count * sizeof(int));
    else
        for (register const int *from = data, *end = data + count; from < end; from += 2, at += step)
            at[a] = from[0], at[b] = from[1];
    return buffer;
}

static int *laid_out(const struct layout *layout, const int *data, int count)
{
    return place(layout, room(layout, count), 0, data, count);
}

/* The last two are the user's, on pairs of ints. AFFINE composes x -> ax + b, so it doesn't commute. */
enum { ADD, LARGEST, XOR, PAIR_ADD, AFFINE };
static struct { const char *name; int is_provided; OPERATION op; } operations[] = {
    {"MPI_SUM"}, {"MPI_MAX"}, {"MPI_BXOR"}, {"a user's sum"}, {"an operation that doesn't commute"},
};

static void apply(int operation, const struct layout *layout, const int *left, int *right, int elements)
{
    int a = layout->offset[0], b = layout->offset[1];
    for (; elements--; left += layout->extent, right += layout->extent)
        switch (operation) {
        case ADD: *right += *left; break;
        case LARGEST: *right = *left > *right ? *left : *right; break;
        case XOR: *right ^= *left; break;
        case PAIR_ADD: right[a] += left[a], right[b] += left[b]; break;
        default:
            right[b] = (int) ((unsigned) left[a] * right[b] + left[b]);
            right[a] = (int) ((unsigned) left[a] * right[a]);
        }
}

static void apply_to_type(int operation, void *left, void *right, int count, MPI_Datatype type)
{
    EACH(i, layout_count)
        if (layouts[i].type == type)
            return apply(operation, &layouts[i], left, right, count);
    wrong("the user's operation got another datatype than the call did");
}

static void pair_add(void *a, void *b, int *n, MPI_Datatype *type) { apply_to_type(PAIR_ADD, a, b, *n, *type); }

static void affine(void *a, void *b, int *n, MPI_Datatype *type) { apply_to_type(AFFINE, a, b, *n, *type); }

static struct { const char *name; COMMUNICATOR comm; } communicators[4] = {{"MPI_COMM_WORLD"}};
static int communicator_count = 1;

static void add_split(const char *name, int colour, int key)
{
    OK(MPI_Comm_split(MPI_COMM_WORLD, colour, key, &communicators[communicator_count].comm));
    communicators[communicator_count++].name = name;
}

static void prepare_trials(void)
{
    layouts[layout_count++].type = MPI_INT;
    IF_PROVIDED(derive_layouts();)
    communicators[0].comm = MPI_COMM_WORLD;
    IF_PROVIDED(add_split("the world reversed", 0, -world_rank);)
    IF_PROVIDED(if (world_size > 3) add_split("the world split after rank 1", world_rank > 1, 0);)
    operations[ADD].op = MPI_SUM, operations[ADD].is_provided = 1;
    IF_PROVIDED(operations[LARGEST].op = MPI_MAX, operations[LARGEST].is_provided = 1;)
    IF_PROVIDED(operations[XOR].op = MPI_BXOR, operations[XOR].is_provided = 1;)
    IF_PROVIDED(OK(MPI_Op_create(pair_add, 1, &operations[PAIR_ADD].op)), operations[PAIR_ADD].is_provided = 1;)
    IF_PROVIDED(OK(MPI_Op_create(affine, 0, &operations[AFFINE].op)), operations[AFFINE].is_provided = 1;)
}

static void forget_trials(void)
{
    IF_PROVIDED(EACH(i, layout_count - 1) OK(MPI_Type_free(&layouts[i + 1].type));)
    IF_PROVIDED(EACH(i, communicator_count - 1) OK(MPI_Comm_free(&communicators[i + 1].comm));)
    IF_PROVIDED(EACH(i, 2) if (operations[PAIR_ADD + i].is_provided) OK(MPI_Op_free(&operations[PAIR_ADD + i].op));)
}

static int n, root, in_place, operation; /* n counts ints, whatever the datatype */
static const struct layout *sent, *received;
static void *IN_PLACE;

enum { MOVING, REDUCING };
/* Sizes lie on both sides of the usual eager limits and algorithm switch-overs. The last is the caller's. */
static const int trial_sizes[] = {1, 2, 0, 6, 7, 4, 30, 62, 10, 257, 600, 1030, 1501, 3100, 9000};

static int trial(int number, int kind, int largest)
{
    /* These forms add little code to the plain ones, so they go without the largest sizes. */
    int is_brief = 3 * (strstr(current, "_init") || strstr(current, "_alone") || !strcmp(current + strlen(current) - 2, "_c"));
    int chosen, can_be_in_place = 0;
    release();
    if (number > LENGTH(trial_sizes) + 1 - (largest ? is_brief : 0) || (is_wrong && size == 1))
        return 0;
    if (!layout_count)
        prepare_trials();
    n = number < LENGTH(trial_sizes) ? trial_sizes[number] : largest - 2 * (number % 2);
    chosen = number % 4 == 3 ? communicator_count - 1 : number % 4 == 1 ? communicator_count / 2 : 0;
    use(communicators[chosen].comm);
    IF_PROVIDED(if (strstr(current, "_alone")) use(MPI_COMM_SELF);)
    root = pick(840) % size;
    IF_PROVIDED(IN_PLACE = MPI_IN_PLACE, can_be_in_place = 1;)
    in_place = can_be_in_place && (number + number / 4) % 2;
    sent = &layouts[n % 2 ? 0 : pick(layout_count)];
    received = &layouts[n % 2 ? 0 : pick(layout_count)];
    if (number >= LENGTH(trial_sizes) && number % 2) /* gaps are slow, so one of the two largest has none */
        sent = &layouts[sent->ints - 1], received = &layouts[received->ints - 1];
    if (kind == REDUCING) {
        operation = n % 2 || layout_count == 1 ? pick(3) : INTS(AFFINE, PAIR_ADD, AFFINE, ADD, XOR)[number % 5];
        operation = operations[operation].is_provided ? operation : ADD;
        sent = received = &layouts[operation < PAIR_ADD ? 0 : 1 + pick(2)];
    }
    WITH("%d ints as %s and %s, root %d of %d in %s%s%s%s", n, sent->name, received->name, root, size,
         size > 1 ? communicators[chosen].name : "MPI_COMM_SELF", in_place ? ", in place" : "", kind ? ", " : "", kind ? operations[operation].name : "");
    return 1;
}

#define TRIALS(kind, largest) for (int number = 0; trial(number, kind, largest); number++)
#define SENT(count) (count) / sent->ints, sent->type
#define RECEIVED(count) (count) / received->ints, received->type

/* Operands repeat, so that a long one costs little to make and to reduce. No size is a multiple of the period. */
enum { PERIOD = 2 * 1009 };

static int *repeated(int *data, int count)
{
    for (int done = PERIOD; done < count; done += PERIOD)
        memcpy(data + done, data, (count - done < PERIOD ? count - done : PERIOD) * sizeof(int));
    return data;
}

static int *operand(int source, int count)
{
    int *data = ints(count);
    EACH(i, count < PERIOD ? count : PERIOD)
        data[i] = ((source + 2) * (i + 3) * 37 % 4001 - 2000) * 2 + 1;
    return repeated(data, count);
}

/* The reduction of the operands of `ranks` ranks from `first` on, in their order. */
static int *reduced(int first, int ranks, int count)
{
    const struct layout *plain = &layouts[operation >= PAIR_ADD];
    int *result = operand(first + ranks - 1, count), once = count < PERIOD ? count : PERIOD;
    for (int source = first + ranks - 2; source >= first; source--)
        apply(operation, plain, operand(source, once), result, once / plain->ints);
    return repeated(result, count);
}

/* A case with FORM in it is made once with each of these in its place. */
#define BLOCKING(function, ...) OK(function(__VA_ARGS__))

#define NONBLOCKING(function, ...) do { MPI_Request request_; OK(function(__VA_ARGS__, &request_)); finish(&request_); } while (0)

static void run_persistent(MPI_Request *request)
{
    MPI_Status status;
    /* A second start gives the same result, unless the first overwrote its input. */
    EACH(start, in_place || n > 100 ? 1 : 2) {
        returned(MPI_Start(request));
        returned(MPI_Wait(request, &status));
        TRUE(*request != MPI_REQUEST_NULL);
    }
    returned(MPI_Request_free(request));
    TRUE(*request == MPI_REQUEST_NULL);
}

#define PERSISTENT(function, ...) do { MPI_Request request_; OK(function(__VA_ARGS__, MPI_INFO_NULL, &request_)); run_persistent(&request_); } while (0)
