/* interrupts.h - Ctrl-C cancels the statement at hand, and a long statement shows its progress.
 *
 * The main thread is blocked on the server meanwhile, so a second thread does both. */
#pragma once

#include "thrift/client/client.h"

void skep_interrupts_start(void);
void skep_interrupts_stop(void);

/* Between these two a statement is at work. Outside them Ctrl-C interrupts reading. */
void skep_interrupts_begin_statement(SkepClient *client, bool shows_progress);
void skep_interrupts_end_statement(void);
/* Takes the progress off the screen, before anything else is written there. */
void skep_interrupts_hide_progress(void);

/* Whether Ctrl-C was pressed since the last reset. */
bool skep_interrupted(void);
void skep_interrupts_reset(void);
