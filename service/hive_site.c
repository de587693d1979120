/* hive_site.c - reads Hadoop's configuration format: first all properties, and then what their
 * values refer to. */
#include "service/hive_site.h"

#include "service/session/variables.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_INCLUDES 100
#define MAX_REFERENCES 1000 /* in one value, with those of the values that it refers to */

typedef struct {
    SkepProperty property;
    bool is_final;
} Entry;

typedef struct {
    SkepArena *arena;
    const char *directory;
    GPtrArray *entries; /* in the order of their keys' first appearance */
    GHashTable *by_key;
    size_t n_includes;
} Site;

typedef struct {
    Site *site;
    const char *path;
    const char *name, *value, *final; /* of the property at hand */
    int line;                         /* of its name */
    bool failed_in_include;
} Reader;

static bool read_file(Site *site, const char *path, GError **error);

/* The parser counts a line break as the first character of the next line. */
static int line_of(GMarkupParseContext *context)
{
    int line = 0;
    int column = 0;
    g_markup_parse_context_get_position(context, &line, &column);
    return column == 1 && line > 1 ? line - 1 : line;
}

/* A part of a property may be an element or an attribute. */
static void take_text(Reader *reader, const char *part, const char *text, size_t length, int line)
{
    const char **target = strcmp(part, "name") == 0    ? &reader->name
                          : strcmp(part, "value") == 0 ? &reader->value
                          : strcmp(part, "final") == 0 ? &reader->final
                                                       : NULL;
    if (target == NULL || *target == NULL)
        return;
    if (target == &reader->name)
        reader->line = line;
    *target = skep_arena_printf(reader->site->arena, "%s%.*s", *target, (int) length, text);
}

static bool include(Reader *reader, const char **names, const char **values, GError **error)
{
    const char *href = NULL;
    if (!g_markup_collect_attributes("xi:include", names, values, error, G_MARKUP_COLLECT_STRING,
                                     "href", &href,
                                     G_MARKUP_COLLECT_STRING | G_MARKUP_COLLECT_OPTIONAL,
                                     "xmlns:xi", NULL, G_MARKUP_COLLECT_INVALID))
        return false;
    if (++reader->site->n_includes > MAX_INCLUDES)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "There are more than %d includes. Does a file include itself?",
                         MAX_INCLUDES);
    g_autofree char *directory = g_path_get_dirname(reader->path);
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_autofree char *path = g_canonicalize_filename(href, absolute);
    reader->failed_in_include = !read_file(reader->site, path, error);
    return !reader->failed_in_include;
}

static void on_start(GMarkupParseContext *context, const char *element, const char **names,
                     const char **values, gpointer data, GError **error)
{
    Reader *reader = data;
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    if (strcmp(element, "property") == 0) {
        reader->name = reader->value = reader->final = "";
        for (size_t i = 0; names[i] != NULL; i++)
            take_text(reader, names[i], values[i], strlen(values[i]), line_of(context));
    } else if (strcmp(element, "xi:include") == 0) {
        include(reader, names, values, error);
    } else if (parent == NULL ? strcmp(element, "configuration") != 0 : reader->name == NULL) {
        skep_error_set(error, SKEP_ERROR_INVALID_CONF_VALUE, SKEP_NO_SPAN,
                       "<%s> is not supported here. The file is a <configuration> of <property> "
                       "elements.",
                       element);
    }
}

static void on_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                    GError **error)
{
    take_text(data, g_markup_parse_context_get_element(context), text, length, line_of(context));
}

static const char *trim(SkepArena *arena, const char *text)
{
    return g_strstrip(skep_arena_strdup(arena, text));
}

/* As in Hadoop, the last property of a name holds, unless an earlier one is final. */
static void add_property(Reader *reader, const char *key)
{
    Site *site = reader->site;
    Entry *entry = g_hash_table_lookup(site->by_key, key);
    if (entry == NULL) {
        entry = skep_new(site->arena, Entry);
        g_hash_table_insert(site->by_key, (char *) key, entry);
        g_ptr_array_add(site->entries, entry);
    }
    const char *place = skep_arena_printf(site->arena, "%s:%d", reader->path, reader->line);
    if (!entry->is_final)
        *entry = (Entry){ { key, trim(site->arena, reader->value), place },
                          strcmp(trim(site->arena, reader->final), "true") == 0 };
}

