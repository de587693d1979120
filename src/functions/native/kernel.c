/* kernel.c - hands a batch to a native function, in the layout of skep_udf.h. */
#include "functions/native/native.h"

typedef struct {
    SkepUdfCall udf; /* first, for allocate() */
    SkepArena *arena;
    GError *error;
} NativeCall;

static void *allocate(SkepUdfCall *udf, size_t size)
{
    NativeCall *native = (NativeCall *) udf;
    return native->error != NULL ? NULL : skep_arena_try_alloc(native->arena, size, &native->error);
}

static SkepUdfColumn export_column(const SkepCall *call, const SkepVector *vector)
{
    SkepUdfColumn column = { vector->data, skep_new_array(call->arena, bool, call->n_rows) };
    for (size_t row = 0; vector->valid != NULL && row < call->n_rows; row++)
        column.is_null[row] = skep_vector_is_null(vector, row);
    if (vector->physical != SKEP_PHYSICAL_STRING)
        return column;

    SkepUdfBytes *values = skep_new_unset(call->arena, SkepUdfBytes, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepString *string = skep_vector_string(vector, row);
        values[row] = (SkepUdfBytes){ skep_string_bytes(string), string->length };
    }
    column.values = values;
    return column;
}

static bool import_column(SkepCall *call, SkepUdfColumn column, SkepVector *out, GError **error)
{
    bool is_string = out->physical == SKEP_PHYSICAL_STRING;
    if (!is_string)
        out->data = column.values;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (column.is_null[row]) {
            skep_call_set_null(call, out, row);
        } else if (is_string) {
            SkepUdfBytes value = ((const SkepUdfBytes *) column.values)[row];
            if (value.length > SKEP_STRING_MAX_LENGTH)
                return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                                 "Function %s gave a value of more than 2 GB.", call->expr->name);
            ((SkepString *) out->data)[row] = skep_string(value.bytes, value.length);
        }
    }
    return true;
}

bool skep_native_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepUdf *udf = call->prepared;
    SkepUdfColumn args[SKEP_UDF_MAX_PARAMETERS];
    for (size_t i = 0; i < call->n_args; i++)
        args[i] = export_column(call, &call->args[i]);
    /* No type's values are wider than these. */
    const SkepUdfColumn result = { skep_new_array(call->arena, SkepUdfBytes, call->n_rows),
                                   skep_new_array(call->arena, bool, call->n_rows) };
    NativeCall native = { { call->n_rows, args, result, allocate }, call->arena, NULL };

    const char *message = udf->run(&native.udf);
    if (native.error != NULL) {
        g_propagate_error(error, native.error);
        return false;
    }
    if (message != NULL)
        return skep_fail_at(error, SKEP_ERROR_FAILED_EXECUTE_UDF, call->expr->span,
                            "Function %s failed: %s", udf->name, message);
    return import_column(call, result, out, error);
}
