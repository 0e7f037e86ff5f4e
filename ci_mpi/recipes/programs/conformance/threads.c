/* Threads and sessions. A launch with a case named threads_* asks for MPI_THREAD_MULTIPLE. */

enum { THREADS = 3 };
static MPI_Comm thread_comms[THREADS];

static void in_threads(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    if (thread_level < MPI_THREAD_MULTIPLE)
        skip("it doesn't provide MPI_THREAD_MULTIPLE");
    EACH(i, THREADS)
        OK(MPI_Comm_dup(comm, &thread_comms[i]));
    allow_ticks(SIG_BLOCK);
    EACH(i, THREADS)
        if (pthread_create(&threads[i], NULL, body, (void *) (intptr_t) i))
            abort();
    allow_ticks(SIG_UNBLOCK);
    EACH(i, THREADS)
        pthread_join(threads[i], NULL);
    EACH(i, THREADS)
        OK(MPI_Comm_free(&thread_comms[i]));
}

CASE(threads_level, threads)
{
    int found;
    GIVES(found, thread_level, MPI_Query_thread(&found));
    TRUE(found >= MPI_THREAD_SINGLE && found <= MPI_THREAD_MULTIPLE);
    FLAG(found, 1, MPI_Is_thread_main(&found));
}

static void *exchange_in_thread(void *number)
{
    static int out[THREADS][20000], in[THREADS][20000];
    int own = (intptr_t) number, flag;
    MPI_Status status;
    FLAG(flag, 0, MPI_Is_thread_main(&flag));
    EACH(round, 5) {
        int count = round == 3 ? 20000 : 5;
        EACH(i, count)
            out[own][i] = value(rank + own + round, i);
        OK(MPI_Sendrecv(out[own], count, MPI_INT, next, own, in[own], count, MPI_INT, previous, own, comm, &status));
        check_status(&status, previous, own, count);
        EACH(i, count)
            EQ(in[own][i], value(previous + own + round, i));
    }
    return NULL;
}

CASE(threads_point_to_point, threads) { in_threads(exchange_in_thread); }

static void *collectives_in_thread(void *number)
{
    int own = (intptr_t) number, sum;
    MPI_Comm copy;
    OK(MPI_Comm_dup(thread_comms[own], &copy));
    EACH(round, 2)
        GIVES(sum, size * (own + round), MPI_Allreduce(INTS(own + round), &sum, 1, MPI_INT, MPI_SUM, copy));
    OK(MPI_Comm_free(&copy));
    return NULL;
}

CASE(threads_collectives, threads) { in_threads(collectives_in_thread); }

static void on_session_error(MPI_Session *object, int *code, ...) { handled++, handled_code = *code; }

CASE(sessions, threads)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm made;
    MPI_Info info;
    char name[MPI_MAX_PSET_NAME_LEN + 1];
    int count, length, flag, seen = 0;
    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
    OK(MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count));
    EACH(i, count) {
        length = 0;
        OK(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, i, &length, name));
        OK(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, i, &length, name));
        seen += !strcmp(name, "mpi://WORLD") + 10 * !strcmp(name, "mpi://SELF");
    }
    EQ(seen, 11);
    OK(MPI_Session_get_pset_info(session, "mpi://WORLD", &info));
    length = sizeof name;
    FLAG(flag, 1, MPI_Info_get_string(info, "mpi_size", &length, name, &flag)), EQ(atoi(name), size), OK(MPI_Info_free(&info));
    OK(MPI_Session_get_info(session, &info)), OK(MPI_Info_free(&info));
    EACH(is_self, 2) {
        OK(MPI_Group_from_session_pset(session, is_self ? "mpi://SELF" : "mpi://WORLD", &group));
        OK(MPI_Comm_create_from_group(group, "ci-mpi.session", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made));
        GIVES(count, is_self ? 0 : rank, MPI_Comm_rank(made, &count));
        GIVES(count, is_self ? 1 : size, MPI_Allreduce(INTS(1), &count, 1, MPI_INT, MPI_SUM, made));
        OK(MPI_Comm_free(&made)), OK(MPI_Group_free(&group));
    }
    TRY_HANDLER(session, on_session_error, MPI_Session_create_errhandler, MPI_Session_set_errhandler, MPI_Session_get_errhandler, MPI_Session_call_errhandler)
    OK(MPI_Session_finalize(&session)), TRUE(session == MPI_SESSION_NULL);
}
