/* reference.c - the parts of the manual that are made from declarations. */
#include "service/reference.h"

#include "functions/bind.h"

#define LINE_WIDTH 100

static void append_wrapped(GString *text, const char *indent, const char *paragraph)
{
    g_auto(GStrv) words = g_strsplit(paragraph, " ", -1);
    size_t line_start = text->len;
    g_string_append(text, indent);
    for (char **word = words; *word != NULL; word++) {
        if (word != words && text->len - line_start + 1 + strlen(*word) > LINE_WIDTH) {
            line_start = text->len + 1;
            g_string_append_printf(text, "\n%s", indent);
        } else if (word != words) {
            g_string_append_c(text, ' ');
        }
        g_string_append(text, *word);
    }
    g_string_append_c(text, '\n');
}

static void append_description(GString *text, const SkepSetting *setting)
{
    g_autoptr(GString) description = g_string_new(setting->doc);
    if (setting->only_default) {
        g_string_append(description, " No other value is supported.");
    } else if (setting->choices != NULL) {
        g_autofree char *choices = g_strjoinv(", ", (char **) setting->choices);
        g_string_append_printf(description, " One of: %s.", choices);
    }
    if (setting->reloads)
        g_string_append(description, " SIGHUP reloads it.");
    if (setting->hiveql_default != NULL)
        g_string_append_printf(description, " In the hiveql dialect the default is %s.",
                               setting->hiveql_default);
    /* An XML comment cannot hold two hyphens in a row. */
    g_string_replace(description, "--", "- -", 0);
    append_wrapped(text, "    ", description->str);
}

static void append_setting(GString *text, const SkepSetting *setting)
{
    g_autofree char *value =
        g_markup_escape_text(setting->default_value != NULL ? setting->default_value : "", -1);
    g_string_append(text, "\n  <!--\n");
    append_description(text, setting);
    g_string_append_printf(text,
                           "  <property>\n    <name>%s</name>\n    <value>%s</value>\n"
                           "  </property>\n  -->\n",
                           setting->name, value);
}

static int compare_settings(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const SkepSetting *const *) a)->name, (*(const SkepSetting *const *) b)->name);
}

static void append_settings(GString *text, SkepSettingScope scope, const char *heading)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    for (const SkepSetting *const *setting = skep_declared_settings; *setting != NULL; setting++) {
        if ((*setting)->scope == scope)
            g_ptr_array_add(settings, (gpointer) *setting);
    }
    g_ptr_array_sort(settings, compare_settings);
    g_string_append_printf(text, "\n  <!-- ===== %s ===== -->\n", heading);
    for (guint i = 0; i < settings->len; i++)
        append_setting(text, settings->pdata[i]);
}

GString *skep_settings_reference(void)
{
    GString *text = g_string_new(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<!--\n"
        "  Every setting that Skep acts on, with its default. To change one, move it out of its\n"
        "  comment. A value may hold ${env:NAME}. Any other key is stored and has no effect, "
        "unless\n"
        "  it begins with \"skep.\" or would change answers in Spark: then it is refused.\n"
        "\n"
        "  skepd prints this file, given the option print-config, from its declarations.\n"
        "-->\n"
        "<configuration>\n");
    append_settings(text, SKEP_SCOPE_DAEMON, "Read when the server starts");
    append_settings(text, SKEP_SCOPE_SESSION, "Defaults that a session can change with SET");
    return g_string_append(text, "\n</configuration>\n");
}

static void append_signatures(GString *text, const SkepFunction *function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const SkepOverload *overload = function->overloads;
         overload != NULL && overload->signature != NULL; overload++) {
        if (g_hash_table_add(seen, (gpointer) overload->signature))
            g_string_append_printf(text, "%s%s\n", function->name, overload->signature);
    }
}

static void append_examples(GString *text, const SkepFunction *function)
{
    for (const SkepExample *example = function->examples; example != NULL && example->sql != NULL;
         example++) {
        g_string_append_printf(text, "> %s\n", example->sql);
        if (example->result != NULL)
            g_string_append_printf(text, "%s\n", example->result);
    }
}

static void append_function(GString *text, const SkepFunction *function)
{
    g_string_append_printf(text, "\n## `%s`\n\n", function->name);
    g_autoptr(GString) description = g_string_new(function->doc);
    g_string_replace(description, "<", "\\<", 0);
    g_string_replace(description, "*", "\\*", 0);
    if (function->aliases != NULL) {
        g_autofree char *aliases = g_strjoinv("`, `", (char **) function->aliases);
        g_string_append_printf(description, " Also called `%s`.", aliases);
    }
    g_string_append_printf(text, "%s\n\n```\n", description->str);
    append_signatures(text, function);
    append_examples(text, function);
    g_string_append(text, "```\n");
}

GString *skep_functions_reference(void)
{
    GString *text = g_string_new(
        "# Functions\n\n"
        "`skepd --print-functions` makes this page from the functions' declarations.\n\n"
        "In a signature, `|` separates the types that a parameter takes, `?` makes it optional "
        "and\n"
        "`...` repeats it. `const` asks for a constant, and `!` allows no conversion. All `SAME`\n"
        "arguments take their wider type. A result of `ANY`, or of a parameter's name, depends on\n"
        "the arguments.\n");
    for (const char *const *name = skep_function_names(); *name != NULL; name++) {
        const SkepFunction *function = skep_function_find(*name);
        if (strcmp(function->name, *name) == 0)
            append_function(text, function);
    }
    return text;
}