static void on_end(GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
    Reader *reader = data;
    if (strcmp(element, "property") != 0 || reader->name == NULL)
        return;
    const char *key = trim(reader->site->arena, reader->name);
    if (*key == '\0')
        skep_error_set(error, SKEP_ERROR_INVALID_CONF_VALUE, SKEP_NO_SPAN,
                       "The property has no <name>.");
    else
        add_property(reader, key);
    reader->name = reader->value = reader->final = NULL;
}

static bool read_file(Site *site, const char *path, GError **error)
{
    static const GMarkupParser parser = { on_start, on_end, on_text };
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, error))
        return false;
    const char *text =
        g_str_has_prefix(contents, BYTE_ORDER_MARK) ? contents + strlen(BYTE_ORDER_MARK) : contents;
    Reader reader = { site, path };
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
    if (g_markup_parse_context_parse(context, text, -1, error) &&
        g_markup_parse_context_end_parse(context, error))
        return true;
    if (!reader.failed_in_include)
        g_prefix_error(error, "%s:%d: ", path, line_of(context));
    return false;
}

/* What Hive's start script and the JVM would have defined. */
static const char *lookup_outside(const Site *site, const char *name)
{
    if (g_str_has_prefix(name, SKEP_ENVIRONMENT_PREFIX) || g_str_has_prefix(name, "env.")) {
        const char *variable = name + strlen(SKEP_ENVIRONMENT_PREFIX);
        const char *value = g_getenv(variable);
        return value == NULL && strcmp(variable, "HIVE_CONF_DIR") == 0 ? site->directory : value;
    }
    const char *property = g_str_has_prefix(name, "system:") ? name + strlen("system:") : name;
    if (strcmp(property, "user.name") == 0)
        return g_get_user_name();
    if (strcmp(property, "user.home") == 0)
        return g_get_home_dir();
    return strcmp(property, "java.io.tmpdir") == 0 ? g_get_tmp_dir() : NULL;
}

static const char *lookup_inside(const Site *site, const char *name)
{
    const Entry *entry = g_hash_table_lookup(site->by_key, name);
    if (entry != NULL)
        return entry->property.value;
    const SkepSetting *setting = skep_setting_find(name);
    return setting != NULL ? setting->default_value : NULL;
}

/* Hive's own files refer to much that exists only in Hive, so an undefined name is an error only in
 * a setting that Skep acts on. */
static bool expand_references(const Site *site, const char *key, GString *value, GError **error)
{
    for (size_t done = 0, n_references = 0; n_references <= MAX_REFERENCES; n_references++) {
        const char *start = strstr(value->str + done, "${");
        const char *end = start != NULL ? strchr(start, '}') : NULL;
        if (end == NULL)
            return true;
        g_autofree char *name = g_strndup(start + 2, end - start - 2);
        const char *outside = lookup_outside(site, name);
        const char *replacement = outside != NULL ? outside : lookup_inside(site, name);
        if (replacement == NULL && skep_setting_find(key) != NULL)
            return skep_fail(error, SKEP_ERROR_SQL_CONF_NOT_FOUND,
                             "The value of %s refers to ${%s}, which is not defined.", key, name);
        gssize offset = start - value->str;
        done = end + 1 - value->str;
        if (replacement != NULL) {
            g_string_erase(value, offset, end + 1 - start);
            g_string_insert(value, offset, replacement);
            done = offset + (outside != NULL ? strlen(outside) : 0); /* a password stays as it is */
        }
    }
    return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "The value of %s refers to itself.",
                     key);
}

bool skep_hive_site_read(SkepArena *arena, const char *path, GArray *properties, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    Site site = { arena, directory, entries, by_key };
    if (!read_file(&site, path, error))
        return false;
    for (guint i = 0; i < entries->len; i++) {
        SkepProperty property = ((const Entry *) entries->pdata[i])->property;
        g_autoptr(GString) value = g_string_new(property.value);
        if (!expand_references(&site, property.key, value, error)) {
            g_prefix_error(error, "%s: ", property.place);
            return false;
        }
        property.value = trim(arena, value->str);
        if (*property.value != '\0')
            g_array_append_val(properties, property);
    }
    return true;
}
