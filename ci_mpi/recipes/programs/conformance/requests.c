/* Completing, cancelling and making requests, and statuses. */

enum { WAITANY, TESTANY, WAITSOME, TESTSOME, WAITALL, TESTALL, ONE_BY_ONE, SLOTS = 70 };

/* Receives lie among null and inactive requests. Half are sent at first, and the others once those are seen. */
static void complete_receives(int how, int slots)
{
    MPI_Request requests[SLOTS];
    MPI_Status statuses[SLOTS];
    int in[SLOTS], seen[SLOTS] = {0}, indices[SLOTS], flag, count, index;
    WITH("%d requests", slots);
    EACH(i, slots) {
        requests[i] = MPI_REQUEST_NULL, in[i] = UNSET;
        if (i % 5 == 2 || i % 5 == 3)
            OK(MPI_Recv_init(&in[i], 1, MPI_INT, previous, i, comm, &requests[i]));
        if (i % 5 == 3)
            OK(MPI_Start(&requests[i]));
        if (i % 5 == 1 || i % 5 == 4)
            OK(MPI_Irecv(&in[i], 1, MPI_INT, previous, i, comm, &requests[i]));
    }
    FLAG(flag, 0, MPI_Testany(slots, requests, &index, &flag, statuses));
    EQ(index, MPI_UNDEFINED);
    GIVES(count, 0, MPI_Testsome(slots, requests, &count, indices, statuses));
    EACH(half, 2) {
        int left = 0;
        FLAG(flag, 0, MPI_Testall(slots, requests, &flag, statuses));
        meet();
        EACH(i, slots)
            if (i % 5 != 0 && i % 5 != 2 && i % 2 == half)
                OK(MPI_Send(INTS(value(rank, i)), 1, MPI_INT, next, i, comm)), left++;
        meet();
        if (how >= WAITALL && !half)
            continue;
        while (left > 0 && !is_wrong) {
            memset(statuses, BLANK, sizeof statuses), count = 1, indices[0] = UNSET;
            switch (how) {
            case WAITANY: OK(MPI_Waitany(slots, requests, indices, statuses)); break;
            case TESTANY: UNTIL(flag, MPI_Testany(slots, requests, indices, &flag, statuses)); break;
            case WAITSOME: OK(MPI_Waitsome(slots, requests, &count, indices, statuses)), TRUE(count > 0); break;
            case TESTSOME: UNTIL(count, MPI_Testsome(slots, requests, &count, indices, statuses)); break;
            case WAITALL: OK(MPI_Waitall(slots, requests, statuses)); break;
            case TESTALL: UNTIL(flag, MPI_Testall(slots, requests, &flag, statuses)); break;
            default: EACH(i, slots) UNTIL(flag, MPI_Test(&requests[i], &flag, &statuses[i]));
            }
            TRUE(count > 0 && count <= left);
            EACH(k, how >= WAITALL ? slots : count) {
                int i = how >= WAITALL ? k : indices[k];
                if (is_wrong || (TRUE(i >= 0 && i < slots), is_wrong))
                    break;
                if (i % 5 == 0 || i % 5 == 2) {
                    TRUE(how >= WAITALL);
                    check_status(&statuses[k], MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
                    continue;
                }
                check_status(&statuses[k], previous, i, 1);
                EQ(in[i], value(previous, i));
                EQ(seen[i]++, 0);
                EQ(requests[i] == MPI_REQUEST_NULL, i % 5 != 3);
            }
            left -= how >= WAITALL ? left : count;
        }
    }
    /* None is active now. Each way is tried in its own case, so that a hang in one costs no other. */
    index = UNSET;
    switch (how) {
    case WAITANY: OK(MPI_Waitany(slots, requests, &index, blank(statuses))); break;
    case TESTANY: FLAG(flag, 1, MPI_Testany(slots, requests, &index, &flag, blank(statuses))); break;
    case WAITSOME: GIVES(count, MPI_UNDEFINED, MPI_Waitsome(slots, requests, &count, indices, statuses)); break;
    case TESTSOME: GIVES(count, MPI_UNDEFINED, MPI_Testsome(slots, requests, &count, indices, MPI_STATUSES_IGNORE)); break;
    default: FLAG(flag, 1, MPI_Testall(slots, requests, &flag, MPI_STATUSES_IGNORE));
    }
    if (how <= TESTANY)
        EQ(index, MPI_UNDEFINED), check_status(statuses, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    EACH(i, slots)
        if (requests[i] != MPI_REQUEST_NULL)
            OK(MPI_Request_free(&requests[i])), TRUE(requests[i] == MPI_REQUEST_NULL);
}

static void completion(int how) { complete_receives(how, 5), complete_receives(how, 12), complete_receives(how, SLOTS); }

CASE(waitany, pair) { completion(WAITANY); }

CASE(testany, local) { completion(TESTANY); }

CASE(waitsome, pair) { completion(WAITSOME); }

CASE(testsome, local) { completion(TESTSOME); }

CASE(waitall, pair) { completion(WAITALL); }

CASE(testall, local) { completion(TESTALL); }

CASE(test, local) { completion(ONE_BY_ONE); }

CASE(statuses_ignored, local)
{
    EACH(how, 7) {
        MPI_Request requests[3] = {MPI_REQUEST_NULL};
        int in = UNSET, flag, count, indices[3];
        OK(MPI_Irecv(&in, 1, MPI_INT, previous, how, comm, &requests[1]));
        OK(MPI_Issend(&rank, 1, MPI_INT, next, how, comm, &requests[2]));
        switch (how) {
        case WAITANY: UNTIL(*indices == MPI_UNDEFINED, MPI_Waitany(3, requests, indices, MPI_STATUS_IGNORE)); break;
        case TESTANY: UNTIL(flag && *indices == MPI_UNDEFINED, MPI_Testany(3, requests, indices, &flag, MPI_STATUS_IGNORE)); break;
        case WAITSOME: UNTIL(count == MPI_UNDEFINED, MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE)); break;
        case TESTSOME: UNTIL(count == MPI_UNDEFINED, MPI_Testsome(3, requests, &count, indices, MPI_STATUSES_IGNORE)); break;
        case WAITALL: OK(MPI_Waitall(3, requests, MPI_STATUSES_IGNORE)); break;
        case TESTALL: UNTIL(flag, MPI_Testall(3, requests, &flag, MPI_STATUSES_IGNORE)); break;
        default: EACH(i, 3) UNTIL(flag, MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE));
        }
        EQ(in, previous);
        TRUE(requests[1] == MPI_REQUEST_NULL && requests[2] == MPI_REQUEST_NULL);
        GIVES(count, MPI_UNDEFINED, MPI_Waitany(0, requests, &count, MPI_STATUS_IGNORE));
        OK(MPI_Waitall(0, requests, MPI_STATUSES_IGNORE));
    }
}

