/* connection.c - connecting, the clients that statements borrow, and the connection's attributes.
 */
#include "clients/odbc/connection.h"

#include "clients/odbc/statement.h"

/* Spark's states that ODBC spells otherwise. The first prefix that matches counts. */
static const struct {
    const char *prefix, *state;
} odbc_states[] = {
    { "42P01", "42S02" }, { "42P07", "42S01" }, { "42703", "42S22" }, { "42711", "42S21" },
    { "42S", NULL },      { "42", "42000" },    { "0A", "HYC00" },    { "00", "HY000" },
    { "01", "HY000" },    { "02", "HY000" },
};

SkepOdbcConnection *skep_odbc_connection_new(void)
{
    SkepOdbcConnection *connection = g_new0(SkepOdbcConnection, 1);
    skep_odbc_handle_init(&connection->handle);
    g_mutex_init(&connection->lock);
    return connection;
}

void skep_odbc_connection_free(SkepOdbcConnection *connection)
{
    skep_odbc_disconnect(connection);
    g_mutex_clear(&connection->lock);
    skep_odbc_handle_clear(&connection->handle);
    g_free(connection);
}

void skep_odbc_connection_add(SkepOdbcConnection *connection, GSList **list, void *item)
{
    g_mutex_lock(&connection->lock);
    *list = g_slist_prepend(*list, item);
    g_mutex_unlock(&connection->lock);
}

void skep_odbc_connection_remove(SkepOdbcConnection *connection, GSList **list, void *item)
{
    g_mutex_lock(&connection->lock);
    *list = g_slist_remove(*list, item);
    g_mutex_unlock(&connection->lock);
}

static bool open_session(SkepOdbcConnection *connection, GError **error)
{
    SkepUrl *url = connection->options.url;
    url->login_timeout_seconds = (int) MIN(connection->login_timeout_seconds, INT32_MAX);
    SkepLink *link = skep_link_open(url, error);
    connection->session = link != NULL ? skep_client_open(link, url, error) : NULL;
    if (connection->session == NULL)
        return false;
    connection->is_dead = false;
    connection->has_changes = false;
    skep_odbc_connection_add(connection, &connection->idle_clients, connection->session);
    connection->server_name =
        skep_client_get_info(connection->session, SKEP_T_GET_INFO_TYPE_DBMS_NAME, error);
    if (connection->server_name != NULL)
        connection->server_version =
            skep_client_get_info(connection->session, SKEP_T_GET_INFO_TYPE_DBMS_VER, error);
    return connection->server_version != NULL;
}

static const char *state_of_refusal(const SkepOdbcConnection *connection, const GError *error,
                                    double seconds)
{
    if (connection->login_timeout_seconds > 0 && seconds >= connection->login_timeout_seconds)
        return "HYT00";
    if (error->domain == SKEP_SERVER_ERROR)
        return g_str_has_prefix(skep_server_error_sqlstate(error), "28") ? "28000" : "08004";
    return g_error_matches(error, SKEP_ERROR, SKEP_ERROR_ACCESS_DENIED) ? "28000" : "08001";
}

static SQLRETURN connect_to(SkepOdbcConnection *connection, const char *string)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GTimer) timer = g_timer_new();
    if (skep_odbc_options_read(&connection->options, connection, string) &&
        open_session(connection, &error))
        return SQL_SUCCESS;
    if (error != NULL)
        skep_odbc_report(connection,
                         state_of_refusal(connection, error, g_timer_elapsed(timer, NULL)), "%s",
                         error->message);
    skep_odbc_disconnect(connection);
    return SQL_ERROR;
}

SQLRETURN skep_odbc_connect(SkepOdbcConnection *connection, SkepOdbcInput data_source,
                            SkepOdbcInput user, SkepOdbcInput password)
{
    static const char *const keys[] = { "DSN", "UID", "PWD" };
    const SkepOdbcInput inputs[] = { data_source, user, password };
    g_autoptr(GString) string = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *value = NULL;
        if (!skep_odbc_take_text(connection, inputs[i], &value))
            return SQL_ERROR;
        skep_odbc_append_option(string, keys[i], value);
    }
    return connect_to(connection, string->str);
}

SQLRETURN skep_odbc_connect_by_string(SkepOdbcConnection *connection, SkepOdbcInput string,
                                      SkepOdbcOutput completed)
{
    g_autofree char *text = NULL;
    if (!skep_odbc_take_text(connection, string, &text) ||
        connect_to(connection, text != NULL ? text : "") == SQL_ERROR)
        return SQL_ERROR;
    return skep_odbc_give_text(connection, text, completed);
}

SQLRETURN skep_odbc_disconnect(SkepOdbcConnection *connection)
{
    while (connection->statements != NULL)
        skep_odbc_statement_free(connection->statements->data);
    while (connection->descriptors != NULL)
        skep_odbc_explicit_descriptor_free(connection->descriptors->data);
    GSList *branches =
        g_slist_remove(g_steal_pointer(&connection->idle_clients), connection->session);
    g_slist_free_full(branches, (GDestroyNotify) skep_client_close);
    g_clear_pointer(&connection->session, skep_client_close);
    g_clear_pointer(&connection->server_name, g_free);
    g_clear_pointer(&connection->server_version, g_free);
    skep_odbc_options_clear(&connection->options);
    return SQL_SUCCESS;
}

