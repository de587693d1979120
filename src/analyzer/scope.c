/* scope.c - looks names up among columns, lambda variables, the outer query and the session. */
#include "analyzer/definition.h"
#include "analyzer/file_metadata.h"
#include "analyzer/rewrite.h"
#include "catalog/variables.h"
#include "vector/value_text.h"

/* Below these, searching a list costs less than indexing it. */
#define MIN_INDEXED_COLUMNS 64
#define MIN_INDEXED_LOOKUPS 16

/* catalog.database.table */
#define MAX_QUALIFIER_PARTS 3

SkepScope skep_scope_new(SkepAnalyzer *analyzer, const SkepScope *outer, SkepExprList input)
{
    SkepColumns *columns = skep_new(analyzer->arena, SkepColumns);
    columns->attributes = input;
    return (SkepScope){ .analyzer = analyzer,
                        .context = analyzer->context,
                        .arena = analyzer->arena,
                        .input = columns,
                        .outer = outer };
}

bool skep_names_match(const SkepContext *context, const char *a, const char *b)
{
    return context->case_sensitive ? strcmp(a, b) == 0 : skep_identifier_equal(a, b);
}

bool skep_is_qualified_by(const SkepContext *context, const SkepExpr *attribute, SkepName qualifier)
{
    SkepName path = attribute->path;
    if (qualifier.n > path.n)
        return false;
    for (size_t i = 1; i <= qualifier.n; i++) {
        if (!skep_names_match(context, path.parts[path.n - i], qualifier.parts[qualifier.n - i]))
            return false;
    }
    return true;
}

static void index_column(SkepArena *arena, GHashTable *by_name, const SkepExpr *attribute)
{
    SkepExprList *namesakes = g_hash_table_lookup(by_name, attribute->name);
    if (namesakes == NULL) {
        namesakes = skep_new(arena, SkepExprList);
        g_hash_table_insert(by_name, (char *) attribute->name, namesakes);
    }
    skep_exprs_add(arena, namesakes, attribute);
}

void skep_columns_add(SkepArena *arena, SkepColumns *columns, const SkepExpr *attribute)
{
    skep_exprs_add(arena, &columns->attributes, attribute);
    if (columns->by_name != NULL)
        index_column(arena, columns->by_name, attribute);
}

/* A list that holds every column of this name, and perhaps others. */
static SkepExprList candidates_for(SkepArena *arena, SkepColumns *columns, const char *name)
{
    if (columns->by_name == NULL) {
        if (columns->attributes.n < MIN_INDEXED_COLUMNS ||
            ++columns->n_lookups < MIN_INDEXED_LOOKUPS)
            return columns->attributes;
        columns->by_name =
            skep_arena_own(arena, g_hash_table_new(skep_identifier_hash, skep_identifier_equal),
                           (GDestroyNotify) g_hash_table_unref);
        for (size_t i = 0; i < columns->attributes.n; i++)
            index_column(arena, columns->by_name, columns->attributes.items[i]);
    }
    const SkepExprList *namesakes = g_hash_table_lookup(columns->by_name, name);
    return namesakes != NULL ? *namesakes : (SkepExprList){ 0 };
}

const SkepExpr *skep_columns_first(SkepContext *context, SkepColumns *columns, const char *name)
{
    SkepExprList candidates = candidates_for(context->arena, columns, name);
    for (size_t i = 0; i < candidates.n; i++) {
        if (skep_names_match(context, candidates.items[i]->name, name))
            return candidates.items[i];
    }
    return NULL;
}

static const char *quote_column(SkepArena *arena, const SkepExpr *attribute)
{
    const char *name = skep_identifier_quote(arena, attribute->name);
    if (attribute->path.n == 0)
        return name;
    return skep_arena_printf(arena, "%s.%s", skep_name_quote(arena, attribute->path), name);
}

