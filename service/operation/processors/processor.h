/* processor.h - CommandProcessors: the statements of Hive's command line that are not SQL. */
#pragma once

#include "service/session/session.h"
#include "vector/builder.h"

typedef struct {
    SkepSession *session;
    SkepContext *context;
    const char *arguments; /* the text after the command's word, trimmed */
    SkepRows *rows;        /* what the processor reports, if anything */
} SkepProcessorCall;

typedef struct {
    const char *word;
    const char *const *sql_words; /* second words that make the statement SQL; ends with NULL */
    /* Whether Hive gives a result set for these arguments. NULL if it never does. */
    bool (*gives_rows)(const char *arguments);
    /* On a thread that may block. */
    bool (*run)(SkepProcessorCall *call, GError **error);
} SkepCommandProcessor;

extern const SkepCommandProcessor skep_set_processor;
extern const SkepCommandProcessor skep_reset_processor;
extern const SkepCommandProcessor skep_add_resource_processor;
extern const SkepCommandProcessor skep_list_resource_processor;
extern const SkepCommandProcessor skep_delete_resource_processor;
extern const SkepCommandProcessor skep_dfs_processor;
extern const SkepCommandProcessor skep_kill_processor;

bool skep_processor_always_gives_rows(const char *arguments);
bool skep_processor_uses_hive_layout(const SkepProcessorCall *call);

/* Splits the arguments at white space outside single or double quotes, and takes the quotes off.
 * The list ends with NULL, and lives in the statement's arena. */
const char **skep_processor_split_arguments(const SkepProcessorCall *call, GError **error);
/* The file system, as far as the user's privileges open it. */
SkepFileSystem *skep_processor_get_fs(const SkepProcessorCall *call, GError **error);
