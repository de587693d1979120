/* s3_signature.c - Signature Version 4, against the example in Amazon S3's API reference. */
#include "storage/fs/s3/signature.h"
#include "unit/suites.h"

START_TEST(signs_the_documented_request)
{
    g_autofree char *hash = skep_s3_hash("", 0);
    g_autofree char *hash_header = g_strconcat("x-amz-content-sha256:", hash, NULL);
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    g_ptr_array_add(headers, "x-amz-date:20130524T000000Z");
    g_ptr_array_add(headers, "range:bytes=0-9");
    g_ptr_array_add(headers, hash_header);
    g_ptr_array_add(headers, "host:examplebucket.s3.amazonaws.com");
    S3Signed request = { "GET", "/test.txt", "", headers, hash, "20130524T000000Z", "us-east-1" };
    S3Credentials credentials = { "EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY" };
    g_autofree char *authorization = skep_s3_sign(&request, &credentials);
    ck_assert_str_eq(authorization,
                     "AWS4-HMAC-SHA256 Credential=EXAMPLE/20130524/us-east-1/s3/aws4_request,"
                     "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date,Signature="
                     "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
}
END_TEST

static void check_host(SkepSettings *settings, const char *name, const char *expected)
{
    S3Bucket *bucket = skep_s3_bucket_new(settings, name, NULL);
    g_autofree char *host = skep_s3_bucket_host(bucket);
    ck_assert_str_eq(host, expected);
    skep_s3_bucket_free(bucket);
}

static void set(SkepSettings *settings, const char *key, const char *value)
{
    ck_assert(skep_settings_set(settings, SKEP_SCOPE_DAEMON, key, value, NULL));
}

/* No request is made. */
START_TEST(names_hosts_as_aws_does)
{
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    set(settings, "fs.s3a.endpoint", "s3.amazonaws.com");
    set(settings, "fs.s3a.endpoint.region", "eu-west-1");
    set(settings, "fs.s3a.bucket.own.endpoint", "https://store.example:9000/");
    set(settings, "spark.hadoop.fs.s3a.bucket.near.endpoint", "http://[::1]:9000");
    check_host(settings, "sales", "sales.s3.eu-west-1.amazonaws.com");
    check_host(settings, "with.dots", "s3.eu-west-1.amazonaws.com");
    check_host(settings, "own", "own.store.example:9000");
    check_host(settings, "near", "[::1]:9000");
}
END_TEST

Suite *skep_s3_signature_suite(void)
{
    Suite *suite = suite_create("s3_signature");
    TCase *tests = tcase_create("s3_signature");
    tcase_add_test(tests, signs_the_documented_request);
    tcase_add_test(tests, names_hosts_as_aws_does);
    suite_add_tcase(suite, tests);
    return suite;
}
