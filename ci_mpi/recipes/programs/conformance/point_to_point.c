/* Point-to-point communication. Most cases pass data round the ring of all ranks. */

CASE(send_recv, pair)
{
    TRIALS(MOVING, 150002) {
        int *out = laid_out(sent, values(rank, n), n), *in = room(received, n);
        MPI_Status status;
        if (rank == root)
            OK(MPI_Send(out, SENT(n), next, number, comm));
        OK(MPI_Recv(in, RECEIVED(n), previous, number, comm, blank(&status)));
        IF_PROVIDED(check_status(&status, previous, number, n);)
        if (rank != root)
            OK(MPI_Send(out, SENT(n), next, number, comm));
        SAME(in, laid_out(received, values(previous, n), n), span(received, n));
    }
}

static void attach(int ints_in_all, int messages)
{
    int length = ints_in_all * sizeof(int) + messages * (MPI_BSEND_OVERHEAD + 16);
    OK(MPI_Buffer_attach(bytes(length), length));
}

static void detach(void)
{
    void *address = NULL;
    int length = UNSET;
    OK(MPI_Buffer_detach(&address, &length));
    EACH(i, buffer_count)
        if (buffers[i].start + GUARD == address)
            return (void) EQ(length, buffers[i].bytes);
    wrong("it gave another address than was attached");
}

/* Trials of a send mode. The receive is posted first, as the ready mode needs, and is larger than the message. */
#define RING(buffered, ...) \
    TRIALS(MOVING, 70002) { \
        int *out = laid_out(sent, values(rank, n), n), *in = room(received, n + 4), *expected = room(received, n + 4); \
        MPI_Request incoming, request; \
        MPI_Status status; \
        OK(MPI_Irecv(in, RECEIVED(n + 4), number % 2 ? MPI_ANY_SOURCE : previous, number % 3 ? number : MPI_ANY_TAG, comm, &incoming)); \
        meet(); \
        if (buffered) \
            attach(n, 1); \
        __VA_ARGS__; \
        memset(out, 0, span(sent, n) * sizeof(int)); /* a finished send needs its buffer no more */ \
        returned(MPI_Wait(&incoming, blank(&status))); \
        check_status(&status, previous, number, n); \
        SAME(in, place(received, expected, 0, values(previous, n), n), span(received, n + 4)); \
        if (buffered) \
            detach(); \
    }

#define TO_NEXT out, SENT(n), next, number, comm

static void run_once(MPI_Request *request) { in_place = 1, run_persistent(request); }

CASE(send, pair) { RING(0, OK(MPI_Send(TO_NEXT))) }

CASE(isend, pair) { RING(0, OK(MPI_Isend(TO_NEXT, &request)), finish(&request)) }

CASE(send_init, local) { RING(0, OK(MPI_Send_init(TO_NEXT, &request)), run_once(&request)) }

CASE(send_c, local) { RING(0, OK(MPI_Send_c(TO_NEXT))) }

CASE(isend_c, local) { RING(0, OK(MPI_Isend_c(TO_NEXT, &request)), finish(&request)) }

CASE(send_init_c, local) { RING(0, OK(MPI_Send_init_c(TO_NEXT, &request)), run_once(&request)) }

CASE(ssend, pair) { RING(0, OK(MPI_Ssend(TO_NEXT))) }

CASE(issend_alone, local) { RING(0, OK(MPI_Issend(TO_NEXT, &request)), finish(&request)) }

CASE(issend, pair) { RING(0, OK(MPI_Issend(TO_NEXT, &request)), finish(&request)) }

CASE(ssend_init, local) { RING(0, OK(MPI_Ssend_init(TO_NEXT, &request)), run_once(&request)) }

CASE(ssend_c, local) { RING(0, OK(MPI_Ssend_c(TO_NEXT))) }

CASE(issend_c, local) { RING(0, OK(MPI_Issend_c(TO_NEXT, &request)), finish(&request)) }

CASE(ssend_init_c, local) { RING(0, OK(MPI_Ssend_init_c(TO_NEXT, &request)), run_once(&request)) }

CASE(rsend, local) { RING(0, OK(MPI_Rsend(TO_NEXT))) }

CASE(irsend, local) { RING(0, OK(MPI_Irsend(TO_NEXT, &request)), finish(&request)) }

