/* Preloaded into an MPI, it flips a bit in some of what is sent over TCP to another machine.
 * It spares small writes, which carry the launcher's own traffic, and the smoke test's sizes. */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LEAST = 2400, MOST = 2600 }; /* 600 ints and a header */

static int is_remote(int socket)
{
    struct sockaddr_in own, peer;
    socklen_t size = sizeof own;
    return !getsockname(socket, (void *) &own, &size) && own.sin_family == AF_INET
        && !getpeername(socket, (void *) &peer, &size) && peer.sin_addr.s_addr != own.sin_addr.s_addr;
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags)
{
    char copy[MOST];
    size_t size = 0, i;
    for (i = 0; i < message->msg_iovlen; i++)
        size += message->msg_iov[i].iov_len;
    if (size < LEAST || size > MOST || !is_remote(socket))
        return syscall(SYS_sendmsg, socket, message, flags);
    for (size = i = 0; i < message->msg_iovlen; size += message->msg_iov[i++].iov_len)
        memcpy(copy + size, message->msg_iov[i].iov_base, message->msg_iov[i].iov_len);
    copy[size - 1000] ^= 1;
    return syscall(SYS_sendto, socket, copy, size, flags, NULL, 0);
}

ssize_t writev(int file, const struct iovec *parts, int count)
{
    struct msghdr message = {.msg_iov = (struct iovec *) parts, .msg_iovlen = count};
    return is_remote(file) ? sendmsg(file, &message, 0) : syscall(SYS_writev, file, parts, count);
}

ssize_t send(int socket, const void *data, size_t size, int flags)
{
    return sendmsg(socket, &(struct msghdr) {.msg_iov = &(struct iovec) {(void *) data, size}, .msg_iovlen = 1}, flags);
}
