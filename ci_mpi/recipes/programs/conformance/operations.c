/* Every predefined datatype, and every predefined operation on each type that it is defined for. */

enum { SIGNED = 1, UNSIGNED = 2, INTEGRAL = 3, REAL = 4, COMPLEX = 8, TRUTH = 16, BITS = 32, ADDRESS = 64, TEXTUAL = 128 };
struct number { const char *name; DATATYPE type; int kind, width; };

#define NUMBER(type, kind, c_type) list[count++] = (struct number) {#type, type, kind, sizeof(c_type)};

static int list_numbers(struct number *list)
{
    int count = 0;
    NUMBER(MPI_INT, SIGNED, int)
    IF_PROVIDED(NUMBER(MPI_SHORT, SIGNED, short))
    IF_PROVIDED(NUMBER(MPI_LONG, SIGNED, long))
    IF_PROVIDED(NUMBER(MPI_LONG_LONG, SIGNED, long long))
    IF_PROVIDED(NUMBER(MPI_SIGNED_CHAR, SIGNED, char))
    IF_PROVIDED(NUMBER(MPI_UNSIGNED_CHAR, UNSIGNED, char))
    IF_PROVIDED(NUMBER(MPI_UNSIGNED_SHORT, UNSIGNED, short))
    IF_PROVIDED(NUMBER(MPI_UNSIGNED, UNSIGNED, int))
    IF_PROVIDED(NUMBER(MPI_UNSIGNED_LONG, UNSIGNED, long))
    IF_PROVIDED(NUMBER(MPI_UNSIGNED_LONG_LONG, UNSIGNED, long long))
    IF_PROVIDED(NUMBER(MPI_INT8_T, SIGNED, int8_t))
    IF_PROVIDED(NUMBER(MPI_UINT8_T, UNSIGNED, int8_t))
    IF_PROVIDED(NUMBER(MPI_INT16_T, SIGNED, int16_t))
    IF_PROVIDED(NUMBER(MPI_UINT16_T, UNSIGNED, int16_t))
    IF_PROVIDED(NUMBER(MPI_INT32_T, SIGNED, int32_t))
    IF_PROVIDED(NUMBER(MPI_UINT32_T, UNSIGNED, int32_t))
    IF_PROVIDED(NUMBER(MPI_INT64_T, SIGNED, int64_t))
    IF_PROVIDED(NUMBER(MPI_UINT64_T, UNSIGNED, int64_t))
    IF_PROVIDED(NUMBER(MPI_AINT, ADDRESS, MPI_Aint))
    IF_PROVIDED(NUMBER(MPI_OFFSET, ADDRESS, MPI_Offset))
    IF_PROVIDED(NUMBER(MPI_COUNT, ADDRESS, MPI_Count))
    IF_PROVIDED(NUMBER(MPI_FLOAT, REAL, float))
    IF_PROVIDED(NUMBER(MPI_DOUBLE, REAL, double))
    IF_PROVIDED(NUMBER(MPI_LONG_DOUBLE, REAL, long double))
    IF_PROVIDED(NUMBER(MPI_C_FLOAT_COMPLEX, COMPLEX, float[2]))
    IF_PROVIDED(NUMBER(MPI_C_DOUBLE_COMPLEX, COMPLEX, double[2]))
    IF_PROVIDED(NUMBER(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, long double[2]))
    IF_PROVIDED(NUMBER(MPI_C_BOOL, TRUTH, _Bool))
    IF_PROVIDED(NUMBER(MPI_BYTE, BITS, char))
    IF_PROVIDED(NUMBER(MPI_CHAR, TEXTUAL, char))
    IF_PROVIDED(NUMBER(MPI_WCHAR, TEXTUAL, wchar_t))
    return count;
}

static void store(void *at, int kind, int width, long long number)
{
    if (kind == REAL && width == sizeof(float)) *(float *) at = number;
    else if (kind == REAL && width == sizeof(double)) *(double *) at = number;
    else if (kind == REAL) *(long double *) at = number;
    else if (width == 1) *(int8_t *) at = number;
    else if (width == 2) *(int16_t *) at = number;
    else if (width == 4) *(int32_t *) at = number;
    else *(int64_t *) at = number;
}

static long long fetch(const void *at, int kind, int width)
{
    if (kind == REAL)
        return width == sizeof(float) ? *(float *) at : width == sizeof(double) ? *(double *) at : *(long double *) at;
    if (kind == UNSIGNED && width < 8)
        return width == 1 ? *(uint8_t *) at : width == 2 ? *(uint16_t *) at : *(uint32_t *) at;
    return width == 1 ? *(int8_t *) at : width == 2 ? *(int16_t *) at : width == 4 ? *(int32_t *) at : *(int64_t *) at;
}

