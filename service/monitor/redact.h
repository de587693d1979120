/* redact.h - a statement's text as others may see it, without the secrets that it may hold. */
#pragma once

#include "base/compiler.h"

/* Whether it speaks of a password, a token or a key, or holds a URL with a user's part. */
bool skep_text_may_hold_secret(const char *text);

/* Valid UTF-8. If it may hold a secret, all its strings and comments are hidden, and so is the
 * value of a SET. The caller frees it. */
char *skep_redact_statement(const char *text);