CASE(rsend_init, local) { RING(0, OK(MPI_Rsend_init(TO_NEXT, &request)), run_once(&request)) }

CASE(rsend_c, local) { RING(0, OK(MPI_Rsend_c(TO_NEXT))) }

CASE(irsend_c, local) { RING(0, OK(MPI_Irsend_c(TO_NEXT, &request)), finish(&request)) }

CASE(rsend_init_c, local) { RING(0, OK(MPI_Rsend_init_c(TO_NEXT, &request)), run_once(&request)) }

CASE(bsend, local) { RING(1, OK(MPI_Bsend(TO_NEXT))) }

CASE(ibsend, local) { RING(1, OK(MPI_Ibsend(TO_NEXT, &request)), finish(&request)) }

CASE(bsend_init, local) { RING(1, OK(MPI_Bsend_init(TO_NEXT, &request)), run_once(&request)) }

CASE(bsend_c, local) { RING(1, OK(MPI_Bsend_c(TO_NEXT))) }

CASE(ibsend_c, local) { RING(1, OK(MPI_Ibsend_c(TO_NEXT, &request)), finish(&request)) }

CASE(bsend_init_c, local) { RING(1, OK(MPI_Bsend_init_c(TO_NEXT, &request)), run_once(&request)) }

/* Trials of a call that both sends and receives. `both` starts as the message, laid out as it is received. */
#define EXCHANGE(result, ...) \
    TRIALS(MOVING, 40002) { \
        int *out = laid_out(sent, values(rank, n), n), *in = room(received, n), *both = laid_out(received, values(rank, n), n); \
        MPI_Request request; \
        MPI_Status status; \
        __VA_ARGS__; \
        SAME(result, laid_out(received, values(previous, n), n), span(received, n)); \
    }

#define AS_SENT check_status(&status, previous, 5 + previous, n)

#define BOTH_WAYS out, SENT(n), next, 5 + rank, in, RECEIVED(n), previous, 5 + previous, comm

#define REPLACING both, RECEIVED(n), next, 5 + rank, previous, 5 + previous, comm

CASE(sendrecv, pair) { EXCHANGE(in, OK(MPI_Sendrecv(BOTH_WAYS, blank(&status))), AS_SENT) }

CASE(sendrecv_alone, local) { EXCHANGE(in, OK(MPI_Sendrecv(BOTH_WAYS, blank(&status))), AS_SENT) }

CASE(sendrecv_replace, pair) { EXCHANGE(both, OK(MPI_Sendrecv_replace(REPLACING, blank(&status))), AS_SENT) }

/* With derived datatypes, these calls corrupt the heap of some releases, and so would fail later cases. */
CASE(isendrecv, local) { EXCHANGE(in, if (n % 2 == 0) continue; OK(MPI_Isendrecv(BOTH_WAYS, &request)), finish(&request)) }

CASE(isendrecv_replace, local) { EXCHANGE(both, if (n % 2 == 0) continue; OK(MPI_Isendrecv_replace(REPLACING, &request)), finish(&request)) }

CASE(sendrecv_c, local) { EXCHANGE(in, OK(MPI_Sendrecv_c(BOTH_WAYS, blank(&status))), AS_SENT) }

CASE(sendrecv_replace_c, local) { EXCHANGE(both, OK(MPI_Sendrecv_replace_c(REPLACING, blank(&status))), AS_SENT) }

CASE(isendrecv_c, local) { EXCHANGE(in, if (n % 2 == 0) continue; OK(MPI_Isendrecv_c(BOTH_WAYS, &request)), finish(&request)) }

CASE(isendrecv_replace_c, local) { EXCHANGE(both, if (n % 2 == 0) continue; OK(MPI_Isendrecv_replace_c(REPLACING, &request)), finish(&request)) }

#define AFTER_SENDING(...) EXCHANGE(in, OK(MPI_Isend(out, SENT(n), next, 5 + rank, comm, &request)); __VA_ARGS__; finish(&request))

CASE(probe, pair)
{
    int flag;
    AFTER_SENDING(
        if (number % 2)
            OK(MPI_Probe(previous, MPI_ANY_TAG, comm, blank(&status)));
        else
            UNTIL(flag, MPI_Iprobe(previous, 5 + previous, comm, &flag, blank(&status)));
        AS_SENT;
        FLAG(flag, 0, MPI_Iprobe(MPI_ANY_SOURCE, 99, comm, &flag, &status));
        OK(MPI_Recv(in, RECEIVED(n), previous, 5 + previous, comm, MPI_STATUS_IGNORE)))
}