CASE(persistent_requests, pair)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int *out = ints(30000), *small = ints(3), *large = ints(30000);
    OK(MPI_Recv_init(small, 3, MPI_INT, MPI_ANY_SOURCE, 1, comm, &requests[0]));
    OK(MPI_Recv_init(large, 30000, MPI_INT, previous, 2, comm, &requests[1]));
    OK(MPI_Send_init(out, 3, MPI_INT, next, 1, comm, &requests[2]));
    OK(MPI_Ssend_init(out + 3, 29997, MPI_INT, next, 2, comm, &requests[3]));
    OK(MPI_Wait(&requests[0], blank(statuses)));
    check_status(statuses, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    EACH(round, 3) {
        int *expected = values(previous + round, 30000);
        memcpy(out, values(rank + round, 30000), 30000 * sizeof(int));
        OK(MPI_Startall(4, requests));
        OK(MPI_Waitall(4, requests, statuses));
        check_status(&statuses[0], previous, 1, 3), check_status(&statuses[1], previous, 2, 29997);
        SAME(small, expected, 3), SAME(large, expected + 3, 29997);
    }
    EACH(i, 4)
        OK(MPI_Request_free(&requests[i]));
}

CASE(request_free_while_active, pair)
{
    MPI_Request request;
    int *in = ints(40000);
    EACH(i, 2) {
        OK(MPI_Isend(values(rank, 40000), i ? 40000 : 2, MPI_INT, next, 0, comm, &request));
        OK(MPI_Request_free(&request));
        TRUE(request == MPI_REQUEST_NULL);
        OK(MPI_Recv(in, 40000, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE));
        SAME(in, values(previous, 40000), i ? 40000 : 2);
    }
    meet();
}

