/* credentials.c - the keys for a bucket: from the settings, the environment or AWS's file. */
#include "storage/fs/s3/bucket.h"

const SkepSetting skep_setting_s3_access_key = {
    .name = "fs.s3a.access.key",
    .secret = true,
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The access key for S3. If empty, AWS_ACCESS_KEY_ID, or else the one in AWS's "
           "credentials file.",
};

const SkepSetting skep_setting_s3_secret_key = {
    .name = "fs.s3a.secret.key",
    .secret = true,
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The secret that goes with fs.s3a.access.key.",
};

const SkepSetting skep_setting_s3_session_token = {
    .name = "fs.s3a.session.token",
    .secret = true,
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The token that goes with a temporary fs.s3a.access.key.",
};

static bool check_provider(const char *value, GError **error)
{
    return strstr(value, "AssumedRole") == NULL ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "Skep cannot assume a role. Give it that role's keys.");
}

const SkepSetting skep_setting_s3_provider = {
    .name = "fs.s3a.aws.credentials.provider",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .check = check_provider,
    .doc = "If it names AnonymousAWSCredentialsProvider, requests are not signed when no keys are "
           "found. Other providers change nothing.",
};

char *skep_s3_credentials_path(void)
{
    const char *chosen = g_getenv("AWS_SHARED_CREDENTIALS_FILE");
    return chosen != NULL ? g_strdup(chosen)
                          : g_build_filename(g_get_home_dir(), ".aws", "credentials", NULL);
}

void skep_s3_credentials_clear(S3Credentials *credentials)
{
    g_clear_pointer(&credentials->access_key, g_free);
    g_clear_pointer(&credentials->secret_key, g_free);
    g_clear_pointer(&credentials->session_token, g_free);
}

static char *trimmed_or_null(const char *text)
{
    g_autofree char *trimmed = text == NULL ? NULL : g_strstrip(g_strdup(text));
    return trimmed == NULL || trimmed[0] == '\0' ? NULL : g_steal_pointer(&trimmed);
}

/* Whether there is an access key, without which the others do not count. */
static bool take(S3Credentials *credentials, const char *access_key, const char *secret_key,
                 const char *session_token)
{
    skep_s3_credentials_clear(credentials);
    credentials->access_key = trimmed_or_null(access_key);
    if (credentials->access_key == NULL)
        return false;
    credentials->secret_key = trimmed_or_null(secret_key);
    credentials->session_token = trimmed_or_null(session_token);
    return true;
}

static bool take_from_file(S3Credentials *credentials, const char *path, const char *profile)
{
    g_autofree char *content = NULL;
    if (!g_file_get_contents(path, &content, NULL, NULL))
        return false;
    for (char *line = content; line != NULL; line = strchr(line, '\n')) {
        line += strspn(line, "\r\n \t");
        if (*line == ';') /* GLib knows only the other kind of comment */
            *line = '#';
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_data(file, content, strlen(content), G_KEY_FILE_NONE, NULL))
        return false;
    g_autofree char *access_key = g_key_file_get_value(file, profile, "aws_access_key_id", NULL);
    g_autofree char *secret = g_key_file_get_value(file, profile, "aws_secret_access_key", NULL);
    g_autofree char *token = g_key_file_get_value(file, profile, "aws_session_token", NULL);
    return take(credentials, access_key, secret, token);
}

static bool find_credentials(S3Bucket *bucket, GError **error)
{
    const SkepSettings *settings = bucket->settings;
    S3Credentials *found = &bucket->credentials;
    g_autofree char *path = skep_s3_credentials_path();
    const char *profile = g_getenv("AWS_PROFILE") != NULL ? g_getenv("AWS_PROFILE") : "default";
    if (take(found, skep_settings_text(settings, &skep_setting_s3_access_key),
             skep_settings_text(settings, &skep_setting_s3_secret_key),
             skep_settings_text(settings, &skep_setting_s3_session_token)) ||
        take(found, g_getenv("AWS_ACCESS_KEY_ID"), g_getenv("AWS_SECRET_ACCESS_KEY"),
             g_getenv("AWS_SESSION_TOKEN")) ||
        take_from_file(found, path, profile))
        return found->secret_key != NULL ||
               skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "The access key for the S3 bucket %s has no secret key beside it.",
                         bucket->name);
    return strstr(skep_settings_text(settings, &skep_setting_s3_provider), "Anonymous") != NULL ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "There are no credentials for the S3 bucket %s in fs.s3a.access.key, in "
                     "AWS_ACCESS_KEY_ID, or under [%s] in a readable and well-formed %s.",
                     bucket->name, profile, path);
}

bool skep_s3_bucket_credentials(S3Bucket *bucket, S3Credentials *credentials, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bucket->mutex);
    int64_t now = g_get_monotonic_time();
    if (bucket->credentials_time == 0 || now - bucket->credentials_time > G_USEC_PER_SEC) {
        if (!find_credentials(bucket, error))
            return false;
        bucket->credentials_time = now;
    }
    const S3Credentials *found = &bucket->credentials;
    take(credentials, found->access_key, found->secret_key, found->session_token);
    return true;
}