CASE(matched_probe, pair)
{
    MPI_Message message;
    MPI_Request incoming;
    int flag;
    AFTER_SENDING(
        if (number % 2)
            OK(MPI_Mprobe(MPI_ANY_SOURCE, 5 + previous, comm, &message, blank(&status)));
        else
            UNTIL(flag, MPI_Improbe(previous, MPI_ANY_TAG, comm, &flag, &message, blank(&status)));
        AS_SENT;
        FLAG(flag, 0, MPI_Iprobe(previous, 5 + previous, comm, &flag, &status));
        if (number % 4 < 2)
            OK(MPI_Mrecv(in, RECEIVED(n), &message, blank(&status)));
        else
            OK(MPI_Imrecv(in, RECEIVED(n), &message, &incoming)), returned(MPI_Wait(&incoming, blank(&status)));
        AS_SENT;
        TRUE(message == MPI_MESSAGE_NULL);
        meet())
    FLAG(flag, 0, MPI_Improbe(MPI_ANY_SOURCE, 99, comm, &flag, &message, MPI_STATUS_IGNORE));
}

CASE(recv_c, local)
{
    MPI_Message message;
    MPI_Request incoming;
    MPI_Count count;
    AFTER_SENDING(
        if (number % 5 > 2)
            OK(MPI_Mprobe(previous, 5 + previous, comm, &message, &status));
        switch (number % 5) {
        case 0: OK(MPI_Recv_c(in, RECEIVED(n), previous, 5 + previous, comm, blank(&status))); break;
        case 1: OK(MPI_Irecv_c(in, RECEIVED(n), previous, 5 + previous, comm, &incoming)); break;
        case 2: OK(MPI_Recv_init_c(in, RECEIVED(n), previous, 5 + previous, comm, &incoming)), OK(MPI_Start(&incoming)); break;
        case 3: OK(MPI_Mrecv_c(in, RECEIVED(n), &message, blank(&status))); break;
        case 4: OK(MPI_Imrecv_c(in, RECEIVED(n), &message, &incoming));
        }
        if (number % 5 % 3)
            returned(MPI_Wait(&incoming, blank(&status)));
        if (number % 5 == 2)
            OK(MPI_Request_free(&incoming));
        AS_SENT;
        GIVES(count, n / received->ints, MPI_Get_count_c(&status, received->type, &count));
        GIVES(count, n, MPI_Get_elements_c(&status, received->type, &count)))
}

CASE(synchronous_send_waits, pair)
{
    MPI_Request requests[2];
    int flag, in;
    OK(MPI_Issend(&rank, 1, MPI_INT, next, 0, comm, &requests[0]));
    OK(MPI_Ssend_init(&rank, 1, MPI_INT, next, 0, comm, &requests[1]));
    OK(MPI_Start(&requests[1]));
    meet();
    EACH(i, 10)
        FLAG(flag, 0, MPI_Test(&requests[i % 2], &flag, MPI_STATUS_IGNORE));
    meet();
    EACH(i, 2)
        GIVES(in, previous, MPI_Recv(&in, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE));
    OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    OK(MPI_Request_free(&requests[1]));
}

CASE(buffered_sends_are_local, pair)
{
    enum { MESSAGES = 6, EACH_OF = 20000 };
    MPI_Request request;
    attach(MESSAGES * EACH_OF, MESSAGES);
    EACH(round, 3) { /* the space is used again */
        EACH(i, MESSAGES) {
            int *out = values(rank + i, EACH_OF - round * i * 3000 % EACH_OF), count = EACH_OF - round * i * 3000 % EACH_OF;
            if (i % 3 == 0)
                OK(MPI_Bsend(out, count, MPI_INT, next, i, comm));
            else if (i % 3 == 1)
                OK(MPI_Ibsend(out, count, MPI_INT, next, i, comm, &request)), finish(&request);
            else
                OK(MPI_Bsend_init(out, count, MPI_INT, next, i, comm, &request)), run_once(&request);
            memset(out, 0, count * sizeof(int));
        }
        meet();
        EACH(k, MESSAGES) {
            int i = (k * 5 + round) % MESSAGES, *in = ints(EACH_OF), count = EACH_OF - round * i * 3000 % EACH_OF;
            OK(MPI_Recv(in, EACH_OF, MPI_INT, previous, i, comm, MPI_STATUS_IGNORE));
            SAME(in, values(previous + i, count), count);
        }
        meet(), meet();
    }
    detach();
}

