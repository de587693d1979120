/* peer_account.h - which Unix account holds the other end of a TCP connection on this machine. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Asks the kernel, and does not block. It fails if the other end is elsewhere, or closed. */
bool skep_peer_account(int connection, uid_t *account, GError **error);
