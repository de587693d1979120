/* handle.c - handles of sessions and operations. */
#include "service/session/handle.h"

#include <stdlib.h>

SkepHandle skep_handle_random(void)
{
    SkepHandle handle;
    arc4random_buf(&handle, sizeof handle);
    return handle;
}

char *skep_handle_text(const SkepHandle *handle)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < SKEP_HANDLE_PART_SIZE; i++) {
        bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
        g_string_append_printf(text, "%s%02x", starts_group ? "-" : "", handle->guid[i]);
    }
    return g_string_free(text, false);
}

static guint hash_handle(gconstpointer handle)
{
    guint hash;
    memcpy(&hash, handle, sizeof hash);
    return hash;
}

/* It takes the same time wherever they differ, so that a secret cannot be guessed in pieces. */
static gboolean handles_equal(gconstpointer a, gconstpointer b)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < sizeof(SkepHandle); i++)
        difference |= ((const uint8_t *) a)[i] ^ ((const uint8_t *) b)[i];
    return difference == 0;
}

GHashTable *skep_handle_table_new(void)
{
    return g_hash_table_new(hash_handle, handles_equal);
}