CASE(buffers_of_communicators, local)
{
    MPI_Comm own;
    MPI_Request request;
    int length = 4000 + MPI_BSEND_OVERHEAD, told, *in = ints(900);
    void *space = bytes(length), *address;
    OK(MPI_Comm_dup(comm, &own));
    OK(MPI_Comm_attach_buffer(own, space, length));
    OK(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
    EACH(i, 4) {
        OK(MPI_Bsend(values(rank + i, 900), 900, MPI_INT, next, 0, i % 2 ? own : comm));
        OK(MPI_Recv(in, 900, MPI_INT, previous, 0, i % 2 ? own : comm, MPI_STATUS_IGNORE));
        SAME(in, values(previous + i, 900), 900);
        switch (i) {
        case 0: OK(MPI_Buffer_flush()); break;
        case 1: OK(MPI_Comm_flush_buffer(own)); break;
        case 2: OK(MPI_Buffer_iflush(&request)), finish(&request); break;
        case 3: OK(MPI_Comm_iflush_buffer(own, &request)), finish(&request);
        }
    }
    GIVES(told, length, MPI_Comm_detach_buffer(own, &address, &told));
    TRUE(address == space);
    OK(MPI_Buffer_detach(&address, &told));
    TRUE(address == MPI_BUFFER_AUTOMATIC);
    OK(MPI_Comm_free(&own));
}

CASE(messages_keep_their_order, pair)
{
    enum { MESSAGES = 60 };
    MPI_Request requests[MESSAGES];
    MPI_Status status;
    int counts[MESSAGES], *in = ints(20000);
    EACH(i, MESSAGES) {
        counts[i] = i % 10 == 3 ? 20000 : 1 + pick(40);
        OK(MPI_Isend(values(i, counts[i]), counts[i], MPI_INT, next, i % 3, comm, &requests[i]));
    }
    /* First all of one tag, and then the rest as they come. */
    EACH(pass, 2)
        EACH(i, MESSAGES)
            if ((i % 3 == 2) != pass) {
                OK(MPI_Recv(in, 20000, MPI_INT, i % 2 ? previous : MPI_ANY_SOURCE, pass ? MPI_ANY_TAG : 2, comm, blank(&status)));
                check_status(&status, previous, i % 3, counts[i]);
                SAME(in, values(i, counts[i]), counts[i]);
            }
    OK(MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE));
}

CASE(matching_by_source_and_communicator, many)
{
    MPI_Request requests[2 * MOST];
    MPI_Comm other;
    MPI_Status status;
    int *out = values(rank, 2), in, *limit, flag, seen = 0;
    OK(MPI_Comm_get_attr(comm, MPI_TAG_UB, &limit, &flag));
    OK(MPI_Comm_dup(comm, &other));
    EACH(i, 2 * size)
        OK(MPI_Isend(out + i % 2, 1, MPI_INT, i / 2, *limit, i % 2 ? other : comm, &requests[i]));
    EACH(i, size)
        GIVES(in, value(size - 1 - i, 1), MPI_Recv(&in, 1, MPI_INT, size - 1 - i, *limit, other, &status));
    EACH(i, size) {
        OK(MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, blank(&status)));
        EQ(status.MPI_TAG, *limit);
        EQ(in, value(status.MPI_SOURCE, 0));
        seen |= 1 << status.MPI_SOURCE;
    }
    EQ(seen, (1 << size) - 1);
    OK(MPI_Waitall(2 * size, requests, MPI_STATUSES_IGNORE));
    OK(MPI_Comm_free(&other));
}

#define FROM_NOBODY(...) (blank(&status), OK(__VA_ARGS__), check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0), EQ(data, 5))

