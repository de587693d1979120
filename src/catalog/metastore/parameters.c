/* parameters.c - the metastore's maps of texts, and how Spark keeps lists and long texts in them.
 */
#include "catalog/metastore/parameters.h"

#include <stdlib.h>

#include "storage/fs/path.h"

#define LONGEST_NAME 128

void skep_parameters_add(SkepArena *arena, SkepOptions *parameters, const char *key,
                         const char *value)
{
    if (value == NULL)
        return;
    SkepOption *items = skep_arena_grow_array(arena, (SkepOption *) parameters->items,
                                              parameters->n, sizeof(SkepOption));
    items[parameters->n++] = (SkepOption){ key, value };
    parameters->items = items;
}

SkepOptions skep_parameters_read(SkepArena *arena, SkepWireValue map)
{
    SkepOptions parameters = { 0 };
    for (size_t i = 0; map.type == T_MAP && i < map.n_items; i += 2) {
        if (map.items[i].text != NULL)
            skep_parameters_add(arena, &parameters, map.items[i].text, map.items[i + 1].text);
    }
    return parameters.n == 0 ? parameters : skep_properties_sorted(arena, parameters);
}

SkepWireValue skep_parameters_write(SkepArena *arena, int16_t id, SkepOptions parameters)
{
    SkepWireValue *items = skep_new_unset(arena, SkepWireValue, 2 * parameters.n);
    for (size_t i = 0; i < parameters.n; i++) {
        items[2 * i] = skep_wire_text(0, parameters.items[i].key);
        items[2 * i + 1] = skep_wire_text(0, parameters.items[i].value);
    }
    SkepWireValue map = skep_wire_list(id, T_STRING, items, 2 * parameters.n);
    map.type = T_MAP;
    return map;
}

SkepNameList skep_names_read(SkepArena *arena, SkepWireValue list)
{
    SkepNameList names = { 0 };
    for (size_t i = 0; i < list.n_items; i++) {
        if (list.items[i].text != NULL)
            skep_names_add(arena, &names, list.items[i].text);
    }
    return names;
}

const char *skep_required_text(SkepWireValue parent, int16_t id)
{
    const char *text = skep_wire_field(parent, id).text;
    return text == NULL ? "" : text;
}

void skep_parameters_add_all(SkepArena *arena, SkepOptions *parameters, const char *prefix,
                             SkepOptions more)
{
    for (size_t i = 0; i < more.n; i++)
        skep_parameters_add(arena, parameters,
                            skep_arena_printf(arena, "%s%s", prefix, more.items[i].key),
                            more.items[i].value);
}

SkepOptions skep_parameters_under(SkepArena *arena, SkepOptions parameters, const char *prefix)
{
    SkepOptions found = { 0 };
    for (size_t i = 0; i < parameters.n; i++) {
        const SkepOption *item = &parameters.items[i];
        if (g_str_has_prefix(item->key, prefix))
            skep_parameters_add(arena, &found, item->key + strlen(prefix), item->value);
    }
    return found;
}

static int compare_key(const void *key, const void *item)
{
    return strcmp(key, ((const SkepOption *) item)->key);
}

SkepName skep_parameters_get_list(SkepArena *arena, SkepOptions parameters, SkepListKeys keys)
{
    const char *count = skep_properties_get(parameters, keys.count_key);
    guint64 n_items = 0;
    if (count == NULL ||
        !g_ascii_string_to_unsigned(count, 10, 1, MAX(parameters.n, 1), &n_items, NULL))
        return (SkepName){ 0 };
    const char **items = skep_new_unset(arena, const char *, n_items);
    for (size_t i = 0; i < n_items; i++) {
        g_autofree char *key = g_strdup_printf("%s%zu", keys.item_prefix, i);
        const SkepOption *item =
            bsearch(key, parameters.items, parameters.n, sizeof(SkepOption), compare_key);
        if (item == NULL)
            return (SkepName){ 0 };
        items[i] = item->value;
    }
    return (SkepName){ items, n_items };
}

