/* peer_account.c - finds the client's socket through sock_diag(7), and reads its owner. */
#include "service/auth/peer_account.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

typedef struct {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
} Question;

typedef struct {
    struct nlmsghdr header;
    union {
        struct inet_diag_msg socket;
        struct nlmsgerr failure;
    };
} Answer;

static void copy_address(const Address *address, __be32 *host, __be16 *port)
{
    if (address->any.sa_family == AF_INET) {
        memcpy(host, &address->v4.sin_addr, sizeof address->v4.sin_addr);
        *port = address->v4.sin_port;
    } else {
        memcpy(host, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
        *port = address->v6.sin6_port;
    }
}

/* The client's socket is the one whose source is our peer, and whose destination is us. */
static bool make_question(int connection, Question *question)
{
    Address ours = { 0 };
    Address theirs = { 0 };
    if (getsockname(connection, &ours.any, &(socklen_t){ sizeof ours }) != 0 ||
        getpeername(connection, &theirs.any, &(socklen_t){ sizeof theirs }) != 0)
        return false;
    *question = (Question){
        .header = { sizeof *question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST },
        .body = { .sdiag_family = ours.any.sa_family,
                  .sdiag_protocol = IPPROTO_TCP,
                  .idiag_states = ~0U,
                  .id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } },
    };
    struct inet_diag_sockid *id = &question->body.id;
    copy_address(&theirs, id->idiag_src, &id->idiag_sport);
    copy_address(&ours, id->idiag_dst, &id->idiag_dport);
    return true;
}

/* The kernel answers before send() returns. Attributes after the fixed part are cut off. */
static bool ask_kernel(const Question *question, Answer *answer)
{
    int netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (netlink < 0)
        return false;
    bool answered = send(netlink, question, sizeof *question, 0) > 0 &&
                    recv(netlink, answer, sizeof *answer, MSG_DONTWAIT) > 0;
    int failure = errno;
    close(netlink);
    if (answered && answer->header.nlmsg_type == NLMSG_ERROR)
        failure = -answer->failure.error;
    errno = failure;
    return answered && answer->header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

bool skep_peer_account(int connection, uid_t *account, GError **error)
{
    Question question;
    Answer answer = { 0 };
    if (!make_question(connection, &question) || !ask_kernel(&question, &answer))
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "Cannot learn from the kernel which account is calling: %s. Where it "
                         "cannot tell, skep.allow.unauthenticated=true admits everybody.",
                         g_strerror(errno));
    /* A socket that was closed seems to be root's, and without a match the kernel offers whoever
     * listens on that port. */
    if (answer.socket.idiag_inode == 0 || answer.socket.idiag_state == TCP_LISTEN)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "The caller closed its socket before its account could be checked.");
    *account = answer.socket.idiag_uid;
    return true;
}
