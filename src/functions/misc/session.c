/* session.c - facts about the session and about expressions, and raising errors. */
#include "functions/arguments.h"
#include "plan/describe.h"

/* The version of Spark whose SQL Skep speaks, which is what tools ask for. */
#define SPARK_VERSION "4.1.2 skep"

static const SkepExpr *expand_user(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_text(context->arena, context->user == NULL ? "" : context->user);
}

static const SkepExpr *expand_database(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_text(context->arena, context->database == NULL ? "" : context->database);
}

static const SkepExpr *expand_text(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_text(context->arena, call->call.implementation->prepared);
}

static const SkepExpr *expand_partition(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_integer(context->arena, call->type, 0);
}

static const SkepExpr *expand_typeof(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_text(context->arena,
                             skep_type_name(context->arena, skep_expr_child(call, 0)->type));
}

static bool raise_error(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *messages = &call->args[call->n_args - 1];
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepVector *condition = &call->args[0];
        if (call->n_args > 1 && !skep_vector_is_null(condition, row) &&
            skep_vector_integer(condition, row))
            continue;
        SkepSlice message = { "null", strlen("null") };
        if (!skep_vector_is_null(messages, row))
            message = skep_text_arg(call, call->n_args - 1, row);
        return skep_fail(error, SKEP_ERROR_USER_RAISED_EXCEPTION, "%.*s", (int) message.length,
                         message.bytes);
    }
    *out = skep_vector_null(call->arena, out->type);
    return true;
}

static bool bind_raise(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_type(SKEP_TYPE_NULL);
    return true;
}

static bool bind_assertion(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    if (binding->args.n == 1) {
        const char *condition = skep_expr_column_name(arena, binding->args.items[0]);
        const char *message = skep_arena_printf(arena, "'%s' is not true!", condition);
        skep_exprs_add(arena, &binding->args, skep_literal_text(arena, message));
    }
    return bind_raise(binding, error);
}

static bool refuse(SkepBinding *binding, GError **error)
{
    return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "Skep does not support the function `%s`: %s.", binding->name,
                     (const char *) binding->implementation.prepared);
}

#define REFUSED(reason)                                                                            \
    SKEP_OVERLOADS({ .signature = "(arguments ANY...) -> ANY", .bind = refuse, .prepared = reason })

const SkepFunction skep_session_functions[] = {
    {
        .name = "current_user",
        .aliases = SKEP_ALIASES("user", "session_user"),
        .doc = "The name of the session's user.",
        .examples = SKEP_EXAMPLES({ "current_user()", NULL }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> STRING", .expand = expand_user }),
    },
    {
        .name = "current_schema",
        .aliases = SKEP_ALIASES("current_database"),
        .doc = "The name of the current database.",
        .examples = SKEP_EXAMPLES({ "current_schema()", NULL }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> STRING", .expand = expand_database }),
    },
    {
        .name = "current_catalog",
        .doc = "The name of the one catalog.",
        .examples = SKEP_EXAMPLES({ "current_catalog()", "spark_catalog" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "() -> STRING", .expand = expand_text, .prepared = "spark_catalog" }),
    },
    {
        .name = "version",
        .doc = "The version of Spark whose SQL this is, and then the word skep.",
        .examples = SKEP_EXAMPLES({ "version()", NULL }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "() -> STRING", .expand = expand_text, .prepared = SPARK_VERSION }),
    },
    {
        .name = "spark_partition_id",
        .doc = "0, since Skep does not divide rows into Spark's partitions.",
        .examples = SKEP_EXAMPLES({ "spark_partition_id()", "0" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> INT", .expand = expand_partition }),
    },
    {
        .name = "typeof",
        .flags = SKEP_NEVER_NULL,
        .doc = "The type of x, as DESCRIBE shows it.",
        .examples = SKEP_EXAMPLES({ "typeof(1.50)", "decimal(3,2)" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> STRING", .expand = expand_typeof }),
    },
    {
        .name = "raise_error",
        .flags = SKEP_TAKES_NULLS | SKEP_FAILS | SKEP_MAY_GIVE_NULL,
        .doc = "Fails the statement with a message.",
        .examples = SKEP_EXAMPLES({ "if(1 < 2, 'fine', raise_error('wrong'))", "fine" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(message STRING) -> ANY", .kernel = raise_error, .bind = bind_raise }),
    },
    {
        .name = "assert_true",
        .flags = SKEP_TAKES_NULLS | SKEP_FAILS | SKEP_MAY_GIVE_NULL,
        .doc = "NULL if the condition is true. Otherwise it fails the statement.",
        .examples = SKEP_EXAMPLES({ "assert_true(1 < 2) IS NULL", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(condition BOOLEAN!, message STRING?) -> ANY",
                                      .kernel = raise_error,
                                      .bind = bind_assertion }),
    },
    {
        .name = "reflect",
        .aliases = SKEP_ALIASES("try_reflect", "java_method"),
        .doc = "Not supported: it calls Java.",
        .overloads = REFUSED("it calls Java"),
    },
    {
        .name = "from_avro",
        .aliases = SKEP_ALIASES("to_avro", "schema_of_avro", "from_protobuf", "to_protobuf"),
        .doc = "Not supported: it needs Avro or Protobuf.",
        .overloads = REFUSED("it needs Avro or Protobuf"),
    },
    {
        .name = "st_asbinary",
        .aliases = SKEP_ALIASES("st_geogfromwkb", "st_geomfromwkb", "st_setsrid", "st_srid"),
        .doc = "Not supported: there are no geometry types.",
        .overloads = REFUSED("there are no geometry types"),
    },
    {
        .name = "hll_sketch_agg",
        .aliases = SKEP_ALIASES(
            "approx_top_k_accumulate", "approx_top_k_combine", "approx_top_k_estimate",
            "count_min_sketch", "hll_sketch_estimate", "hll_union", "hll_union_agg",
            "kll_merge_agg_bigint", "kll_merge_agg_double", "kll_merge_agg_float",
            "kll_sketch_agg_bigint", "kll_sketch_agg_double", "kll_sketch_agg_float",
            "kll_sketch_get_n_bigint", "kll_sketch_get_n_double", "kll_sketch_get_n_float",
            "kll_sketch_get_quantile_bigint", "kll_sketch_get_quantile_double",
            "kll_sketch_get_quantile_float", "kll_sketch_get_rank_bigint",
            "kll_sketch_get_rank_double", "kll_sketch_get_rank_float", "kll_sketch_merge_bigint",
            "kll_sketch_merge_double", "kll_sketch_merge_float", "kll_sketch_to_string_bigint",
            "kll_sketch_to_string_double", "kll_sketch_to_string_float", "theta_difference",
            "theta_intersection", "theta_intersection_agg", "theta_sketch_agg",
            "theta_sketch_estimate", "theta_union", "theta_union_agg"),
        .doc = "Not supported: it needs a sketch library's binary format.",
        .overloads = REFUSED("it needs a sketch library's binary format"),
    },
    { 0 },
};
