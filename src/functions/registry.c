/* registry.c - finds the declared functions by name. */
#include "functions/bind.h"

/* Made by the build; ends with NULL. */
extern const SkepFunction *const skep_declared_functions[];

typedef struct {
    GHashTable *by_name;
    GPtrArray *public_names;
} Registry;

static void add_name(Registry *registry, const char *name, const SkepFunction *function)
{
    if (!g_hash_table_insert(registry->by_name, (char *) name, (void *) function))
        g_critical("The function %s is declared twice.", name);
    else if (!(function->flags & SKEP_INTERNAL))
        g_ptr_array_add(registry->public_names, (char *) name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *) a, *(const char *const *) b);
}

static void finish_names(Registry *registry)
{
    g_ptr_array_sort(registry->public_names, compare_names);
    g_ptr_array_add(registry->public_names, NULL);
}

static void *build_registry(void *data)
{
    Registry *registry = data;
    registry->by_name = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    registry->public_names = g_ptr_array_new();
    for (const SkepFunction *const *family = skep_declared_functions; *family != NULL; family++) {
        for (const SkepFunction *function = *family; function->name != NULL; function++) {
            add_name(registry, function->name, function);
            for (size_t i = 0; function->aliases != NULL && function->aliases[i] != NULL; i++)
                add_name(registry, function->aliases[i], function);
        }
    }
    finish_names(registry);
    return registry;
}

static Registry *get_registry(void)
{
    static GOnce once = G_ONCE_INIT;
    static Registry registry;
    return g_once(&once, build_registry, &registry);
}

const SkepFunction *skep_function_find(const char *name)
{
    return g_hash_table_lookup(get_registry()->by_name, name);
}

void skep_function_register(const SkepFunction *function)
{
    Registry *registry = get_registry();
    g_ptr_array_set_size(registry->public_names, (int) registry->public_names->len - 1);
    add_name(registry, function->name, function);
    finish_names(registry);
}

const char *const *skep_function_names(void)
{
    return (const char *const *) get_registry()->public_names->pdata;
}