/* Small whole numbers, so that every result is exact. Orderings and bits also get ones that fill the type. */
static long long term(char op, const struct number *type, int source, int index)
{
    int mixed = (source * 5 + index * (source + 3) + index / 7) % 11, is_signed = type->kind & (SIGNED | REAL | COMPLEX | ADDRESS);
    long long large = type->kind & (REAL | COMPLEX) ? 1 : 1LL << (8 * type->width - 8);
    switch (op) {
    case '+': return (is_signed ? mixed - 5 : mixed) * (large + (large > 1));
    case '*': return is_signed ? mixed % 4 - 1 : mixed % 2 + 1 - !index;
    case '<': case '>': return (is_signed ? mixed - 5 : mixed) * 12 * large;
    case 'A': case 'O': case 'X': return type->kind == TRUTH ? mixed % 2 : mixed % 2 * (1 << source % 3) * large;
    default: return (mixed * 11 + source) * (large + (large > 1));
    }
}

static long long combined(char op, long long a, long long b)
{
    switch (op) {
    case '+': return a + b;
    case '*': return a * b;
    case '<': return a < b ? a : b;
    case '>': return a > b ? a : b;
    case 'A': return a && b;
    case 'O': return a || b;
    case 'X': return !a != !b;
    case '&': return a & b;
    case '|': return a | b;
    default: return a ^ b;
    }
}

/* A complex number is two reals. */
static char *terms(char op, const struct number *type, int source, int count)
{
    int parts = type->kind == COMPLEX ? 2 : 1, width = type->width / parts;
    char *data = bytes(count * type->width);
    EACH(i, count * parts)
        store(data + i * width, parts == 2 ? REAL : type->kind, width, term(op, type, source, i));
    return data;
}

static void check_terms(char op, const struct number *type, const char *result, int sources, int count)
{
    int parts = type->kind == COMPLEX ? 2 : 1, width = type->width / parts;
    EACH(i, count) {
        long long expected[2] = {term(op, type, 0, i * parts), term(op, type, 0, i * parts + 1)};
        for (int source = 1; source < sources; source++) {
            long long a = expected[0], b = expected[1], c = term(op, type, source, i * parts), d = term(op, type, source, i * parts + 1);
            int is_product = parts == 2 && op == '*';
            expected[0] = is_product ? a * c - b * d : combined(op, a, c), expected[1] = is_product ? a * d + b * c : b + d;
        }
        EACH(part, parts) {
            long long got = fetch(result + (i * parts + part) * width, parts == 2 ? REAL : type->kind, width);
            if (got != expected[part])
                wrong("element %d is %lld, expected %lld", i, got, expected[part]);
        }
    }
}

/* Counts lie round the widths of vector instructions. */
static void try_operation(char symbol, OPERATION op, int kinds)
{
    struct number list[40];
    int listed = list_numbers(list), flag;
    EACH(i, listed) {
        const struct number *type = &list[i];
        IF_PROVIDED(if (type->type == MPI_DATATYPE_NULL) continue;)
        if (!(type->kind & kinds))
            continue;
        char *result = bytes(131 * type->width);
        WITH("131 of %s", type->name);
        OK(MPI_Allreduce(terms(symbol, type, rank, 131), result, 131, type->type, op, comm));
        check_terms(symbol, type, result, size, 131);
        EACH(k, 4) {
            int count = INTS(1, 19, 64, 127)[k];
            WITH("%d of %s", count, type->name);
            result = terms(symbol, type, 1, count);
            IF_PROVIDED(OK(MPI_Reduce_local(terms(symbol, type, 0, count), result, count, type->type, op)), check_terms(symbol, type, result, 2, count);)
        }
        release();
    }
    IF_PROVIDED(FLAG(flag, 1, MPI_Op_commutative(op, &flag));)
}

CASE(op_sum, many) { try_operation('+', MPI_SUM, INTEGRAL | ADDRESS | REAL | COMPLEX); }

CASE(op_prod, many) { try_operation('*', MPI_PROD, INTEGRAL | ADDRESS | REAL | COMPLEX); }

CASE(op_min, many) { try_operation('<', MPI_MIN, INTEGRAL | REAL); }

CASE(op_max, many) { try_operation('>', MPI_MAX, INTEGRAL | REAL); }

CASE(op_order_of_addresses, many) { try_operation('<', MPI_MIN, ADDRESS), try_operation('>', MPI_MAX, ADDRESS); }

CASE(op_land, many) { try_operation('A', MPI_LAND, INTEGRAL | TRUTH); }

CASE(op_lor, many) { try_operation('O', MPI_LOR, INTEGRAL | TRUTH); }

CASE(op_lxor, many) { try_operation('X', MPI_LXOR, INTEGRAL | TRUTH); }

CASE(op_band, many) { try_operation('&', MPI_BAND, INTEGRAL | ADDRESS | BITS); }

CASE(op_bor, many) { try_operation('|', MPI_BOR, INTEGRAL | ADDRESS | BITS); }

CASE(op_bxor, many) { try_operation('^', MPI_BXOR, INTEGRAL | ADDRESS | BITS); }

