/* Error handlers, classes and codes. The standard doesn't require arguments to be checked, so none is wrong here. */

static int handled, handled_code;

static void on_comm_error(MPI_Comm *object, int *code, ...) { handled++, handled_code = *code; }

static void on_window_error(MPI_Win *object, int *code, ...) { handled++, handled_code = *code; }

static void on_file_error(MPI_File *object, int *code, ...) { handled++, handled_code = *code; }

/* The object keeps its handler alive. */
#define TRY_HANDLER(object, function, create, set, get, invoke) \
    MPI_Errhandler handler, found, kept; \
    OK(create(function, &handler)); \
    OK(set(object, kept = handler)); \
    OK(MPI_Errhandler_free(&handler)), TRUE(handler == MPI_ERRHANDLER_NULL); \
    OK(get(object, &found)), TRUE(found == kept), OK(MPI_Errhandler_free(&found)); \
    GIVES(handled, UNSET + 1, invoke(object, MPI_ERR_OTHER)), check_class(handled_code, MPI_ERR_OTHER);

CASE(comm_error_handler, local)
{
    MPI_Comm object, child;
    MPI_Request request;
    OK(MPI_Comm_dup(comm, &object));
    TRY_HANDLER(object, on_comm_error, MPI_Comm_create_errhandler, MPI_Comm_set_errhandler, MPI_Comm_get_errhandler, MPI_Comm_call_errhandler)
    EACH(is_split, 2) {
        if (is_split) OK(MPI_Comm_split(object, 0, 0, &child)); else OK(MPI_Comm_dup(object, &child));
        GIVES(handled, UNSET + 1, MPI_Comm_call_errhandler(child, MPI_ERR_TAG)), check_class(handled_code, MPI_ERR_TAG);
        OK(MPI_Comm_free(&child));
    }
    handled = 0;
    OK(MPI_Isend(values(0, 4), 4, MPI_INT, next, 0, object, &request));
    OK(MPI_Probe(previous, 0, object, MPI_STATUS_IGNORE));
    call = "MPI_Recv", MPI_Recv(ints(4), 2, MPI_INT, previous, 0, object, MPI_STATUS_IGNORE);
    check_class(handled_code, MPI_ERR_TRUNCATE);
    finish(&request);
    EQ(handled, 1);
    OK(MPI_Comm_set_errhandler(object, MPI_ERRORS_RETURN));
    OK(MPI_Comm_get_errhandler(object, &found)), TRUE(found == MPI_ERRORS_RETURN), OK(MPI_Errhandler_free(&found));
    OK(MPI_Comm_free(&object));
}

CASE(window_error_handler, local)
{
    MPI_Win object;
    OK(MPI_Win_create(ints(1), sizeof(int), 1, MPI_INFO_NULL, comm, &object));
    TRY_HANDLER(object, on_window_error, MPI_Win_create_errhandler, MPI_Win_set_errhandler, MPI_Win_get_errhandler, MPI_Win_call_errhandler)
    OK(MPI_Win_free(&object));
}

CASE(file_error_handler, local)
{
    open_file(MPI_MODE_CREATE | MPI_MODE_RDWR);
    TRY_HANDLER(file, on_file_error, MPI_File_create_errhandler, MPI_File_set_errhandler, MPI_File_get_errhandler, MPI_File_call_errhandler)
    close_file();
}

