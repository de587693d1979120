/* hive_site.c - reads Hadoop's configuration format into the daemon's settings. */
#include "service/hive_site.h"

#include "service/session/variables.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    SkepSettings *settings;
    GString *name, *value;
} Reader;

static const char *lookup_reference(const Reader *reader, const char *name)
{
    if (g_str_has_prefix(name, SKEP_ENVIRONMENT_PREFIX) || g_str_has_prefix(name, "env."))
        return g_getenv(name + strlen(SKEP_ENVIRONMENT_PREFIX));
    const char *property = g_str_has_prefix(name, "system:") ? name + strlen("system:") : name;
    if (strcmp(property, "user.name") == 0)
        return g_get_user_name();
    if (strcmp(property, "user.home") == 0)
        return g_get_home_dir();
    if (strcmp(property, "java.io.tmpdir") == 0)
        return g_get_tmp_dir();
    return skep_settings_lookup(reader->settings, name);
}

/* Hive's own files refer to much that exists only in Hive, so an undefined name is an error only in
 * a setting that Skep acts on. */
static bool expand_references(const Reader *reader, const char *key, GString *value, GError **error)
{
    for (size_t done = 0;;) {
        const char *start = strstr(value->str + done, "${");
        const char *end = start != NULL ? strchr(start, '}') : NULL;
        if (end == NULL)
            return true;
        g_autofree char *name = g_strndup(start + 2, end - start - 2);
        const char *replacement = lookup_reference(reader, name);
        if (replacement == NULL && skep_setting_find(key) != NULL)
            return skep_fail(error, SKEP_ERROR_SQL_CONF_NOT_FOUND,
                             "The value of %s refers to ${%s}, which is not defined.", key, name);
        gssize offset = start - value->str;
        done = end + 1 - value->str;
        if (replacement != NULL) {
            g_string_erase(value, offset, end + 1 - start);
            g_string_insert(value, offset, replacement);
            done = offset + strlen(replacement);
        }
    }
}

static bool is_in_property(GMarkupParseContext *context)
{
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    return parent != NULL && strcmp(parent->data, "property") == 0;
}

static void on_start(GMarkupParseContext *context, const char *element, const char **names,
                     const char **values, gpointer data, GError **error)
{
    Reader *reader = data;
    bool is_root = g_markup_parse_context_get_element_stack(context)->next == NULL;
    if (strcmp(element, "property") == 0) {
        g_string_truncate(reader->name, 0);
        g_string_truncate(reader->value, 0);
        for (size_t i = 0; names[i] != NULL; i++) {
            if (strcmp(names[i], "name") == 0 || strcmp(names[i], "value") == 0)
                g_string_assign(names[i][0] == 'n' ? reader->name : reader->value, values[i]);
        }
    } else if (is_root ? strcmp(element, "configuration") != 0 : !is_in_property(context)) {
        skep_error_set(error, SKEP_ERROR_INVALID_CONF_VALUE, SKEP_NO_SPAN,
                       "<%s> is not supported here. The file is a <configuration> of <property> "
                       "elements.",
                       element);
    }
}

static void on_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                    GError **error)
{
    Reader *reader = data;
    const char *element = g_markup_parse_context_get_element(context);
    if (g_strcmp0(element, "name") == 0)
        g_string_append_len(reader->name, text, (gssize) length);
    else if (g_strcmp0(element, "value") == 0)
        g_string_append_len(reader->value, text, (gssize) length);
}

/* As in Hadoop, a property with an empty value is not set. */
static void on_end(GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
    Reader *reader = data;
    if (strcmp(element, "property") != 0)
        return;
    const char *key = g_strstrip(reader->name->str);
    if (*key == '\0')
        skep_error_set(error, SKEP_ERROR_INVALID_CONF_VALUE, SKEP_NO_SPAN,
                       "The property has no <name>.");
    else if (expand_references(reader, key, reader->value, error) &&
             *g_strstrip(reader->value->str) != '\0')
        skep_settings_set(reader->settings, SKEP_SCOPE_DAEMON, key, reader->value->str, error);
}

bool skep_hive_site_load(SkepSettings *settings, const char *path, GError **error)
{
    static const GMarkupParser parser = { on_start, on_end, on_text };
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, error))
        return false;
    const char *text =
        g_str_has_prefix(contents, BYTE_ORDER_MARK) ? contents + strlen(BYTE_ORDER_MARK) : contents;
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    Reader reader = { settings, name, value };
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
    if (g_markup_parse_context_parse(context, text, -1, error) &&
        g_markup_parse_context_end_parse(context, error))
        return true;
    int line = 0;
    int column = 0;
    g_markup_parse_context_get_position(context, &line, &column);
    /* The parser counts a line break as the first character of the next line. */
    g_prefix_error(error, "%s:%d: ", path, column == 1 && line > 1 ? line - 1 : line);
    return false;
}
