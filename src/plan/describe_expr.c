/* describe_expr.c - expressions as column names and as EXPLAIN shows them.
 *
 * Clients read results by these names, so they follow Spark to the letter, even where that is not
 * SQL: strings lose their quotes, and a subquery is just scalarsubquery(). */
#include "plan/expr_writer.h"
#include "types/text.h"
#include "vector/value_text.h"

/* EXPLAIN cuts longer lists short. */
#define MAX_SHOWN_ITEMS 100

void skep_write_exprs(SkepExprWriter *writer, SkepExprList exprs, const char *separator)
{
    for (size_t i = 0; i < exprs.n; i++) {
        if (i > 0)
            skep_write(writer, separator);
        if (i == MAX_SHOWN_ITEMS && !writer->as_name) {
            g_string_append_printf(writer->text, "... %zu more", exprs.n - i);
            return;
        }
        skep_write_expr(writer, exprs.items[i]);
    }
}

void skep_write_path(SkepExprWriter *writer, SkepName path)
{
    for (size_t i = 0; i < path.n; i++) {
        skep_write(writer, i > 0 ? "." : "");
        skep_write(writer, path.parts[i]);
    }
}

static void write_enclosed(SkepExprWriter *writer, const char *before, SkepExprList exprs,
                           const char *after)
{
    skep_write(writer, before);
    skep_write_exprs(writer, exprs, ", ");
    skep_write(writer, after);
}

static SkepExprList children_from(const SkepExpr *expr, size_t first)
{
    return skep_exprs_slice(expr->children, first, expr->children.n - first);
}

static void write_id(SkepExprWriter *writer, const SkepExpr *expr)
{
    if (!writer->as_name)
        g_string_append_printf(writer->text, "#%u", expr->id);
}

static void write_literal(SkepExprWriter *writer, const SkepExpr *literal)
{
    const SkepType *type = literal->type;
    bool bare = skep_type_is_numeric(type) ||
                (type->id == SKEP_TYPE_STRING && writer->as_name && type->collation == NULL);
    if (skep_vector_is_null(literal->value, 0) && literal->name == NULL) {
        skep_write(writer, "NULL");
        return;
    }
    /* The parser keeps a timestamp's text, since only it knows the session's time zone. */
    if (literal->name != NULL) {
        skep_write(writer, literal->name);
        return;
    }
    if (bare && literal->type->id == SKEP_TYPE_DECIMAL) {
        char digits[SKEP_SCALAR_TEXT_SIZE];
        SkepInt128 value = skep_vector_int128(literal->value, 0);
        digits[skep_write_decimal_scientific(digits, value, literal->type->scale)] = '\0';
        skep_write(writer, digits);
        return;
    }
    skep_value_append_text(writer->text, literal->value, 0, bare ? SKEP_TEXT_CAST : SKEP_TEXT_SQL,
                           skep_time_zone_utc());
    if (type->collation != NULL)
        g_string_append_printf(writer->text, " collate %s", type->collation);
}

static void write_cast(SkepExprWriter *writer, const SkepExpr *cast)
{
    const SkepExpr *child = skep_expr_child(cast, 0);
    if (writer->as_name && (cast->call.implicit || skep_type_is_nested(cast->type))) {
        skep_write_expr(writer, child);
        return;
    }
    skep_write(writer, cast->call.mode == SKEP_MODE_TRY ? "TRY_CAST(" : "CAST(");
    skep_write_expr(writer, child);
    g_string_append_printf(writer->text, " AS %s)", skep_type_sql(writer->arena, cast->type));
}

/* Spark's parser makes a balanced tree of a chain, and its names show that. */
static void write_balanced(SkepExprWriter *writer, SkepExprList operands, const char *operator)
{
    if (operands.n == 1) {
        skep_write_expr(writer, operands.items[0]);
        return;
    }
    size_t n_left = (operands.n + 1) / 2;
    skep_write(writer, "(");
    write_balanced(writer, skep_exprs_slice(operands, 0, n_left), operator);
    skep_write(writer, operator);
    write_balanced(writer, skep_exprs_slice(operands, n_left, operands.n - n_left), operator);
    skep_write(writer, ")");
}