CASE(request_get_status, local)
{
    MPI_Request request;
    MPI_Status status;
    int in, flag;
    FLAG(flag, 1, MPI_Request_get_status(MPI_REQUEST_NULL, &flag, blank(&status)));
    check_status(&status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    EACH(is_persistent, 2) {
        if (is_persistent)
            OK(MPI_Recv_init(&in, 1, MPI_INT, previous, 4, comm, &request)), OK(MPI_Start(&request));
        else
            OK(MPI_Irecv(&in, 1, MPI_INT, previous, 4, comm, &request));
        FLAG(flag, 0, MPI_Request_get_status(request, &flag, &status));
        meet();
        OK(MPI_Send(&rank, 1, MPI_INT, next, 4, comm));
        UNTIL(flag, MPI_Request_get_status(request, &flag, blank(&status)));
        check_status(&status, previous, 4, 1);
        FLAG(flag, 1, MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE));
        OK(MPI_Wait(&request, blank(&status)));
        if (!is_persistent)
            check_status(&status, previous, 4, 1);
    }
    OK(MPI_Request_free(&request));
    OK(MPI_Issend(&rank, 1, MPI_INT, next, 4, comm, &request));
    OK(MPI_Recv(&in, 1, MPI_INT, previous, 4, comm, &status));
    UNTIL(flag, MPI_Request_get_status(request, &flag, &status));
    finish(&request);
}

CASE(request_get_status_of_many, local)
{
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Status statuses[3];
    int in[3], flag, count, indices[3];
    EACH(i, 2)
        OK(MPI_Irecv(&in[i], 1, MPI_INT, previous, i, comm, &requests[i + 1]));
    OK(MPI_Send(&rank, 1, MPI_INT, next, 1, comm));
    UNTIL(flag, MPI_Request_get_status_any(3, requests, indices, &flag, blank(statuses)));
    EQ(indices[0], 2), check_status(statuses, previous, 1, 1);
    GIVES(count, 1, MPI_Request_get_status_some(3, requests, &count, indices, blank(statuses)));
    EQ(indices[0], 2), check_status(statuses, previous, 1, 1);
    FLAG(flag, 0, MPI_Request_get_status_all(3, requests, &flag, statuses));
    meet();
    OK(MPI_Send(&rank, 1, MPI_INT, next, 0, comm));
    UNTIL(flag, MPI_Request_get_status_all(3, requests, &flag, statuses));
    check_status(&statuses[1], previous, 0, 1), check_status(&statuses[2], previous, 1, 1);
    OK(MPI_Waitall(3, requests, statuses));
}

CASE(cancel_receive, pair)
{
    MPI_Request request;
    MPI_Status status;
    int in = UNSET, flag;
    OK(MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 6, comm, &request));
    OK(MPI_Cancel(&request));
    OK(MPI_Wait(&request, &status));
    FLAG(flag, 1, MPI_Test_cancelled(&status, &flag));
    OK(MPI_Recv_init(&in, 1, MPI_INT, previous, 6, comm, &request));
    OK(MPI_Start(&request));
    OK(MPI_Cancel(&request));
    OK(MPI_Wait(&request, &status));
    FLAG(flag, 1, MPI_Test_cancelled(&status, &flag));
    EQ(in, UNSET);
    OK(MPI_Start(&request));
    meet();
    OK(MPI_Ssend(&rank, 1, MPI_INT, next, 6, comm));
    meet();
    OK(MPI_Cancel(&request)); /* too late */
    OK(MPI_Wait(&request, &status));
    check_status(&status, previous, 6, 1);
    FLAG(flag, 0, MPI_Test_cancelled(&status, &flag));
    EQ(in, previous);
    OK(MPI_Request_free(&request));
}

struct work { int queried, freed, cancelled, was_complete; };

static int query_work(void *state, MPI_Status *status)
{
    ((struct work *) state)->queried++;
    status->MPI_SOURCE = 1, status->MPI_TAG = 8;
    MPI_Status_set_elements(status, MPI_INT, 3);
    return MPI_Status_set_cancelled(status, 0);
}

static int free_work(void *state) { return ((struct work *) state)->freed++, 0; }

