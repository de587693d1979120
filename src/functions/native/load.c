/* load.c - loads libraries of native functions, and declares what they hold. */
#include <dlfcn.h>

#include "functions/native/native.h"

const SkepSetting skep_setting_udf_directory = {
    .name = "skep.udf.directory",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "A folder whose shared objects (*.so) add native functions at start-up. They run inside "
           "the daemon, so SQL must not be allowed to write there.",
};

static const char *const type_names[] = {
    [SKEP_UDF_BOOLEAN] = "BOOLEAN", [SKEP_UDF_INT] = "INT",
    [SKEP_UDF_BIGINT] = "BIGINT",   [SKEP_UDF_DOUBLE] = "DOUBLE",
    [SKEP_UDF_STRING] = "STRING",   [SKEP_UDF_BINARY] = "BINARY",
    [SKEP_UDF_DATE] = "DATE",       [SKEP_UDF_TIMESTAMP] = "TIMESTAMP",
};

static bool is_type(SkepUdfType type)
{
    return type >= SKEP_UDF_BOOLEAN && type < G_N_ELEMENTS(type_names);
}

static bool is_plain_name(const char *name)
{
    return g_regex_match_simple("^[a-z][a-z0-9_]*$", name, G_REGEX_DOLLAR_ENDONLY, 0);
}

/* NULL if the declaration is faulty. */
static char *signature_of(const SkepUdf *udf)
{
    g_autoptr(GString) text = g_string_new("(");
    for (size_t i = 0; i < SKEP_UDF_MAX_PARAMETERS && udf->parameters[i].name != NULL; i++) {
        const SkepUdfParameter *parameter = &udf->parameters[i];
        if (!is_plain_name(parameter->name) || !is_type(parameter->type))
            return NULL;
        g_string_append_printf(text, "%s%s %s", i > 0 ? ", " : "", parameter->name,
                               type_names[parameter->type]);
    }
    if (!is_plain_name(udf->name) || !is_type(udf->result) || udf->run == NULL)
        return NULL;
    return g_strdup_printf("%s) -> %s", text->str, type_names[udf->result]);
}

/* What the registry keeps of one function. */
typedef struct {
    SkepFunction function;
    SkepOverload overloads[2];
    SkepExample examples[1];
} Declaration;

static bool declare(const char *path, const SkepUdf *udf, GError **error)
{
    if (skep_function_find(udf->name) != NULL)
        return skep_fail(error, SKEP_ERROR_ROUTINE_ALREADY_EXISTS,
                         "%s declares the function %s, but that name is taken.", path, udf->name);
    char *signature = signature_of(udf);
    if (signature == NULL)
        return skep_fail(error, SKEP_ERROR_CANNOT_LOAD_FUNCTION_CLASS,
                         "Function %s in %s needs names in lower case, known types, and `run`.",
                         udf->name, path);
    Declaration *declaration = g_new0(Declaration, 1);
    declaration->overloads[0] =
        (SkepOverload){ .signature = signature, .kernel = skep_native_kernel, .prepared = udf };
    declaration->function = (SkepFunction){
        .name = udf->name,
        .flags = SKEP_TAKES_NULLS | SKEP_MAY_GIVE_NULL | SKEP_FAILS |
                 (udf->nondeterministic ? SKEP_NONDETERMINISTIC : 0),
        .doc = udf->doc != NULL ? udf->doc : "A native function.",
        .examples = declaration->examples,
        .overloads = declaration->overloads,
    };
    skep_function_register(&declaration->function);
    return true;
}

static bool load_library(const char *path, GError **error)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const SkepUdfLibrary *library = handle != NULL ? dlsym(handle, "skep_udf_library") : NULL;
    if (library == NULL)
        return skep_fail(error, SKEP_ERROR_CANNOT_LOAD_FUNCTION_CLASS,
                         "Cannot load native functions: %s.", dlerror());
    if (library->version != SKEP_UDF_VERSION || library->functions == NULL)
        return skep_fail(error, SKEP_ERROR_CANNOT_LOAD_FUNCTION_CLASS,
                         "%s must list its functions for version %d of skep_udf.h.", path,
                         SKEP_UDF_VERSION);
    for (const SkepUdf *udf = library->functions; udf->name != NULL; udf++) {
        if (!declare(path, udf, error))
            return false;
    }
    return true;
}

bool skep_native_functions_load(const char *directory, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    if (listing == NULL)
        return skep_fail_errno(error, "list the native functions in", directory);
    const char *name;
    while ((name = g_dir_read_name(listing)) != NULL) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_str_has_suffix(name, ".so") && !load_library(path, error))
            return false;
    }
    return true;
}
