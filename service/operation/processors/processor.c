/* processor.c - what the CommandProcessors share. */
#include "service/operation/processors/processor.h"

#include "catalog/authority.h"

bool skep_processor_always_gives_rows(const char *arguments)
{
    return true;
}

bool skep_processor_uses_hive_layout(const SkepProcessorCall *call)
{
    return skep_settings_number(call->context->settings, &skep_setting_layouts) ==
           SKEP_DIALECT_HIVEQL;
}

/* Moves *next past one word. */
static bool read_word(const char **next, GString *word, GError **error)
{
    char quote = '\0';
    const char *at = *next;
    for (; *at != '\0' && (quote != '\0' || !g_ascii_isspace(*at)); at++) {
        if (quote == '\0' && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (*at == quote)
            quote = '\0';
        else
            g_string_append_c(word, *at);
    }
    *next = at;
    return quote == '\0' || skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR,
                                      "The command's %c is not closed.", quote);
}

const char **skep_processor_split_arguments(const SkepProcessorCall *call, GError **error)
{
    SkepArena *arena = call->context->arena;
    const char **words = NULL;
    const char *next = call->arguments;
    for (size_t n_words = 0;; n_words++) {
        words = skep_arena_grow_array(arena, words, n_words, sizeof *words);
        words[n_words] = NULL;
        while (g_ascii_isspace(*next))
            next++;
        if (*next == '\0')
            return words;
        g_autoptr(GString) word = g_string_new(NULL);
        if (!read_word(&next, word, error) || !skep_context_check(call->context, error))
            return NULL;
        words[n_words] = skep_arena_strdup(arena, word->str);
    }
}

SkepFileSystem *skep_processor_get_fs(const SkepProcessorCall *call, GError **error)
{
    return skep_authorized_fs(skep_sql_context_get_catalog(call->session->sql_context),
                              call->context, error);
}