/* Reads the name as a qualifier of `n_qualifiers` parts and then a column. */
static bool find_column(SkepContext *context, SkepColumns *columns, const SkepExpr *name,
                        size_t n_qualifiers, const SkepExpr **found, GError **error)
{
    SkepArena *arena = context->arena;
    const char *wanted = name->path.parts[n_qualifiers];
    SkepExprList candidates = candidates_for(arena, columns, wanted);
    for (size_t i = 0; i < candidates.n; i++) {
        const SkepExpr *column = candidates.items[i];
        if (!skep_names_match(context, column->name, wanted) ||
            (column->hidden && n_qualifiers == 0 && !skep_is_file_metadata(column)) ||
            !skep_is_qualified_by(context, column, (SkepName){ name->path.parts, n_qualifiers }))
            continue;
        if (*found != NULL && (*found)->id != column->id)
            return skep_fail_at(error, SKEP_ERROR_AMBIGUOUS_REFERENCE, name->span,
                                "Reference %s is ambiguous, could be: [%s, %s].",
                                skep_name_quote(arena, name->path), quote_column(arena, *found),
                                quote_column(arena, column));
        *found = column;
    }
    return true;
}

/* Follows the name's parts from `first` on into *value. */
static bool extract_parts(SkepContext *context, const SkepExpr *name, size_t first,
                          const SkepExpr **value, GError **error)
{
    for (size_t i = first; i < name->path.n && *value != NULL; i++)
        *value = skep_extract_value(context, *value,
                                    skep_literal_text(context->arena, name->path.parts[i]), error);
    if (*value == NULL)
        skep_error_locate(error, name->span);
    return *value != NULL;
}

bool skep_columns_find(SkepContext *context, SkepColumns *columns, const SkepExpr *name,
                       const SkepExpr **found, GError **error)
{
    *found = NULL;
    for (size_t n_qualifiers = MIN(name->path.n, MAX_QUALIFIER_PARTS + 1); n_qualifiers-- > 0;) {
        if (!find_column(context, columns, name, n_qualifiers, found, error))
            return false;
        if (*found == NULL)
            continue;
        SkepExpr draft = **found;
        draft.name = name->path.parts[n_qualifiers]; /* results show the letter case as typed */
        draft.span = name->span;
        draft.hidden = false;
        *found = skep_expr_new(context->arena, &draft);
        return extract_parts(context, name, n_qualifiers + 1, found, error);
    }
    return true;
}

static bool find_lambda_variable(const SkepScope *scope, const SkepExpr *name,
                                 const SkepExpr **found, GError **error)
{
    for (const SkepLambdaScope *lambda = scope->lambdas; lambda != NULL; lambda = lambda->outer) {
        for (size_t i = 0; i < lambda->variables.n; i++) {
            const SkepExpr *variable = lambda->variables.items[i];
            if (skep_names_match(scope->context, variable->name, name->path.parts[0])) {
                *found = variable;
                return extract_parts(scope->context, name, 1, found, error);
            }
        }
    }
    return true;
}

static bool find_in_query(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                          GError **error)
{
    if (scope->find != NULL)
        return scope->find(scope, name, found, error);
    return skep_columns_find(scope->context, scope->input, name, found, error);
}

static bool find_in_outer_query(const SkepScope *scope, const SkepExpr *name,
                                const SkepExpr **found, GError **error)
{
    if (scope->outer == NULL)
        return true;
    SkepScope outer = *scope->outer;
    outer.in_aggregate |= scope->in_aggregate;
    if (!find_in_query(&outer, name, found, error))
        return false;
    if (*found != NULL)
        *found = skep_change_references(scope->arena, *found, SKEP_EXPR_ATTRIBUTE, SKEP_EXPR_OUTER);
    return true;
}