void skep_parameters_add_list(SkepArena *arena, SkepOptions *parameters, SkepListKeys keys,
                              SkepName list)
{
    if (list.n > 0)
        skep_parameters_add(arena, parameters, keys.count_key,
                            skep_arena_printf(arena, "%zu", list.n));
    for (size_t i = 0; i < list.n; i++)
        skep_parameters_add(arena, parameters,
                            skep_arena_printf(arena, "%s%zu", keys.item_prefix, i), list.parts[i]);
}

SkepName skep_text_split(SkepArena *arena, const char *text, size_t longest)
{
    SkepNameList pieces = { 0 };
    do {
        size_t length = strnlen(text, longest);
        while (length > 1 && (text[length] & 0xC0) == 0x80)
            length--;
        skep_names_add(arena, &pieces, skep_arena_strndup(arena, text, length));
        text += length;
    } while (*text != '\0');
    return (SkepName){ pieces.items, pieces.n };
}

const char *skep_text_join(SkepArena *arena, SkepName pieces)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < pieces.n; i++)
        g_string_append(text, pieces.parts[i]);
    return skep_arena_strdup(arena, text->str);
}

const char *skep_location_read(SkepArena *arena, const char *uri)
{
    g_autofree char *normal = skep_path_normalize(uri, NULL);
    return skep_arena_strdup(arena, normal == NULL ? uri : normal);
}

const char *skep_location_write(SkepArena *arena, const char *location)
{
    return location == NULL ? NULL : skep_path_to_uri(arena, location);
}

static SkepListKeys namespace_keys(SkepArena *arena, const char *prefix)
{
    return (SkepListKeys){ skep_arena_printf(arena, "%scatalogAndNamespace.numParts", prefix),
                           skep_arena_printf(arena, "%scatalogAndNamespace.part.", prefix) };
}

/* Spark stores settings of all kinds. Only those that Skep has for a session can matter here. */
void skep_surroundings_read(SkepArena *arena, SkepOptions parameters, const char *prefix,
                            const char **database, SkepOptions *settings)
{
    SkepName names = skep_parameters_get_list(arena, parameters, namespace_keys(arena, prefix));
    if (names.n == 2)
        *database = names.parts[1];
    SkepOptions stored =
        skep_parameters_under(arena, parameters, skep_arena_printf(arena, "%ssqlConfig.", prefix));
    *settings = (SkepOptions){ 0 };
    for (size_t i = 0; i < stored.n; i++) {
        const SkepSetting *setting = skep_setting_find(stored.items[i].key);
        if (setting != NULL && setting->scope == SKEP_SCOPE_SESSION)
            skep_parameters_add(arena, settings, setting->name, stored.items[i].value);
    }
}

void skep_surroundings_add(SkepArena *arena, SkepOptions *parameters, const char *prefix,
                           const char *database, SkepOptions settings)
{
    const char *names[] = { SKEP_CATALOG_NAME, database };
    skep_parameters_add_list(arena, parameters, namespace_keys(arena, prefix),
                             (SkepName){ names, G_N_ELEMENTS(names) });
    skep_parameters_add_all(arena, parameters, skep_arena_printf(arena, "%ssqlConfig.", prefix),
                            settings);
}

bool skep_metastore_name_is_valid(const char *name)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_");
    return length > 0 && length <= LONGEST_NAME && name[length] == '\0';
}

bool skep_metastore_check_name(const char *name, GError **error)
{
    return skep_metastore_name_is_valid(name) ||
           skep_fail(error, SKEP_ERROR_INVALID_SCHEMA_OR_RELATION_NAME,
                     "`%s` is not a valid name in a Hive Metastore, which takes up to %d ASCII "
                     "letters, digits and underscores.",
                     name, LONGEST_NAME);
}