static int cancel_work(void *state, int is_complete)
{
    struct work *work = state;
    return work->cancelled++, work->was_complete = !!is_complete, 0;
}

CASE(generalized_requests, local)
{
    EACH(how, 8) {
        struct work work = {0};
        MPI_Request request;
        MPI_Status status;
        int flag, index;
        OK(MPI_Grequest_start(query_work, free_work, cancel_work, &work, &request));
        FLAG(flag, 0, MPI_Test(&request, &flag, &status));
        if (how == 0)
            OK(MPI_Cancel(&request)), EQ(work.cancelled, 1), EQ(work.was_complete, 0);
        OK(MPI_Grequest_complete(request));
        if (how == 1)
            OK(MPI_Cancel(&request)), EQ(work.cancelled, 1), EQ(work.was_complete, 1);
        EQ(work.queried + work.freed, 0);
        blank(&status);
        switch (how) {
        case 0: OK(MPI_Wait(&request, &status)); break;
        case 1: FLAG(flag, 1, MPI_Test(&request, &flag, &status)); break;
        case 2: OK(MPI_Waitall(1, &request, &status)); break;
        case 3: GIVES(index, 0, MPI_Waitany(1, &request, &index, &status)); break;
        case 4: GIVES(flag, 1, MPI_Waitsome(1, &request, &flag, &index, &status)); break;
        case 5: FLAG(flag, 1, MPI_Testall(1, &request, &flag, &status)); break;
        case 6: FLAG(flag, 1, MPI_Testany(1, &request, &index, &flag, &status)); break;
        case 7: OK(MPI_Request_free(&request));
        }
        if (how < 7)
            check_status(&status, 1, 8, 3), TRUE(work.queried);
        EQ(work.freed, 1);
        TRUE(request == MPI_REQUEST_NULL);
    }
}

CASE(status_setters, local)
{
    MPI_Status status;
    int count, flag;
    memset(&status, 0, sizeof status);
    EACH(i, 3) {
        OK(MPI_Status_set_elements(&status, MPI_SHORT, 11 * i));
        OK(MPI_Status_set_cancelled(&status, i % 2));
        FLAG(flag, i % 2, MPI_Test_cancelled(&status, &flag));
        GIVES(count, 11 * i, MPI_Get_count(&status, MPI_SHORT, &count));
    }
}

CASE(status_of_large_counts, local)
{
    MPI_Status status;
    MPI_Count count, huge = (MPI_Count) 1 << (sizeof(void *) > 4 ? 33 : 20);
    int small, flag;
    memset(&status, 0, sizeof status);
    OK(MPI_Status_set_elements_x(&status, MPI_INT, huge + 5));
    OK(MPI_Status_set_cancelled(&status, 1));
    GIVES(count, huge + 5, MPI_Get_elements_x(&status, MPI_INT, &count));
    GIVES(small, huge > INT_MAX ? MPI_UNDEFINED : huge + 5, MPI_Get_elements(&status, MPI_INT, &small));
    GIVES(small, huge > INT_MAX ? MPI_UNDEFINED : huge + 5, MPI_Get_count(&status, MPI_INT, &small));
    FLAG(flag, 1, MPI_Test_cancelled(&status, &flag));
}

CASE(status_fields, local)
{
    MPI_Status status;
    int field;
    OK(MPI_Status_set_source(&status, 3)), OK(MPI_Status_set_tag(&status, 4)), OK(MPI_Status_set_error(&status, MPI_ERR_TAG));
    ARE(INTS(status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR), 3, 4, MPI_ERR_TAG);
    GIVES(field, 3, MPI_Status_get_source(&status, &field));
    GIVES(field, 4, MPI_Status_get_tag(&status, &field));
    GIVES(field, MPI_ERR_TAG, MPI_Status_get_error(&status, &field));
}

CASE(status_for_fortran, local)
{
    MPI_Status status, back;
    MPI_Fint fortran[32];
    OK(MPI_Sendrecv(values(0, 3), 3, MPI_INT, next, 2, ints(3), 3, MPI_INT, previous, 2, comm, &status));
    OK(MPI_Status_c2f(&status, fortran));
    OK(MPI_Status_f2c(fortran, blank(&back)));
    check_status(&back, previous, 2, 3);
}
