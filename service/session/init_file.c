/* init_file.c - reads the init file, and splits it into statements. */
#include "service/session/init_file.h"

#include "base/quotes.h"
#include "parser/parser.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const SkepSetting skep_setting_init_file = {
    .name = "hive.server2.global.init.file.location",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "",
    .doc = "A file of statements that each new session runs first, or a folder with one called "
           ".hiverc. By default it is the .hiverc beside hive-site.xml, if there is one.",
};

static void clear_statement(gpointer data)
{
    SkepInitStatement *statement = data;
    g_free(statement->text);
    g_free(statement->place);
}

static const char *end_of_statement(const char *text, const char *at, const char *end)
{
    while (at < end && *at != ';')
        at = MAX(skep_end_of_quoted(text, at, end), at + 1);
    return at;
}

static void split(const char *path, const char *text, GArray *statements)
{
    const char *end = text + strlen(text);
    const char *counted = text;
    size_t line = 1;
    for (const char *start = text; start < end; start++) {
        start += skep_skip_comments(start, end - start);
        for (; counted < start; counted++)
            line += *counted == '\n';
        size_t length = end_of_statement(text, start, end) - start;
        if (length == 0)
            continue;
        SkepInitStatement statement = { g_strndup(start, length),
                                        g_strdup_printf("%s:%zu", path, line) };
        g_array_append_val(statements, statement);
        start += length;
    }
}

GArray *skep_init_file_read(const SkepSettings *settings, GError **error)
{
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(SkepInitStatement));
    g_array_set_clear_func(statements, clear_statement);
    const char *location = skep_settings_text(settings, &skep_setting_init_file);
    bool is_folder = g_file_test(location, G_FILE_TEST_IS_DIR);
    g_autofree char *path =
        g_build_filename(location, is_folder ? SKEP_INIT_FILE_NAME : NULL, NULL);
    if (*location == '\0' || (is_folder && !g_file_test(path, G_FILE_TEST_EXISTS)))
        return g_steal_pointer(&statements);

    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &text, &length, error)) {
        g_prefix_error(error, "%s: ", skep_setting_init_file.name);
        return NULL;
    }
    if (!g_utf8_validate_len(text, length, NULL)) {
        skep_error_set(error, SKEP_ERROR_INVALID_CONF_VALUE, SKEP_NO_SPAN,
                       "The init file %s is not UTF-8 text.", path);
        return NULL;
    }
    split(path, text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0),
          statements);
    return g_steal_pointer(&statements);
}
