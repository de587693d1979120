/* test_services.c - the life cycle of a tree of services. */
#include "service/service.h"
#include "unit/suites.h"

typedef enum {
    FAILS_NEVER,
    FAILS_AT_INIT,
    FAILS_AT_START,
} Failure;

typedef struct {
    SkepService service;
    const char *label;
    Failure failure;
} Probe;

static GString *events;
static SkepCompositeService *root;
static GError *failure;

static bool record(const SkepService *service, const char *event, bool fails, GError **error)
{
    const Probe *probe = (const Probe *) service;
    g_string_append_printf(events, "%s%s %s", events->len > 0 ? ", " : "", event, probe->label);
    return !fails || skep_fail(error, SKEP_ERROR_IO_ERROR, "%s failed", probe->label);
}

static bool probe_init(SkepService *service, GError **error)
{
    return record(service, "init", ((Probe *) service)->failure == FAILS_AT_INIT, error);
}

static bool probe_start(SkepService *service, GError **error)
{
    return record(service, "start", ((Probe *) service)->failure == FAILS_AT_START, error);
}

static void probe_stop(SkepService *service)
{
    record(service, "stop", false, NULL);
}

static void probe_finalize(SkepService *service)
{
    record(service, "free", false, NULL);
}

static SkepService *probe_new(const char *label, Failure fails)
{
    static const SkepServiceClass class = {
        .name = "Probe",
        .init = probe_init,
        .start = probe_start,
        .stop = probe_stop,
        .finalize = probe_finalize,
    };
    Probe *probe = skep_service_new(&class, sizeof *probe);
    probe->label = label;
    probe->failure = fails;
    return &probe->service;
}

static SkepCompositeService *composite_new(void)
{
    static const SkepServiceClass class = {
        .name = "Composite",
        .init = skep_composite_service_init,
        .start = skep_composite_service_start,
        .stop = skep_composite_service_stop,
        .finalize = skep_composite_service_finalize,
    };
    return skep_service_new(&class, sizeof(SkepCompositeService));
}

static SkepService *add(SkepCompositeService *parent, SkepService *child)
{
    ck_assert(skep_composite_service_add(parent, child, NULL));
    return child;
}

/* a, then b and c inside a composite, then d. */
static void build_tree(Failure of_c)
{
    add(root, probe_new("a", FAILS_NEVER));
    SkepCompositeService *inner = composite_new();
    add(inner, probe_new("b", FAILS_NEVER));
    add(inner, probe_new("c", of_c));
    add(root, &inner->service);
    add(root, probe_new("d", FAILS_NEVER));
}

static void expect_events(const char *expected)
{
    ck_assert_str_eq(events->str, expected);
    g_string_truncate(events, 0);
}

static void set_up(void)
{
    events = g_string_new(NULL);
    root = composite_new();
}

static void tear_down(void)
{
    skep_service_free((SkepService *) g_steal_pointer(&root));
    g_string_free(events, true);
    g_clear_error(&failure);
}

START_TEST(children_start_in_order_and_stop_in_reverse)
{
    build_tree(FAILS_NEVER);
    ck_assert_int_eq(root->service.state, SKEP_SERVICE_NOTINITED);
    ck_assert(skep_service_init(&root->service, NULL, NULL));
    ck_assert_int_eq(root->service.state, SKEP_SERVICE_INITED);
    expect_events("init a, init b, init c, init d");
    ck_assert(skep_service_start(&root->service, NULL));
    ck_assert_int_eq(root->service.state, SKEP_SERVICE_STARTED);
    expect_events("start a, start b, start c, start d");
    skep_service_stop(&root->service);
    skep_service_stop(&root->service);
    ck_assert_int_eq(root->service.state, SKEP_SERVICE_STOPPED);
    expect_events("stop d, stop c, stop b, stop a");
    skep_service_free((SkepService *) g_steal_pointer(&root));
    expect_events("free d, free c, free b, free a");
}
END_TEST

START_TEST(a_failed_start_is_undone)
{
    build_tree(FAILS_AT_START);
    ck_assert(skep_service_init(&root->service, NULL, NULL));
    g_string_truncate(events, 0);
    ck_assert(!skep_service_start(&root->service, &failure));
    ck_assert_str_eq(failure->message, "c failed");
    ck_assert_int_eq(root->service.state, SKEP_SERVICE_STOPPED);
    expect_events("start a, start b, start c, stop b, stop a");
}
END_TEST

START_TEST(a_failed_init_starts_and_stops_nothing)
{
    build_tree(FAILS_AT_INIT);
    ck_assert(!skep_service_init(&root->service, NULL, NULL));
    ck_assert(!skep_service_start(&root->service, &failure));
    ck_assert_str_eq(failure->message, "Composite is NOTINITED, and should be INITED.");
    skep_service_stop(&root->service);
    expect_events("init a, init b, init c");
}
END_TEST

START_TEST(a_child_can_join_and_leave_a_running_tree)
{
    SkepService *first = add(root, probe_new("a", FAILS_NEVER));
    ck_assert(skep_service_init(&root->service, NULL, NULL));
    ck_assert(skep_service_start(&root->service, NULL));
    g_string_truncate(events, 0);

    add(root, probe_new("b", FAILS_NEVER));
    expect_events("init b, start b");
    ck_assert(!skep_composite_service_add(root, probe_new("c", FAILS_AT_START), NULL));
    expect_events("init c, start c, free c");
    ck_assert(skep_composite_service_remove(root, first));
    expect_events("stop a, free a");
    ck_assert(!skep_composite_service_remove(root, &root->service));
    skep_service_stop(&root->service);
    expect_events("stop b");
}
END_TEST

START_TEST(a_stopped_service_stays_stopped)
{
    skep_service_stop(&root->service);
    ck_assert(!skep_service_init(&root->service, NULL, NULL));
    ck_assert(!skep_service_start(&root->service, NULL));
    ck_assert(!skep_composite_service_add(root, probe_new("a", FAILS_NEVER), NULL));
    expect_events("free a");
}
END_TEST

Suite *skep_services_suite(void)
{
    TCase *cases = tcase_create("life cycle");
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_test(cases, children_start_in_order_and_stop_in_reverse);
    tcase_add_test(cases, a_failed_start_is_undone);
    tcase_add_test(cases, a_failed_init_starts_and_stops_nothing);
    tcase_add_test(cases, a_child_can_join_and_leave_a_running_tree);
    tcase_add_test(cases, a_stopped_service_stays_stopped);
    Suite *suite = suite_create("services");
    suite_add_tcase(suite, cases);
    return suite;
}