static void write_chain(SkepExprWriter *writer, SkepExprList operands, const char *operator)
{
    if (writer->as_name) {
        write_balanced(writer, operands, operator);
        return;
    }
    skep_write(writer, "(");
    skep_write_exprs(writer, operands, operator);
    skep_write(writer, ")");
}

static void write_case(SkepExprWriter *writer, const SkepExpr *expr)
{
    skep_write(writer, "CASE");
    for (size_t i = 0; i < expr->children.n; i++) {
        if (i % 2 == 1)
            skep_write(writer, " THEN ");
        else
            skep_write(writer, i + 1 < expr->children.n ? " WHEN " : " ELSE ");
        skep_write_expr(writer, skep_expr_child(expr, i));
    }
    skep_write(writer, " END");
}

/* Returns how many of the window's children it has used after this bound. */
static size_t write_bound(SkepExprWriter *writer, const SkepExpr *window, SkepFrameBound bound,
                          size_t next_child)
{
    static const char *const words[] = {
        [SKEP_BOUND_UNBOUNDED_PRECEDING] = "UNBOUNDED PRECEDING",
        [SKEP_BOUND_PRECEDING] = " PRECEDING",
        [SKEP_BOUND_CURRENT_ROW] = "CURRENT ROW",
        [SKEP_BOUND_FOLLOWING] = " FOLLOWING",
        [SKEP_BOUND_UNBOUNDED_FOLLOWING] = "UNBOUNDED FOLLOWING",
    };
    if (bound != SKEP_BOUND_PRECEDING && bound != SKEP_BOUND_FOLLOWING) {
        skep_write(writer, words[bound]);
        return next_child;
    }
    /* Spark negates the offset, and no longer recognises that once it has cast it. */
    const SkepExpr *offset = skep_expr_child(window, next_child);
    bool negated = writer->as_name && bound == SKEP_BOUND_PRECEDING &&
                   offset->kind == SKEP_EXPR_CAST && offset->call.implicit;
    skep_write(writer, negated ? "(- " : "");
    skep_write_expr(writer, offset);
    skep_write(writer, negated ? ") FOLLOWING" : words[bound]);
    return next_child + 1;
}

/* Spark's frame for lag and lead is the one row that they read. */
static void write_offset_frame(SkepExprWriter *writer, const SkepExpr *function)
{
    const SkepExpr *offset = function->call.n_args > 1 ? skep_expr_child(function, 1) : NULL;
    bool backwards = skep_expr_is_call(function, "lag");
    for (int bound = 0; bound < 2; bound++) {
        skep_write(writer, bound == 0 ? "ROWS BETWEEN " : " AND ");
        if (offset == NULL || offset->kind == SKEP_EXPR_LITERAL) {
            int64_t rows = offset == NULL ? 1 : skep_vector_integer(offset->value, 0);
            g_string_append_printf(writer->text, "%" G_GINT64_FORMAT, backwards ? -rows : rows);
        } else {
            skep_write_expr(writer, offset);
        }
        skep_write(writer, " FOLLOWING");
    }
}

static void write_frame(SkepExprWriter *writer, const SkepExpr *window)
{
    const SkepWindowInfo *info = &window->window;
    const SkepExpr *function = skep_expr_child(window, 0);
    if (skep_expr_is_call(function, "lag") || skep_expr_is_call(function, "lead")) {
        write_offset_frame(writer, function);
        return;
    }
    skep_write(writer, info->by_rows ? "ROWS BETWEEN " : "RANGE BETWEEN ");
    size_t next = write_bound(writer, window, info->start, 1 + info->n_partition + info->n_order);
    skep_write(writer, " AND ");
    write_bound(writer, window, info->end, next);
}

static void write_window(SkepExprWriter *writer, const SkepExpr *window)
{
    const SkepWindowInfo *info = &window->window;
    skep_write_expr(writer, skep_expr_child(window, 0));
    skep_write(writer, " OVER (");
    if (info->reference != NULL)
        skep_write(writer, info->reference);
    if (info->n_partition > 0)
        write_enclosed(writer, "PARTITION BY ",
                       skep_exprs_slice(window->children, 1, info->n_partition), " ");
    if (info->n_order > 0)
        write_enclosed(writer, "ORDER BY ",
                       skep_exprs_slice(window->children, 1 + info->n_partition, info->n_order),
                       " ");
    if (info->has_frame)
        write_frame(writer, window);
    skep_write(writer, ")");
}

