/* log.h - where GLib's log messages go: standard error, or the journal when systemd has it.
 *
 * g_message() is the usual level. g_log_structured() adds fields, which only the journal keeps. */
#pragma once

/* Before any thread starts. */
void skep_log_prepare(void);
