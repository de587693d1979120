/* read_files.c - read_files(path, option => value, ...): files whose format is found by looking. */
#include "analyzer/analyzer.h"
#include "analyzer/file_metadata.h"
#include "analyzer/resolver.h"
#include "eval/evaluator.h"
#include "functions/bind.h"
#include "storage/formats/detect.h"

static const char *constant_text(SkepContext *context, const SkepExpr *arg, GError **error)
{
    const SkepExpr *text = NULL;
    if (skep_expr_is_foldable(arg)) {
        text = skep_cast_new(context, arg, skep_type(SKEP_TYPE_STRING), error);
        if (text == NULL || (text = skep_evaluate_constant(context, text, error)) == NULL)
            return NULL;
    }
    if (text == NULL || skep_expr_is_null_literal(text)) {
        skep_fail_at(error, SKEP_ERROR_NON_FOLDABLE_ARGUMENT, arg->span,
                     "The arguments of read_files must be constants, and not NULL.");
        return NULL;
    }
    const SkepString *value = skep_vector_string(text->value, 0);
    return skep_arena_strndup(context->arena, skep_string_bytes(value), value->length);
}

const SkepPlan *skep_call_read_files(SkepAnalyzer *analyzer, const SkepPlan *plan,
                                     SkepExprList args, GError **error)
{
    SkepContext *context = analyzer->context;
    SkepOption *options = skep_new_array(context->arena, SkepOption, args.n);
    bool well_formed = args.n > 0;
    for (size_t i = 0; i < args.n && well_formed; i++) {
        const SkepExpr *arg = args.items[i];
        bool is_named = arg->kind == SKEP_EXPR_NAMED_ARGUMENT;
        well_formed = i > 0 ? is_named : !is_named || g_ascii_strcasecmp(arg->name, "path") == 0;
        options[i].key = is_named ? arg->name : "path";
        options[i].value = constant_text(context, is_named ? arg->children.items[0] : arg, error);
        if (options[i].value == NULL)
            return NULL;
    }
    if (!well_formed) {
        skep_fail(error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                  "Function read_files takes a path, and then options such as header => true.");
        return NULL;
    }
    const SkepRelation *files = skep_session_catalog_open_path(
        analyzer->catalog, context, SKEP_UNDETECTED_FORMAT, options[0].value,
        (SkepOptions){ options + 1, args.n - 1 }, error);
    return skep_add_file_metadata(
        analyzer, skep_read_relation(context, files, plan->path, plan->span, error), error);
}
