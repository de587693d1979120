/* interrupts.h - Ctrl-C cancels the statement at hand, and a long statement shows its time.
 *
 * The main thread is blocked on the server meanwhile, so a second thread does both. */
#pragma once

#include "thrift/client/client.h"

void skep_interrupts_start(SkepClient *client, bool shows_time);
void skep_interrupts_stop(void);

/* Between these two a statement is at work. Outside them Ctrl-C interrupts reading. */
void skep_interrupts_begin_statement(void);
void skep_interrupts_end_statement(void);
/* Takes the time off the screen, before anything else is written there. */
void skep_interrupts_hide_time(void);

/* Whether Ctrl-C was pressed since the last reset. */
bool skep_interrupted(void);
void skep_interrupts_reset(void);