SkepClient *skep_odbc_borrow_client(SkepOdbcConnection *connection, SQLHANDLE handle)
{
    if (connection->is_dead) {
        skep_odbc_report(handle, "08S01", "The connection to the server was lost. Connect again.");
        return NULL;
    }
    g_mutex_lock(&connection->lock);
    SkepClient *client = g_slist_nth_data(connection->idle_clients, 0);
    connection->idle_clients = g_slist_remove(connection->idle_clients, client);
    g_mutex_unlock(&connection->lock);
    g_autoptr(GError) error = NULL;
    if (client == NULL && (client = skep_client_branch(connection->session, &error)) == NULL)
        skep_odbc_report(handle, "08S01", "%s", error->message);
    return client;
}

static const char *odbc_state(const char *state)
{
    if (strlen(state) != SQL_SQLSTATE_SIZE)
        return "HY000";
    for (size_t i = 0; i < G_N_ELEMENTS(odbc_states); i++) {
        if (g_str_has_prefix(state, odbc_states[i].prefix))
            return odbc_states[i].state != NULL ? odbc_states[i].state : state;
    }
    return state;
}

SQLRETURN skep_odbc_report_error(SkepOdbcConnection *connection, SQLHANDLE handle,
                                 const GError *error)
{
    if (error->domain == SKEP_SERVER_ERROR)
        return skep_odbc_report(handle, odbc_state(skep_server_error_sqlstate(error)), "%s",
                                error->message);
    connection->is_dead = true;
    return skep_odbc_report(handle, "08S01", "%s", error->message);
}

SQLRETURN skep_odbc_end_transaction(SkepOdbcConnection *connection, bool commits)
{
    bool had_changes = connection->has_changes;
    connection->has_changes = false;
    if (commits || !had_changes || !connection->wants_transactions)
        return SQL_SUCCESS;
    return skep_odbc_report(
        connection, "HYC00",
        "Rollback is not supported: each statement was committed when it ended.");
}

static SQLRETURN give_integer(SkepOdbcConnection *connection, SQLLEN value, SkepOdbcOutput output)
{
    return skep_odbc_give(connection, (SkepOdbcAnswer) SKEP_ODBC_INTEGER(value), output);
}

SQLRETURN skep_odbc_get_connection_attribute(SkepOdbcConnection *connection, int attribute,
                                             SkepOdbcOutput output)
{
    switch (attribute) {
    case SQL_ATTR_ACCESS_MODE:
        return give_integer(connection, connection->access_mode, output);
    case SQL_ATTR_AUTOCOMMIT:
        return give_integer(connection, SQL_AUTOCOMMIT_ON, output);
    case SQL_ATTR_CONNECTION_DEAD:
        return give_integer(connection, connection->is_dead || connection->session == NULL, output);
    case SQL_ATTR_CURRENT_CATALOG:
        return skep_odbc_give_text(connection, "", output);
    case SQL_ATTR_ASYNC_ENABLE:
        return skep_odbc_give(connection, (SkepOdbcAnswer) SKEP_ODBC_LONG(SQL_ASYNC_ENABLE_OFF),
                              output);
    case SQL_ATTR_LOGIN_TIMEOUT:
        return give_integer(connection, connection->login_timeout_seconds, output);
    case SQL_ATTR_METADATA_ID:
        return give_integer(connection, connection->takes_identifiers, output);
    case SQL_ATTR_AUTO_IPD:
    case SQL_ATTR_CONNECTION_TIMEOUT:
    case SQL_ATTR_TXN_ISOLATION:
        return give_integer(connection, 0, output);
    default:
        return skep_odbc_refuse(connection, "The connection attribute", attribute);
    }
}

SQLRETURN skep_odbc_set_connection_attribute(SkepOdbcConnection *connection, int attribute,
                                             SQLULEN value)
{
    switch (attribute) {
    case SQL_ATTR_ACCESS_MODE: /* the standard makes it a hint */
        connection->access_mode = value;
        return SQL_SUCCESS;
    case SQL_ATTR_AUTOCOMMIT: /* refusing would keep out programs that turn it off only to read */
        if (!connection->wants_transactions)
            connection->has_changes = false;
        connection->wants_transactions = value == SQL_AUTOCOMMIT_OFF;
        if (!connection->wants_transactions)
            return SQL_SUCCESS;
        return skep_odbc_report(connection, "01S02",
                                "Transactions are not supported, so auto-commit stays on.");
    case SQL_ATTR_LOGIN_TIMEOUT:
        connection->login_timeout_seconds = value;
        return SQL_SUCCESS;
    case SQL_ATTR_METADATA_ID:
        connection->takes_identifiers = value != SQL_FALSE;
        return SQL_SUCCESS;
    case SQL_ATTR_CONNECTION_TIMEOUT:
        if (value == 0)
            return SQL_SUCCESS;
        return skep_odbc_report(connection, "01S02",
                                "Only logins and statements have a timeout, so this one stays 0.");
    case SQL_ATTR_QUIET_MODE: /* there are no dialogs */
        return SQL_SUCCESS;
    case SQL_ATTR_ASYNC_ENABLE:
        if (value == 0)
            return SQL_SUCCESS;
        break;
    default:
        break;
    }
    return skep_odbc_refuse(connection, "Setting the connection attribute", attribute);
}

SQLRETURN skep_odbc_native_sql(SkepOdbcConnection *connection, SkepOdbcInput sql,
                               SkepOdbcOutput output)
{
    g_autofree char *text = NULL;
    if (!skep_odbc_take_text(connection, sql, &text))
        return SQL_ERROR;
    g_autofree char *native = skep_odbc_translate_escapes(connection, text != NULL ? text : "");
    return native != NULL ? skep_odbc_give_text(connection, native, output) : SQL_ERROR;
}
