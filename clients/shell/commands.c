/* commands.c - beeline's !commands, and the preferences that both !set and flags change. */
#include "clients/shell/shell.h"

typedef struct {
    const char *names; /* each between spaces */
    bool (*run)(SkepShell *shell, const char *argument, GError **error);
    bool needs_argument;
    const char *usage, *purpose;
} Command;

/* They change nothing that Skep's shell does, and scripts written for beeline give them. */
static const char idle_preferences[] =
    " color fastConnect incremental showNestedErrs showWarnings verbose ";

static bool is_among(const char *words, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strcasestr(words, spaced) != NULL;
}

static bool *find_switch(SkepShell *shell, const char *name)
{
    if (is_among(" showHeader ", name))
        return &shell->style.shows_header;
    if (is_among(" nullemptystring ", name))
        return &shell->style.leaves_nulls_empty;
    if (is_among(" silent ", name))
        return &shell->is_silent;
    return is_among(" force ", name) ? &shell->goes_on : NULL;
}

bool skep_shell_set(SkepShell *shell, const char *name, const char *value, GError **error)
{
    if (is_among(idle_preferences, name))
        return true;
    if (is_among(" outputformat ", name)) {
        const SkepOutputFormat *format = skep_output_format_find(value, error);
        shell->style.format = format != NULL ? format : shell->style.format;
        return format != NULL;
    }
    if (is_among(" delimiterForDSV ", name)) {
        if (strlen(value) != 1 || strchr("\"\r\n", *value) != NULL)
            return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                             "%s takes one ASCII character, other than a quote.", name);
        shell->style.dsv_delimiter = *value;
        return true;
    }
    bool *place = find_switch(shell, name);
    if (place == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "The shell has no preference %s. They are outputformat, showHeader, "
                         "nullemptystring, delimiterForDSV, silent and force.",
                         name);
    if (!is_among(" true false ", value))
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "%s takes true or false.", name);
    *place = is_among(" true ", value);
    return true;
}

/* Ends the text after its first word, and returns the rest. */
static char *cut_word(char *text)
{
    char *rest = text + strcspn(text, " \t");
    if (*rest != '\0')
        *rest++ = '\0';
    return g_strchug(rest);
}

/* The name may be database.table. */
static const SkepOutcome *search_tables(SkepClient *client, const char *name, GError **error)
{
    const char *dot = strchr(name, '.');
    g_autofree char *schema = dot != NULL ? g_strndup(name, dot - name) : NULL;
    return skep_client_search_tables(client, schema, dot != NULL ? dot + 1 : name, error);
}

static const SkepOutcome *search_columns(SkepClient *client, const char *name, GError **error)
{
    const char *dot = strchr(name, '.');
    g_autofree char *schema = dot != NULL ? g_strndup(name, dot - name) : NULL;
    return skep_client_search_columns(client, schema, dot != NULL ? dot + 1 : name, NULL, error);
}

static bool list_tables(SkepShell *shell, const char *pattern, GError **error)
{
    return skep_shell_run(shell, search_tables, *pattern != '\0' ? pattern : "%", error);
}

static bool list_columns(SkepShell *shell, const char *table, GError **error)
{
    return skep_shell_run(shell, search_columns, table, error);
}

static bool set_format(SkepShell *shell, const char *name, GError **error)
{
    return skep_shell_set(shell, "outputformat", name, error);
}

static bool set_preference(SkepShell *shell, const char *argument, GError **error)
{
    g_autofree char *name = g_strdup(argument);
    const char *value = cut_word(name);
    return skep_shell_set(shell, name, value, error);
}

/* The script reports its own failures. At the prompt, they end only the script. */
static bool run_script(SkepShell *shell, const char *path, GError **error)
{
    skep_shell_run_file(shell, path);
    if (shell->is_at_prompt && shell->depth == 0 && shell->has_failed)
        shell->has_failed = shell->is_done = false;
    return true;
}

/* Even with --force, a script must not go on against another server than the one that it names. */
static bool connect_to(SkepShell *shell, const char *argument, GError **error)
{
    g_autofree char *url = g_strdup(argument);
    char *user = cut_word(url);
    char *password = cut_word(user);
    cut_word(password); /* the name of a Java class may follow */
    SkepShellLogin login = shell->login;
    login.user = *user != '\0' ? user : login.user;
    login.password = *password != '\0' ? password : login.password;
    if (skep_shell_connect(shell, url, &login, error))
        return true;
    shell->is_done |= shell->depth > 0;
    return false;
}

static bool quit(SkepShell *shell, const char *unused, GError **error)
{
    shell->is_done = true;
    return true;
}

static bool print_help(SkepShell *shell, const char *unused, GError **error);

static const Command commands[] = {
    { " tables ", list_tables, false, "!tables [PATTERN]", "List tables; % matches anything" },
    { " columns describe ", list_columns, true, "!columns TABLE", "List a table's columns" },
    { " outputformat ", set_format, true, "!outputformat NAME", "Choose " SKEP_OUTPUT_FORMATS },
    { " set ", set_preference, true, "!set NAME VALUE", "Change what the flag --NAME does" },
    { " run ", run_script, true, "!run FILE", "Run a script" },
    { " connect ", connect_to, true, "!connect URL [USER [PASSWORD]]", "Go to another server" },
    { " help ? ", print_help, false, "!help", "Show this list" },
    { " quit q exit ", quit, false, "!quit", "Leave, as Ctrl-D does" },
};

static bool print_help(SkepShell *shell, const char *unused, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stderr, "%-32s%s\n", commands[i].usage, commands[i].purpose);
    fputs("All else is SQL, which ends with ;\n", stderr);
    return true;
}

bool skep_shell_run_command(SkepShell *shell, const char *line, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(line));
    if (g_str_has_suffix(name, ";"))
        name[strlen(name) - 1] = '\0';
    const char *argument = cut_word(g_strchomp(name));
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!is_among(commands[i].names, name))
            continue;
        if (commands[i].needs_argument && *argument == '\0')
            return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, "Write %s.", commands[i].usage);
        return commands[i].run(shell, argument, error);
    }
    return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR,
                     "There is no command !%s. !help lists them.", name);
}
