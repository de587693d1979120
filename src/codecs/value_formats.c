/* value_formats.c - the options that text formats share. */
#include "codecs/value_formats.h"

#include "types/timestamp.h"
#include "vector/read_text.h"
#include "vector/value_text.h"

bool skep_parse_mode_option(const char *value, SkepParseMode *mode, GError **error)
{
    static const char *const names[] = { "PERMISSIVE", "DROPMALFORMED", "FAILFAST" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(value, names[i]) == 0) {
            *mode = (SkepParseMode) i;
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_PARSE_MODE_UNSUPPORTED,
                     "The mode '%s' is none of PERMISSIVE, DROPMALFORMED and FAILFAST.", value);
}

bool skep_boolean_option(const char *key, const char *value, bool *flag, GError **error)
{
    *flag = g_ascii_strcasecmp(value, "true") == 0;
    return *flag || g_ascii_strcasecmp(value, "false") == 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__BOOLEAN,
                     "The option %s must be true or false, not '%s'.", key, value);
}

SkepValueFormats skep_value_formats(SkepArena *arena, const SkepContext *context)
{
    return (SkepValueFormats){ arena, context->settings, context->time_zone };
}

bool skep_value_formats_set(SkepValueFormats *formats, const char *key, const char *value,
                            GError **error)
{
    static const char *const keys[] = { "dateFormat", "timestampFormat", "timestampNTZFormat" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_ascii_strcasecmp(key, keys[i]) == 0)
            formats->texts[i] = skep_arena_strdup(formats->arena, value);
    }
    if (g_ascii_strcasecmp(key, "locale") == 0 && g_ascii_strncasecmp(value, "en", 2) != 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The locale '%s' is not supported; only English is.", value);
    if (g_ascii_strcasecmp(key, "timeZone") == 0)
        formats->time_zone = skep_time_zone_find(value, strlen(value), error);
    return formats->time_zone != NULL;
}

bool skep_value_formats_prepare(SkepValueFormats *formats, SkepArena *arena, SkepPatternUse use,
                                GError **error)
{
    static const char *const defaults[] = {
        "yyyy-MM-dd",
        "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
        "yyyy-MM-dd'T'HH:mm:ss.SSS",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
        const char *text = formats->texts[i];
        if (text == NULL && use == SKEP_PATTERN_READS)
            continue;
        text = text != NULL ? text : defaults[i];
        formats->patterns[i] =
            skep_date_pattern_new(arena, formats->settings, text, strlen(text), use, error);
        if (formats->patterns[i] == NULL)
            return false;
    }
    return true;
}

static const SkepDatePattern *pattern_for(const SkepValueFormats *formats, const SkepType *type)
{
    bool has_one = type->id == SKEP_TYPE_DATE || skep_type_is_timestamp(type);
    return has_one ? formats->patterns[type->id - SKEP_TYPE_DATE] : NULL;
}

/* CAST would drop a zone, which changes what the time means. */
static bool names_zone(const char *text, size_t length)
{
    const char *time = memchr(text, ':', length);
    for (; time != NULL && time < text + length; time++) {
        if (!g_ascii_isdigit(*time) && *time != ':' && *time != '.' && *time != ' ')
            return true;
    }
    return false;
}

bool skep_value_formats_read(const SkepValueFormats *formats, SkepVector *vector, size_t slot,
                             const char *text, size_t length)
{
    const SkepDatePattern *pattern = pattern_for(formats, vector->type);
    if (pattern == NULL && vector->type->id == SKEP_TYPE_TIMESTAMP_NTZ && names_zone(text, length))
        return false;
    if (pattern == NULL)
        return skep_vector_read_text(vector, slot, text, length, formats->time_zone) ==
               SKEP_READ_OK;
    SkepTypeId id = vector->type->id;
    int64_t value;
    if (!skep_date_pattern_read(pattern, text, length,
                                id == SKEP_TYPE_TIMESTAMP ? formats->time_zone : NULL, &value))
        return false;
    skep_vector_set_integer(vector, slot, id == SKEP_TYPE_DATE ? skep_day_of(value) : value);
    return true;
}

void skep_value_formats_write(const SkepValueFormats *formats, GString *text,
                              const SkepVector *vector, size_t row)
{
    const SkepDatePattern *pattern = pattern_for(formats, vector->type);
    if (pattern == NULL) {
        skep_value_append_text(text, vector, row, SKEP_TEXT_CAST, formats->time_zone);
        return;
    }
    size_t start = text->len;
    char *room = g_string_set_size(text, start + skep_date_pattern_room(pattern))->str + start;
    int64_t value = skep_vector_integer(vector, row);
    const SkepTimeZone *zone = skep_zone_of_type(vector->type, formats->time_zone);
    size_t length = vector->type->id == SKEP_TYPE_DATE
                        ? skep_date_pattern_write_date(pattern, room, (int32_t) value)
                        : skep_date_pattern_write(pattern, room, value, zone);
    g_string_truncate(text, start + length);
}