CASE(null_process, local)
{
    MPI_Request request;
    MPI_Status status;
    int data = 5, flag = 0, room = 2 * (MPI_BSEND_OVERHEAD + sizeof data);
    void *buffer = bytes(room);
    OK(MPI_Buffer_attach(buffer, room));
    OK(MPI_Send(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm));
    OK(MPI_Ssend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm));
    OK(MPI_Rsend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm));
    OK(MPI_Bsend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm));
    OK(MPI_Isend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request)), finish(&request);
    OK(MPI_Issend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request)), finish(&request);
    OK(MPI_Irsend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request)), finish(&request);
    OK(MPI_Ibsend(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request)), finish(&request);
    OK(MPI_Buffer_detach(&buffer, &room));
    OK(MPI_Send_init(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request)), run_once(&request);
    OK(MPI_Recv_init(&data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request)), run_once(&request);
    FROM_NOBODY(MPI_Recv(&data, 1, MPI_INT, MPI_PROC_NULL, 3, comm, &status));
    FROM_NOBODY(MPI_Probe(MPI_PROC_NULL, 3, comm, &status));
    FROM_NOBODY(MPI_Iprobe(MPI_PROC_NULL, 3, comm, &flag, &status));
    TRUE(flag);
    FROM_NOBODY(MPI_Sendrecv(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, &data, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &status));
    FROM_NOBODY(MPI_Sendrecv_replace(&data, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, comm, &status));
    /* A shift along a line. */
    OK(MPI_Sendrecv(&rank, 1, MPI_INT, next ? next : MPI_PROC_NULL, 0, &data, 1, MPI_INT, rank ? previous : MPI_PROC_NULL, 0, comm, &status));
    check_status(&status, rank ? previous : MPI_PROC_NULL, rank ? 0 : MPI_ANY_TAG, rank > 0);
    EQ(data, rank ? previous : 5);
}

CASE(null_process_irecv, local)
{
    MPI_Request request;
    MPI_Status status;
    int data = 5;
    OK(MPI_Irecv(&data, 1, MPI_INT, MPI_PROC_NULL, 3, comm, &request));
    FROM_NOBODY(MPI_Wait(&request, &status));
}

CASE(null_process_matched, local)
{
    MPI_Message message;
    MPI_Request request;
    MPI_Status status;
    int data = 5, flag = 0;
    FROM_NOBODY(MPI_Mprobe(MPI_PROC_NULL, 0, comm, &message, &status));
    TRUE(message == MPI_MESSAGE_NO_PROC);
    FROM_NOBODY(MPI_Mrecv(&data, 1, MPI_INT, &message, &status));
    TRUE(message == MPI_MESSAGE_NULL);
    FROM_NOBODY(MPI_Improbe(MPI_PROC_NULL, 0, comm, &flag, &message, &status));
    TRUE(flag && message == MPI_MESSAGE_NO_PROC);
    OK(MPI_Imrecv(&data, 1, MPI_INT, &message, &request)), finish(&request);
    TRUE(message == MPI_MESSAGE_NULL);
}

CASE(partitioned, pair)
{
    enum { PARTS = 6 };
    EACH(number, 3) {
        int each = INTS(2, 100, 9000)[number], *out = ints(PARTS * each), *in = ints(PARTS * each), flag;
        MPI_Request requests[2];
        MPI_Status status;
        WITH("%d partitions of %d ints", PARTS, each);
        OK(MPI_Psend_init(out, PARTS, each, MPI_INT, next, number, comm, MPI_INFO_NULL, &requests[0]));
        OK(MPI_Precv_init(in, PARTS, each, MPI_INT, previous, number, comm, MPI_INFO_NULL, &requests[1]));
        EACH(round, 2) {
            OK(MPI_Startall(2, requests));
            memcpy(out, values(rank + round, PARTS * each), PARTS * each * sizeof(int));
            OK(MPI_Pready(5, requests[0]));
            OK(MPI_Pready_range(1, 2, requests[0]));
            OK(MPI_Pready_list(3, INTS(4, 0, 3), requests[0]));
            OK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
            UNTIL(flag, MPI_Parrived(requests[1], 3, &flag));
            SAME(in + 3 * each, values(previous + round, PARTS * each) + 3 * each, each);
            OK(MPI_Wait(&requests[1], &status));
            SAME(in, values(previous + round, PARTS * each), PARTS * each);
        }
        EACH(i, 2)
            OK(MPI_Request_free(&requests[i]));
    }
}