static void write_subquery(SkepExprWriter *writer, const SkepExpr *expr)
{
    static const char *const openings[] = {
        [SKEP_SUBQUERY_SCALAR] = "scalarsubquery(",
        [SKEP_SUBQUERY_EXISTS] = "exists(",
        [SKEP_SUBQUERY_IN] = " IN (listquery(",
        [SKEP_SUBQUERY_TABLE] = "table(",
    };
    size_t n_values = expr->subquery.n_values;
    bool is_in = expr->subquery.kind == SKEP_SUBQUERY_IN;
    if (is_in)
        write_enclosed(writer, n_values == 1 ? "(" : "((",
                       skep_exprs_slice(expr->children, 0, n_values), n_values == 1 ? "" : ")");
    write_enclosed(writer, openings[expr->subquery.kind], children_from(expr, n_values),
                   is_in ? ")))" : ")");
}

static void write_outer(SkepExprWriter *writer, const SkepExpr *outer)
{
    skep_write(writer, "outer(");
    if (writer->as_name && outer->path.n > 0) {
        skep_write_path(writer, outer->path);
        skep_write(writer, ".");
    }
    skep_write(writer, outer->name);
    write_id(writer, outer);
    skep_write(writer, ")");
}

static void write_alias(SkepExprWriter *writer, const SkepExpr *alias)
{
    skep_write_expr(writer, skep_expr_child(alias, 0));
    if (alias->name == NULL || (writer->as_name && alias->generated))
        return;
    skep_write(writer, " AS ");
    skep_write(writer, writer->as_name ? skep_identifier_quote_if_needed(writer->arena, alias->name)
                                       : alias->name);
    write_id(writer, alias);
}

/* The kinds that only the parser makes. */
static void write_unresolved(SkepExprWriter *writer, const SkepExpr *expr)
{
    static const char *const groupings[] = {
        [SKEP_GROUPING_SETS] = "GROUPING SETS(",
        [SKEP_GROUPING_ROLLUP] = "ROLLUP(",
        [SKEP_GROUPING_CUBE] = "CUBE(",
    };
    switch (expr->kind) {
    case SKEP_EXPR_NAME:
        skep_write(writer, writer->as_name ? "" : "'");
        skep_write_path(writer, expr->path);
        break;
    case SKEP_EXPR_STAR:
        skep_write_path(writer, expr->path);
        skep_write(writer, expr->path.n > 0 ? ".*" : "*");
        if (expr->children.n > 0)
            write_enclosed(writer, " EXCEPT (", expr->children, ")");
        break;
    case SKEP_EXPR_EXTRACT:
        skep_write_expr(writer, skep_expr_child(expr, 0));
        write_enclosed(writer, "[", children_from(expr, 1), "]");
        break;
    case SKEP_EXPR_NAMED_ARGUMENT:
        skep_write(writer, expr->name);
        write_enclosed(writer, " => ", expr->children, "");
        break;
    case SKEP_EXPR_MULTI_ALIAS:
        write_enclosed(writer, "", expr->children, " AS (");
        skep_write_path(writer, expr->path);
        skep_write(writer, ")");
        break;
    case SKEP_EXPR_PARAMETER:
        g_string_append_printf(writer->text, expr->name != NULL ? ":%s" : "%s",
                               expr->name != NULL ? expr->name : "?");
        break;
    case SKEP_EXPR_ORDINAL:
        g_string_append_printf(writer->text, "ordinal(%u)", expr->id);
        break;
    case SKEP_EXPR_GROUPING_SETS:
        write_enclosed(writer, groupings[expr->grouping], expr->children, ")");
        break;
    default:
        write_enclosed(writer, expr->kind == SKEP_EXPR_IDENTIFIER ? "IDENTIFIER(" : "(",
                       expr->children, ")");
    }
}