CASE(truncation, local)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int *out = values(rank, 8), *in = ints(3), other;
    OK(MPI_Isend(out, 8, MPI_INT, next, 1, comm, &requests[0]));
    FAILS(MPI_ERR_TRUNCATE, MPI_Recv(in, 3, MPI_INT, previous, 1, comm, blank(statuses)));
    EQ(statuses->MPI_SOURCE, previous), EQ(statuses->MPI_TAG, 1);
    finish(&requests[0]);
    OK(MPI_Irecv(in, 3, MPI_INT, previous, 2, comm, &requests[0]));
    OK(MPI_Send(out, 8, MPI_INT, next, 2, comm));
    FAILS(MPI_ERR_TRUNCATE, MPI_Wait(&requests[0], statuses));
    EACH(how, 3) {
        int flag = 0, count = 0, indices[2], code;
        OK(MPI_Irecv(&other, 1, MPI_INT, previous, 3, comm, &requests[0]));
        OK(MPI_Irecv(in, 3, MPI_INT, previous, 4, comm, &requests[1]));
        OK(MPI_Send(out, 1, MPI_INT, next, 3, comm)), OK(MPI_Send(out, 8, MPI_INT, next, 4, comm));
        blank(&statuses[0]), blank(&statuses[1]);
        if (how == 0)
            call = "MPI_Waitall", code = MPI_Waitall(2, requests, statuses);
        else if (how == 1)
            do call = "MPI_Testall", code = MPI_Testall(2, requests, &flag, statuses); while (!code && !flag);
        else
            do call = "MPI_Waitsome", code = MPI_Waitsome(2, requests, &count, indices, statuses); while (!code && count != MPI_UNDEFINED);
        check_class(code, MPI_ERR_IN_STATUS);
        check_class(statuses[how == 2 && count > 0 ? count - 1 : 1].MPI_ERROR, MPI_ERR_TRUNCATE);
        if (how < 2)
            TRUE(statuses[0].MPI_ERROR == MPI_SUCCESS || statuses[0].MPI_ERROR == MPI_ERR_PENDING);
        finish(&requests[0]);
    }
}

CASE(error_classes, local)
{
    const int classes[] = {MPI_SUCCESS, MPI_ERR_BUFFER, MPI_ERR_COUNT, MPI_ERR_TYPE, MPI_ERR_TAG, MPI_ERR_COMM, MPI_ERR_RANK, MPI_ERR_REQUEST,
        MPI_ERR_ROOT, MPI_ERR_GROUP, MPI_ERR_OP, MPI_ERR_TOPOLOGY, MPI_ERR_DIMS, MPI_ERR_ARG, MPI_ERR_UNKNOWN, MPI_ERR_TRUNCATE,
        MPI_ERR_OTHER, MPI_ERR_INTERN, MPI_ERR_IN_STATUS, MPI_ERR_PENDING, MPI_ERR_KEYVAL, MPI_ERR_NO_MEM, MPI_ERR_INFO_KEY, MPI_ERR_WIN, MPI_ERR_FILE};
    char text[MPI_MAX_ERROR_STRING];
    int found;
    EACH(i, LENGTH(classes)) {
        GIVES(found, classes[i], MPI_Error_class(classes[i], &found));
        OK(MPI_Error_string(classes[i], text, &found));
        EQ(found, strlen(text)), TRUE(found > 0);
    }
}

CASE(errors_of_the_user, local)
{
    char text[MPI_MAX_ERROR_STRING], expected[40];
    int codes[3][3], found, *last, flag;
    EACH(i, 3) {
        OK(MPI_Add_error_class(&codes[i][0]));
        EACH(k, 3) {
            if (k)
                OK(MPI_Add_error_code(codes[i][0], &codes[i][k]));
            if (i < 2)
                OK(MPI_Add_error_string(codes[i][k], "a long first text"));
            sprintf(expected, "error %d.%d", i, k), OK(MPI_Add_error_string(codes[i][k], expected));
        }
    }
    EACH(i, 3)
        EACH(k, 3) {
            if (k)
                GIVES(found, codes[i][0], MPI_Error_class(codes[i][k], &found));
            GIVES(found, 9, MPI_Error_string(codes[i][k], text, &found));
            sprintf(expected, "error %d.%d", i, k), TEXT(text, expected);
        }
    FLAG(flag, 1, MPI_Comm_get_attr(comm, MPI_LASTUSEDCODE, &last, &flag)), TRUE(*last >= codes[2][0]);
    IF_PROVIDED(EACH(k, 3) OK(MPI_Remove_error_string(codes[2][2 - k])), k < 2 ? OK(MPI_Remove_error_code(codes[2][2 - k])) : OK(MPI_Remove_error_class(codes[2][0]));)
}
