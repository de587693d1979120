/* log.c - writes the daemon's log. */
#include "service/log.h"

#include <stdio.h>
#include <unistd.h>

#include "base/compiler.h"

/* A message may quote a client, and must stay one line. */
static char *flatten(const GLogField *field)
{
    char *line = g_utf8_make_valid(field->value, field->length);
    for (char *at = line; *at != '\0'; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return line;
}

static GLogWriterOutput write_entry(GLogLevelFlags level, const GLogField *fields, gsize n_fields,
                                    gpointer unused)
{
    if ((level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO)) != 0)
        return G_LOG_WRITER_HANDLED;
    g_autofree GLogField *entry = g_memdup2(fields, n_fields * sizeof *fields);
    g_autofree char *line = NULL;
    for (size_t i = 0; i < n_fields && line == NULL; i++) {
        if (strcmp(fields[i].key, "MESSAGE") == 0) {
            line = flatten(&fields[i]);
            entry[i] = (GLogField){ "MESSAGE", line, -1 };
        }
    }
    if (g_log_writer_is_journald(STDERR_FILENO) &&
        g_log_writer_journald(level, entry, n_fields, NULL) == G_LOG_WRITER_HANDLED)
        return G_LOG_WRITER_HANDLED;
    fprintf(stderr, "skepd: %s\n", line);
    return G_LOG_WRITER_HANDLED;
}

void skep_log_prepare(void)
{
    g_log_set_writer_func(write_entry, NULL, NULL);
}