void skep_write_expr(SkepExprWriter *writer, const SkepExpr *expr)
{
    switch (expr->kind) {
    case SKEP_EXPR_LITERAL:
        write_literal(writer, expr);
        break;
    case SKEP_EXPR_LAMBDA_VARIABLE:
    case SKEP_EXPR_ATTRIBUTE:
        skep_write(writer, writer->as_name && expr->kind == SKEP_EXPR_LAMBDA_VARIABLE
                               ? "namedlambdavariable()"
                               : expr->name);
        write_id(writer, expr);
        break;
    case SKEP_EXPR_OUTER:
        write_outer(writer, expr);
        break;
    case SKEP_EXPR_ALIAS:
        write_alias(writer, expr);
        break;
    case SKEP_EXPR_UNRESOLVED_CALL:
    case SKEP_EXPR_CALL:
    case SKEP_EXPR_AGGREGATE:
        skep_write_call(writer, expr);
        break;
    case SKEP_EXPR_CAST:
        write_cast(writer, expr);
        break;
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR:
        write_chain(writer, expr->children, expr->kind == SKEP_EXPR_AND ? " AND " : " OR ");
        break;
    case SKEP_EXPR_CASE:
        write_case(writer, expr);
        break;
    case SKEP_EXPR_COALESCE:
        write_enclosed(writer, "coalesce(", expr->children, ")");
        break;
    case SKEP_EXPR_IN:
        write_enclosed(writer, "(", skep_exprs_slice(expr->children, 0, 1), " IN ");
        write_enclosed(writer, "(", children_from(expr, 1), "))");
        break;
    case SKEP_EXPR_TRY:
        write_enclosed(writer, "tryeval(", expr->children, ")");
        break;
    case SKEP_EXPR_WINDOW:
        write_window(writer, expr);
        break;
    case SKEP_EXPR_SORT_ORDER:
        write_enclosed(writer, "", expr->children, expr->order.descending ? " DESC" : " ASC");
        skep_write(writer, expr->order.nulls_first ? " NULLS FIRST" : " NULLS LAST");
        break;
    case SKEP_EXPR_SUBQUERY:
        write_subquery(writer, expr);
        break;
    case SKEP_EXPR_LAMBDA:
        write_enclosed(writer, "lambdafunction(", expr->children, ")");
        break;
    default:
        write_unresolved(writer, expr);
    }
}

/* v:a.b is called b, and so is a cast of it; NULL for any other expression. */
static char *last_key_of_path(SkepArena *arena, const SkepExpr *expr)
{
    while (expr->kind == SKEP_EXPR_CAST)
        expr = skep_expr_child(expr, 0);
    if (!skep_expr_is_call(expr, "variant_get") || !expr->call.operator_form ||
        skep_expr_child(expr, 1)->kind != SKEP_EXPR_LITERAL)
        return NULL;
    const SkepString *value = skep_vector_string(skep_expr_child(expr, 1)->value, 0);
    char *path = skep_arena_strndup(arena, skep_string_bytes(value), value->length);
    char *key = NULL;
    for (char *next = path; *next != '\0'; next++) {
        bool quoted = *next == '\'';
        if (quoted || *next == '.') {
            size_t length = strcspn(next + 1, quoted ? "'" : ".[");
            key = skep_arena_strndup(arena, next + 1, length);
            next += length + (quoted && next[length + 1] != '\0');
        }
    }
    return key;
}

char *skep_expr_column_name(SkepArena *arena, const SkepExpr *expr)
{
    char *key = last_key_of_path(arena, expr);
    if (key != NULL)
        return key;
    /* A cast of a bare column keeps the column's name. */
    if (expr->kind == SKEP_EXPR_CAST && skep_expr_child(expr, 0)->kind == SKEP_EXPR_ATTRIBUTE)
        expr = skep_expr_child(expr, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    skep_write_expr(&(SkepExprWriter){ .text = text, .arena = arena, .as_name = true }, expr);
    return skep_arena_strndup(arena, text->str, text->len);
}

void skep_expr_append_text(GString *text, const SkepExpr *expr)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    skep_write_expr(&(SkepExprWriter){ .text = text, .arena = arena }, expr);
}
