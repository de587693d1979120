/* connection.c - what every kind of connection does. */
#include "service/transport/connection.h"

const SkepSetting skep_setting_login_timeout = {
    .name = "hive.server2.thrift.login.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "20s",
    .default_unit = "s",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long a new connection may take to sign in.",
};

const SkepSetting skep_setting_request_timeout = {
    .name = "skep.server.requestTimeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "300s",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long a request may take to arrive, once it has begun.",
};

static const SkepConnectionClass *class_of(const SkepConnection *connection)
{
    return connection->loop->connection_class;
}

void skep_connection_free(SkepConnection *connection)
{
    SkepEventLoop *loop = connection->loop;
    skep_rpc_abandon(connection->parked);
    skep_admission_free(connection->admission);
    class_of(connection)->clear(connection);
    g_queue_unlink(connection->place != NULL ? &loop->enrolled : &loop->newcomers,
                   &connection->link);
    skep_quota_place_free(connection->place);
    evbuffer_free(connection->caller.reply);
    skep_echo_clear(&connection->echo);
    skep_channel_close(&connection->channel);
    g_free(connection->user);
    g_free(connection->acts_for);
    g_free(connection);
}

static bool wants_input(const SkepConnection *connection)
{
    return connection->admission == NULL && connection->parked == NULL &&
           !connection->channel.is_hanging_up;
}

static bool take_request(SkepConnection *connection, const uint8_t *input, size_t length)
{
    SkepChannel *channel = &connection->channel;
    if (connection->is_between_calls &&
        skep_echo_answer(&connection->echo, channel, &connection->loop->dispatcher))
        return true;
    connection->is_between_calls = false;
    bool has_done = class_of(connection)->take_input(connection, input, length);
    size_t n_left = 0;
    skep_channel_input(channel, &n_left);
    skep_echo_note_input(&connection->echo, length - n_left, channel);
    return has_done;
}

/* Returns whether anything was done. */
static bool take_input(SkepConnection *connection)
{
    size_t length = 0;
    const uint8_t *input = skep_channel_input(&connection->channel, &length);
    if (length == 0 || !wants_input(connection))
        return false;
    if (connection->has_spoken)
        return take_request(connection, input, length);
    connection->has_spoken = true;
    class_of(connection)->take_first_byte(connection, input[0]);
    return true;
}

/* A client that does not read its replies gets no more of them. */
static void proceed(SkepConnection *connection)
{
    bool flushed;
    do
        flushed = skep_channel_flush(&connection->channel);
    while (flushed && take_input(connection));
    skep_channel_want_input(&connection->channel, flushed && wants_input(connection));
}

static void on_admission_decided(void *data, const char *user, const GError *refusal)
{
    SkepConnection *connection = data;
    SkepAdmission *admission = g_steal_pointer(&connection->admission);
    g_free(connection->user);
    connection->user = g_strdup(user);
    class_of(connection)->take_admission(connection, admission, refusal);
    skep_admission_free(admission);
    proceed(connection);
}

void skep_connection_await(SkepConnection *connection, SkepAdmission *admission)
{
    connection->admission = admission;
    skep_admission_start(admission, connection->loop->dispatcher.base, on_admission_decided,
                         connection);
}

bool skep_connection_enroll(SkepConnection *connection, GError **error)
{
    if (connection->place != NULL)
        return true;
    connection->place = skep_gatekeeper_count_connection(skep_connection_gatekeeper(connection),
                                                         connection->user, error);
    if (connection->place == NULL)
        return false;
    g_queue_unlink(&connection->loop->newcomers, &connection->link);
    g_queue_push_tail_link(&connection->loop->enrolled, &connection->link);
    return true;
}

static void set_deadline(SkepConnection *connection, const SkepSetting *timeout)
{
    skep_channel_set_deadline(&connection->channel,
                              skep_settings_number(skep_connection_settings(connection), timeout));
}

void skep_connection_expect_rest(SkepConnection *connection)
{
    set_deadline(connection, &skep_setting_request_timeout);
}

void skep_connection_call(SkepConnection *connection, const uint8_t *message, size_t length)
{
    skep_channel_clear_deadline(&connection->channel);
    connection->caller.user = connection->user;
    connection->caller.acts_for = connection->acts_for;
    connection->parked =
        skep_rpc_dispatch(&connection->loop->dispatcher, &connection->caller, message, length);
    connection->is_between_calls = true;
    if (connection->parked != NULL)
        return;
    skep_echo_note_call(&connection->echo, message, length, &connection->caller);
    class_of(connection)->send_answer(connection);
}

static void on_answered(SkepCaller *caller)
{
    SkepConnection *connection =
        (SkepConnection *) ((char *) caller - offsetof(SkepConnection, caller));
    connection->parked = NULL;
    class_of(connection)->send_answer(connection);
    proceed(connection);
}

static void on_ready(SkepChannel *channel)
{
    proceed((SkepConnection *) channel);
}

static void on_broken(SkepChannel *channel)
{
    skep_connection_free((SkepConnection *) channel);
}

void skep_connection_accept(SkepEventLoop *loop, int socket, const struct sockaddr *peer)
{
    if (loop->newcomers.length >= loop->max_newcomers)
        skep_connection_free(g_queue_peek_head(&loop->newcomers));

    SkepGatekeeper *gatekeeper = loop->service->gatekeeper;
    SkepConnection *connection = g_malloc0(loop->connection_class->size);
    *connection = (SkepConnection){
        .channel = { .ready = on_ready, .broken = on_broken },
        .caller = { .address = connection->channel.host,
                    .is_verified = gatekeeper->proof != SKEP_PROOF_NONE,
                    .reply = evbuffer_new(),
                    .answered = on_answered },
        .loop = loop,
        .link.data = connection,
    };
    g_queue_push_tail_link(&loop->newcomers, &connection->link);
    skep_channel_open(&connection->channel, loop->dispatcher.base, socket, peer,
                      skep_gatekeeper_ref_tls(gatekeeper));
    set_deadline(connection, &skep_setting_login_timeout);
    class_of(connection)->init(connection);
}
