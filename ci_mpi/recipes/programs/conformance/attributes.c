/* Attributes and info objects. */

struct tally { int key, copies, deletions, copy_flag, failure; intptr_t deleted; };

static int copied(int key, struct tally *tally, void *in, void *out, int *flag)
{
    EQ(key, tally->key);
    *(intptr_t *) out = (intptr_t) in + 100, *flag = tally->copy_flag, tally->copies++;
    return tally->failure;
}

static int deleted(int key, struct tally *tally, void *attribute)
{
    EQ(key, tally->key);
    tally->deleted = (intptr_t) attribute, tally->deletions++;
    return tally->failure;
}

#define HOLDS(get, object, key, expected) (found = 0, FLAG(flag, expected != 0, get(object, key, &found, &flag)), equal("the attribute", flag ? found : 0, expected))

/* Keys 0 and 1 have callbacks, of which the second declines to copy. Keys 2 and 3 have the predefined ones. */
#define TRY_ATTRIBUTES(on_copy, on_delete, create, free_key, set, get, delete, dup_fn, null_copy, null_delete, can_copy, duplicate, free_copy, free_object) \
    struct tally tallies[2] = {{.copy_flag = 1}, {.copy_flag = 0}}; \
    int keys[4], flag, key; \
    intptr_t found; \
    EACH(i, 2) \
        OK(create(on_copy, on_delete, &keys[i], &tallies[i])), tallies[i].key = keys[i]; \
    OK(create(dup_fn, null_delete, &keys[2], NULL)); \
    OK(create(null_copy, null_delete, &keys[3], NULL)); \
    HOLDS(get, object, keys[0], 0); \
    EACH(i, 5) \
        OK(set(object, keys[INTS(0, 0, 3, 1, 2)[i]], (void *) (intptr_t) INTS(1, 9, 4, 2, 3)[i])); \
    EQ(tallies[0].deletions, 1), EQ(tallies[0].deleted, 1); \
    EACH(i, 4) \
        HOLDS(get, object, keys[i], INTS(9, 2, 3, 4)[i]); \
    if (can_copy) { \
        duplicate; \
        EACH(i, 4) \
            HOLDS(get, copy, keys[i], INTS(109, 0, 3, 0)[i]); \
        free_copy; \
        ARE(INTS(tallies[0].copies, tallies[1].copies, tallies[0].deleted, tallies[1].deletions), 1, 1, 109, 0); \
    } \
    OK(delete(object, keys[1])); \
    EQ(tallies[1].deletions, 1), EQ(tallies[1].deleted, 2); \
    EACH(i, 4) \
        HOLDS(get, object, keys[i], INTS(9, 0, 3, 4)[i]); \
    EACH(i, 4) \
        OK(free_key(&keys[i])), EQ(keys[i], MPI_KEYVAL_INVALID); \
    OK(create(null_copy, null_delete, &key, NULL)); /* it must not take the place of one that is still in use */ \
    HOLDS(get, object, key, 0); \
    free_object; \
    EQ(tallies[0].deletions, 2 + can_copy), EQ(tallies[0].deleted, 9); \
    OK(free_key(&key));

static int copy_comm(MPI_Comm object, int key, void *tally, void *in, void *out, int *flag) { return copied(key, tally, in, out, flag); }
static int delete_comm(MPI_Comm object, int key, void *attribute, void *tally) { return deleted(key, tally, attribute); }

static int copy_type(MPI_Datatype object, int key, void *tally, void *in, void *out, int *flag) { return copied(key, tally, in, out, flag); }
static int delete_type(MPI_Datatype object, int key, void *attribute, void *tally) { return deleted(key, tally, attribute); }

static int copy_win(MPI_Win object, int key, void *tally, void *in, void *out, int *flag) { return copied(key, tally, in, out, flag); }
static int delete_win(MPI_Win object, int key, void *attribute, void *tally) { return deleted(key, tally, attribute); }

