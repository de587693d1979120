/* bucket.c - Hadoop's fs.s3a settings and AWS's environment variables, read for one bucket. */
#include "storage/fs/s3/bucket.h"

#define PREFIX "fs.s3a."

const SkepSetting skep_setting_s3_endpoint = {
    .name = "fs.s3a.endpoint",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc =
        "The URL or host of a store other than AWS. If empty, AWS_ENDPOINT_URL_S3 or "
        "AWS_ENDPOINT_URL. Each fs.s3a.KEY can be set for one bucket, as fs.s3a.bucket.NAME.KEY.",
};

const SkepSetting skep_setting_s3_region = {
    .name = "fs.s3a.endpoint.region",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The region that requests are signed for, until the store names another. If empty, "
           "AWS_REGION, AWS_DEFAULT_REGION or us-east-1.",
};

const SkepSetting skep_setting_s3_path_style = {
    .name = "fs.s3a.path.style.access",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether the bucket goes into the URL's path, and not into its host name. It always "
           "does if the endpoint is an IP address or localhost.",
};

const SkepSetting skep_setting_s3_tls = {
    .name = "fs.s3a.connection.ssl.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "true",
    .doc = "Whether an endpoint without http:// or https:// is reached over TLS.",
};

const SkepSetting skep_setting_s3_connections = {
    .name = "fs.s3a.connection.maximum",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "96",
    .minimum = 1,
    .maximum = 10000,
    .doc = "The most requests under way at once, to all buckets together.",
};

const SkepSetting skep_setting_s3_connect_timeout = {
    .name = "fs.s3a.connection.establish.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "5s",
    .default_unit = "ms",
    .minimum = 1,
    .maximum = 86400000,
    .doc = "How long connecting to the store may take.",
};

const SkepSetting skep_setting_s3_stall_timeout = {
    .name = "fs.s3a.connection.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "15s",
    .default_unit = "ms",
    .minimum = 1000,
    .maximum = 86400000,
    .doc = "How long a request may make no progress, and how long after its first failure it is "
           "still repeated.",
};

const SkepSetting skep_setting_s3_retry_limit = {
    .name = "fs.s3a.retry.limit",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "7",
    .minimum = 0,
    .maximum = 1000,
    .doc = "How often a request is repeated after a lost connection or an error of the store.",
};

const SkepSetting skep_setting_s3_retry_interval = {
    .name = "fs.s3a.retry.interval",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "40ms",
    .default_unit = "ms",
    .doc = "The first pause before that. Each is up to twice the last, and at most 2 s.",
};

const SkepSetting skep_setting_s3_throttle_limit = {
    .name = "fs.s3a.retry.throttle.limit",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "20",
    .minimum = 0,
    .maximum = 1000,
    .doc = "How often a request is repeated when the store asks to slow down.",
};

const SkepSetting skep_setting_s3_throttle_interval = {
    .name = "fs.s3a.retry.throttle.interval",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "100ms",
    .default_unit = "ms",
    .doc = "The first pause when the store asks to slow down.",
};

const SkepSetting skep_setting_s3_part_size = {
    .name = "fs.s3a.multipart.size",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "8MB",
    .minimum = 5 << 20,
    .maximum = 1 << 30,
    .doc = "A larger file is uploaded in parts of this size. Each open file holds up to four.",
};

enum {
    ENCRYPTION_DEFAULT,
    ENCRYPTION_S3,
    ENCRYPTION_KMS,
    ENCRYPTION_DOUBLE_KMS
};

static const char *const encryptions[] = { "", "AES256", "SSE-KMS", "DSSE-KMS", NULL };

const SkepSetting skep_setting_s3_encryption = {
    .name = "fs.s3a.encryption.algorithm",
    .type = SKEP_SETTING_CHOICE,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .choices = encryptions,
    .doc = "How the store encrypts new objects; if empty, as the bucket says.",
};

const SkepSetting skep_setting_s3_encryption_key = {
    .name = "fs.s3a.encryption.key",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The KMS key's id or ARN, for SSE-KMS and DSSE-KMS.",
};

/* Hadoop before 3.3.2 named these otherwise. */
static const char *modern_name(const char *key)
{
    if (strcmp(key, "server-side-encryption-algorithm") == 0)
        return "encryption.algorithm";
    return strcmp(key, "server-side-encryption.key") == 0 ? "encryption.key" : key;
}

static bool overlay_settings(S3Bucket *bucket, const SkepSettings *general, GError **error)
{
    g_autofree char *own = g_strconcat(PREFIX "bucket.", bucket->name, ".", NULL);
    g_autofree char *spark_own = g_strconcat("spark.hadoop.", own, NULL);
    const char *const prefixes[] = { PREFIX, "spark.hadoop." PREFIX, own, spark_own };
    g_autoptr(GPtrArray) keys = skep_settings_keys(general);
    for (size_t rank = 0; rank < G_N_ELEMENTS(prefixes); rank++) {
        for (guint i = 0; i < keys->len; i++) {
            const char *key = keys->pdata[i];
            if (!g_str_has_prefix(key, prefixes[rank]))
                continue;
            g_autofree char *plain =
                g_strconcat(PREFIX, modern_name(key + strlen(prefixes[rank])), NULL);
            if (!skep_settings_set(bucket->settings, SKEP_SCOPE_DAEMON, plain,
                                   skep_settings_lookup(general, key), error))
                return false;
        }
    }
    return true;
}