/* The variable's value, spelled as Spark spells it in a column's name. */
static const SkepExpr *variable_value(SkepContext *context, const SkepVariable *variable)
{
    const SkepVector *value = variable->value->value;
    g_autoptr(GString) text = g_string_new(NULL);
    if (skep_vector_is_null(value, 0))
        g_string_printf(text, "CAST(NULL AS %s)", skep_type_sql(context->arena, value->type));
    else
        skep_value_append_text(text, value, 0, SKEP_TEXT_SQL, context->time_zone);
    SkepExpr draft = *variable->value;
    draft.span = SKEP_NO_SPAN;
    const char *label = variable->scope == NULL ? "session" : variable->scope->label;
    draft.name = skep_arena_printf(context->arena, "variablereference(%s.%s%s%s=%s)",
                                   variable->scope == NULL ? "system" : "local", label ? label : "",
                                   label ? "." : "", variable->name, text->str);
    return skep_expr_new(context->arena, &draft);
}

static bool find_variable(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                          GError **error)
{
    if (!skep_sees_temporary_objects(scope->analyzer))
        return true;
    for (size_t n_parts = MIN(name->path.n, MAX_QUALIFIER_PARTS); n_parts > 0; n_parts--) {
        const SkepVariable *variable = skep_session_catalog_find_variable(
            scope->analyzer->catalog, scope->context, (SkepName){ name->path.parts, n_parts });
        if (variable == NULL)
            continue;
        *found = variable_value(scope->context, variable);
        return skep_check_temporary_use(scope->analyzer, "variable", variable->name, name->span,
                                        error) &&
               extract_parts(scope->context, name, n_parts, found, error);
    }
    return true;
}

static bool find_niladic_function(const SkepScope *scope, const SkepExpr *name,
                                  const SkepExpr **found, GError **error)
{
    static const char *const grouping_id[] = { "grouping_id" };
    static const char *const current_user[] = { "current_user" };
    if (name->path.n != 1)
        return true;
    SkepExpr call = { .kind = SKEP_EXPR_UNRESOLVED_CALL, .span = name->span, .path = name->path };
    if (g_ascii_strcasecmp(name->path.parts[0], "grouping__id") == 0)
        call.path.parts = grouping_id; /* Hive's spelling */
    else if (g_ascii_strcasecmp(name->path.parts[0], "user") == 0)
        call.path.parts = current_user;
    else if (!skep_is_niladic(name->path.parts[0]))
        return true;
    call.call.mode = skep_context_mode(scope->context);
    *found = skep_resolve_call(scope, skep_expr_new(scope->arena, &call), false, error);
    return *found != NULL;
}

bool skep_scope_find(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                     GError **error)
{
    static const SkepNameFinder finders[] = { find_lambda_variable, find_in_query,
                                              find_niladic_function, find_in_outer_query,
                                              find_variable };
    *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && *found == NULL; i++) {
        if (!finders[i](scope, name, found, error))
            return false;
    }
    return true;
}

bool skep_fail_unresolved_column(SkepArena *arena, SkepName name, SkepSpan span,
                                 SkepExprList candidates, GError **error)
{
    const char **names = skep_new_array(arena, const char *, candidates.n);
    size_t n_names = 0;
    for (size_t i = 0; i < candidates.n; i++) {
        if (!candidates.items[i]->hidden)
            names[n_names++] = candidates.items[i]->name;
    }
    return skep_fail_at(error,
                        n_names > 0 ? SKEP_ERROR_UNRESOLVED_COLUMN__WITH_SUGGESTION
                                    : SKEP_ERROR_UNRESOLVED_COLUMN__WITHOUT_SUGGESTION,
                        span,
                        "A column, variable, or function parameter with name %s cannot be "
                        "resolved.%s",
                        skep_name_quote(arena, name),
                        skep_suggest_names(arena, name.parts[name.n - 1], names, n_names));
}

const SkepExpr *skep_resolve_name(const SkepScope *scope, const SkepExpr *name, GError **error)
{
    const SkepExpr *found;
    if (!skep_scope_find(scope, name, &found, error))
        return NULL;
    if (found == NULL)
        skep_fail_unresolved_column(scope->arena, name->path, name->span, scope->input->attributes,
                                    error);
    return found;
}