#define TRY_COMM_ATTRIBUTES(duplicate) \
    MPI_Comm object, copy; \
    OK(MPI_Comm_dup(comm, &object)); \
    TRY_ATTRIBUTES(copy_comm, delete_comm, MPI_Comm_create_keyval, MPI_Comm_free_keyval, MPI_Comm_set_attr, MPI_Comm_get_attr, MPI_Comm_delete_attr, \
        MPI_COMM_DUP_FN, MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, 1, duplicate, OK(MPI_Comm_free(&copy)), OK(MPI_Comm_free(&object)))

static void idup(MPI_Comm object, MPI_Comm *copy)
{
    MPI_Request request;
    OK(MPI_Comm_idup(object, copy, &request)), finish(&request);
}

CASE(comm_attributes, local) { TRY_COMM_ATTRIBUTES(OK(MPI_Comm_dup(object, &copy))) }

CASE(comm_attributes_idup, local) { TRY_COMM_ATTRIBUTES(idup(object, &copy)) }

CASE(deprecated_attributes, local)
{
    MPI_Comm object, copy;
    OK(MPI_Comm_dup(comm, &object));
    TRY_ATTRIBUTES(copy_comm, delete_comm, MPI_Keyval_create, MPI_Keyval_free, MPI_Attr_put, MPI_Attr_get, MPI_Attr_delete,
        MPI_DUP_FN, MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, 1, OK(MPI_Comm_dup(object, &copy)), OK(MPI_Comm_free(&copy)), OK(MPI_Comm_free(&object)))
}

CASE(type_attributes, local)
{
    MPI_Datatype object, copy;
    OK(MPI_Type_contiguous(2, MPI_INT, &object));
    TRY_ATTRIBUTES(copy_type, delete_type, MPI_Type_create_keyval, MPI_Type_free_keyval, MPI_Type_set_attr, MPI_Type_get_attr, MPI_Type_delete_attr,
        MPI_TYPE_DUP_FN, MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, 1, OK(MPI_Type_dup(object, &copy)), OK(MPI_Type_free(&copy)), OK(MPI_Type_free(&object)))
}

CASE(window_attributes, local)
{
    MPI_Win object, copy;
    OK(MPI_Win_create(ints(1), sizeof(int), 1, MPI_INFO_NULL, comm, &object));
    TRY_ATTRIBUTES(copy_win, delete_win, MPI_Win_create_keyval, MPI_Win_free_keyval, MPI_Win_set_attr, MPI_Win_get_attr, MPI_Win_delete_attr,
        MPI_WIN_DUP_FN, MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, 0, , , OK(MPI_Win_free(&object)))
}

CASE(attribute_callbacks_fail, local)
{
    struct tally tally = {.copy_flag = 1, .failure = MPI_ERR_OTHER};
    MPI_Comm object, copy;
    int key;
    OK(MPI_Comm_dup(MPI_COMM_SELF, &object));
    OK(MPI_Comm_create_keyval(copy_comm, delete_comm, &key, &tally)), tally.key = key;
    OK(MPI_Comm_set_attr(object, key, &tally));
    TRUE(MPI_Comm_dup(object, &copy) != MPI_SUCCESS);
    TRUE(MPI_Comm_delete_attr(object, key) != MPI_SUCCESS);
    tally.failure = 0;
    OK(MPI_Comm_free(&object));
    OK(MPI_Comm_free_keyval(&key));
}

