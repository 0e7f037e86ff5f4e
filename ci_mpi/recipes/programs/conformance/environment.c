/* Starting and ending, and what an MPI says about itself. */

static int was_initialized = UNSET, was_finalized = UNSET, deleted_at_finalize;

static void before_init(void)
{
    MPI_Initialized(&was_initialized);
    MPI_Finalized(&was_finalized);
}

/* MPI_Finalize deletes MPI_COMM_SELF's attributes first, in reverse order, while MPI still works. */
static int at_finalize(MPI_Comm self, int key, void *attribute, void *state)
{
    int finalized;
    FLAG(finalized, 0, MPI_Finalized(&finalized));
    deleted_at_finalize = deleted_at_finalize * 10 + (int) (intptr_t) attribute;
    return MPI_SUCCESS;
}

static void before_finalize(void)
{
    int key;
    EACH(i, 2) {
        OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL));
        OK(MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *) (intptr_t) (i + 1)));
        OK(MPI_Comm_free_keyval(&key));
    }
}

static void after_finalize(void)
{
    int flag;
    IF_PROVIDED((void) before_finalize; TRUE(deleted_at_finalize == 21 || MPI_VERSION < 3);)
    FLAG(flag, 1, MPI_Finalized(&flag));
    FLAG(flag, 1, MPI_Initialized(&flag));
}

/* Known bugs go by this, whatever the matrix calls the version. */
static void tell_version(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    if (!world_rank && !MPI_Get_library_version(text, &length))
        say("library", "%.40s", text);
}