static const char *setting_or_variable(const S3Bucket *bucket, const SkepSetting *setting,
                                       const char *variable, const char *other_variable)
{
    const char *const values[] = { skep_settings_text(bucket->settings, setting),
                                   g_getenv(variable), g_getenv(other_variable) };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (values[i] != NULL && values[i][0] != '\0')
            return values[i];
    }
    return NULL;
}

static bool read_endpoint(S3Bucket *bucket, GError **error)
{
    const char *endpoint = setting_or_variable(bucket, &skep_setting_s3_endpoint,
                                               "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    bucket->uses_tls = skep_settings_boolean(bucket->settings, &skep_setting_s3_tls);
    /* A wildcard certificate covers no name with a dot. */
    bucket->is_in_path = skep_settings_boolean(bucket->settings, &skep_setting_s3_path_style) ||
                         strpbrk(bucket->name, "._" G_CSET_A_2_Z) != NULL;
    if (endpoint == NULL || strcmp(endpoint, "s3.amazonaws.com") == 0) {
        bucket->base_path = g_strdup("");
        return true;
    }
    const char *scheme = bucket->uses_tls ? "https://" : "http://";
    g_autofree char *url = g_strconcat(strstr(endpoint, "://") ? "" : scheme, endpoint, NULL);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri == NULL ? NULL : g_uri_get_host(uri);
    bucket->uses_tls = host != NULL && strcmp(g_uri_get_scheme(uri), "https") == 0;
    if (host == NULL || !(bucket->uses_tls || strcmp(g_uri_get_scheme(uri), "http") == 0))
        return skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT,
                         "%s has to be a host, or a URL with http:// or https://.",
                         skep_setting_s3_endpoint.name);
    g_autofree char *authority =
        g_uri_join(G_URI_FLAGS_NONE, NULL, NULL, host, g_uri_get_port(uri), "", NULL, NULL);
    bucket->host = g_strdup(authority + strlen("//"));
    const char *path = g_uri_get_path(uri);
    bucket->base_path = g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));
    bucket->is_in_path |= g_hostname_is_ip_address(host) || strcmp(host, "localhost") == 0;
    return true;
}

static void read_encryption(S3Bucket *bucket)
{
    static const char *const headers[] = {
        [ENCRYPTION_S3] = "AES256",
        [ENCRYPTION_KMS] = "aws:kms",
        [ENCRYPTION_DOUBLE_KMS] = "aws:kms:dsse",
    };
    int64_t choice = skep_settings_number(bucket->settings, &skep_setting_s3_encryption);
    const char *key = skep_settings_text(bucket->settings, &skep_setting_s3_encryption_key);
    bucket->encryption = headers[choice];
    bucket->encryption_key = choice >= ENCRYPTION_KMS && key[0] != '\0' ? key : NULL;
}

static void read_limits(S3Bucket *bucket)
{
    const SkepSettings *settings = bucket->settings;
    bucket->part_size = (size_t) skep_settings_number(settings, &skep_setting_s3_part_size);
    bucket->connect_timeout = skep_settings_number(settings, &skep_setting_s3_connect_timeout);
    bucket->stall_timeout = skep_settings_number(settings, &skep_setting_s3_stall_timeout);
    bucket->after_failure = (S3RetryPolicy){
        skep_settings_number(settings, &skep_setting_s3_retry_limit),
        skep_settings_number(settings, &skep_setting_s3_retry_interval),
    };
    bucket->after_throttling = (S3RetryPolicy){
        skep_settings_number(settings, &skep_setting_s3_throttle_limit),
        skep_settings_number(settings, &skep_setting_s3_throttle_interval),
    };
}

S3Bucket *skep_s3_bucket_new(const SkepSettings *settings, const char *name, GError **error)
{
    S3Bucket *bucket = g_new0(S3Bucket, 1);
    bucket->name = g_strdup(name);
    bucket->settings = skep_settings_new(settings);
    bucket->region = g_strdup("us-east-1");
    g_mutex_init(&bucket->mutex);
    if (!overlay_settings(bucket, settings, error) || !read_endpoint(bucket, error)) {
        skep_s3_bucket_free(bucket);
        return NULL;
    }
    skep_s3_bucket_set_region(bucket, setting_or_variable(bucket, &skep_setting_s3_region,
                                                          "AWS_REGION", "AWS_DEFAULT_REGION"));
    read_encryption(bucket);
    read_limits(bucket);
    return bucket;
}

void skep_s3_bucket_free(S3Bucket *bucket)
{
    skep_s3_credentials_clear(&bucket->credentials);
    g_mutex_clear(&bucket->mutex);
    skep_settings_free(bucket->settings);
    g_free(bucket->region);
    g_free(bucket->base_path);
    g_free(bucket->host);
    g_free(bucket->name);
    g_free(bucket);
}

char *skep_s3_bucket_host(const S3Bucket *bucket)
{
    GString *host = g_string_new(NULL);
    if (!bucket->is_in_path)
        g_string_append_printf(host, "%s.", bucket->name);
    if (bucket->host != NULL)
        g_string_append(host, bucket->host);
    else
        g_string_append_printf(host, "s3.%s.amazonaws.com%s", bucket->region,
                               g_str_has_prefix(bucket->region, "cn-") ? ".cn" : "");
    return g_string_free(host, false);
}

void skep_s3_bucket_set_region(S3Bucket *bucket, const char *region)
{
    if (region == NULL || region[0] == '\0' ||
        region[strspn(region, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")] != '\0')
        return;
    g_free(bucket->region);
    bucket->region = g_strdup(region);
}