CASE(predefined_attributes, local)
{
    int *number, flag;
    FLAG(flag, 1, MPI_Comm_get_attr(comm, MPI_TAG_UB, &number, &flag)), TRUE(*number >= 32767);
    FLAG(flag, 1, MPI_Comm_get_attr(comm, MPI_IO, &number, &flag));
    TRUE(*number == MPI_ANY_SOURCE || *number == MPI_PROC_NULL || (*number >= 0 && *number < size));
    FLAG(flag, 1, MPI_Comm_get_attr(comm, MPI_LASTUSEDCODE, &number, &flag)), TRUE(*number >= MPI_ERR_LASTCODE);
    OK(MPI_Comm_get_attr(comm, MPI_WTIME_IS_GLOBAL, &number, &flag)), TRUE(!flag || *number == 0 || *number == 1);
    OK(MPI_Comm_get_attr(comm, MPI_APPNUM, &number, &flag)), TRUE(!flag || *number == 0);
    OK(MPI_Comm_get_attr(comm, MPI_UNIVERSE_SIZE, &number, &flag)), TRUE(!flag || *number > 0);
}

enum { INFO_KEYS = 24 };

/* `model` has for each key the length of its value, or 0. */
static void check_info(MPI_Info info, const int *model)
{
    char key[MPI_MAX_INFO_KEY + 1], expected[40], *text;
    int count = 0, seen = 0, found, flag;
    EACH(i, INFO_KEYS) {
        sprintf(key, "key%d", i), sprintf(expected, "%0*d", model[i], i), text = bytes(model[i] + 1);
        FLAG(flag, model[i] > 0, MPI_Info_get_valuelen(info, key, &found, &flag));
        if (model[i])
            EQ(found, model[i]), count++, seen |= 1 << i;
        FLAG(flag, model[i] > 0, MPI_Info_get(info, key, model[i] + !model[i], text, &flag));
        if (flag)
            TEXT(text, expected);
    }
    GIVES(found, count, MPI_Info_get_nkeys(info, &found));
    EACH(i, count)
        OK(MPI_Info_get_nthkey(info, i, key)), seen ^= 1 << atoi(key + 3);
    EQ(seen, 0);
}

CASE(info, local)
{
    MPI_Info info, copy;
    int model[INFO_KEYS] = {0};
    char key[MPI_MAX_INFO_KEY + 1], text[MPI_MAX_INFO_KEY + 1];
    OK(MPI_Info_create(&info));
    EACH(step, 80) {
        int i = pick(INFO_KEYS);
        sprintf(key, "key%d", i);
        if (model[i] && pick(2))
            OK(MPI_Info_delete(info, key)), model[i] = 0;
        else
            sprintf(text, "%0*d", model[i] = 2 + pick(30), i), OK(MPI_Info_set(info, key, text));
        check_info(info, model);
        release();
    }
    OK(MPI_Info_dup(info, &copy));
    OK(MPI_Info_get_nthkey(info, 3, key)), OK(MPI_Info_get_nthkey(copy, 3, text)), TEXT(text, key);
    OK(MPI_Info_delete(info, key));
    OK(MPI_Info_free(&info)), TRUE(info == MPI_INFO_NULL);
    check_info(copy, model);
    OK(MPI_Info_free(&copy));
}

CASE(info_get_string, local)
{
    MPI_Info info = info_of("key", "abcdef");
    int flag, length;
    EACH(room, 9) {
        char *text = bytes(room), expected[] = "abcdef";
        length = room;
        FLAG(flag, 1, MPI_Info_get_string(info, "key", &length, text, &flag)), EQ(length, 7);
        if (room)
            expected[room < 7 ? room - 1 : 6] = 0, TEXT(text, expected);
    }
    FLAG(flag, 0, MPI_Info_get_string(info, "other", &length, bytes(7), &flag));
    OK(MPI_Info_free(&info));
}

CASE(info_of_the_environment, local)
{
    MPI_Info info;
    char text[40];
    int count, flag;
    OK(MPI_Info_dup(MPI_INFO_ENV, &info));
    OK(MPI_Info_get_nkeys(MPI_INFO_ENV, &count));
    GIVES(flag, count, MPI_Info_get_nkeys(info, &flag));
    OK(MPI_Info_free(&info));
    IF_PROVIDED(OK(MPI_Info_create_env(0, NULL, &info)), OK(MPI_Info_get_nkeys(info, &count)), OK(MPI_Info_free(&info));)
}
