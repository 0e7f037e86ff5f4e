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
}

/* Known bugs go by this, whatever the matrix calls the version. */
static void tell_version(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    if (!world_rank && !MPI_Get_library_version(text, &length))
        say("library", "%.40s", text);
}

CASE(started_and_not_ended, local)
{
    int flag;
    EQ(was_initialized, 0), EQ(was_finalized, 0);
    FLAG(flag, 1, MPI_Initialized(&flag));
    FLAG(flag, 0, MPI_Finalized(&flag));
}

/* Not in `local`, which also runs on later libraries: those may follow a later standard than this mpi.h. */
CASE(version, header)
{
    int major = UNSET, minor = UNSET;
    OK(MPI_Get_version(&major, &minor)), EQ(major, MPI_VERSION), EQ(minor, MPI_SUBVERSION);
}

CASE(inquiries, local)
{
    char text[MPI_MAX_PROCESSOR_NAME];
    int length, *space;
    double before = MPI_Wtime();
    OK(MPI_Get_processor_name(text, &length)), EQ(length, strlen(text)), TRUE(length > 0);
    IF_PROVIDED(char library[MPI_MAX_LIBRARY_VERSION_STRING]; OK(MPI_Get_library_version(library, &length)), TRUE(length > 0 && length - strlen(library) < 2);)
    OK(MPI_Alloc_mem(4000, MPI_INFO_NULL, &space)), memset(space, 1, 4000), OK(MPI_Free_mem(space));
    for (struct timespec nap = {0, 20000000}; nanosleep(&nap, &nap);)
        ;
    TRUE(MPI_Wtick() > 0 && MPI_Wtick() < 1), TRUE(MPI_Wtime() - before > 0.015 - MPI_Wtick() && MPI_Wtime() - before < 15);
    OK(MPI_Pcontrol(1));
}

CASE(handles_for_fortran, local)
{
    MPI_Group group = group_of(comm, 1, INTS(0));
    MPI_Info info = info_of("a", "b");
    MPI_Request request;
    MPI_Comm parent;
    OK(MPI_Recv_init(&group, 0, MPI_INT, 0, 0, comm, &request));
    TRUE(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm), TRUE(MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_NULL)) == MPI_COMM_NULL);
    TRUE(MPI_Type_f2c(MPI_Type_c2f(MPI_DOUBLE)) == MPI_DOUBLE), TRUE(MPI_Op_f2c(MPI_Op_c2f(MPI_MAX)) == MPI_MAX);
    TRUE(MPI_Group_f2c(MPI_Group_c2f(group)) == group), TRUE(MPI_Info_f2c(MPI_Info_c2f(info)) == info);
    TRUE(MPI_Request_f2c(MPI_Request_c2f(request)) == request);
    TRUE(MPI_Errhandler_f2c(MPI_Errhandler_c2f(MPI_ERRORS_RETURN)) == MPI_ERRORS_RETURN);
    OK(MPI_Comm_get_parent(&parent)), TRUE(parent == MPI_COMM_NULL);
    OK(MPI_Request_free(&request)), OK(MPI_Info_free(&info)), OK(MPI_Group_free(&group));
}

CASE(tool_interface, threads)
{
    int level, count, length, unused;
    char name[1024];
    MPI_Datatype type;
    MPI_T_enum choices;
    OK(MPI_T_init_thread(thread_level, &level));
    OK(MPI_T_cvar_get_num(&count));
    EACH(i, count < 40 ? count : 40) {
        length = sizeof name;
        if (MPI_T_cvar_get_info(i, name, &length, &unused, &type, &choices, NULL, INTS(0), &unused, &unused) == MPI_SUCCESS)
            EQ(length, strlen(name) + 1);
    }
    TRUE(MPI_T_cvar_get_info(count, name, &length, &unused, &type, &choices, NULL, INTS(0), &unused, &unused) != MPI_SUCCESS);
    OK(MPI_T_pvar_get_num(&count)), TRUE(count >= 0);
    OK(MPI_T_category_get_num(&count)), TRUE(count >= 0);
    OK(MPI_T_finalize());
}
