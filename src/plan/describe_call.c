/* describe_call.c - calls as text: operators, and the functions that Spark spells its own way. */
#include "plan/expr_writer.h"

/* How a call of `name` with `n_args` arguments reads; -1 suits any number. In the pattern, $0 to $8
 * are arguments and $* is all of them. */
typedef struct {
    const char *name;
    int n_args;
    const char *pattern;
} Spelling;

/* For a call that was written with a sign or a keyword, or made by a rule. */
static const Spelling operator_spellings[] = {
    { "negative", 1, "(- $0)" },
    { "positive", 1, "(+ $0)" },
    { 0 },
};

static const Spelling spellings[] = {
#include "plan/spellings.def"
    { 0 },
};

static const char *find_pattern(const Spelling *table, const char *name, size_t n_args)
{
    for (const Spelling *spelling = table; spelling->name != NULL; spelling++) {
        if (spelling->name[0] == name[0] && g_str_equal(spelling->name, name) &&
            (spelling->n_args < 0 || (size_t) spelling->n_args == n_args))
            return spelling->pattern;
    }
    return NULL;
}

static void write_pattern(SkepExprWriter *writer, const char *pattern, SkepExprList args)
{
    for (const char *next = pattern; *next != '\0'; next++) {
        if (*next != '$')
            g_string_append_c(writer->text, *next);
        else if (*++next == '*')
            skep_write_exprs(writer, args, ", ");
        else if ((size_t) (*next - '0') < args.n)
            skep_write_expr(writer, args.items[*next - '0']);
    }
}

static void write_name_and_arguments(SkepExprWriter *writer, const SkepExpr *call, const char *name,
                                     SkepExprList args)
{
    const char *pattern = NULL;
    if (call->call.operator_form)
        pattern = find_pattern(operator_spellings, name, args.n);
    if (pattern == NULL && !call->call.distinct)
        pattern = find_pattern(spellings, name, args.n);

    if (pattern != NULL) {
        write_pattern(writer, pattern, args);
    } else if (args.n == 2 && g_ascii_ispunct(name[0]) && name[0] != '_') {
        write_pattern(writer, "($0 ", args);
        skep_write(writer, name);
        write_pattern(writer, " $1)", args);
    } else {
        skep_write(writer, name);
        write_pattern(writer, call->call.distinct ? "(DISTINCT $*)" : "($*)", args);
    }
}

/* (a, b) reads named_struct(a, a, b, b). */
static bool write_row(SkepExprWriter *writer, const SkepExpr *call)
{
    if (!call->call.operator_form || !skep_expr_is_call(call, "struct"))
        return false;
    skep_write(writer, "named_struct(");
    for (size_t i = 0; i < call->children.n; i++) {
        g_string_append_printf(writer->text, "%s%s, ", i > 0 ? ", " : "",
                               call->type->fields[i].name);
        skep_write_expr(writer, skep_expr_child(call, i));
    }
    skep_write(writer, ")");
    return true;
}

/* Such a call holds the field's number, but shows its name. */
static bool write_field_access(SkepExprWriter *writer, const SkepExpr *call)
{
    bool of_array = skep_expr_is_call(call, "get_array_struct_fields");
    if (!of_array && !skep_expr_is_call(call, "get_struct_field"))
        return false;
    const SkepExpr *base = skep_expr_child(call, 0);
    const SkepType *record = of_array ? base->type->element : base->type;
    skep_write_expr(writer, base);
    skep_write(writer, ".");
    skep_write(writer,
               record->fields[skep_vector_integer(skep_expr_child(call, 1)->value, 0)].name);
    return true;
}

/* Spark's column names show only DESC for a percentile, and for mode the opposite direction. */
static void write_within_group(SkepExprWriter *writer, const SkepExpr *call, SkepExprList orders)
{
    if (!writer->as_name || call->kind != SKEP_EXPR_AGGREGATE ||
        skep_expr_is_call(call, "listagg")) {
        write_pattern(writer, " WITHIN GROUP (ORDER BY $*)", orders);
        return;
    }
    bool descending = orders.items[0]->order.descending != skep_expr_is_call(call, "mode");
    write_pattern(writer,
                  descending ? " WITHIN GROUP (ORDER BY $0 DESC)" : " WITHIN GROUP (ORDER BY $0)",
                  orders.items[0]->children);
}

void skep_write_call(SkepExprWriter *writer, const SkepExpr *call)
{
    if (write_field_access(writer, call) || write_row(writer, call))
        return;
    const SkepCallInfo *info = &call->call;
    const char *name = call->name;
    if (name == NULL)
        name = call->path.n > 0 ? call->path.parts[call->path.n - 1] : "";
    size_t n_args = call->children.n - info->n_order - info->filtered;

    write_name_and_arguments(writer, call, name, skep_exprs_slice(call->children, 0, n_args));
    if (info->n_order > 0)
        write_within_group(writer, call, skep_exprs_slice(call->children, n_args, info->n_order));
    if (info->ignore_nulls && !writer->as_name)
        skep_write(writer, " IGNORE NULLS");
    if (info->filtered)
        write_pattern(writer, " FILTER (WHERE $0)",
                      skep_exprs_slice(call->children, call->children.n - 1, 1));
}
