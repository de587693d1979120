/* test_thrift.c - the scanner, and the mending of Thrift's generated code. */
#include "service/rpc/handlers.h"
#include "unit/suites.h"

#define N_MUTATIONS 20000

static const SkepScanLimits limits = { .max_bytes = 1 << 20, .max_values = 1000 };

static GBytes *sample_call(void)
{
    SkepTOpenSessionReq *request =
        g_object_new(SKEP_TYPE_T_OPEN_SESSION_REQ, "username", "u", NULL);
    g_hash_table_insert(request->configuration, g_strdup("key"), g_strdup("value"));
    g_hash_table_insert(request->configuration, g_strdup("empty"), g_strdup(""));
    request->__isset_configuration = true;
    SkepMessageCodec *codec = skep_message_codec_new();
    struct evbuffer *output = evbuffer_new();
    skep_message_codec_write(codec, output, &(SkepEnvelope){ T_CALL, "OpenSession", 7 }, 1,
                             THRIFT_STRUCT(request));
    GBytes *call = g_bytes_new(evbuffer_pullup(output, -1), evbuffer_get_length(output));
    evbuffer_free(output);
    skep_message_codec_free(codec);
    g_object_unref(request);
    return call;
}

/* Each prefix is a copy of its own, so that a sanitizer sees a read past its end. */
static SkepScanStatus scan_in_steps(const uint8_t *bytes, size_t length, size_t step, size_t *end)
{
    SkepScanner scanner;
    skep_scanner_init(&scanner, limits);
    SkepScanStatus status = SKEP_SCAN_INCOMPLETE;
    for (size_t known = step; known <= length && status == SKEP_SCAN_INCOMPLETE; known += step) {
        g_autofree uint8_t *prefix = g_memdup2(bytes, known);
        status = skep_scanner_scan(&scanner, prefix, known, NULL);
    }
    *end = scanner.offset;
    return status;
}

static bool read_call(SkepMessageCodec *codec, const uint8_t *bytes, size_t length)
{
    SkepEnvelope envelope;
    size_t offset = skep_envelope_read(&envelope, bytes);
    ThriftStruct *request = g_object_new(SKEP_TYPE_T_OPEN_SESSION_REQ, NULL);
    g_autoptr(GError) error = NULL;
    bool read = skep_message_codec_read(codec, bytes + offset, length - offset, 1, request, &error);
    g_object_unref(request);
    return read;
}

START_TEST(a_message_is_complete_at_its_last_byte)
{
    g_autoptr(GBytes) call = sample_call();
    gsize length = 0;
    const uint8_t *bytes = g_bytes_get_data(call, &length);
    size_t end = 0;
    ck_assert_int_eq(scan_in_steps(bytes, length - 1, 1, &end), SKEP_SCAN_INCOMPLETE);
    ck_assert_int_eq(scan_in_steps(bytes, length, 1, &end), SKEP_SCAN_COMPLETE);
    ck_assert_uint_eq(end, length);
    ck_assert(skep_scan_whole_message((SkepScanLimits){ length, 100 }, bytes, length, NULL));
    ck_assert(!skep_scan_whole_message((SkepScanLimits){ length - 1, 100 }, bytes, length, NULL));
    ck_assert(!skep_scan_whole_message((SkepScanLimits){ length, 5 }, bytes, length, NULL));
}
END_TEST

START_TEST(the_verdict_is_the_same_whole_and_byte_by_byte)
{
    g_autoptr(GBytes) call = sample_call();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    SkepMessageCodec *codec = skep_message_codec_new();
    size_t length = g_bytes_get_size(call);
    size_t n_verdicts[3] = { 0 };
    for (int round = 0; round < N_MUTATIONS; round++) {
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(call, NULL), length);
        for (int n = g_rand_int_range(random, 1, 4); n > 0; n--)
            bytes[g_rand_int_range(random, 0, (int) length)] = g_rand_int_range(random, -1, 17);
        size_t whole_end = 0;
        size_t stepped_end = 0;
        SkepScanStatus status = scan_in_steps(bytes, length, length, &whole_end);
        if (scan_in_steps(bytes, length, 1, &stepped_end) != status || whole_end != stepped_end)
            ck_abort_msg("The verdicts differ in round %d.", round);
        if (status == SKEP_SCAN_COMPLETE)
            read_call(codec, bytes, whole_end);
        n_verdicts[status]++;
    }
    skep_message_codec_free(codec);
    for (size_t i = 0; i < G_N_ELEMENTS(n_verdicts); i++)
        ck_assert_uint_gt(n_verdicts[i], 100);
}
END_TEST

START_TEST(a_short_message_is_an_error_for_the_reader_too)
{
    g_autoptr(GBytes) call = sample_call();
    SkepMessageCodec *codec = skep_message_codec_new();
    gsize length = 0;
    const uint8_t *bytes = g_bytes_get_data(call, &length);
    ck_assert(read_call(codec, bytes, length));
    ck_assert(!read_call(codec, bytes, length - 2));
    skep_message_codec_free(codec);
}
END_TEST

static void note_finalized(gpointer finalized)
{
    *(bool *) finalized = true;
}

/* GObject's own finalizer is what frees an object's data. */
START_TEST(a_generated_object_is_finalized_to_its_base)
{
    bool finalized = false;
    GObject *status = g_object_new(SKEP_TYPE_T_STATUS, NULL);
    g_object_set_data_full(status, "witness", &finalized, note_finalized);
    g_object_unref(status);
    ck_assert(finalized);
}
END_TEST

START_TEST(every_method_of_the_protocol_has_a_handler)
{
    g_auto(GStrv) names = g_strsplit(
        "OpenSession CloseSession SetClientInfo GetInfo ExecuteStatement GetTypeInfo GetCatalogs "
        "GetSchemas GetTables GetTableTypes GetColumns GetFunctions GetPrimaryKeys "
        "GetCrossReference GetOperationStatus CancelOperation CloseOperation GetResultSetMetadata "
        "FetchResults GetQueryId GetDelegationToken CancelDelegationToken RenewDelegationToken "
        "UploadData DownloadData",
        " ", -1);
    for (char **name = names; *name != NULL; name++) {
        const SkepRpcMethod *method = skep_rpc_method_find(*name);
        ck_assert_msg(method != NULL && method->handle != NULL, "%s", *name);
    }
}
END_TEST

Suite *skep_thrift_suite(void)
{
    TCase *cases = tcase_create("messages");
    tcase_add_test(cases, a_message_is_complete_at_its_last_byte);
    tcase_add_test(cases, the_verdict_is_the_same_whole_and_byte_by_byte);
    tcase_add_test(cases, a_short_message_is_an_error_for_the_reader_too);
    tcase_add_test(cases, a_generated_object_is_finalized_to_its_base);
    tcase_add_test(cases, every_method_of_the_protocol_has_a_handler);
    Suite *suite = suite_create("thrift");
    suite_add_tcase(suite, cases);
    return suite;
}