/* The largest unsigned numbers would be negative if they were taken as signed. */
CASE(op_order_of_unsigned, local)
{
    struct number list[40];
    EACH(i, list_numbers(list))
        EACH(is_max, list[i].kind == UNSIGNED ? 2 : 0) {
            int width = list[i].width;
            char *small = bytes(70 * width), *large = bytes(70 * width), *result = bytes(70 * width);
            EACH(k, 70)
                store(small + k * width, UNSIGNED, width, k), store(large + k * width, UNSIGNED, width, -1 - k);
            WITH("70 of %s, %s", list[i].name, is_max ? "MPI_MAX" : "MPI_MIN");
            OK(MPI_Allreduce(rank ? large : small, result, 70, list[i].type, is_max ? MPI_MAX : MPI_MIN, comm));
            BYTES(result, is_max ? large : small, 70 * width);
        }
}

/* Ties go to the lowest index, which here isn't the lowest rank's. */
#define LOCATE(type, c_type) \
    EACH(is_max, 2) { \
        struct { c_type number; int index; } mine[12], best[12]; \
        int width; \
        WITH("12 of %s, %s", #type, is_max ? "MPI_MAXLOC" : "MPI_MINLOC"); \
        GIVES(width, sizeof(c_type) + sizeof(int), MPI_Type_size(type, &width)); \
        EACH(i, 12) \
            mine[i].number = (rank * i + i / 3) % 3 - 1, mine[i].index = (rank + i) % size; \
        OK(MPI_Allreduce(mine, best, 12, type, is_max ? MPI_MAXLOC : MPI_MINLOC, comm)); \
        EACH(i, 12) { \
            int number = is_max ? -9 : 9, index = 0; \
            EACH(r, size) { \
                int own = (r * i + i / 3) % 3 - 1; \
                if (own == number ? (r + i) % size < index : (own > number) == is_max) \
                    number = own, index = (r + i) % size; \
            } \
            EQ(best[i].number, number), EQ(best[i].index, index); \
        } \
    }

CASE(op_minloc_maxloc, many local)
{
    LOCATE(MPI_2INT, int)
    LOCATE(MPI_SHORT_INT, short)
    LOCATE(MPI_LONG_INT, long)
    LOCATE(MPI_FLOAT_INT, float)
    LOCATE(MPI_DOUBLE_INT, double)
    if (MPI_LONG_DOUBLE_INT != MPI_DATATYPE_NULL)
        LOCATE(MPI_LONG_DOUBLE_INT, long double)
}

CASE(op_of_the_user, local)
{
    int flag;
    TRIALS(REDUCING, 20) {
        int *result = laid_out(sent, operand(1, n), n);
        OK(MPI_Reduce_local(laid_out(sent, operand(0, n), n), result, SENT(n), operations[operation].op));
        SAME(result, laid_out(sent, reduced(0, 2, n), n), span(sent, n));
        FLAG(flag, operation != AFFINE, MPI_Op_commutative(operations[operation].op, &flag));
    }
}

static void subtract(void *left, void *right, MPI_Count *count, MPI_Datatype *type)
{
    EACH(i, *count)
        ((int *) right)[i] = ((int *) left)[i] - ((int *) right)[i];
}

CASE(op_large_count, local)
{
    MPI_Op op;
    int result[] = {1, 2};
    OK(MPI_Op_create_c(subtract, 0, &op));
    OK(MPI_Reduce_local_c(INTS(10, 30), result, 2, MPI_INT, op));
    ARE(result, 9, 28);
    OK(MPI_Op_free(&op));
    TRUE(op == MPI_OP_NULL);
}

CASE(predefined_types, local)
{
    struct number list[40];
    EACH(i, list_numbers(list)) {
        MPI_Datatype type = list[i].type;
        MPI_Status status;
        MPI_Aint lb, extent;
        char name[MPI_MAX_OBJECT_NAME], *in = bytes(5 * list[i].width), *out = terms('&', &list[i], 0, 5);
        int found, counts[4];
        if (type == MPI_DATATYPE_NULL)
            continue;
        WITH("%s", list[i].name);
        GIVES(found, list[i].width, MPI_Type_size(type, &found));
        GIVES(extent, list[i].width, MPI_Type_get_extent(type, &lb, &extent));
        EQ(lb, 0);
        OK(MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &counts[3]));
        ARE(counts, 0, 0, 0, MPI_COMBINER_NAMED);
        OK(MPI_Type_get_name(type, name, &found));
        EQ(found, strlen(name));
        if (!strstr(list[i].name, "LONG_LONG") && !strstr(list[i].name, "FLOAT_COMPLEX")) /* these have synonyms */
            TEXT(name, list[i].name);
        OK(MPI_Sendrecv(out, 5, type, next, 0, in, 5, type, previous, 0, comm, &status));
        check_terms('&', &list[i], in, 1, 5);
        GIVES(found, 5, MPI_Get_count(&status, type, &found));
    }
}
