/* json.c - members of a JSON object. */
#include "service/monitor/json.h"

static void append_output(void *output, const char *bytes, size_t length)
{
    g_string_append_len(output, bytes, (gssize) length);
}

yajl_gen skep_json_new(GString *output)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, append_output, output);
    return json;
}

void skep_json_key(yajl_gen json, const char *key)
{
    yajl_gen_string(json, (const unsigned char *) key, strlen(key));
}

void skep_json_text(yajl_gen json, const char *key, const char *text)
{
    if (text == NULL)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    skep_json_key(json, key);
    yajl_gen_string(json, (const unsigned char *) valid, strlen(valid));
}

void skep_json_count(yajl_gen json, const char *key, int64_t count)
{
    if (count < 0)
        return;
    skep_json_key(json, key);
    yajl_gen_integer(json, count);
}

void skep_json_real(yajl_gen json, const char *key, double number)
{
    if (number < 0)
        return;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.9g", number);
    skep_json_key(json, key);
    yajl_gen_number(json, digits, strlen(digits));
}
